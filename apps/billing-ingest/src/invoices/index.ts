import { describeError, errorCode } from '@isomer/service';
import { Hono } from 'hono';
import { Refusal } from '../api/http.ts';
import { createBudgets } from '../budgets/index.ts';
import { shiftPeriod } from '../calendar.ts';
import type { Part } from '../parts.ts';
import { followPlansFile } from '../prices/plans-file.ts';
import { missingPlan, PriceCache } from '../prices/price-book.ts';
import { createPlanRoutes } from '../prices/routes.ts';
import { type TenantSource, watchTenants } from '../prices/tenant-watch.ts';
import type { Queries } from '../store/database.ts';
import type { RoundingOf } from '../usage/rounding.ts';
import { Closing, type ClosingOptions } from './closing.ts';
import { firstOpenDay, readLedger } from './ledgers.ts';
import { plansInUse } from './plan-use.ts';
import { followRounding } from './rerounding.ts';
import { createInvoiceRoutes } from './routes.ts';

export { invoiceSettings } from './settings.ts';

export interface InvoicingOptions extends ClosingOptions {
  /** Instead of the cluster's. */
  tenants?: TenantSource;
}

export interface Invoicing extends Part {
  roundingOf: RoundingOf;
  /** Of the earliest period that some namespace has usage in, and has not closed. */
  firstOpenDay(db: Queries): Promise<string | undefined>;
  /** Does what is too slow for the transaction of `onPurge`, which issues the last invoices. Refuses if that would. */
  beforePurge(namespace: string): Promise<void>;
}

const PRICES_EVERY_MS = 2000;
const PLANS_FILE_EVERY_MS = 5000;
const CLOSE_EVERY_MS = 60_000;
/** How long a change of plans waits for calls to be rounded again. The chore does the rest. */
const REROUND_WAIT_MS = 2000;

/** Plans, usage reports, invoices, credits and budgets. */
export function createInvoicing(options: InvoicingOptions): Invoicing {
  const { database, calendar, clock, settings } = options;
  const tenants = options.tenants ?? watchTenants(options, (settings.FISSION_TENANCY_MODE ?? 'static') !== 'static');
  const prices = new PriceCache(database);
  const applyPlansFile = followPlansFile(options, settings.BILLING_PLANS_FILE);
  const reround = followRounding(options, prices);
  const closing = new Closing(options);
  const currentPeriod = () => calendar.periodAt(clock.now());
  const currentPrices = () => tenants.save().then(() => prices.refresh());
  const budgets = createBudgets({ ...options, tenants, currentPrices });
  let held: string[] = [];

  /** An invoice cannot be taken back, so none is issued while the database lacks something that this replica knows. */
  async function catchUp(): Promise<void> {
    await applyPlansFile().catch((error) => {
      throw errorCode(error) === 'BAD_PLANS_FILE' ? new Refusal('conflict', describeError(error)) : error;
    });
    await tenants.save();
  }

  async function closeDue(signal?: AbortSignal) {
    await catchUp();
    await closing.forgetExpired();
    const closed = await closing.closeDue(signal);
    held = closed.held;
    return closed;
  }

  function uses(db: Queries) {
    const tenanted = tenants.current().map(({ spec }) => spec.namespace);
    return plansInUse(db, tenanted, currentPeriod());
  }

  async function usersOf(db: Queries, name: string): Promise<string[]> {
    return [...new Set((await uses(db)).filter(({ plan }) => plan?.name === name).map(({ namespace }) => namespace))];
  }

  // The change itself has been stored, whatever becomes of this.
  const afterChange = () => reround(AbortSignal.timeout(REROUND_WAIT_MS)).catch(() => {});

  return {
    routes: new Hono()
      .route('/', createPlanRoutes({ ...options, currentPrices, usersOf, afterChange }))
      .route('/', createInvoiceRoutes({ ...options, currentPrices, closing, closeDue })),
    start: tenants.start,
    chores: [
      ...(settings.BILLING_PLANS_FILE
        ? [{ name: 'plans-file', everyMs: PLANS_FILE_EVERY_MS, run: applyPlansFile }]
        : []),
      { name: 'prices', everyMs: PRICES_EVERY_MS, run: async () => void (await currentPrices()) },
      { name: 'rounding', everyMs: PRICES_EVERY_MS, run: reround },
      { name: 'closing', everyMs: CLOSE_EVERY_MS, run: async (signal) => void (await closeDue(signal)) },
      ...budgets.chores,
    ],
    async problems() {
      await tenants.save();
      const lacking = (await database.read(uses)).flatMap(({ namespace, period, missing }) =>
        missing ? [missingPlan(namespace, period, missing)] : [],
      );
      return [...new Set([...lacking, ...held, ...(await budgets.problems())])];
    },
    async beforePurge(namespace) {
      await catchUp();
      const ledger = await database.read((db) => readLedger(db, namespace));
      if (!ledger) return;
      const last = shiftPeriod(currentPeriod(), 1);
      await closing.prepare(namespace, ledger.next, last);
      await database.read((db) => closing.draft(db, ledger, last));
    },
    async onPurge(transaction, namespace) {
      await closing.closeForGood(transaction, namespace);
      await budgets.onPurge(transaction, namespace);
    },
    roundingOf: prices.roundingOf,
    firstOpenDay,
  };
}
