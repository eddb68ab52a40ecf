import { periodOf } from '../calendar.ts';
import type { BillingDatabase, Queries } from '../store/database.ts';
import type { RoundingOf } from '../usage/rounding.ts';
import { readMark } from './marks.ts';
import { DEFAULT_PLAN, type Plan, roundingOn } from './plan.ts';

/** The plan that a tenant names, or '', from a period on. `from` is empty in the first. */
export interface PlanChoice {
  from: string;
  plan: string;
}

/** With neither, usage costs nothing. */
export interface Terms {
  plan?: Plan | undefined;
  /** The name of a plan that the tenant has, but that does not exist. */
  missing?: string;
}

/** Which prices each namespace has in each period, as of one moment. */
export class PriceBook {
  readonly #plans = new Map<string, Plan>();
  readonly #choices = new Map<string, PlanChoice[]>();
  /** By namespace and period. */
  readonly #closed = new Map<string, Terms>();

  /** Of one namespace, or of all. */
  static async read(db: Queries, namespace?: string): Promise<PriceBook> {
    const book = new PriceBook();
    let accounts = db.selectFrom('billing_accounts').select(['namespace', 'choices']);
    let periods = db.selectFrom('billing_periods').select(['namespace', 'period', 'plan']);
    let plans = db.selectFrom('billing_plans').select(['name', 'definition']);
    if (namespace !== undefined) {
      accounts = accounts.where('namespace', '=', namespace);
      periods = periods.where('namespace', '=', namespace);
    }
    for (const row of await accounts.execute()) book.#choices.set(row.namespace, JSON.parse(row.choices));
    if (namespace !== undefined) {
      const names = book.#choices.get(namespace)?.map(({ plan }) => plan) ?? [];
      plans = plans.where('name', 'in', [DEFAULT_PLAN, ...names]);
    }
    for (const { name, definition } of await plans.execute()) book.#plans.set(name, JSON.parse(definition));
    // Most closed periods have the same few prices.
    const shared = new Map<string | null, Terms>();
    for (const { namespace: owner, period, plan } of await periods.execute()) {
      const terms = shared.get(plan) ?? (plan === null ? {} : { plan: JSON.parse(plan) });
      shared.set(plan, terms);
      book.#closed.set(`${owner} ${period}`, terms);
    }
    return book;
  }

  termsOf(namespace: string, period: string): Terms {
    const closed = this.#closed.get(`${namespace} ${period}`);
    if (closed) return closed;
    const named = this.#choices.get(namespace)?.findLast(({ from }) => from <= period)?.plan;
    const plan = this.#plans.get(named || DEFAULT_PLAN);
    return named && !plan ? { missing: named } : { plan };
  }

  readonly roundingOf: RoundingOf = (namespace, day) => roundingOn(this.termsOf(namespace, periodOf(day)).plan, day);
}

export const missingPlan = (namespace: string, period: string, plan: string) =>
  `Namespace "${namespace}" has the plan "${plan}" for ${period}, which does not exist, so it cannot be invoiced. ` +
  'Apply that plan, or give its tenant another.';

/** A replica's copy of the whole book. Checking that it is current reads one row. */
export class PriceCache {
  readonly #database: BillingDatabase;
  #held = { revision: -1, book: new PriceBook() };

  constructor(database: BillingDatabase) {
    this.#database = database;
  }

  readonly roundingOf: RoundingOf = (namespace, day) => this.#held.book.roundingOf(namespace, day);

  /** The same object until something changes. */
  refresh(): Promise<PriceBook> {
    return this.#database.read(async (db) => {
      // The revision comes first: a change between the two reads then only causes another.
      const revision = await readMark(db, 'prices');
      if (revision !== this.#held.revision) this.#held = { revision, book: await PriceBook.read(db) };
      return this.#held.book;
    });
  }
}
