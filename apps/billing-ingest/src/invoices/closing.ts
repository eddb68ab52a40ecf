import type { Invoice } from '@isomer/protocol/billing-api';
import { Counter } from '@isomer/service';
import { Refusal } from '../api/http.ts';
import { daysOf, HOUR_MS, periodOf, shiftPeriod } from '../calendar.ts';
import type { PartContext } from '../parts.ts';
import { notePriceChange, readMark, writeMark } from '../prices/marks.ts';
import type { PriceBook } from '../prices/price-book.ts';
import type { Queries } from '../store/database.ts';
import { findStale, reround } from '../usage/reround.ts';
import { storeSettlement } from './invoice-store.ts';
import { type Ledger, readLedger, readLedgers } from './ledgers.ts';
import type { InvoiceSettings } from './settings.ts';
import { readStanding, settle, standingAfter, unbilledPeriods } from './settlement.ts';

export interface ClosingOptions extends PartContext {
  settings: InvoiceSettings;
  usageRetentionMonths: number;
}

export interface Closed {
  invoices: Invoice[];
  /** Why a period that is due stays open, as sentences. */
  held: string[];
}

/** Turns periods into invoices. Any number of replicas may do so at once. */
export class Closing {
  readonly #options: ClosingOptions;
  readonly #issued: Counter;

  constructor(options: ClosingOptions) {
    this.#options = options;
    const help = 'Invoices issued as periods closed';
    this.#issued = new Counter({ name: 'isomer_billing_invoices_total', help, registers: [options.registry] });
  }

