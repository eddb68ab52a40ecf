interface Waiter {
  key: string;
  admit(): void;
}

/** Lets a few go ahead at once, fewer for any one key, and the rest in turn. The caller bounds how many wait. */
export class Slots {
  readonly #limits: { total: number; perKey: number };
  readonly #running = new Set<Waiter>();
  readonly #waiting = new Set<Waiter>();

  constructor(limits: { total: number; perKey: number }) {
    this.#limits = limits;
  }

  /** Resolves to the function that gives the slot back. */
  async take(key: string, signal: AbortSignal): Promise<() => void> {
    signal.throwIfAborted();
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const waiter = { key, admit: resolve };
    const giveUp = () => this.#waiting.delete(waiter) && reject(signal.reason);
    signal.addEventListener('abort', giveUp);
    this.#waiting.add(waiter);
    this.#admit();
    await promise.finally(() => signal.removeEventListener('abort', giveUp));
    return () => {
      this.#running.delete(waiter);
      this.#admit();
    };
  }

  #admit(): void {
    for (const waiter of this.#waiting) {
      if (this.#running.size >= this.#limits.total) return;
      if ([...this.#running].filter(({ key }) => key === waiter.key).length >= this.#limits.perKey) continue;
      this.#waiting.delete(waiter);
      this.#running.add(waiter);
      waiter.admit();
    }
  }
}
