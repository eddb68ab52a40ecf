import * as fc from 'fast-check';
import { percentOf, sumOf, totalsOf } from '../src/money.ts';

test.each([
  [['0.10', '0.20'], '0.30'],
  [['9007199254740993.01', '0.01'], '9007199254740993.02'],
  [['0.05', '-0.10'], '-0.05'],
  [['100', '0.5'], '100.5'],
  [['7', '5'], '12'],
  [[], '0'],
])('%j add up to %s', (amounts, sum) => expect(sumOf(amounts)).toBe(sum));

test('a sum is that of the cents', async () => {
  const decimal = (cents) => `${cents / 100n}.${String(cents % 100n).padStart(2, '0')}`;
  await fc.assert(
    fc.property(fc.array(fc.bigInt(0n, 10n ** 20n), { minLength: 1 }), (all) => {
      expect(sumOf(all.map(decimal))).toBe(decimal(all.reduce((a, b) => a + b)));
    }),
  );
});

test('currencies are kept apart, and what has no price is left out', () => {
  const sums = [
    { amount: '1.10', currency: 'EUR' },
    { amount: '0', currency: '' },
    { amount: '5', currency: 'JPY' },
    { amount: '2.20', currency: 'EUR' },
  ];
  expect(totalsOf(sums)).toEqual([
    { amount: '3.30', currency: 'EUR' },
    { amount: '5', currency: 'JPY' },
  ]);
});

test.each([
  ['99.99', '100', 99],
  ['0.29', '1', 29],
  ['150', '49.90', 300],
  ['1', '0.00', undefined],
])('%s of %s is %s per cent', (part, whole, percent) => expect(percentOf(part, whole)).toBe(percent));
