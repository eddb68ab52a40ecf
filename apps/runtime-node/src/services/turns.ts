import { ServiceError } from './errors.ts';

/** Of all keys together. */
const MAX_WAITING = 4096;
/** One that is slow, or that itself waits for the same key, holds the next up for no longer than this. */
const MAX_TURN_MS = 250;

/** Lines up one instance's updates of a key, which would otherwise conflict. Correctness does not depend on it. */
export class Turns {
  readonly #last = new Map<string, Promise<void>>();
  #waiting = 0;

  async take<T>(key: string, work: () => Promise<T>): Promise<T> {
    if (this.#waiting >= MAX_WAITING) {
      const message = `This instance already has ${MAX_WAITING} updates waiting. Await some before making more.`;
      throw new ServiceError('TOO_MANY_REQUESTS', message);
    }
    const before = this.#last.get(key);
    const { promise: over, resolve: end } = Promise.withResolvers<void>();
    this.#last.set(key, over);
    void over.then(() => this.#last.get(key) === over && this.#last.delete(key));
    this.#waiting++;
    await before;
    this.#waiting--;
    const timer = setTimeout(end, MAX_TURN_MS);
    try {
      return await work();
    } finally {
      clearTimeout(timer);
      end();
    }
  }
}
