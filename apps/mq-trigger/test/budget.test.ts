import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { ByteBudget } from '../src/delivery/budget.ts';

const [TOTAL, LARGEST] = [1000, 50];

test('whoever takes only where there is room stays within the budget, and one namespace within half', async () => {
  const step = fc.record({ who: fc.nat(11), bytes: fc.integer({ min: 1, max: LARGEST }), isEnd: fc.nat(9) });
  const property = fc.property(fc.array(step, { minLength: 100, maxLength: 300 }), (steps) => {
    const budget = new ByteBudget(TOTAL);
    const triggers = Array.from({ length: 12 }, (_, at) => ({ account: budget.open(`ns${at % 3}`), held: 0, at }));
    const sum = (some) => some.reduce((bytes, { held }) => bytes + held, 0);
    let [all, first] = [0, 0];
    for (const { who, bytes, isEnd } of steps) {
      const trigger = triggers[who];
      const change = isEnd === 0 ? -trigger.held : Number(trigger.account.hasRoom) * bytes;
      trigger.account.add(change);
      trigger.held += change;
      all = Math.max(all, sum(triggers));
      first = Math.max(first, sum(triggers.filter(({ at }) => at % 3 === 0)));
    }
    expect(all).toBeLessThan(TOTAL + LARGEST);
    expect(first).toBeLessThan(TOTAL / 2 + LARGEST);
  });
  await fc.assert(property, { seed: 8, numRuns: 50 });
});

test('a trigger that is stuck leaves room for its neighbours, and a wait for room can be ended', async () => {
  const budget = new ByteBudget(TOTAL);
  const stuck = budget.open('shop');
  while (stuck.hasRoom) stuck.add(1);
  expect([budget.open('shop').hasRoom, budget.open('bank').hasRoom]).toEqual([true, true]);
  const stop = new AbortController();
  const waiting = stuck.room(stop.signal);
  expect(stuck.isStarved).toBe(false);
  stop.abort(new Error('stopped'));
  await expect(waiting).rejects.toThrow('stopped');
});
