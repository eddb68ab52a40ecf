import type { Leased, Queues, Settlement } from '../queues.ts';
import { type Clock, isUnavailable } from '../store.ts';

export const CUT_SHORT_REASON = 'retries exhausted (lease expired)';
/** A message that keeps ending its consumer, or its handler, must not go round for ever. */
const MAX_CUT_SHORT = 20;
const SETTLE_RETRY_MS = 500;
const AFTER_REJECTION_MS = 1000;

export interface HoldingContext {
  queues: Queues;
  clock: Clock;
  leaseMs: number;
  handle(message: Leased & { body: Uint8Array }, signal: AbortSignal): Promise<Settlement>;
  onError(error: unknown): void;
}

/** One lease, from the handler's start until the store has its outcome. */
export class Holding {
  readonly #message: Leased;
  readonly #context: HoldingContext;
  readonly #interruption = new AbortController();
  #renewedAt: number;
  #isRenewing = false;
  #isEnding = false;

  constructor(message: Leased, context: HoldingContext) {
    this.#message = message;
    this.#context = context;
    this.#renewedAt = context.clock.now();
  }

  /** Resolves to the settlement, if the handler gave one. It never rejects. */
  async run(): Promise<Settlement | undefined> {
    const { queues, clock, onError } = this.#context;
    const { signal } = this.#interruption;
    const settlement = await this.#handle().catch((error: unknown) => void (signal.aborted || onError(error)));
    this.#isEnding = true;
    // The work is done, so its outcome is worth offering for as long as the database is away.
    for (;;) {
      try {
        if (settlement) await queues.settle(this.#message, settlement);
        else await queues.renew(this.#message, signal.aborted ? 0 : AFTER_REJECTION_MS);
        return settlement;
      } catch (error) {
        onError(error);
        if (signal.aborted || !isUnavailable(error) || Object(error).code === 'STORE_CLOSED') return undefined;
        await new Promise<void>((resolve) => clock.after(SETTLE_RETRY_MS, resolve));
      }
    }
  }

  renewIfDue(): void {
    const { queues, clock, leaseMs, onError } = this.#context;
    const now = clock.now();
    if (this.#isRenewing || this.#isEnding || now - this.#renewedAt < leaseMs / 4) return;
    this.#isRenewing = true;
    queues
      .renew(this.#message, leaseMs)
      .then((verdict) => {
        this.#renewedAt = now;
        if (verdict === 'stale') this.interrupt('Another consumer has taken the message over.');
      }, onError)
      .finally(() => {
        this.#isRenewing = false;
      });
  }

  interrupt(why: string): void {
    this.#interruption.abort(new Error(why));
  }

  async #handle(): Promise<Settlement> {
    const { queues, handle } = this.#context;
    const message = this.#message;
    if (message.attempts - message.failures > MAX_CUT_SHORT) return { action: 'kill', reason: CUT_SHORT_REASON };
    const body = message.body ?? (await queues.get(message.id))?.body;
    // Once another consumer is done with it, the body is gone.
    if (body?.length !== message.size || this.#interruption.signal.aborted) return { action: 'release', delayMs: 0 };
    return handle({ ...message, body }, this.#interruption.signal);
  }
}
