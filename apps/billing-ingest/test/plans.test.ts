import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { amountOf, linesFor } from '../src/prices/charges.ts';
import { apportion } from '../src/prices/money.ts';
import { roundingOn } from '../src/prices/plan.ts';
import { decodeText, formatPlan, parsePlans } from '../src/prices/plan-yaml.ts';
import { billedMs } from '../src/usage/rounding.ts';

const example = (name) =>
  parsePlans(readFileSync(new URL(`../../../examples/plans/${name}.yaml`, import.meta.url), 'utf8'));
const planWith = (text) => parsePlans(`name: p\ncurrency: USD\n${text}`)[0];
const on = (day, gbSeconds, calls = 0) => ({
  day,
  calls: BigInt(calls),
  mbMs: BigInt(gbSeconds) * 1_024_000n,
  warmMbMs: 0n,
});
const charged = (plan, ...days) =>
  linesFor(plan, '2026-01', days).map(({ kind, quantity, amount }) => `${kind} ${quantity} ${amount}`);

function month(plan, calls, runMs, memoryMb) {
  const mbMs = BigInt(calls) * BigInt(billedMs(runMs, roundingOn(plan, '2026-01-09')) * memoryMb);
  return charged(plan, { ...on('2026-01-09', 0, calls), mbMs }).filter((line) => !line.startsWith('allowance'));
}

test.each([
  ['aws-lambda', 3e6, 1000, 512, ['calls 2000000 0.40', 'compute 1100000 18.34']],
  ['scaleway', 30e6, 1000, 128, ['calls 29000000 4.35', 'compute 3350000 40.20']],
  ['digitalocean', 10e6, 100, 512, ['calls 10000000 0.00', 'compute 410000 7.59']],
  ['digitalocean', 10e6, 7, 512, ['calls 10000000 0.00', 'compute 410000 7.59']],
  ['ibm-cloud-functions', 5e6, 500, 256, ['calls 5000000 0.00', 'compute 225000 3.83']],
  ['ibm-cloud-functions', 5e6, 401, 256, ['calls 5000000 0.00', 'compute 225000 3.83']],
])('the worked example of %s: %d calls of %d ms', (name, calls, runMs, memoryMb, lines) => {
  expect(month(example(name)[0], calls, runMs, memoryMb)).toEqual(lines);
});

test('at its unrounded rate, the example of AWS is a cent less; each tier prices only its own band', () => {
  const [, tiered] = example('aws-lambda');
  expect(month(tiered, 3e6, 1000, 512)).toEqual(['calls 2000000 0.40', 'compute 1100000 18.33']);
  expect(charged(tiered, on('2026-01-09', 16_000_400_000))).toEqual([
    'allowance 400000 0.00',
    'compute 6000000000 100000.20',
    'compute 9000000000 135000.00',
    'compute 1000000000 13333.40',
  ]);
});

test('allowances and tiers count on across a change of prices', () => {
  const plan = planWith(`freeGbSeconds: 10\nperGbSecond: [{upTo: 100, price: 2}, {price: 1}]
changes: [{effective: 2026-01-16, perGbSecond: [{upTo: 100, price: 4}, {price: 3}]}]`);
  expect(charged(plan, on('2026-01-15', 70), on('2026-01-16', 50))).toEqual([
    'allowance 10 0.00',
    'compute 60 120.00',
    'compute 40 160.00',
    'compute 10 30.00',
  ]);
});

test.each([
  ['USD', '1.005', '1.01'],
  ['USD', '1.00499999999999999999', '1.00'],
  ['jpy', '2.5', '3'],
  ['KWD', '1.0005', '1.001'],
  ['EUR', '125e-3', '0.13'],
])('a line in %s of %s is rounded half up, to %s', (currency, price, amount) => {
  const [plan] = parsePlans(`{name: p, currency: ${currency}, perGbSecond: ${price}}`);
  expect(linesFor(plan, '2026-01', [on('2026-01-01', 1)])[0].amount).toBe(amount);
});

test('a total that is below zero counts as zero', () => {
  const lines = linesFor(planWith('perGbSecond: 1'), '2026-01', [on('2026-01-01', -5, -1), on('2026-01-02', 3)]);
  expect(amountOf(lines).toFixed()).toBe('3');
});

