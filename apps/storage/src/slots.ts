/** Lets a few go ahead at once, and the rest in turn. The caller bounds how many wait. */
export class Slots {
  readonly #waiting = new Set<() => void>();
  #free: number;

  constructor(count: number) {
    this.#free = count;
  }

  /** Resolves to the function that gives the slot back. */
  async take(signal: AbortSignal): Promise<() => void> {
    signal.throwIfAborted();
    if (this.#free > 0) this.#free--;
    else await this.#wait(signal);
    return () => {
      const [next] = this.#waiting;
      if (!next) this.#free++;
      else next();
    };
  }

  #wait(signal: AbortSignal): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const leave = () => {
      this.#waiting.delete(leave);
      signal.removeEventListener('abort', leave);
      if (signal.aborted) reject(signal.reason);
      else resolve();
    };
    this.#waiting.add(leave);
    signal.addEventListener('abort', leave);
    return promise;
  }
}
