import { isDeepStrictEqual } from 'node:util';
import { isDnsLabel } from '@isomer/api';
import Big from 'big.js';
import { z } from 'zod';
import { isCurrency } from './money.ts';
import { NO_CHARGE, type Plan, type PlanVersion, type Prices, type Tier } from './plan.ts';

const MAX_TIERS = 20;
const MAX_CHANGES = 200;
const MAX_ROUNDING_MS = 3_600_000;
const DECIMAL = /^(\d{1,18}(\.\d{0,24})?|\.\d{1,24})(e[-+]?\d{1,2})?$/i;

/** Every scalar comes as its text, so no number passes through a float. */
function number(expected: string, isAllowed: (value: Big) => boolean) {
  return z.string(`must be ${expected}`).transform((text, context) => {
    const digits = text.replace(/(?<=\d)_(?=\d)/g, '');
    if (DECIMAL.test(digits) && isAllowed(new Big(digits))) return new Big(digits).toFixed();
    context.addIssue({ code: 'custom', message: `must be ${expected}` });
    return z.NEVER;
  });
}

const isWhole = (value: Big) => value.eq(value.round());
const price = number('a price of 0 or more, such as 0.20, with no symbol or comma', () => true);
const milliseconds = (least: number) =>
  number(
    `whole milliseconds from ${least} to ${MAX_ROUNDING_MS}, with no unit`,
    (value) => isWhole(value) && value.gte(least) && value.lte(MAX_ROUNDING_MS),
  );

function mapping<Shape extends z.ZodRawShape>(shape: Shape) {
  const keys = Object.keys(shape).join(', ');
  return z.strictObject(shape, {
    error: ({ code }) =>
      code === 'unrecognized_keys'
        ? `is not known here. The keys are: ${keys}`
        : `must be a mapping with keys from: ${keys}`,
  });
}

const tier = mapping({ upTo: number('GB-seconds above 0', (value) => value.gt(0)).optional(), price });

const tiers = z
  .array(tier, 'must be a price, or a list of tiers')
  .min(1, 'must have a tier')
  .max(MAX_TIERS, `may have ${MAX_TIERS} tiers at most`)
  .transform((list, context): Tier[] =>
    list.map(({ upTo, price }, index) => {
      const complain = (message: string) => context.addIssue({ code: 'custom', path: [index, 'upTo'], message });
      const isLast = index === list.length - 1;
      if (isLast && upTo) complain('must be left out of the last tier, which prices all the rest');
      else if (!isLast && !upTo) complain('is needed in every tier but the last');
      else if (upTo && new Big(upTo).lte(list[index - 1]?.upTo ?? 0)) complain('must be above that of the tier before');
      return upTo ? { upTo, price } : { price };
    }),
  );

const prices = {
  perMillionCalls: price.optional(),
  perGbSecond: z.preprocess((given) => (typeof given === 'string' ? [{ price: given }] : given), tiers).optional(),
  perWarmGbSecond: price.optional(),
  freeCalls: number('a whole number, such as 1000000', isWhole).optional(),
  freeGbSeconds: number('a number, such as 400000', () => true).optional(),
  roundUpToMs: milliseconds(1).optional(),
  minimumMs: milliseconds(0).optional(),
};

const NAME = 'must be a name of lower-case letters, digits and hyphens, such as default';
const CURRENCY = 'must be an ISO 4217 code, such as USD or EUR';
const change = mapping({ effective: z.iso.date('must be a day such as 2026-07-01'), ...prices });

export const planSchema = mapping({
  name: z.string(NAME).refine(isDnsLabel, NAME),
  currency: z.string(CURRENCY).toUpperCase().refine(isCurrency, CURRENCY),
  ...prices,
  changes: z
    .preprocess(
      (given) => given || [],
      z.array(change, 'must be a list').max(MAX_CHANGES, `may have ${MAX_CHANGES} entries at most`),
    )
    .optional(),
}).transform(({ name, currency, changes = [], ...first }, context): Plan => {
  for (const [index, { effective }] of changes.entries()) {
    if (changes.findIndex((other) => other.effective === effective) === index) continue;
    context.addIssue({
      code: 'custom',
      path: ['changes', index, 'effective'],
      message: 'is the day of another change',
    });
  }
  let current = { ...NO_CHARGE, ...first } as Prices;
  const versions: PlanVersion[] = [{ from: '', prices: current }];
  for (const { effective, ...changed } of changes.toSorted((a, b) => (a.effective < b.effective ? -1 : 1))) {
    const next = { ...current, ...changed } as Prices;
    if (!isDeepStrictEqual(next, current)) versions.push({ from: effective, prices: next });
    current = next;
  }
  return { name, currency, versions };
});
