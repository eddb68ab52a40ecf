import { METHODS } from 'node:http';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { CallCounts, MAX_CALL_SERIES } from '../src/call-counts.ts';

const totalOf = (entries) => entries.reduce((sum, { times }) => sum + times.count, 0);

test('whatever a function and its callers do, its series are bounded and add up to its calls', async () => {
  const call = fc.tuple(
    fc.constantFrom('', '/a', '/b'),
    fc.constantFrom(...METHODS),
    fc.integer({ min: 101, max: 999 }),
  );
  await fc.assert(
    fc.property(fc.array(call, { maxLength: 400, size: 'max' }), (calls) => {
      const counts = new CallCounts();
      for (const [pattern, method, status] of calls) counts.on(pattern).observe(method, status, 0);
      const entries = counts.entries();
      expect(new Set(entries.map(({ labels }) => JSON.stringify(labels))).size).toBe(entries.length);
      expect(entries.length).toBeLessThanOrEqual(MAX_CALL_SERIES + 5);
      expect(totalOf(entries)).toBe(calls.length);
      expect(totalOf(entries.filter(({ isError }) => isError))).toBe(
        calls.filter(([, , status]) => status >= 400).length,
      );
    }),
  );
});

test('a deleted route gives its room back, and a call that outlasts it takes none', () => {
  const counts = new CallCounts();
  const old = counts.on('/old');
  for (let index = 0; index < MAX_CALL_SERIES; index++) old.observe('GET', 200 + index, 0);
  counts.delete('/old');
  for (let index = 0; index < MAX_CALL_SERIES; index++) old.observe('POST', 200 + index, 0);
  counts.on('/new').observe('GET', 200, 0);
  expect(counts.entries()).toMatchObject([{ labels: { path: '/new', method: 'GET', code: '200' } }]);
});

test('a call that takes the default timeout of 60 s is told from one of 10 s', () => {
  const counts = new CallCounts();
  counts.on('').observe('GET', 200, 59);
  const [{ times }] = counts.entries();
  expect(times.samples({}).find(({ value }) => value === 1).le).toBe('60');
});
