import { StoreError } from '../store.ts';

const BATCH = { items: 256, bytes: 8 * 1024 * 1024 };
const WAITING = { items: 20_000, bytes: 256 * 1024 * 1024 };

export interface BatchWork<Item, Result> {
  /** One result for each item, in their order. */
  write(items: Item[]): Promise<Result[]>;
  bytesOf(item: Item): number;
  /** Items with the same key never share a batch. */
  keyOf?(item: Item): string;
}

interface Waiting<Item, Result> {
  item: Item;
  bytes: number;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** Group commit: what arrives during one write goes together in the next, and so shares its wait for the disk. */
export class Batcher<Item, Result> {
  readonly #work: BatchWork<Item, Result>;
  #waiting: Waiting<Item, Result>[] = [];
  #waitingBytes = 0;
  #isDraining = false;

  constructor(work: BatchWork<Item, Result>) {
    this.#work = work;
  }

  add(item: Item): Promise<Result> {
    const bytes = this.#work.bytesOf(item);
    if (this.#waiting.length >= WAITING.items || this.#waitingBytes + bytes > WAITING.bytes) {
      const backlog = `${this.#waiting.length} writes of ${this.#waitingBytes} bytes`;
      return Promise.reject(new StoreError('STORE_UNAVAILABLE', `The database is behind by ${backlog}. Try again.`));
    }
    if (!this.#isDraining) void this.#drain();
    this.#waitingBytes += bytes;
    return new Promise((resolve, reject) => this.#waiting.push({ item, bytes, resolve, reject }));
  }

  async #drain(): Promise<void> {
    this.#isDraining = true;
    do {
      // Lets this turn's other requests join, and keeps a synchronous database from holding the event loop.
      await new Promise(setImmediate);
      const batch = this.#take();
      try {
        const results = await this.#work.write(batch.map(({ item }) => item));
        for (const [index, { resolve }] of batch.entries()) resolve(results[index] as Result);
      } catch (error) {
        // Those behind would each wait as long for the same answer.
        for (const { reject } of [...batch, ...this.#waiting.splice(0)]) reject(error);
        this.#waitingBytes = 0;
      }
    } while (this.#waiting.length > 0);
    this.#isDraining = false;
  }

  #take(): Waiting<Item, Result>[] {
    const keys = new Set<string>();
    let count = 0;
    let bytes = 0;
    for (const next of this.#waiting) {
      const key = this.#work.keyOf?.(next.item);
      if (count >= BATCH.items || bytes >= BATCH.bytes || (key !== undefined && keys.has(key))) break;
      if (key !== undefined) keys.add(key);
      count++;
      bytes += next.bytes;
    }
    this.#waitingBytes -= bytes;
    return this.#waiting.splice(0, count);
  }
}
