import { Problem } from '../problem.ts';

export interface Occupant {
  /** When its longest-idle instance was last used; undefined if it has none to give up. */
  idleSince(): number | undefined;
  giveUpIdleInstance(): void;
}

/** The bound on specialized instances, of all functions together. */
export class Capacity {
  readonly #limit: number;
  readonly #held = new Map<Occupant, number>();
  #used = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  get shortage(): Problem {
    const message = `All ${this.#limit} of the platform's instances are busy or retained. Raise EXECUTOR_MAX_INSTANCES, or lower other functions' MinScale, retainPods or concurrency.`;
    return new Problem('AtCapacity', message);
  }

  /** At the bound, the instance that has been idle longest makes way. It may overlap with its successor. */
  makeRoom(asker: Occupant): boolean {
    if (this.#used < this.#limit) return true;
    let idlest: { occupant: Occupant; since: number } | undefined;
    for (const occupant of this.#held.keys()) {
      const since = occupant === asker ? undefined : occupant.idleSince();
      if (since !== undefined && (!idlest || since < idlest.since)) idlest = { occupant, since };
    }
    idlest?.occupant.giveUpIdleInstance();
    return idlest !== undefined;
  }

  take(occupant: Occupant): void {
    this.#used++;
    this.#held.set(occupant, (this.#held.get(occupant) ?? 0) + 1);
  }

  give(occupant: Occupant): void {
    const left = (this.#held.get(occupant) ?? 0) - 1;
    this.#used--;
    if (left > 0) this.#held.set(occupant, left);
    else this.#held.delete(occupant);
  }
}
