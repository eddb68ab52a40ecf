import type { BillingErrorCode } from '@isomer/protocol/billing-api';
import type { IngestResult } from '@isomer/protocol/gateway-logs';
import { type Clock, Counter, type Registry } from '@isomer/service';
import type { Batch } from './batch.ts';

const RECENT_MS = 3_600_000;
/** So many entries without an upstream, and none with one, are more likely a wrong format than a flood. */
const SUSPICIOUS_RUN = 100;

/** What this replica has seen, as metrics and as problems. */
export class Tally {
  readonly #clock: Clock;
  readonly #entries: Counter;
  readonly #ignored: Counter;
  readonly #refusals: Counter;
  #tooLargeAt = -Infinity;
  #withoutUpstream = 0;
  #hasSeenUpstream = false;

  constructor(registry: Registry, clock: Clock) {
    const counter = (name: string, help: string, label: string) =>
      new Counter({ name: `isomer_billing_gateway_${name}_total`, help, labelNames: [label], registers: [registry] });
    this.#clock = clock;
    this.#entries = counter('entries', 'Gateway log entries, by what became of them.', 'outcome');
    this.#ignored = counter('ignored', 'Gateway log entries that were no call of a function.', 'reason');
    this.#refusals = counter('refusals', 'Batches of gateway logs that were not taken.', 'code');
  }

  taken({ size, ignored, rejects }: Batch, result: IngestResult): void {
    for (const [outcome, count] of Object.entries(result)) this.#entries.inc({ outcome }, count);
    for (const [reason, count] of ignored) this.#ignored.inc({ reason }, count);
    const withoutUpstream = ignored.get('no_upstream') ?? 0;
    this.#withoutUpstream += withoutUpstream;
    this.#hasSeenUpstream ||= size > withoutUpstream + rejects.length;
  }

  refused(code: BillingErrorCode): void {
    this.#refusals.inc({ code });
    if (code === 'too_large') this.#tooLargeAt = this.#clock.now();
  }

  problems(): string[] {
    const problems: string[] = [];
    if (this.#clock.now() - this.#tooLargeAt < RECENT_MS) {
      problems.push("Gateway logs were refused as too large in the last hour. Lower the logger's batch_max_size.");
    }
    if (!this.#hasSeenUpstream && this.#withoutUpstream >= SUSPICIOUS_RUN) {
      problems.push(
        `None of ${this.#withoutUpstream} gateway log entries had an upstream time, so none counted as a call. ` +
          'Log $upstream_response_time as "up_s", or name its key in INGEST_FIELDS.',
      );
    }
    return problems;
  }
}
