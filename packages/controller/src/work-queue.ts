import { backoffDelay } from '@isomer/retry-transport';
import type { Logger, Registry } from '@isomer/service';
import { type Clock, systemClock } from '@isomer/service/clock';
import { describeError, errorCode, PlatformError } from '@isomer/service/errors';
import { ApiFailure } from './failures.ts';
import { type Outcome, QueueMetrics } from './queue-metrics.ts';

// biome-ignore lint/suspicious/noConfusingVoidType: a reconciler that returns nothing must fit too.
export type Reconcile = (key: string, signal: AbortSignal) => Promise<void | undefined | { againInMs: number }>;

export interface WorkQueueOptions {
  name: string;
  log: Logger;
  clock?: Clock | undefined;
  /** How many keys are reconciled at once. 4 by default. */
  workers?: number | undefined;
  registry?: Registry | undefined;
}

/** A failure that no retry can fix. The key is left alone until it is added again. */
export class TerminalError extends PlatformError {}

const ERROR_BACKOFF = { baseMs: 100, capMs: 60_000 };
/** A conflict only means that our cache was a moment behind. */
const CONFLICT_BACKOFF = { baseMs: 10, capMs: 1000 };

/** Runs `reconcile` for each key that is added. A key waits at most once, so the queue is no longer than the cache. */
export class WorkQueue {
  readonly #reconcile: Reconcile;
  readonly #log: Logger;
  readonly #clock: Clock;
  readonly #workers: number;
  readonly #metrics = new QueueMetrics();
  readonly #stopping = new AbortController();
  readonly #waiting = new Set<string>();
  readonly #running = new Map<string, Promise<void>>();
  /** Keys that were added while they ran. */
  readonly #dirty = new Set<string>();
  readonly #delayed = new Map<string, { at: number; cancel: () => void }>();
  readonly #failures = new Map<string, number>();
  #dispatchDue = false;

  constructor(reconcile: Reconcile, { name, log, clock = systemClock, workers = 4, registry }: WorkQueueOptions) {
    this.#reconcile = reconcile;
    this.#log = log.child({ queue: name });
    this.#clock = clock;
    this.#workers = workers;
    if (registry) this.#metrics.publish(registry, name, () => this.#waiting.size + this.#dirty.size);
  }

  add(key: string): void {
    if (this.#stopping.signal.aborted) return;
    if (this.#running.has(key)) this.#dirty.add(key);
    else this.#waiting.add(key);
    this.#dispatchSoon();
  }

  /** Of several delays for one key, the one that ends first counts. */
  addAfter(key: string, ms: number): void {
    const at = this.#clock.now() + ms;
    const earlier = this.#delayed.get(key);
    if (this.#stopping.signal.aborted || (earlier && earlier.at <= at)) return;
    earlier?.cancel();
    const cancel = this.#clock.after(Math.max(ms, 0), () => {
      this.#delayed.delete(key);
      this.add(key);
    });
    this.#delayed.set(key, { at, cancel });
  }

  /** Drops what waits, aborts what runs, and resolves once that has returned. */
  async stop(): Promise<void> {
    this.#stopping.abort(new PlatformError('STOPPED', 'The work queue was stopped.'));
    this.#waiting.clear();
    this.#dirty.clear();
    for (const { cancel } of this.#delayed.values()) cancel();
    this.#delayed.clear();
    await Promise.all(this.#running.values());
  }

  /** Never within `add`, so that a burst merges. Not as a microtask, so that a long queue cannot starve I/O. */
  #dispatchSoon(): void {
    if (this.#dispatchDue || this.#waiting.size === 0) return;
    this.#dispatchDue = true;
    setImmediate(() => {
      this.#dispatchDue = false;
      for (const key of this.#waiting) {
        if (this.#running.size >= this.#workers) break;
        this.#waiting.delete(key);
        // `reconcile` may add its own key at once, so the key counts as running before it starts.
        this.#running.set(
          key,
          Promise.resolve(key).then((key) => this.#process(key)),
        );
      }
    });
  }

  async #process(key: string): Promise<void> {
    const start = performance.now();
    const outcome = await this.#attempt(key);
    this.#metrics.record(outcome, (performance.now() - start) / 1000);
    this.#running.delete(key);
    if (this.#dirty.delete(key)) this.#waiting.add(key);
    this.#dispatchSoon();
  }

  async #attempt(key: string): Promise<Outcome> {
    try {
      const result = await this.#reconcile(key, this.#stopping.signal);
      this.#failures.delete(key);
      if (result) this.addAfter(key, result.againInMs);
      return 'success';
    } catch (error) {
      return this.#stopping.signal.aborted ? 'error' : this.#handleFailure(key, error);
    }
  }

  #handleFailure(key: string, error: unknown): Outcome {
    // A failure that we did not foresee is a bug, and its stack is worth having.
    const details = error instanceof PlatformError ? { key, error: describeError(error) } : { key, err: error };
    if (error instanceof TerminalError) {
      this.#failures.delete(key);
      this.#log.error(details, 'cannot reconcile; giving up until the object changes');
      return 'terminal';
    }
    // A try that came before its turn adds nothing, or ten events during a short fault would cost a minute's pause.
    const failures = Math.max(1, (this.#failures.get(key) ?? 0) + (this.#delayed.has(key) ? 0 : 1));
    this.#failures.set(key, failures);
    const conflict = errorCode(error) === 'CONFLICT';
    // What asked for the write is about to be deleted too.
    const isMoot = error instanceof ApiFailure && error.isNamespaceTerminating;
    this.#log[conflict || isMoot ? 'debug' : 'error']({ ...details, failures }, 'cannot reconcile; trying again');
    this.addAfter(key, backoffDelay(failures, conflict ? CONFLICT_BACKOFF : ERROR_BACKOFF));
    return conflict ? 'conflict' : 'error';
  }
}
