import { ManualClock } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { Capacity } from '../src/fleet/capacity.ts';
import { Fleets } from '../src/fleets.ts';
import { Problem } from '../src/problem.ts';

const ROUTER = {};
const TERMS = { slots: 1, onceOnly: false, timeoutSeconds: 60, drainSeconds: 60 };

/** One function on a cluster whose pods, routers and time are the test's to move. */
function setUp(strategy = {}) {
  const clock = new ManualClock();
  const cluster = { replicas: 1, running: [], unloaded: [], problems: {}, retained: [], onChange() {} };
  const sent = [];
  const releases = new Map();
  const pod = (id, revision, executorType = 'newdeploy', terms = {}) => {
    const [ended, leaving] = [Promise.withResolvers(), Promise.withResolvers()];
    const instance = { id, ended: ended.promise, leaving: leaving.promise, stopped: false };
    instance.stop = () => ended.resolve(Object.assign(instance, { stopped: true }).id);
    instance.evict = () => clock.advance(leaving.resolve() ?? 0);
    return { instance, terms: { ...TERMS, id: revision, executorType, ...terms } };
  };
  const driver = {
    outlivesExecutor: true,
    isSaturatedBy: () => false,
    adopt: () => cluster.running.splice(0),
    retain() {},
    async start({ id, executorType }) {
      if (executorType !== 'poolmgr') cluster.unloaded.splice(cluster.unloaded.indexOf(id), 1);
      if (id === 'broken') throw new Problem('LoadFailed', 'a syntax error');
      return pod(`${id}-${sent.length}`, id, executorType).instance;
    },
    workloads: {
      apply: (_fn, _revision, onChange) => Object.assign(cluster, { onChange, isKept: true }),
      abandon: () => Object.assign(cluster, { isKept: false }),
      retain: (_uid, revisions) => Object.assign(cluster, { retained: revisions.map((each) => each.executorType) }),
      scale: (_fn, replicas) => Object.assign(cluster, { replicas }),
      stateOf: (_fn, { id }) => ({
        replicas: cluster.replicas,
        unloaded: cluster.unloaded.filter((each) => each === id).length,
        problem: cluster.problems[id],
      }),
    },
  };
  const routers = {
    broadcast: (message) => sent.push(message),
    caughtUp: async () => {},
    awaitRelease: (id, released) => releases.set(id, released) && (() => releases.delete(id)),
  };
  const observer = new Proxy({}, { get: () => () => {} });
  const fleets = new Fleets({ driver, routers, observer, clock, capacity: new Capacity(9), inputExists: () => true });
  const idle = {
    type: 'load',
    functionUid: 'u',
    waiting: 0,
    longestWaitMs: 0,
    finished: 0,
    finishedMs: 0,
    running: {},
  };
  return {
    ...{ clock, cluster, sent, releases, pod, fleets },
    want(id, executorType = 'newdeploy') {
      const ExecutionStrategy = { ExecutorType: executorType, MaxScale: 5, ...strategy };
      const spec = { idletimeout: 2, InvokeStrategy: { ExecutionStrategy } };
      const fn = { metadata: { name: 'f', namespace: 'n', uid: 'u' }, spec };
      fleets.apply(
        { fn, inputs: [], outcome: { variables: {}, ...TERMS, id, executorType, code: {}, madeFrom: [] } },
        false,
      );
      return clock.advance(0);
    },
    comeUp(revision) {
      cluster.unloaded.push(revision);
      cluster.onChange();
      return clock.advance(0);
    },
    report: (fields) => fleets.onMessage(ROUTER, { ...idle, ...fields }),
    verdict: () => fleets.get('n/f').verdict,
    serving: () => sent.findLast(({ type }) => type === 'instances').serving.map(({ id }) => id.split('-')[0]),
  };
}

test('new pods serve beside the old until there are enough, and only then is the function ready', async () => {
  const { want, comeUp, serving, verdict, cluster } = setUp({ MinScale: 2 });
  await want('a');
  expect([cluster.replicas, verdict()]).toEqual([2, undefined]);
  await comeUp('a');
  await comeUp('a');
  await want('b');
  await comeUp('b');
  expect([serving(), verdict()]).toEqual([['a', 'a', 'b'], undefined]);
  await comeUp('b');
  expect([serving(), verdict().reason]).toEqual([['b', 'b'], 'Available']);
});

