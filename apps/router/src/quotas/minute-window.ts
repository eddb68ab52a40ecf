import { WINDOW_MS } from './ledger.ts';

const endOf = (second: number) => (second + 1) * 1000 + WINDOW_MS;

/** The calls of the last minute, counted by the second. */
export class MinuteWindow {
  /** Oldest first. */
  readonly #cells: { second: number; count: number }[] = [];
  #total = 0;

  add(now: number): void {
    const second = Math.floor(now / 1000);
    const last = this.#cells.at(-1);
    if (last && last.second >= second) last.count++;
    else this.#cells.push({ second, count: 1 });
    this.#total++;
  }

  count(now: number): number {
    for (let first = this.#cells[0]; first && endOf(first.second) <= now; first = this.#cells[0]) {
      this.#total -= first.count;
      this.#cells.shift();
    }
    return this.#total;
  }

  /** Those of this second and the one before. */
  latest(now: number): number {
    const since = Math.floor(now / 1000) - 1;
    return this.#cells.slice(-2).reduce((sum, { second, count }) => (second >= since ? sum + count : sum), 0);
  }

  msUntilBelow(limit: number, now: number): number {
    let left = this.count(now);
    if (left < limit) return 0;
    for (const { second, count } of this.#cells) {
      left -= count;
      if (left < limit) return endOf(second) - now;
    }
    return 0;
  }
}
