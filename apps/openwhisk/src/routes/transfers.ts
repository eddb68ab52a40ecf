import { WhiskError } from '../http/errors.ts';

/** The largest takes about 200 MB, and the chart gives a replica 1 GiB. */
const MAX_TRANSFERS = { ofAll: 3, ofNamespace: 2 };

/** Bounds how much large code, which travels inside JSON, is in memory at once. */
export class Transfers {
  readonly #running: string[] = [];

  async run<T>(namespace: string, work: () => Promise<T>): Promise<T> {
    const own = this.#running.filter((each) => each === namespace).length;
    if (own >= MAX_TRANSFERS.ofNamespace || this.#running.length >= MAX_TRANSFERS.ofAll)
      throw new WhiskError(429, 'Too many large actions are being uploaded or downloaded. Try again in a moment.');
    this.#running.push(namespace);
    try {
      return await work();
    } finally {
      this.#running.splice(this.#running.indexOf(namespace), 1);
    }
  }
}
