import type { InvoiceLine } from '@isomer/protocol/billing-api';
import Big from 'big.js';
import { daysOf, shiftDay } from '../calendar.ts';
import { money, sum, ZERO } from './money.ts';
import { type Plan, type Prices, planDuring, type Tier } from './plan.ts';
import { type DayQuantities, gbSeconds, METERS, type Meter, totalOf } from './quantities.ts';

/** What one meter costs on days that have the same prices. */
export interface Charge {
  meter: Meter;
  from: string;
  to: string;
  lines: InvoiceLine[];
}

const LINES = {
  calls: { kind: 'calls', unit: 'calls', title: 'Calls', freeTitle: 'Free calls' },
  mbMs: { kind: 'compute', unit: 'GB-s', title: 'Compute', freeTitle: 'Free compute' },
  warmMbMs: { kind: 'warm', unit: 'GB-s', title: 'Kept-warm capacity', freeTitle: '' },
} as const;

const least = (a: Big, b: Big) => (a.lt(b) ? a : b);
const most = (a: Big, b: Big) => (a.gt(b) ? a : b);

function tariffOf(prices: Prices, meter: Meter): { allowance: string; tiers: Tier[] } {
  if (meter === 'mbMs') return { allowance: prices.freeGbSeconds, tiers: prices.perGbSecond };
  if (meter === 'warmMbMs') return { allowance: '0', tiers: [{ price: prices.perWarmGbSecond }] };
  return { allowance: prices.freeCalls, tiers: [{ price: new Big(prices.perMillionCalls).times('1e-6').toFixed() }] };
}

/** How much of the stretch from `start` to `end` lies in each tier. */
function bandsOf(tiers: readonly Tier[], start: Big, end: Big) {
  return tiers.map(({ upTo, price }, index) => {
    const floor = new Big(tiers[index - 1]?.upTo ?? 0);
    const quantity = (upTo ? least(end, new Big(upTo)) : end).minus(most(start, floor));
    return { quantity, price, label: tiers.length > 1 ? `, tier ${index + 1}` : '' };
  });
}

/**
 * Prices a period. The allowance is taken off before pricing, as a line that costs nothing: a negative line would be
 * rounded by itself, and could move the total by a cent. Allowances and tiers count on across a change of prices.
 */
export function chargesFor(plan: Plan, period: string, usage: readonly DayQuantities[]): Charge[] {
  const days = daysOf(period);
  const { versions } = planDuring(plan, days);
  const spans = versions.map(({ from: first, prices }, index) => {
    const next = versions[index + 1];
    const [from, to] = [first || days.from, next ? shiftDay(next.from, -1) : days.to];
    return { from, to, prices, used: totalOf(usage.filter(({ day }) => day >= from && day <= to)) };
  });

  return METERS.flatMap((meter) => {
    const { kind, unit, title, freeTitle } = LINES[meter];
    let [freeSoFar, paidSoFar] = [ZERO, ZERO];
    return spans.map(({ from, to, prices, used }) => {
      const { allowance, tiers } = tariffOf(prices, meter);
      const quantity = meter === 'calls' ? new Big(used.calls.toString()) : gbSeconds(used[meter]);
      const free = least(quantity, most(ZERO, new Big(allowance).minus(freeSoFar)));
      const paidBefore = paidSoFar;
      freeSoFar = freeSoFar.plus(free);
      paidSoFar = paidSoFar.plus(quantity).minus(free);
      const parts = [
        { kind: 'allowance' as const, title: freeTitle, quantity: free, price: '0' },
        ...bandsOf(tiers, paidBefore, paidSoFar).map((band) => ({ ...band, kind, title: title + band.label })),
      ];
      const lines = parts
        .filter((part) => part.quantity.gt(0))
        .map((part) => ({
          kind: part.kind,
          description: spans.length > 1 ? `${part.title}, ${from} to ${to}` : part.title,
          period,
          quantity: part.quantity.toFixed(),
          unit,
          unitPrice: part.price,
          amount: money(part.quantity.times(part.price), plan.currency),
        }));
      return { meter, from, to, lines };
    });
  });
}

export const linesFor = (plan: Plan, period: string, usage: readonly DayQuantities[]) =>
  chargesFor(plan, period, usage).flatMap(({ lines }) => lines);

export const amountOf = (lines: readonly InvoiceLine[]) => sum(lines.map(({ amount }) => amount));
