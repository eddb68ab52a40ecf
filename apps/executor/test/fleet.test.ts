import { ManualClock } from '@isomer/service/testing';
import { expect, jest, test } from '@jest/globals';
import { Capacity } from '../src/fleet/capacity.ts';
import { Fleet } from '../src/fleet/fleet.ts';
import { Problem } from '../src/problem.ts';

const ROUTER = {};

const newdeploy = (MinScale, MaxScale) => ({
  InvokeStrategy: { ExecutionStrategy: { ExecutorType: 'newdeploy', MinScale, MaxScale } },
});

/** A fleet whose starts, routers and time are the test's to move. */
function setUp(spec = {}, capacity = new Capacity(100)) {
  const clock = new ManualClock();
  const deleted = new Set();
  const statuses = [];
  const starts = [];
  const sent = [];
  const releases = new Map();
  const barriers = [];
  const driver = {
    retain() {},
    adopt: () => [],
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
        exit: settle(() => ended.resolve('exited with code 1')),
      });
      return started.promise;
    },
  };
  const routers = {
    broadcast: (message) => sent.push(message),
    caughtUp: () => new Promise((resolve) => barriers.push(resolve)),
    awaitRelease: (id, released) => releases.set(id, released) && (() => releases.delete(id)),
  };
  const onStatus = () => statuses.push(fleet.verdict?.reason);
  const observer = new Proxy({ onStatus }, { get: (known, name) => known[name] ?? (() => {}) });
  const fn = { metadata: { uid: 'u' }, spec: { InvokeStrategy: {}, ...spec } };
  const limits = {
    slots: spec.requestsPerPod ?? 1,
    onceOnly: spec.onceOnly ?? false,
    timeoutSeconds: 60,
    drainSeconds: 90,
  };
  const resolution = (id) => ({
    fn,
    inputs: [],
    outcome: {
      id,
      code: { source: { archiveId: `zip-${id}` } },
      variables: {},
      ...limits,
      madeFrom: [`secret-of-${id}`],
    },
  });
  const inputExists = (uid) => !deleted.has(uid);
  const fleet = new Fleet(resolution('a'), { driver, routers, observer, clock, capacity, inputExists });
  const catchUp = () => clock.advance(barriers.shift()() ?? 0);
  const want = (id, prewarm = false) => fleet.update(resolution(id), prewarm);
  return {
    ...{ clock, starts, sent, releases, fleet, catchUp, want, fn, deleted, statuses },
    report: (fields, router = ROUTER) =>
      fleet.onLoad(router, { waiting: 0, longestWaitMs: 0, finished: 0, finishedMs: 0, running: {}, ...fields }),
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

test('calls that wait in a router which has yet to use a new instance get no other, unless it is full', async () => {
  const { warm, report, starts, clock } = setUp({ requestsPerPod: 50 });
  await warm();
  report({ waiting: 25, longestWaitMs: 1000 }, {});
  for (const [running, instances] of [
    [25, 1],
    [50, 2],
  ]) {
    report({ running: { 'a-0': running } });
    await clock.advance(100);
    report({ running: { 'a-0': running } });
    expect(starts).toHaveLength(instances);
  }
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

test("a fallback's archive is held until newer code loads", async () => {
  const { warm, want, starts, fleet } = setUp();
  const held = () => fleet.heldArchives().map(({ id }) => id);
  await warm();
  want('b');
  await starts[1].fail();
  expect(held()).toEqual(['zip-b', 'zip-a']);
  want('c', true);
  await starts[2].succeed();
  expect(new Set(held())).toEqual(new Set(['zip-c']));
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

test('a function with no instances and nothing to load sets no timer', async () => {
  const { warm, want, clock, releases } = setUp({ idletimeout: 1 });
  await warm();
  want('a', true);
  await clock.advance(2000);
  releases.get('a-0')();
  await clock.advance(1000);
  const after = jest.spyOn(clock, 'after');
  await clock.advance(10_000);
  expect(after).not.toHaveBeenCalled();
});

test('instances that keep exiting are restarted ever more slowly, but at once for a call', async () => {
  const { warm, starts, clock, statuses, report } = setUp(newdeploy(1, 1));
  await warm();
  for (let tick = 0; tick < 40; tick++) {
    await starts.at(-1).succeed();
    await starts.at(-1).exit();
    await clock.advance(500);
  }
  expect([starts.length, statuses.at(-1)]).toEqual([6, 'CrashLoop']);
  report({ waiting: 1 });
  await starts[6].succeed();
  report({ waiting: 0 });
  await clock.advance(30_000);
  expect([starts.length, statuses.at(-1)]).toEqual([7, 'Available']);
});

test('new code whose instances have exited by the end of its rollout does not replace the old', async () => {
  const { warm, want, starts, serving, fleet } = setUp(newdeploy(2, 2));
  await warm();
  await starts[1].succeed();
  want('b');
  await starts[2].succeed();
  await starts[2].exit();
  await starts[3].fail();
  expect([serving(), fleet.verdict.reason, starts.length]).toEqual([['a-0', 'a-1'], 'LoadFailed', 4]);
});

test('a lower bound on instances applies to busy ones too', async () => {
  const { warm, want, starts, serving, report, fn } = setUp(newdeploy(2, 2));
  await warm();
  await starts[1].succeed();
  report({ running: { 'a-0': 1, 'a-1': 30 } });
  fn.spec = newdeploy(1, 1);
  want('a');
  report({ running: { 'a-0': 1, 'a-1': 30 } });
  expect(serving()).toEqual(['a-1']);
});

test('calls do not wait for another try at code that has failed to load', async () => {
  const { warm, want, starts, clock, report, serving } = setUp();
  await warm();
  want('b');
  await starts[1].fail();
  await starts[0].exit();
  await clock.advance(10_000);
  report({ waiting: 1 });
  report({ waiting: 1 });
  expect(starts.map(({ instance }) => instance.id)).toEqual(['a-0', 'b-1', 'b-2', 'a-3']);
  await starts[3].succeed();
  expect(serving()).toEqual(['a-3']);
});

test('old code is not started again once its Secret is deleted, even if the spec no longer names it', async () => {
  const { warm, want, starts, report, sent, deleted } = setUp();
  await warm();
  want('b');
  await starts[1].fail();
  deleted.add('secret-of-a');
  await starts[0].exit();
  report({ waiting: 1 });
  expect([starts.length, sent.at(-1).type]).toEqual([2, 'failure']);
});

test('a onceOnly call that ends before the next report starts no second instance', async () => {
  const { want, report, starts, catchUp, fleet, releases, clock } = setUp({ onceOnly: true });
  want('a');
  report({ waiting: 1 });
  await starts[0].succeed();
  await catchUp();
  fleet.onSpent(fleet.roster.get('a-0'));
  releases.get('a-0')();
  await clock.advance(0);
  expect(starts).toHaveLength(1);
});

test('on a full platform the status says so, and follows when there is room', async () => {
  const capacity = new Capacity(1);
  const other = { idleSince() {} };
  capacity.take(other);
  const { want, clock, statuses, starts, catchUp } = setUp({}, capacity);
  want('a', true);
  await clock.advance(11_000);
  expect(statuses.at(-1)).toBe('AtCapacity');
  capacity.give(other);
  await clock.advance(500);
  await starts[0].succeed();
  await catchUp();
  expect(statuses.at(-1)).toBe('Available');
});

test('the status settles when the calls that waited for room have left', async () => {
  const capacity = new Capacity(1);
  capacity.take({ idleSince() {} });
  const { want, clock, statuses, report } = setUp({}, capacity);
  report({ waiting: 1 });
  want('a');
  report({ waiting: 0 });
  await clock.advance(500);
  expect(statuses.at(-1)).toBe('PackageReady');
});

test('provisioned instances start a few at a time, are kept and marked, and idle away once the target falls', async () => {
  const { want, starts, fleet, catchUp, clock, serving } = setUp({ idletimeout: 1 });
  const marked = new Set();
  want('a');
  fleet.provide({ target: 5, instances: 5, atOnce: 2 });
  for (const [index, started] of [1, 3, 4, 5, 5].entries()) {
    const { instance, succeed } = starts[index];
    expect(starts).toHaveLength(started);
    instance.setProvisioned = (is) => (is ? marked.add(instance.id) : marked.delete(instance.id));
    await succeed();
    if (index === 0) await catchUp();
  }
  await clock.advance(5000);
  expect([serving().length, marked.size, fleet.keeps, fleet.provisioned.ready]).toEqual([5, 5, 5, 5]);
  fleet.provide({ target: 1, instances: 1, atOnce: 2 });
  await clock.advance(1000);
  expect([serving().length, [...marked]]).toEqual([1, serving()]);
});

test('a provisioned instance that takes one call is replaced before the next', async () => {
  const { want, starts, fleet, catchUp } = setUp({ onceOnly: true });
  want('a');
  fleet.provide({ target: 1, instances: 1, atOnce: 4 });
  await starts[0].succeed();
  await catchUp();
  expect(starts).toHaveLength(1);
  fleet.onSpent(fleet.roster.get('a-0'));
  fleet.onVacancy();
  expect(starts).toHaveLength(2);
});