test('it scales to zero only when the routers have let go, and a waiting call brings it back', async () => {
  const { want, comeUp, clock, cluster, releases, serving, report } = setUp();
  await want('a');
  await comeUp('a');
  await clock.advance(3000);
  expect([serving(), cluster.replicas]).toEqual([[], 1]);
  for (const release of releases.values()) release();
  expect(cluster.replicas).toBe(0);
  report({ waiting: 1 });
  expect(cluster.replicas).toBe(1);
});

test('an idle function goes back to MinScale', async () => {
  const { want, comeUp, clock, cluster } = setUp({ MinScale: 1 });
  await want('a');
  cluster.replicas = 3;
  await comeUp('a');
  await clock.advance(3000);
  expect(cluster.replicas).toBe(1);
});

test('code that cannot load leaves the old serving, on a replacement pod too', async () => {
  const { want, comeUp, serving, verdict } = setUp({ MinScale: 1 });
  await want('a');
  await comeUp('a');
  await want('broken');
  await comeUp('broken');
  await comeUp('a');
  expect(serving()).toEqual(['a', 'a']);
  expect(verdict()).toMatchObject({ reason: 'LoadFailed', message: expect.stringContaining('keeps serving') });
});

test('calls fail at once while no pod can start', async () => {
  const { want, cluster, report, sent, verdict } = setUp();
  cluster.problems.a = new Problem('RuntimeUnavailable', 'no such image');
  await want('a');
  report({ waiting: 1 });
  expect(sent.at(-1)).toMatchObject({ type: 'failure', message: 'no such image' });
  expect(verdict()).toMatchObject({ ready: false, message: 'no such image' });
});

test('pods that cannot start are given up when idle, and the status still says why', async () => {
  const { want, cluster, clock, verdict } = setUp();
  cluster.problems.a = new Problem('RuntimeUnavailable', 'no such image');
  await want('a');
  await clock.advance(3000);
  delete cluster.problems.a;
  expect([cluster.replicas, verdict().message]).toEqual([0, 'no such image']);
});

test('a deleted function’s objects are not made again while its calls finish', async () => {
  const { want, comeUp, cluster, fleets } = setUp();
  await want('a');
  await comeUp('a');
  fleets.disband('n/f');
  expect([cluster.isKept, cluster.retained]).toEqual([false, ['newdeploy']]);
});

test('an evicted pod takes no more calls, and is stopped once the routers have let go', async () => {
  const { want, cluster, pod, serving, releases } = setUp();
  const evicted = pod('a-1', 'a');
  cluster.running.push(evicted);
  await want('a');
  await evicted.instance.evict();
  expect([serving(), evicted.instance.stopped]).toEqual([[], false]);
  releases.get('a-1')();
  expect(evicted.instance.stopped).toBe(true);
});

test('a new executor adopts current pods, replaces outdated ones, and leaves both running when it stops', async () => {
  const current = setUp();
  const kept = current.pod('kept-1', 'a', 'poolmgr');
  current.cluster.running.push(kept, current.pod('outdated-1', 'old', 'poolmgr'));
  await current.want('a', 'poolmgr');
  expect([current.serving(), current.verdict().reason]).toEqual([['kept'], 'Available']);
  current.fleets.stop(0);
  expect(kept.instance.stopped).toBe(false);

  const outdated = setUp();
  outdated.cluster.running.push(outdated.pod('outdated-1', 'old', 'poolmgr'));
  await outdated.want('broken', 'poolmgr');
  expect(outdated.serving()).toEqual(['outdated']);
  await outdated.want('b', 'poolmgr');
  expect(outdated.serving()).toEqual(['b']);
});

test('a pod that may have had its one call is not used again', async () => {
  const { want, cluster, pod, serving } = setUp();
  cluster.running.push(pod('a-1', 'a', 'poolmgr', { onceOnly: true }));
  await want('a', 'poolmgr');
  expect(serving()).toEqual([]);
});

test('a change of executor type is made before it breaks, in both directions', async () => {
  const { want, comeUp, cluster, pod, serving, releases, clock } = setUp();
  cluster.running.push(pod('pooled-1', 'pooled', 'poolmgr'));
  await want('pooled', 'poolmgr');
  await want('deployed');
  expect(serving()).toEqual(['pooled']);
  await comeUp('deployed');
  expect(serving()).toEqual(['deployed']);
  await want('again', 'poolmgr');
  expect([serving(), cluster.retained]).toEqual([['again'], expect.arrayContaining(['newdeploy'])]);
  for (const release of releases.values()) release();
  await clock.advance(0);
  expect(cluster.retained).not.toContain('newdeploy');
});
