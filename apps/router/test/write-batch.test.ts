import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterEach, expect, jest, test } from '@jest/globals';
// A copy of its own, since the module remembers a time, and this file has a clock of its own.
import { noteAnswer, writeSoon } from '../src/write-batch.ts?alone';

let now = 0;
afterEach(() => jest.restoreAllMocks());

test.each([
  ['a saturated instance answers call by call', {}, 2],
  ['the instance has few calls', { running: 2 }, 0],
  ['its calls are quick', { tookMs: 1 }, 0],
  ['its answers are far apart', { gapMs: 10 }, 0],
  ['they come in batches anyway', { answers: 20 }, 0],
])('naps in three turns when %s', async (_, { running = 25, tookMs = 20, gapMs = 0.3, answers = 1 }, naps) => {
  const nap = jest.spyOn(Atomics, 'wait').mockReturnValue('timed-out');
  jest.spyOn(performance, 'now').mockImplementation(() => now);
  const write = jest.fn();
  now += 1000;
  for (let turn = 0; turn < 3; turn++, now += gapMs) {
    noteAnswer(running, tookMs);
    for (let answer = 0; answer < answers; answer++) writeSoon(write);
    await nextTurn();
  }
  expect([write.mock.calls.length, nap.mock.calls.length]).toEqual([3 * answers, naps]);
});