  /** Oldest period first, and within a period by namespace. One that is held does not hold up the others. */
  async closeDue(signal?: AbortSignal): Promise<Closed> {
    const { database, calendar, clock, settings } = this.#options;
    const firstNotDue = calendar.periodAt(clock.now() - settings.BILLING_GRACE_HOURS * HOUR_MS);
    const invoices: Invoice[] = [];
    const held = new Map<string, string>();
    for (;;) {
      const ledgers = await database.read((db) => readLedgers(db));
      const due = ledgers.filter(({ namespace, next }) => next < firstNotDue && !held.has(namespace));
      const [period] = due.map(({ next }) => next).sort();
      if (!period) return { invoices, held: [...held.values()] };
      for (const { namespace } of due.filter(({ next }) => next === period)) {
        signal?.throwIfAborted();
        try {
          invoices.push(...(await this.#closeOne(namespace, period, signal)));
        } catch (error) {
          if (!(error instanceof Refusal)) throw error;
          held.set(namespace, error.message);
        }
        await new Promise(setImmediate);
      }
    }
  }

  /** What closing `period` would issue now, after the periods before it. Nothing, if it is closed. */
  async draft(db: Queries, { namespace, next }: Ledger, period: string): Promise<Invoice[]> {
    const terms = { horizon: await this.#horizon(db), timeZone: this.#options.calendar.timeZone };
    let standing = await readStanding(db, namespace);
    for (let open = next; open <= period; open = shiftPeriod(open, 1)) {
      const settlement = await settle(db, standing, { ...terms, period: open });
      if (open === period) return settlement.invoices;
      standing = standingAfter(standing, settlement);
    }
    return [];
  }

  /** Brings the rounding of all that its next invoices may price up to date. */
  async prepare(namespace: string, next: string, through: string, signal?: AbortSignal): Promise<void> {
    const { database } = this.#options;
    const standing = await database.read((db) => readStanding(db, namespace));
    const horizon = await database.read((db) => this.#horizon(db));
    const open = { first: next, last: through };
    for (const [period] of await database.read((db) => unbilledPeriods(db, standing, horizon, open))) {
      await reround(database, { namespace, ...daysOf(period) }, standing.book.roundingOf, signal);
    }
  }

  /** Invoices all that it owes, at once, and forgets it but for its invoices. */
  async closeForGood(transaction: Queries, namespace: string): Promise<void> {
    const { calendar, clock } = this.#options;
    const current = calendar.periodAt(clock.now());
    for (;;) {
      const ledger = await readLedger(transaction, namespace);
      // A router's clock may be in the next period already.
      if (!ledger || (ledger.next > current && ledger.firstUsed !== shiftPeriod(current, 1))) break;
      await this.#close(transaction, namespace, ledger.next);
    }
    await transaction
      .updateTable('billing_invoices')
      .set({ is_former: 1 })
      .where('namespace', '=', namespace)
      .execute();
    for (const table of ['billing_accounts', 'billing_ledgers', 'billing_periods', 'billing_credits'] as const) {
      await transaction.deleteFrom(table).where('namespace', '=', namespace).execute();
    }
    await notePriceChange(transaction);
  }

  /** Records how far retention may have gone, so that a longer retention does not take what is left for the whole. */
  async forgetExpired(): Promise<void> {
    const { database } = this.#options;
    const isRecorded = async (db: Queries) => Date.parse(await this.#horizon(db)) === (await readMark(db, 'horizon'));
    if (await database.read(isRecorded)) return;
    await database.write(async (transaction) => {
      const horizon = await this.#horizon(transaction);
      await writeMark(transaction, 'horizon', Date.parse(horizon));
      await transaction.deleteFrom('billing_periods').where('period', '<', horizon).execute();
    });
  }

  async #horizon(db: Queries): Promise<string> {
    const { calendar, clock, usageRetentionMonths } = this.#options;
    const kept = shiftPeriod(calendar.periodAt(clock.now()), -usageRetentionMonths);
    const recorded = periodOf(new Date(await readMark(db, 'horizon')).toISOString());
    return [kept, recorded].sort().at(-1) ?? kept;
  }

  async #closeOne(namespace: string, period: string, signal: AbortSignal | undefined): Promise<Invoice[]> {
    const { database, log } = this.#options;
    await this.prepare(namespace, period, period, signal);
    const invoices = await database.write(async (transaction) => {
      // Another replica may have been here, or older usage may have come.
      const isNext = (await readLedger(transaction, namespace))?.next === period;
      return isNext ? this.#close(transaction, namespace, period) : [];
    });
    for (const { number, total, currency } of invoices) {
      this.#issued.inc();
      log.info({ number, namespace, period, total, currency }, 'issued an invoice');
    }
    return invoices;
  }

  async #close(transaction: Queries, namespace: string, period: string): Promise<Invoice[]> {
    const { calendar, clock, settings } = this.#options;
    const standing = await readStanding(transaction, namespace);
    const horizon = await this.#horizon(transaction);
    const settlement = await settle(transaction, standing, { period, horizon, timeZone: calendar.timeZone });
    for (const priced of settlement.periods) {
      await checkRounding(transaction, standing.book, namespace, priced.period, priced.period === period);
    }
    const now = Math.floor(clock.now());
    const numbering = { prefix: settings.BILLING_INVOICE_PREFIX, firstNumber: settings.BILLING_FIRST_INVOICE_NUMBER };
    return storeSettlement(transaction, settlement, {
      namespace,
      period,
      ...numbering,
      now,
      today: calendar.dayAt(now),
    });
  }
}

/** The records of a closed period may have expired. What they added up to is then all there is, and it must do. */
async function checkRounding(db: Queries, book: PriceBook, namespace: string, period: string, isOpen: boolean) {
  for (const stale of await findStale(db, { namespace, ...daysOf(period) }, book.roundingOf)) {
    const records = db
      .selectFrom('billing_blocks')
      .select('id')
      .where('namespace', '=', namespace)
      .where('function', '=', stale.function)
      .where('day', '=', stale.day)
      .where('rounding', '=', stale.rounding)
      .limit(1);
    if (!isOpen && !(await records.executeTakeFirst())) continue;
    const problem = `The calls of namespace "${namespace}" on ${stale.day} are not yet rounded as its plan says`;
    throw new Refusal('unavailable', `${problem}, so it cannot be invoiced. Try again in a moment.`);
  }
}
