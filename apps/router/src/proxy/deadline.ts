import { type Failure, failures } from '../failures.ts';
import type { Target } from '../routes/function-table.ts';

/** Limits are whole seconds, and may be overrun by this much. One sweep costs far less than a timer for each call. */
const SWEEP_MS = 50;

// Not a Set: one that changes this fast keeps its old tables, and the calls in them, until a full collection.
const watched: Deadline[] = [];
let sweeper: NodeJS.Timeout | undefined;

function sweep(): void {
  const now = performance.now();
  for (const deadline of [...watched]) deadline.check(now);
  if (watched.length > 0) return;
  clearInterval(sweeper);
  sweeper = undefined;
}

/** What a deadline limits: the arrival of the request's body, or the function's answer. */
export type Stage = 'body' | 'answer';

/** The function's timeout or, for a stream's answer, its idle and total limits. */
export class Deadline {
  readonly #settings: Target['settings'];
  readonly #stage: Stage;
  readonly #owner: { onDeadline(failure: Failure): void };
  readonly #startedAt = performance.now();
  /** When the timeout or the idle limit began to run. */
  #since = this.#startedAt;
  /** In `watched`; -1 once cancelled. */
  #index: number;

  constructor(stage: Stage, settings: Target['settings'], owner: { onDeadline(failure: Failure): void }) {
    this.#stage = stage;
    this.#settings = settings;
    this.#owner = owner;
    this.#index = watched.push(this) - 1;
    sweeper ??= setInterval(sweep, SWEEP_MS).unref();
  }

  get elapsedMs(): number {
    return performance.now() - this.#startedAt;
  }

  /** How much longer the function could have taken to begin its answer. */
  get remainingMs(): number {
    const { streaming, timeoutSeconds } = this.#settings;
    return Math.max(0, (streaming?.idleSeconds ?? timeoutSeconds) * 1000 - this.elapsedMs);
  }

  onProgress(): void {
    if (this.#settings.streaming) this.#since = Math.max(this.#since, performance.now());
  }

  /** A WebSocket may be silent for as long as it likes. */
  onUpgrade(): void {
    this.#since = Number.POSITIVE_INFINITY;
    if (!this.#settings.streaming?.maxDurationSeconds) this.cancel();
  }

  cancel(): void {
    const last = this.#index < 0 ? undefined : watched.pop();
    if (last && last !== this) {
      watched[this.#index] = last;
      last.#index = this.#index;
    }
    this.#index = -1;
  }

  check(now: number): void {
    const failure = this.#failureAt((now - this.#since) / 1000, (now - this.#startedAt) / 1000);
    if (!failure || this.#index < 0) return;
    this.cancel();
    this.#owner.onDeadline(failure);
  }

  #failureAt(quietSeconds: number, totalSeconds: number): Failure | undefined {
    const { streaming, timeoutSeconds } = this.#settings;
    if (this.#stage === 'body' || !streaming) {
      if (quietSeconds < timeoutSeconds) return undefined;
      return this.#stage === 'body'
        ? failures.requestTimeout(`The request body did not arrive within ${timeoutSeconds} s.`)
        : failures.functionTimeout(`The function did not finish within its functionTimeout of ${timeoutSeconds} s.`);
    }
    const { idleSeconds, maxDurationSeconds } = streaming;
    if (maxDurationSeconds > 0 && totalSeconds >= maxDurationSeconds) {
      return failures.streamMaxDuration(`The stream reached its maxDurationSeconds of ${maxDurationSeconds} s.`);
    }
    if (quietSeconds < idleSeconds) return undefined;
    return failures.streamIdle(`The stream was silent for its idleTimeoutSeconds of ${idleSeconds} s.`);
  }
}
