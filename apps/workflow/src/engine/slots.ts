export type Release = () => void;

/** Work takes a further slot for each time that it holds this much JSON. */
export const SLOT_BYTES = 256 * 1024;

interface Waiter {
  weight: number;
  grant(release: Release): void;
}

/**
 * Bounds the work in progress, and the documents that it holds. Namespaces take turns, and none gets more once it holds
 * as many slots as are still free, so that a newcomer finds one even while another's work is all long.
 */
export class Slots {
  readonly #held = new Map<string, number>();
  /** In the order of their turns. */
  readonly #waiting = new Map<string, Set<Waiter>>();
  readonly #maxWeight: number;
  #free: number;

  constructor(slots: number, maxWeight = Math.ceil(slots / 4)) {
    this.#free = slots;
    this.#maxWeight = maxWeight;
  }

  /** Rejects if `signal` aborts first. */
  take(namespace: string, bytes: number, signal?: AbortSignal): Promise<Release> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const line = this.#waiting.get(namespace) ?? new Set();
      const waiter: Waiter = {
        weight: Math.min(1 + Math.floor(bytes / SLOT_BYTES), this.#maxWeight),
        grant(release) {
          signal?.removeEventListener('abort', leave);
          resolve(release);
        },
      };
      const leave = () => {
        line.delete(waiter);
        if (line.size === 0) this.#waiting.delete(namespace);
        reject(signal?.reason);
      };
      signal?.addEventListener('abort', leave, { once: true });
      this.#waiting.set(namespace, line.add(waiter));
      this.#grant();
    });
  }

  #grant(): void {
    // A namespace that is served moves to the end, where this loop meets it again.
    for (const [namespace, line] of this.#waiting) {
      if (this.#free <= 0) return;
      const [first] = line;
      if (!first || (this.#held.get(namespace) ?? 0) >= this.#free) continue;
      line.delete(first);
      this.#waiting.delete(namespace);
      if (line.size > 0) this.#waiting.set(namespace, line);
      this.#count(namespace, first.weight);
      first.grant(() => {
        this.#count(namespace, -first.weight);
        this.#grant();
      });
    }
  }

  #count(namespace: string, change: number): void {
    const held = (this.#held.get(namespace) ?? 0) + change;
    if (held > 0) this.#held.set(namespace, held);
    else this.#held.delete(namespace);
    this.#free -= change;
  }
}
