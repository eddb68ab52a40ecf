import type { Tenant } from '@isomer/api';
import Big from 'big.js';

export type Budget = NonNullable<NonNullable<Tenant['spec']['billing']>['budget']>;
export type Verdict = NonNullable<NonNullable<Tenant['status']>['budget']>;

const DEFAULT_ALERTS = [80, 100];

/** Spending nothing reaches nothing, so a budget of 0 allows what is free. */
const hasReached = (spent: Big, { amount }: Budget, percent: number) =>
  spent.gt(0) && spent.times(100).gte(new Big(amount).times(percent));

/** In rising order. */
export const thresholdsReached = (budget: Budget, spent: Big) =>
  (budget.alertAt ?? DEFAULT_ALERTS).filter((percent) => hasReached(spent, budget, percent)).sort((a, b) => a - b);

export function verdictOn(budget: Budget, period: string, spent: Big): Verdict {
  const alertedAt = thresholdsReached(budget, spent).at(-1) ?? 0;
  return { period, amount: budget.amount, alertedAt, exhausted: hasReached(spent, budget, 100) };
}

export const isSameVerdict = (a: Verdict | null | undefined, b: Verdict) =>
  a?.period === b.period && a.amount === b.amount && a.alertedAt === b.alertedAt && a.exhausted === b.exhausted;
