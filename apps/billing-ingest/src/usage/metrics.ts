import { startOfCall } from '@isomer/protocol/call-id';
import type { CallGroup, UsageBatch } from '@isomer/protocol/usage-batch';
import { BoundedCounter, type Clock, Counter, Histogram, type ServiceContext } from '@isomer/service';
import { EXACT, sumOf } from './rounding.ts';

const LAG_SECONDS = [0.25, 0.5, 1, 2, 5, 10, 30, 60, 300, 1800, 21_600];
const BYTE_SECONDS_PER_MB_MS = 2 ** 20 / 1000;

/** Records are in the order in which they were made, so a group's first has waited longest. */
function firstEndOf({ block }: CallGroup): number {
  if (block.length === 0) return Number.POSITIVE_INFINITY;
  const { id, waitMs, runMs } = block.at(0);
  return startOfCall(id) + waitMs + runMs;
}

/** What this replica has taken in. For watching only: an invoice has the plan's rounding, and outlasts a restart. */
export class IntakeMetrics {
  readonly #clock: Clock;
  readonly #batches: Counter<'result'>;
  readonly #records: Counter;
  readonly #lag: Histogram;
  readonly #calls: BoundedCounter<'function_namespace'>;
  readonly #memory: BoundedCounter<'function_namespace'>;

  constructor({ registry, clock }: Pick<ServiceContext, 'registry' | 'clock'>) {
    const family = (name: string, help: string) => ({ name: `isomer_billing_${name}`, help, registers: [registry] });
    const byNamespace = { registry, clock, chosen: ['function_namespace'] as const };
    this.#clock = clock;
    this.#batches = new Counter({
      ...family('batches_total', 'Batches of usage taken, by whether they were new'),
      labelNames: ['result'],
    });
    this.#records = new Counter(family('records_total', 'Call records stored from batches'));
    this.#lag = new Histogram({
      ...family('lag_seconds', "From the end of a batch's earliest call until the batch was stored"),
      buckets: LAG_SECONDS,
    });
    this.#calls = new BoundedCounter({ ...byNamespace, ...family('calls_total', 'Calls that are billed') });
    this.#memory = new BoundedCounter({
      ...byNamespace,
      ...family('memory_byte_seconds_total', 'Memory times run time of billed calls, before rounding'),
    });
  }

  repeated(): void {
    this.#batches.inc({ result: 'repeated' });
  }

  stored({ calls }: UsageBatch, areCallsBilled: boolean): void {
    this.#batches.inc({ result: 'stored' });
    this.#records.inc(calls.reduce((sum, { block }) => sum + block.length, 0));
    const earliest = calls.reduce((least, group) => Math.min(least, firstEndOf(group)), Number.POSITIVE_INFINITY);
    if (Number.isFinite(earliest)) this.#lag.observe(Math.max(0, this.#clock.now() - earliest) / 1000);
    for (const { source, block } of areCallsBilled ? calls : []) {
      const sum = sumOf(block, EXACT);
      // A record can take back what an earlier one billed, and a counter cannot fall.
      this.#calls.inc({ function_namespace: source.namespace }, Math.max(0, sum.calls));
      this.#memory.inc({ function_namespace: source.namespace }, Math.max(0, sum.mbMs) * BYTE_SECONDS_PER_MB_MS);
    }
  }
}
