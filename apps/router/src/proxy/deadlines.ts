import { MAX_TIMER_MS } from '@isomer/service';
import { type Failure, failures } from '../failures.ts';
import type { Target } from '../routes/function-table.ts';

const toMs = (seconds: number) => Math.min(seconds * 1000, MAX_TIMER_MS);

/** The time limits of one attempt: the function's timeout or, for a stream, its idle and total limits. */
export class Deadlines {
  readonly #isStream: boolean;
  readonly #limitMs: number;
  readonly #startedAt = performance.now();
  /** The timeout, or a stream's idle limit. */
  #timer: NodeJS.Timeout | undefined;
  readonly #lifetime: NodeJS.Timeout | undefined;

  constructor({ timeoutSeconds, streaming }: Target['settings'], expire: (failure: Failure) => void) {
    const seconds = streaming?.idleSeconds ?? timeoutSeconds;
    this.#isStream = streaming !== undefined;
    this.#limitMs = toMs(seconds);
    this.#timer = setTimeout(streaming ? idle : timedOut, this.#limitMs, expire, seconds);
    const lifetime = streaming?.maxDurationSeconds;
    if (lifetime) this.#lifetime = setTimeout(outlived, toMs(lifetime), expire, lifetime);
  }

  get elapsedMs(): number {
    return performance.now() - this.#startedAt;
  }

  /** How much longer the function could have taken to begin its answer. */
  get remainingMs(): number {
    return Math.max(0, this.#limitMs - this.elapsedMs);
  }

  onProgress(): void {
    if (this.#isStream) this.#timer?.refresh();
  }

  /** A WebSocket may be silent for as long as it likes. */
  onUpgrade(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  cancel(): void {
    clearTimeout(this.#timer);
    clearTimeout(this.#lifetime);
  }
}

type Expire = (failure: Failure) => void;

const timedOut = (expire: Expire, seconds: number) =>
  expire(failures.functionTimeout(`The function did not finish within its functionTimeout of ${seconds} s.`));
const idle = (expire: Expire, seconds: number) =>
  expire(failures.streamIdle(`The stream was silent for its idleTimeoutSeconds of ${seconds} s.`));
const outlived = (expire: Expire, seconds: number) =>
  expire(failures.streamMaxDuration(`The stream reached its maxDurationSeconds of ${seconds} s.`));
