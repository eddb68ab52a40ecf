export const BRISK = { answers: 256, withinMs: 500 };

/**
 * Whether an instance answers so fast that its calls are too short to hold up each other's answers, and many enough to
 * share packets.
 */
export class Pace {
  readonly #now: () => number;
  #answers = 0;
  #countingSince: number;
  #briskUntil = 0;

  constructor(now = () => performance.now()) {
    this.#now = now;
    this.#countingSince = now();
  }

  get isBrisk(): boolean {
    return this.#now() < this.#briskUntil;
  }

  noteAnswer(): void {
    if (++this.#answers < BRISK.answers) return;
    const now = this.#now();
    if (now - this.#countingSince <= BRISK.withinMs) this.#briskUntil = now + BRISK.withinMs;
    this.#answers = 0;
    this.#countingSince = now;
  }
}
