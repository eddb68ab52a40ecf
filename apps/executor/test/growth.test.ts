import { expect, test } from '@jest/globals';
import { Growth } from '../src/fleet/growth.ts';

/**
 * Clients that call in a loop, on instances of one slot that take 60 ms to start, on a machine that can finish
 * `cpuLimit` calls a second. Returns the number of instances after each second.
 */
function simulate({ clients, callMs, callMsAt = () => callMs, cpuLimit = Number.POSITIVE_INFINITY, seconds }) {
  const growth = new Growth();
  const history = [];
  let serving = 1;
  let starts = [];
  let finished = 0;
  let finishedMs = 0;
  for (let now = 25; now <= seconds * 1000; now += 25) {
    serving += starts.filter((readyAt) => readyAt <= now).length;
    starts = starts.filter((readyAt) => readyAt > now);
    const callsPerMs = Math.min(Math.min(serving, clients) / callMsAt(now), cpuLimit / 1000);
    const waiting = Math.max(0, clients - serving);
    const ended = Math.floor(finished + callsPerMs * 25) - Math.floor(finished);
    finished += callsPerMs * 25;
    finishedMs += (ended * Math.min(serving, clients)) / callsPerMs;
    const longestWaitMs = Math.min(now, waiting / callsPerMs);
    const pressure = {
      serving,
      starting: starts.length,
      slots: 1,
      waiting,
      longestWaitMs,
      finished: Math.floor(finished),
      finishedMs,
    };
    starts.push(...Array(growth.instancesToAdd(now, pressure)).fill(now + 60));
    if (now % 1000 === 0) history.push(serving);
  }
  return history;
}

test('slow calls each get an instance within a second, and no more than that', () => {
  expect(simulate({ clients: 10, callMs: 5000, seconds: 3 })).toEqual([10, 10, 10]);
});

test('quick calls that hardly wait get no second instance', () => {
  expect(simulate({ clients: 50, callMs: 0.2, seconds: 10 }).at(-1)).toBe(1);
});

test('calls that wait on something else get instances until they no longer queue for long', () => {
  const instances = simulate({ clients: 100, callMs: 50, seconds: 5 }).at(-1);
  expect(instances).toBeGreaterThanOrEqual(50);
  expect(instances).toBeLessThanOrEqual(100);
});

test.each([
  [1, 2000],
  [20, 100],
  [100, 10],
])('when the CPU limits calls of %d ms to %d a second, 500 clients do not get 500 instances', (callMs, cpuLimit) => {
  const history = simulate({ clients: 500, callMs, cpuLimit, seconds: 600 });
  expect(history[9]).toBeLessThanOrEqual(10);
  expect(history.at(-1)).toBeLessThan(50);
});

test('growth resumes when calls slow down for another reason', () => {
  const callMsAt = (now) => (now < 5000 ? 1 : 200);
  expect(simulate({ clients: 100, callMsAt, cpuLimit: 1000, seconds: 10 }).at(-1)).toBeGreaterThan(75);
});
