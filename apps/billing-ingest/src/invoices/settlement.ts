import type { Invoice, InvoiceLine } from '@isomer/protocol/billing-api';
import Big from 'big.js';
import { Refusal } from '../api/http.ts';
import { daysOf } from '../calendar.ts';
import { amountOf, linesFor } from '../prices/charges.ts';
import { money } from '../prices/money.ts';
import { planDuring } from '../prices/plan.ts';
import { missingPlan, PriceBook } from '../prices/price-book.ts';
import { gbSeconds, type Quantities, quantitiesFrom, quantitiesToJson, totalOf } from '../prices/quantities.ts';
import type { Queries } from '../store/database.ts';
import { readDays, readRevisions } from './daily-sums.ts';
import type { InvoiceTables } from './tables.ts';

type PeriodRow = InvoiceTables['billing_periods'];
type CreditRow = InvoiceTables['billing_credits'];

/** All that a namespace's next invoices depend on, but for its usage. */
export interface Standing {
  namespace: string;
  tenant: string;
  customerReference: string;
  book: PriceBook;
  /** By period. */
  billed: Map<string, PeriodRow>;
  /** Those that are on no invoice yet. */
  credits: CreditRow[];
}

/** What closing a period comes to. */
export interface Settlement {
  /** One for each currency, without numbers. */
  invoices: Invoice[];
  /** The periods whose usage has been priced: this one, and closed ones that have changed. */
  periods: PeriodRow[];
  credits: CreditRow[];
}

export interface SettlementOptions {
  period: string;
  /** The first period whose daily totals are still whole. */
  horizon: string;
  timeZone: string;
}

export async function readStanding(db: Queries, namespace: string): Promise<Standing> {
  const account = await db
    .selectFrom('billing_accounts')
    .select(['tenant', 'customer_reference'])
    .where('namespace', '=', namespace)
    .executeTakeFirst();
  const periods = await db.selectFrom('billing_periods').selectAll().where('namespace', '=', namespace).execute();
  const credits = await db
    .selectFrom('billing_credits')
    .selectAll()
    .where('namespace', '=', namespace)
    .where('invoice', 'is', null)
    .orderBy('created_at')
    .orderBy('id')
    .execute();
  return {
    namespace,
    tenant: account?.tenant ?? '',
    customerReference: account?.customer_reference ?? '',
    book: await PriceBook.read(db, namespace),
    billed: new Map(periods.map((row) => [row.period, row])),
    credits,
  };
}

/** As it will be once the settlement is stored. */
export function standingAfter(standing: Standing, { periods, credits }: Settlement): Standing {
  const billed = new Map([...standing.billed, ...periods.map((row) => [row.period, row] as const)]);
  return { ...standing, billed, credits: standing.credits.filter((credit) => !credits.includes(credit)) };
}

/** The periods whose usage has changed since it was last priced, each with its revision: `open` ones, and closed ones. */
export async function unbilledPeriods(
  db: Queries,
  { namespace, billed }: Standing,
  horizon: string,
  open: { first: string; last: string },
) {
  const [first = horizon] = [horizon, open.first].sort();
  const revisions = await readRevisions(db, namespace, { from: daysOf(first).from, to: daysOf(open.last).to });
  // A revision can only fall where totals have been deleted, which is no reason for a refund.
  return [...revisions].filter(([period, revision]) => revision > (billed.get(period)?.revision ?? 0));
}

function describeLateUsage(period: string, now: Quantities, billed: PeriodRow | undefined): string {
  const before = billed ? quantitiesFrom(JSON.parse(billed.quantities)) : totalOf([]);
  const changes = [
    `${now.calls - before.calls} calls`,
    `${gbSeconds(now.mbMs - before.mbMs).toFixed()} GB-s`,
    `${gbSeconds(now.warmMbMs - before.warmMbMs).toFixed()} kept-warm GB-s`,
  ];
  return `Usage of ${period} reported after it closed: ${changes.filter((text) => !text.startsWith('0 ')).join(', ') || 'on other days'}`;
}

/** Reads only daily totals, and writes nothing. Refuses if a period that it must price names a missing plan. */
export async function settle(db: Queries, standing: Standing, options: SettlementOptions): Promise<Settlement> {
  const { namespace, tenant, customerReference, book } = standing;
  const { period, horizon, timeZone } = options;
  const ownPlan = book.termsOf(namespace, period).plan;
  const byCurrency = new Map<string, { plan: string; lines: InvoiceLine[] }>();
  function add(currency: string, plan: string, line: InvoiceLine): void {
    const sheet = byCurrency.get(currency) ?? { plan: ownPlan?.currency === currency ? ownPlan.name : plan, lines: [] };
    sheet.lines.push(line);
    byCurrency.set(currency, sheet);
  }

  const periods: PeriodRow[] = [];
  const unbilled = await unbilledPeriods(db, standing, horizon, { first: period, last: period });
  // Its own lines come before adjustments.
  for (const [used, revision] of unbilled.sort(([a], [b]) => Number(b === period) - Number(a === period))) {
    const billed = standing.billed.get(used);
    const { plan, missing } = book.termsOf(namespace, used);
    if (missing) throw new Refusal('conflict', missingPlan(namespace, used, missing));
    const usage = await readDays(db, namespace, daysOf(used));
    const lines = plan ? linesFor(plan, used, usage) : [];
    const [amount, quantities] = [amountOf(lines), totalOf(usage)];
    periods.push({
      namespace,
      period: used,
      plan: plan ? JSON.stringify(planDuring(plan, daysOf(used))) : null,
      amount: amount.toFixed(),
      quantities: quantitiesToJson(quantities),
      revision,
    });
    if (!plan) continue;
    const owed = amount.minus(billed?.amount ?? 0);
    if (used === period) for (const line of lines) add(plan.currency, plan.name, line);
    else if (!owed.eq(0)) {
      const description = describeLateUsage(used, quantities, billed);
      add(plan.currency, plan.name, {
        kind: 'adjustment',
        description,
        period: used,
        amount: money(owed, plan.currency),
      });
    }
  }

  // One that was given after this period goes on its invoice if there is one, but is no reason to issue one.
  const dueCurrencies = new Set(standing.credits.filter((one) => one.period <= period).map((one) => one.currency));
  const credits = standing.credits.filter(({ currency }) => byCurrency.has(currency) || dueCurrencies.has(currency));
  for (const { currency, reason, amount } of credits) {
    add(currency, '', { kind: 'credit', description: reason, period, amount: money(new Big(amount).neg(), currency) });
  }

  const invoices = [...byCurrency]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([currency, { plan, lines }]) => {
      const total = money(amountOf(lines), currency);
      return { namespace, tenant, customerReference, plan, period, timeZone, currency, lines, total };
    });
  return { invoices, periods, credits };
}
