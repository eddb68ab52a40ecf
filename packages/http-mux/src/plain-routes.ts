import { type Entry, rankIn } from './route.ts';

/** Routes that match exactly the same paths, so that only the method and their rank decide. */
export class PlainRoutes<T> {
  #sorted: Entry<T>[] = [];
  /** Worked out when a lookup first needs them, and only if routes compete. */
  #winners: Map<string | undefined, Entry<T>> | undefined;

  get isEmpty(): boolean {
    return this.#sorted.length === 0;
  }

  add(entry: Entry<T>): void {
    this.#sorted = this.#sorted.toSpliced(rankIn(this.#sorted, entry), 0, entry);
    this.#winners = undefined;
  }

  remove(entry: Entry<T>): void {
    this.#sorted.splice(rankIn(this.#sorted, entry), 1);
    this.#winners = undefined;
  }

  bestFor(method: string): Entry<T> | undefined {
    const first = this.#sorted[0];
    if (!first?.methods || first.methods.includes(method)) return first;
    if (this.#sorted.length === 1) return undefined;
    this.#winners ??= this.#findWinners();
    return this.#winners.get(method) ?? this.#winners.get(undefined);
  }

  /** The key `undefined` stands for every other method. */
  #findWinners(): Map<string | undefined, Entry<T>> {
    const winners = new Map<string | undefined, Entry<T>>();
    for (const entry of this.#sorted) {
      for (const method of entry.methods ?? [undefined]) if (!winners.has(method)) winners.set(method, entry);
      if (!entry.methods) break;
    }
    return winners;
  }
}
