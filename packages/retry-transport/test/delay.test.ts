import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { backoffDelay, parseRetryAfter } from '../src/index.ts';

const now = Date.UTC(2026, 10, 6, 8, 49, 0);

test('the backoff doubles up to its cap, and jitter covers the upper half', () => {
  const delays = (random) => [1, 2, 3, 4, 5000].map((n) => backoffDelay(n, { baseMs: 100, capMs: 500, random }));
  expect(delays(() => 1)).toEqual([100, 200, 400, 500, 500]);
  expect(delays(() => 0)).toEqual([50, 100, 200, 250, 250]);
  expect(backoffDelay(5000, { baseMs: 0, capMs: 500 })).toBe(0);
});

test('pauses differ by default', () => {
  const delays = Array.from({ length: 20 }, () => backoffDelay(1, { baseMs: 100, capMs: 500 }));
  expect(new Set(delays).size).toBeGreaterThan(1);
});

test.each([
  ['0', 0],
  [' 120 ', 120_000],
  ['9'.repeat(400), Number.MAX_SAFE_INTEGER],
  ['Fri, 06 Nov 2026 08:49:37 GMT', 37_000],
  ['Friday, 06-Nov-26 08:49:37 GMT', 37_000],
  ['Fri Nov  6 08:49:37 2026', 37_000],
  ['Sunday, 06-Nov-94 08:49:37 GMT', 0],
])('Retry-After %#', (value, expected) => {
  expect(parseRetryAfter(value, now)).toBe(expected);
});

test.each([null, undefined, '', '-1', '1.5', '1e3', 'soon', '2027-01-01', 'Fri, 06 Foo 2026 08:49:37 GMT'])(
  'Retry-After %j is ignored',
  (value) => {
    expect(parseRetryAfter(value, now)).toBeUndefined();
  },
);

test('any date that a server formats is read back', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: -1e9, max: 2e9 }), (seconds) => {
      expect(parseRetryAfter(new Date(now + seconds * 1000).toUTCString(), now)).toBe(Math.max(0, seconds * 1000));
    }),
  );
});
