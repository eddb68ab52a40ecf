import type Big from 'big.js';
import { daysOf, periodOf, shiftDay } from '../calendar.ts';
import { readDailySums } from '../invoices/daily-sums.ts';
import type { PartContext } from '../parts.ts';
import { amountOf, linesFor } from '../prices/charges.ts';
import { ZERO } from '../prices/money.ts';
import type { Plan } from '../prices/plan.ts';
import type { PriceBook } from '../prices/price-book.ts';
import type { DayQuantities } from '../prices/quantities.ts';
import { pagesOf } from '../store/pages.ts';

const NAMESPACES_PER_QUERY = 100;
/** Usage of the days before yesterday changes only when it comes very late. */
const EARLIER_DAYS_FRESH_MS = 5 * 60_000;

export const spentOn = (plan: Plan | undefined, period: string, usage: readonly DayQuantities[]) =>
  plan ? amountOf(linesFor(plan, period, usage)) : ZERO;

/** Estimates what namespaces have spent in a period. Each time, it reads only today's and yesterday's totals. */
export class Spending {
  readonly #context: Pick<PartContext, 'database' | 'clock'>;
  #earlier = new Map<string, DayQuantities[]>();
  #basis: { book: PriceBook; today: string; until: number } | undefined;

  constructor(context: Pick<PartContext, 'database' | 'clock'>) {
    this.#context = context;
  }

  async estimate(namespaces: readonly string[], book: PriceBook, today: string): Promise<Map<string, Big>> {
    const { database, clock } = this.#context;
    if (this.#basis?.book !== book || this.#basis.today !== today || clock.now() >= this.#basis.until) {
      this.#basis = { book, today, until: clock.now() + EARLIER_DAYS_FRESH_MS };
      this.#earlier = new Map();
    }
    const period = periodOf(today);
    const { from, to } = daysOf(period);
    const [recently = from] = [from, shiftDay(today, -1)].sort().reverse();
    const spent = new Map<string, Big>();
    for (const page of pagesOf(namespaces, NAMESPACES_PER_QUERY)) {
      const unknown = page.filter((namespace) => !this.#earlier.has(namespace));
      if (unknown.length > 0) {
        const sums = await database.read((db) => readDailySums(db, unknown, { from, to: shiftDay(recently, -1) }));
        for (const [namespace, days] of sums) this.#earlier.set(namespace, days);
      }
      for (const [namespace, days] of await database.read((db) => readDailySums(db, page, { from: recently, to }))) {
        const usage = [...(this.#earlier.get(namespace) ?? []), ...days];
        spent.set(namespace, spentOn(book.termsOf(namespace, period).plan, period, usage));
      }
      await new Promise(setImmediate);
    }
    return spent;
  }

  /** Its next estimate reads the whole period. */
  forget(namespace: string): void {
    this.#earlier.delete(namespace);
  }
}
