import type { UsageRow } from '@isomer/protocol/billing-api';
import { daysOf, periodOf, shiftPeriod } from '../calendar.ts';
import { amountOf, chargesFor } from '../prices/charges.ts';
import { apportion, fromMinorUnits, toMinorUnits } from '../prices/money.ts';
import type { Plan } from '../prices/plan.ts';
import type { PriceBook } from '../prices/price-book.ts';
import { atLeastZero, gbSeconds, type Quantities, totalOf } from '../prices/quantities.ts';
import type { BillingDatabase } from '../store/database.ts';
import { type DailyUsage, readUsage } from '../usage/totals.ts';

interface Group {
  name: string;
  currency: string;
  used: Quantities;
  warmMs: bigint;
  /** In minor units. */
  amount: bigint;
}

/** Makes whole numbers of the weights, with digits to spare. */
const WEIGHT_SCALE = 10n ** 18n;

/**
 * What the days from `from` on have added to a period's charges, by function, in minor units. Each charge is shared by
 * those who caused it, so the allowance goes to all alike.
 */
function sharesOf(plan: Plan, period: string, usage: readonly DailyUsage[], from: string): Map<string, bigint> {
  const earlier = chargesFor(
    plan,
    period,
    usage.filter(({ day }) => day < from),
  );
  const weights = new Map<string, bigint>();
  let total = 0n;
  for (const [index, charge] of chargesFor(plan, period, usage).entries()) {
    const added = toMinorUnits(amountOf(charge.lines).minus(amountOf(earlier[index]?.lines ?? [])), plan.currency);
    if (added === 0n) continue;
    total += added;
    const rows = usage.filter(({ day }) => day >= from && day >= charge.from && day <= charge.to);
    const whole = totalOf(rows)[charge.meter];
    for (const [name, own] of Map.groupBy(rows, (row) => row.function)) {
      weights.set(name, (weights.get(name) ?? 0n) + (added * WEIGHT_SCALE * totalOf(own)[charge.meter]) / whole);
    }
  }
  const names = [...weights.keys()].sort();
  const shares = apportion(
    total,
    names.map((name) => weights.get(name) ?? 0n),
  );
  return new Map(names.map((name, index) => [name, shares[index] ?? 0n]));
}

const isPool = (name: string) => name.startsWith('pool:');

/** One row for each function and then each pool, or for each currency that it had. Each `read` is of one period. */
export async function usageRows(
  read: BillingDatabase['read'],
  book: PriceBook,
  { namespace, from, to }: { namespace: string; from: string; to: string },
): Promise<UsageRow[]> {
  const groups = new Map<string, Group>();
  for (let period = periodOf(from); period <= periodOf(to); period = shiftPeriod(period, 1)) {
    // What a day costs depends on the days before it in its period.
    const days = { from: daysOf(period).from, to: period === periodOf(to) ? to : daysOf(period).to };
    const usage = await read((db) => readUsage(db, { namespace, ...days }));
    if (usage.length === 0) continue;
    const { plan } = book.termsOf(namespace, period);
    const shares = plan && sharesOf(plan, period, usage, from);
    const currency = plan?.currency ?? '';
    const asked = usage.filter(({ day }) => day >= from);
    for (const [name, own] of Map.groupBy(asked, (row) => row.function)) {
      const key = `${name} ${currency}`;
      const group = groups.get(key) ?? { name, currency, used: totalOf([]), warmMs: 0n, amount: 0n };
      group.used = totalOf([group.used, ...own]);
      for (const { warmMs } of own) group.warmMs += atLeastZero(warmMs);
      group.amount += shares?.get(name) ?? 0n;
      groups.set(key, group);
    }
  }
  return [...groups]
    .sort(([a], [b]) => Number(isPool(a)) - Number(isPool(b)) || (a < b ? -1 : 1))
    .map(([, { name, currency, used, warmMs, amount }]) => ({
      namespace,
      function: name,
      calls: Number(used.calls),
      gbSeconds: gbSeconds(used.mbMs).toNumber(),
      warmSeconds: Number(warmMs) / 1000,
      warmGbSeconds: gbSeconds(used.warmMbMs).toNumber(),
      amount: currency ? fromMinorUnits(amount, currency) : '0',
      currency,
    }));
}
