import { cachedDataVersionTag, GCProfiler } from 'node:v8';
import { expect, test } from '@jest/globals';
import { garbageCollector, shrinkWhenSpare } from '../src/memory.ts';

test('collecting leaves the flags that compiled code is checked against as they were', () => {
  const tag = cachedDataVersionTag();
  garbageCollector()();
  expect(cachedDataVersionTag()).toBe(tag);
});

test.each([
  ['stays spare', [true, true], { prepared: true, collected: true }],
  ['gets work while it prepares', [true, false], { prepared: true, collected: false }],
  ['has work already', [false, false], { prepared: false, collected: false }],
])('a process that %s', async (_, answers, expected) => {
  let prepared = false;
  const profiler = new GCProfiler();
  // So that no collection of V8's own is under way.
  garbageCollector()();
  profiler.start();
  const prepare = async () => {
    prepared = true;
  };
  shrinkWhenSpare(() => answers.shift(), prepare, 1);
  // Timers of one length fire in order.
  await new Promise((resolve) => setTimeout(resolve, 1));
  const collected = profiler.stop().statistics.some(({ gcType }) => gcType === 'MarkSweepCompact');
  expect({ prepared, collected }).toEqual(expected);
});
