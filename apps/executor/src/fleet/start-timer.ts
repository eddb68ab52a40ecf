import type { StartPhase } from '../drivers/driver.ts';

/** In seconds. */
export type PhaseTimes = ReadonlyMap<StartPhase, number>;

/** Divides the time of one start among its phases, which a driver may enter more than once. */
export class StartTimer {
  /** Each time that it entered a phase, by `performance.now()`. */
  readonly entries: { phase: StartPhase; at: number }[] = [];
  readonly #times = new Map<StartPhase, number>();
  #phase: StartPhase = 'instance';
  #since = performance.now();

  readonly enter = (phase: StartPhase): void => {
    this.#move(phase);
    this.entries.push({ phase, at: this.#since });
  };

  #move(phase: StartPhase): void {
    const now = performance.now();
    this.#times.set(this.#phase, (this.#times.get(this.#phase) ?? 0) + (now - this.#since) / 1000);
    this.#phase = phase;
    this.#since = now;
  }

  finish(): PhaseTimes {
    this.#move(this.#phase);
    return this.#times;
  }
}
