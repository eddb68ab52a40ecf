export type Release = () => void;

/**
 * Bounds the calls in flight. Namespaces take turns, and none may hold more slots than are still free, so that a
 * newcomer finds one even while another's calls are all long.
 */
export class Slots {
  readonly #held = new Map<string, number>();
  /** In the order of their turns. */
  readonly #waiting = new Map<string, Set<(release: Release) => void>>();
  #free: number;

  constructor(slots: number) {
    this.#free = slots;
  }

  /** Rejects if `signal` aborts first. */
  take(namespace: string, signal: AbortSignal): Promise<Release> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const line = this.#waiting.get(namespace) ?? new Set();
      const grant = (release: Release) => {
        signal.removeEventListener('abort', leave);
        resolve(release);
      };
      const leave = () => {
        line.delete(grant);
        if (line.size === 0) this.#waiting.delete(namespace);
        reject(signal.reason);
      };
      signal.addEventListener('abort', leave, { once: true });
      this.#waiting.set(namespace, line.add(grant));
      this.#grant();
    });
  }

  #grant(): void {
    // A namespace that is served moves to the end, where this loop meets it again.
    for (const [namespace, line] of this.#waiting) {
      if (this.#free === 0) return;
      const [first] = line;
      if (!first || (this.#held.get(namespace) ?? 0) >= this.#free) continue;
      line.delete(first);
      this.#waiting.delete(namespace);
      if (line.size > 0) this.#waiting.set(namespace, line);
      this.#count(namespace, 1);
      first(() => {
        this.#count(namespace, -1);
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
