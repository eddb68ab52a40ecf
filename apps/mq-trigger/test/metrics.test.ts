import { expect, test } from '@jest/globals';
import { boundedLag } from '../src/metrics.ts';

test("a topic's further partitions share one series of lag", () => {
  const lag = boundedLag(Object.fromEntries(Array.from({ length: 300 }, (_, partition) => [partition, 2])));
  expect(lag.slice(255)).toEqual([
    ['255', 2],
    ['(other)', 88],
  ]);
  expect(boundedLag({ 3: 1 })).toEqual([['3', 1]]);
});