test('files are read as people save them', () => {
  const text =
    '\uFEFF---\r\n# none\r\n---\r\n- &a {name: a, currency: usd}\r\n- {<<: *a, name: b}\r\n---\r\n---\r\nname: "7"\r\ncurrency: EUR\r\nchanges:\r\n';
  for (const bytes of [Buffer.from(text), Buffer.from(text, 'utf16le'), Buffer.from(text, 'utf16le').swap16()]) {
    expect(parsePlans(decodeText(bytes)).map(({ name, currency }) => name + currency)).toEqual([
      'aUSD',
      'bUSD',
      '7EUR',
    ]);
  }
  expect(parsePlans('# nothing\n')).toEqual([]);
});

test.each([
  ['perGBSecond: 1', /^line 3: perGBSecond is not known here\. The keys are: .*perGbSecond/],
  ['perMillionCalls: 0,20', /^line 3: perMillionCalls must be a price/],
  ['perMillionCalls:', /^line 3: perMillionCalls must be a price/],
  ['perGbSecond: -1', /^line 3: perGbSecond must be a price/],
  ['perGbSecond: {price: 1}', /^line 3: perGbSecond must be a price, or a list/],
  ['perWarmGbSecond: 1e999', /must be a price/],
  ['freeCalls: 1.5\nroundUpToMs: 0', /^line 3: freeCalls must be a whole.*\nline 4: roundUpToMs must be whole/],
  ['perGbSecond:\n- {upTo: 5, price: 1}', /^line 4: perGbSecond\[0\]\.upTo must be left out/],
  ['perGbSecond:\n- price: 1\n- price: 1', /^line 4: perGbSecond\[0\]\.upTo is needed/],
  [
    'perGbSecond:\n- {upTo: 5, price: 1}\n- {upTo: 5, price: 1}\n- price: 1',
    /^line 5: perGbSecond\[1\]\.upTo must be above/,
  ],
  ['changes:\n- effective: 2026-02-30', /^line 4: changes\[0\]\.effective must be a day/],
  ['changes:\n- effective: 2026-02-01\n- effective: 2026-02-01', /^line 5: .* the day of another change/],
  ['changes:\n- {effective: 2026-02-01, currency: EUR}', /^line 4: changes\[0\]\.currency is not known/],
  ['---\nname: p\ncurrency: USD', /^line 4: name "p" is there twice/],
  ['---\nname: Gold\ncurrency: EURO', /^line 4: name must be.*\nline 5: currency must be/],
  ['---\n- just text', /^line 4: a plan must be a mapping/],
  ['name: q', /^line 3: .*unique/],
  ['freeCalls: *nowhere', /^line \d: .*nowhere/],
])('%j is refused with its place', (text, message) => {
  expect(() => planWith(text)).toThrow(message);
});

test('any text is plans or a refusal, and plans survive being printed', async () => {
  const scalar = fc.constantFrom('1', '0.50', '.5', '1_000', '1e-7', '-1', '', 'x', '[]', '{}', '~', '!!int 3', '*a');
  const key = fc.constantFrom('perMillionCalls', 'perGbSecond', 'freeCalls', 'minimumMs', '__proto__', 'changes');
  const pair = fc.tuple(key, scalar).map((both) => both.join(': '));
  const line = fc.oneof(
    pair,
    pair.map((one) => `changes: [{effective: 2026-03-01, ${one}}, {effective: 2026-02-01, minimumMs: 5}]`),
    scalar.map((one) => `perGbSecond: [{upTo: 7, price: ${one}}, {price: 2}]`),
    fc.string(),
  );
  let accepted = 0;
  const property = fc.property(fc.array(line, { maxLength: 2 }), (lines) => {
    let plan;
    try {
      plan = planWith(lines.join('\n'));
    } catch (error) {
      return void expect(error.code).toBe('bad_request');
    }
    accepted++;
    expect(parsePlans(formatPlan(plan))).toEqual([plan]);
  });
  await fc.assert(property, { numRuns: 150 });
  expect(accepted).toBeGreaterThan(30);
});

test('shares add up, and none is a whole unit from its due', async () => {
  const size = fc.bigInt(0n, 10n ** 25n);
  const property = fc.property(size, fc.array(size), (total, others) => {
    const weights = [1n, ...others];
    const [shares, whole] = [apportion(total, weights), weights.reduce((a, b) => a + b)];
    const errors = shares.map((share, index) => share * whole - total * weights[index]);
    return shares.reduce((a, b) => a + b) === total && errors.every((error) => -whole < error && error < whole);
  });
  await fc.assert(property);
  expect(apportion(10n, [1n, 1n, 1n, 4n])).toEqual([2n, 1n, 1n, 6n]);
});
