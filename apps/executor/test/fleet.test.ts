import { ManualClock } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { Capacity } from '../src/fleet/capacity.ts';
import { Fleet } from '../src/fleet/fleet.ts';
import { Problem } from '../src/problem.ts';

const template = { key: 't', environment: { spec: { terminationGracePeriod: 90 } } };
const revision = (id) => ({ id, template, slots: 1, onceOnly: false, timeoutSeconds: 60, madeFrom: [] });

/** A fleet whose starts, routers and time are the test's to move. */
function setUp(spec = {}) {
  const clock = new ManualClock();
  const starts = [];
  const sent = [];
  const releases = new Map();
  const barriers = [];
  const driver = {
    retain() {},
    isSaturatedBy: () => false,
    start(wanted, _output, signal) {
      const [started, ended] = [Promise.withResolvers(), Promise.withResolvers()];
      const instance = { id: `${wanted.id}-${starts.length}`, ended: ended.promise, stops: [] };
      instance.stop = (graceMs) => ended.resolve(String(instance.stops.push(graceMs)));
      signal.addEventListener('abort', () => started.reject(signal.reason));
      const settle = (action) => () => clock.advance(action() ?? 0);
      const failure = new Problem('LoadFailed', 'broken');
      starts.push({
        instance,
        signal,
        succeed: settle(() => started.resolve(instance)),
        fail: settle(() => started.reject(failure)),
      });
      return started.promise;
    },
  };
  const routers = {
    broadcast: (message) => sent.push(message),
    caughtUp: () => new Promise((resolve) => barriers.push(resolve)),
    awaitRelease: (id, released) => releases.set(id, released) && (() => releases.delete(id)),
  };
  const observer = new Proxy({}, { get: () => () => {} });
  const fn = { metadata: { uid: 'u' }, spec: { InvokeStrategy: {}, ...spec } };
  const resolution = (id) => ({ fn, inputs: [], outcome: revision(id) });
  const fleet = new Fleet(resolution('a'), { driver, routers, observer, clock, capacity: new Capacity(100) });
  const catchUp = () => clock.advance(barriers.shift()() ?? 0);
  const want = (id, prewarm = false) => fleet.update(resolution(id), prewarm);
  return {
    ...{ clock, starts, sent, releases, fleet, catchUp, want },
    report: (fields) =>
      fleet.onLoad('router', { waiting: 0, longestWaitMs: 0, finished: 0, finishedMs: 0, running: {}, ...fields }),
    serving: () => sent.findLast(({ type }) => type === 'instances').serving.map(({ id }) => id),
    async warm() {
      want('a', true);
      await starts[0].succeed();
      await catchUp();
    },
  };
}

test('nothing is loaded until a call or the annotation asks for it', () => {
  const { want, starts, fleet } = setUp();
  want('a');
  expect([starts.length, fleet.verdict.reason]).toEqual([0, 'PackageReady']);
  want('a', true);
  expect([starts.length, fleet.verdict]).toEqual([1, undefined]);
});

test('an update is ready only once the routers have switched, and the old instance stops only once they let go', async () => {
  const { warm, want, starts, fleet, serving, catchUp, releases } = setUp();
  await warm();
  want('b');
  expect(serving()).toEqual(['a-0']);
  await starts[1].succeed();
  expect([serving(), fleet.verdict]).toEqual([['b-1'], undefined]);
  await catchUp();
  expect([fleet.verdict.reason, starts[0].instance.stops]).toEqual(['Available', []]);
  releases.get('a-0')();
  expect(starts[0].instance.stops).toEqual([62_000]);
});

test('an instance that a router never lets go of is stopped at the deadline', async () => {
  const { warm, want, starts, clock } = setUp();
  await warm();
  want('b');
  await starts[1].succeed();
  await clock.advance(90_000);
  expect(starts[0].instance.stops).toEqual([]);
  await clock.advance(2000);
  expect(starts[0].instance.stops).toHaveLength(1);
});

test('a newer update cancels one that is still loading, and going back needs no start', async () => {
  const { warm, want, starts, clock, fleet, serving } = setUp();
  await warm();
  want('b');
  want('c');
  await clock.advance(0);
  expect(starts.map(({ signal }) => signal.aborted)).toEqual([false, true, false]);
  want('a');
  await clock.advance(0);
  expect([starts.length, serving(), fleet.verdict.reason]).toEqual([3, ['a-0'], 'Available']);
});

test('code that never finishes loading fails at the specialization timeout', async () => {
  const { want, clock, fleet } = setUp();
  want('a', true);
  await clock.advance(120_000);
  expect(fleet.verdict).toMatchObject({
    ready: false,
    reason: 'LoadFailed',
    message: expect.stringContaining('120 s'),
  });
});

test('after a failed start, calls fail at once until it is time to try again', async () => {
  const { want, report, starts, sent, clock } = setUp();
  const failures = () => sent.filter(({ type }) => type === 'failure').length;
  want('a');
  report({ waiting: 1 });
  await starts[0].fail();
  report({ waiting: 1 });
  expect([starts.length, failures()]).toEqual([1, 2]);
  await clock.advance(1000);
  report({ waiting: 1 });
  expect([starts.length, failures()]).toEqual([2, 2]);
});

test('an instance that took a call just as it was found idle goes back into service', async () => {
  const { warm, clock, serving, report, starts } = setUp({ idletimeout: 1 });
  await warm();
  await clock.advance(1500);
  expect(serving()).toEqual([]);
  report({ running: { 'a-0': 1 } });
  await clock.advance(600_000);
  expect([serving(), starts[0].instance.stops]).toEqual([['a-0'], []]);
});

test('a function that is deleted while it loads is left with nothing', async () => {
  const { want, fleet, clock } = setUp();
  want('a', true);
  fleet.disband();
  await clock.advance(0);
  expect(fleet.roster.isEmpty).toBe(true);
});
