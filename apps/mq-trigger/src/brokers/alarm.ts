import type { Clock } from '@isomer/service';

/** A pause for one waiter that can be ended early. A ring that finds nobody waiting ends the next pause. */
export class Alarm {
  readonly #clock: Clock;
  #hasRung = false;
  #wake: (() => void) | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  ring(): void {
    this.#hasRung = true;
    this.#wake?.();
  }

  /** An abort ends the pause like a ring. */
  async wait(ms: number, signal?: AbortSignal): Promise<void> {
    if (!this.#hasRung && !signal?.aborted) {
      const { promise, resolve } = Promise.withResolvers<void>();
      const wake = () => resolve();
      const cancel = this.#clock.after(ms, wake);
      signal?.addEventListener('abort', wake);
      this.#wake = wake;
      await promise;
      signal?.removeEventListener('abort', wake);
      cancel();
    }
    this.#hasRung = false;
  }
}
