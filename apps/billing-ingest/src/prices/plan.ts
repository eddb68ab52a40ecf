import { isDeepStrictEqual } from 'node:util';
import { EXACT, type Rounding } from '../usage/rounding.ts';

/** That of a namespace whose tenant names none. */
export const DEFAULT_PLAN = 'default';

export interface Tier {
  /** GB-seconds of a period, not counting free ones. The last tier has no end. */
  upTo?: string;
  price: string;
}

/** Each is a decimal in its shortest form, so equal prices are equal text. */
export interface Prices {
  perMillionCalls: string;
  perGbSecond: Tier[];
  perWarmGbSecond: string;
  freeCalls: string;
  freeGbSeconds: string;
  roundUpToMs: string;
  minimumMs: string;
}

export interface PlanVersion {
  /** Its first day. Empty in the first version, which has always held. */
  from: string;
  prices: Prices;
}

export interface Plan {
  name: string;
  currency: string;
  /** In order. Each differs from the one before it. */
  versions: PlanVersion[];
}

export const NO_CHARGE: Prices = {
  perMillionCalls: '0',
  perGbSecond: [{ price: '0' }],
  perWarmGbSecond: '0',
  freeCalls: '0',
  freeGbSeconds: '0',
  roundUpToMs: '1',
  minimumMs: '0',
};

export const pricesOn = (plan: Plan, day: string) =>
  plan.versions.findLast(({ from }) => from <= day)?.prices ?? NO_CHARGE;

export function roundingOn(plan: Plan | undefined, day: string): Rounding {
  if (!plan) return EXACT;
  const { roundUpToMs, minimumMs } = pricesOn(plan, day);
  return { stepMs: Number(roundUpToMs), minimumMs: Number(minimumMs) };
}

/** With only the versions that hold on those days. */
export function planDuring(plan: Plan, days: { from: string; to: string }): Plan {
  const later = plan.versions.filter(({ from }) => from > days.from && from <= days.to);
  return { ...plan, versions: [{ from: '', prices: pricesOn(plan, days.from) }, ...later] };
}

/** Whether both charge the same on every day up to `lastDay`. */
export function agreeThrough(a: Plan, b: Plan, lastDay: string): boolean {
  const days = { from: '', to: lastDay };
  return isDeepStrictEqual(planDuring(a, days), planDuring(b, days));
}
