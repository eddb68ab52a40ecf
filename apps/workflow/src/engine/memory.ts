import { type Release, SLOT_BYTES, Slots } from './slots.ts';

const MIB = 1024 * 1024;
/** Up to this weight, the slots of passes count work in full. */
const HEAVY_BYTES = 8 * MIB;
const WORKING_BYTES = 64 * MIB;
const KEPT_BYTES = 64 * MIB;

/** Bounds the parsed documents of all namespaces together, by weight. */
export class Memory {
  readonly #working = new Slots(WORKING_BYTES / SLOT_BYTES, Number.POSITIVE_INFINITY);
  readonly #kept = new Map<object, number>();
  #keptBytes = 0;

  /** Heavy work waits for room, and the last to be let in may overshoot. Light work needs none. */
  admit(namespace: string, weight: number): Promise<Release> | undefined {
    return weight > HEAVY_BYTES ? this.#working.take(namespace, weight) : undefined;
  }

  /** Whether `owner` may keep this much between two passes, in place of what it kept. */
  keep(owner: object, weight: number): boolean {
    this.drop(owner);
    if (this.#keptBytes + weight > KEPT_BYTES) return false;
    this.#kept.set(owner, weight);
    this.#keptBytes += weight;
    return true;
  }

  drop(owner: object): void {
    this.#keptBytes -= this.#kept.get(owner) ?? 0;
    this.#kept.delete(owner);
  }
}
