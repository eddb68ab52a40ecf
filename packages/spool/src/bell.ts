import type { Clock } from '@isomer/service';

/** Wakes loops that wait for something to change. */
export class Bell {
  readonly #clock: Clock;
  readonly #waiting = new Set<() => void>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  ring(): void {
    for (const wake of [...this.#waiting]) wake();
  }

  /** Resolves at the next ring or, if it is given, after `limitMs`. */
  heard(limitMs?: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        cancel?.();
        this.#waiting.delete(wake);
        resolve();
      };
      const cancel = limitMs === undefined ? undefined : this.#clock.after(limitMs, wake);
      this.#waiting.add(wake);
    });
  }
}
