import { expect, test } from '@jest/globals';
import { Totals } from '../src/index.ts';

test('each holder has its own total, and the sum is of them all', () => {
  const totals = new Totals();
  totals.add('a', 5);
  totals.add('b', 2);
  totals.add('a', -1);
  totals.add('b', -2);
  expect([totals.of('a'), totals.of('b'), totals.of('c'), totals.sum]).toEqual([4, 0, 0, 4]);
});
