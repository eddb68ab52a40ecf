import type { Meter } from './machine.ts';

const BASE_STEPS = 10_000;
/** Everyday patterns take 3 to 10 steps for each character. */
const STEPS_PER_CHARACTER = 32;
/** The allowance stops growing here, where it already covers an everyday pattern on the longest path Node accepts. */
const MAX_COUNTED_CHARACTERS = 4096;
const ALLOWANCES_PER_LOOKUP = 8;

/** The pattern work that one lookup may do. Each owner has an allowance, so none can spend another's. */
export class Budget {
  readonly #allowance: number;
  readonly #spent = new Map<string, number>();
  #left: number;

  constructor(pathLength: number) {
    this.#allowance = BASE_STEPS + STEPS_PER_CHARACTER * Math.min(pathLength, MAX_COUNTED_CHARACTERS);
    this.#left = ALLOWANCES_PER_LOOKUP * this.#allowance;
  }

  /** Runs `work` with what `owner` has left. Returns false if that was not enough. */
  spend(owner: string, work: (meter: Meter) => void): boolean {
    const spent = this.#spent.get(owner) ?? 0;
    const granted = Math.min(this.#allowance - spent, this.#left);
    if (granted <= 0) return false;
    const meter = { steps: granted };
    work(meter);
    this.#spent.set(owner, spent + granted - meter.steps);
    this.#left -= granted - meter.steps;
    return meter.steps >= 0;
  }
}
