import { setImmediate as nextTurn } from 'node:timers/promises';
import { aborted, silentLogger } from '@isomer/service';
import { ManualClock } from '@isomer/service/testing';
import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { FetcherClient } from '../src/drivers/pods/fetcher-client.ts';
import { extraPod, poolName, workloadObjects } from '../src/drivers/pods/objects.ts';
import { PodDriver } from '../src/drivers/pods/pod-driver.ts';
import { Capacity } from '../src/fleet/capacity.ts';
import { Fleets } from '../src/fleets.ts';
import { Problem } from '../src/problem.ts';
import { termsOf, withId } from '../src/revisions/revision.ts';
import { FakeCluster, letPass } from './support/fake-cluster.ts';
import { environment, fn, OWN, policy, STOCK, UID } from './support/objects.ts';

const ROUTER = {};

let [cluster, clock, driver, fleets, sent, claim, release] = [];

beforeEach(async () => {
  [cluster, clock, sent] = [new FakeCluster(), new ManualClock(), []];
  claim = jest.spyOn(FetcherClient.prototype, 'claim').mockImplementation(async (_, { code }) => {
    if (code.sha256 === 'broken') throw new Problem('LoadFailed', 'a syntax error');
    return true;
  });
  release = jest.spyOn(FetcherClient.prototype, 'release').mockResolvedValue();
  const { client } = cluster;
  driver = await PodDriver.open({ client, policy, startsPerNode: 2, clock, log: silentLogger });
  const routers = {
    broadcast: (message) => sent.push(message),
    caughtUp: async () => {},
    awaitRelease: (_, released) => clock.after(0, released),
  };
  const observer = new Proxy({}, { get: () => () => {} });
  fleets = new Fleets({ driver, routers, observer, clock, capacity: new Capacity(9), inputExists: () => true });
  await pass();
});

afterEach(async () => {
  fleets.stop(0);
  await driver.close();
  jest.restoreAllMocks();
});

const pass = (ms) => letPass(clock, ms);

function revisionOf(definition, env = environment(), sha256 = 'sound') {
  const template = driver.templateFor(env, { fn: definition, variables: {}, environmentVariables: {} });
  const parts = { code: { sha256 }, entryPoint: '', variables: {}, files: [], streaming: false, madeFrom: [] };
  return withId({ function: definition.metadata, template, ...parts, ...termsOf(definition, env) });
}

function want(definition, outcome, prewarm = false) {
  fleets.apply({ fn: definition, inputs: [], outcome }, prewarm);
  return pass();
}

function call() {
  const load = { waiting: 1, longestWaitMs: 0, finished: 0, finishedMs: 0, running: {} };
  fleets.onMessage(ROUTER, { type: 'load', functionUid: UID, ...load });
  return pass();
}

function spare({ template }, suffix) {
  const { metadata, spec } = extraPod(template, suffix);
  return { metadata: { ...metadata, labels: { ...metadata.labels, 'pod-template-hash': 'h' } }, spec };
}

const serving = () => sent.findLast(({ type }) => type === 'instances').serving.map(({ id }) => id);
const failures = () => sent.filter(({ type }) => type === 'failure');
const verdict = () => fleets.get('shop/cart').verdict;
const names = (plural) => cluster.all(plural).map(({ metadata }) => metadata.name);
const probed = environment(OWN, {
  runtime: { image: OWN, container: { name: 'node', readinessProbe: { tcpSocket: { port: 1 } } } },
});

describe('a pool', () => {
  async function fill(revision, ...suffixes) {
    driver.setPools([{ template: revision.template, size: suffixes.length }]);
    const pods = suffixes.map((suffix) => cluster.run(spare(revision, suffix)));
    await want(fn(), revision);
    return pods;
  }

  test.each([
    ['evicted', (pod) => cluster.evict(pod)],
    ['deleted', (pod) => cluster.put('pods', pod, 'DELETED')],
  ])('gives its next spare when one is %s during the claim', async (_, remove) => {
    const [first, second] = await fill(revisionOf(fn()), 'a', 'b');
    claim.mockImplementationOnce(async (_id, _revision, signal) => {
      remove(first);
      await nextTurn();
      signal.throwIfAborted();
      return true;
    });
    await call();
    expect([serving(), failures(), verdict().reason]).toEqual([[second.metadata.name], [], 'Available']);
  });

  test('starts one for a call that was reported before the function was known', async () => {
    await call();
    const [pod] = await fill(revisionOf(fn()), 'a');
    expect(serving()).toEqual([pod.metadata.name]);
  });

  test("gives no spare before its Environment's probe has passed", async () => {
    const [pod] = await fill(revisionOf(fn(), probed), 'a');
    await call();
    expect(claim).not.toHaveBeenCalled();
    cluster.run(pod, { ready: true });
    await pass();
    expect(serving()).toEqual([pod.metadata.name]);
  });

  test('deletes a pod that it was not allowed to relabel', async () => {
    jest.spyOn(cluster.client, 'patch').mockRejectedValue(new Error('denied by a policy'));
    await fill(revisionOf(fn()), 'a');
    await call();
    await pass(100);
    fleets.disband('shop/cart');
    await pass(250);
    expect(names('pods')).toEqual([]);
  });

  test('ends a retired pod after a pause, or at once if Kubernetes is waiting for it', async () => {
    const [, second] = await fill(revisionOf(fn()), 'a', 'b');
    const start = () => driver.start(revisionOf(fn()), () => {}, new AbortController().signal);
    for (const instance of [await start(), await start()]) instance.stop(1000);
    await pass(249);
    expect(release).not.toHaveBeenCalled();
    cluster.evict(second);
    await pass();
    expect(release).toHaveBeenCalledTimes(1);
    await pass(1);
    expect(names('pods')).toEqual([]);
  });

  describe('that a burst has emptied', () => {
    async function burst(starts, size) {
      jest.spyOn(cluster.client, 'create').mockImplementation(async (_, pod) => cluster.put('pods', pod));
      driver.setPools([{ template: revisionOf(fn()).template, size }]);
      for (let n = 0; n < starts; n++) void driver.start(revisionOf(fn()), () => {}, new AbortController().signal);
      await pass();
    }
    const schedule = (pod, nodeName) => cluster.put('pods', { ...pod, spec: { ...pod.spec, nodeName } });

    test('starts only as many pods as a node can, and another as each has its code', async () => {
      const loaded = Promise.withResolvers();
      claim.mockImplementation(() => loaded.promise);
      await burst(7, 0);
      expect(names('pods')).toHaveLength(2);
      cluster.run(cluster.all('pods')[0]);
      await pass();
      expect(names('pods')).toHaveLength(2);
      loaded.resolve(true);
      await pass();
      expect(names('pods')).toHaveLength(3);
    });

    test("counts its Deployment's own among them", async () => {
      await burst(7, 1);
      expect(names('pods')).toHaveLength(1);
    });

    test('starts more for each node that its pods reach, but none that nobody waits for', async () => {
      await burst(5, 0);
      for (const [index, pod] of cluster.all('pods').entries()) schedule(pod, `node-${index}`);
      await pass();
      expect(names('pods')).toHaveLength(4);
      for (const [index, pod] of cluster.all('pods').entries()) schedule(pod, `node-${index}`);
      await pass();
      expect(names('pods')).toHaveLength(5);
    });

    test('starts them all once a start has waited for 10 s', async () => {
      await burst(7, 0);
      for (let second = 0; second < 4; second++) await pass(1000);
      cluster.run(cluster.all('pods')[0]);
      await pass();
      for (let second = 0; second < 5; second++) await pass(1000);
      expect(names('pods')).toHaveLength(3);
      await pass(1000);
      expect(names('pods')).toHaveLength(7);
    });
  });

  describe('has a pod that was taken replaced', () => {
    let patch;
    const start = () => driver.start(revisionOf(fn()), () => {}, new AbortController().signal);
    const loadForever = () => claim.mockImplementation(() => new Promise(() => {}));

    async function fillWith(ready, ...suffixes) {
      patch = jest.spyOn(cluster.client, 'patch');
      for (const pod of await fill(revisionOf(fn()), ...suffixes)) cluster.run(pod, { ready });
      await pass();
    }

    async function expectMarksAfter(ms, count) {
      await pass(ms - 1);
      expect(patch).not.toHaveBeenCalled();
      await pass(1);
      expect(patch.mock.calls.map(([, , { metadata }]) => metadata.labels.managed)).toEqual(Array(count).fill('false'));
    }

    test('after a pause, while another is ready', async () => {
      await fillWith(true, 'a', 'b');
      await start();
      await expectMarksAfter(250, 1);
    });

    test('without that pause, once none is', async () => {
      await fillWith(true, 'a', 'b');
      await start();
      await start();
      await expectMarksAfter(3, 2);
    });

    test('before the executor stops', async () => {
      await fillWith(true, 'a', 'b');
      await start();
      await driver.close();
      expect(patch).toHaveBeenCalledTimes(1);
    });

    test.each([
      ['ready', true, 500],
      ['still starting', false, 15_000],
    ])('while it loads, if it was %s and is slow', async (_, ready, ms) => {
      await fillWith(ready, 'a');
      loadForever();
      void start();
      await expectMarksAfter(ms, 1);
    });

    test('as soon as a start needs the replacement', async () => {
      await fillWith(true, 'a');
      loadForever();
      void start();
      void start();
      await expectMarksAfter(3, 1);
    });

    test('by a pod made for the next start, if it is still starting', async () => {
      await fillWith(false, 'a');
      loadForever();
      void start();
      void start();
      await pass(100);
      expect([names('pods').length, claim.mock.calls.length, patch.mock.calls.length]).toEqual([2, 2, 0]);
    });

    test("without the function's labels, if it turns out to be a rival's", async () => {
      await fillWith(true, 'a', 'b');
      claim.mockResolvedValueOnce(false);
      const { id } = await start();
      await pass(1000);
      expect(patch.mock.calls.map(([, { name }]) => name)).toEqual([id]);
    });
  });
});

describe.each(['poolmgr', 'newdeploy'])('a Deployment of %s that is deleted', (ExecutorType) => {
  const definition = fn({}, { ExecutorType, MaxScale: 1 });

  beforeEach(async () => {
    const revision = revisionOf(definition);
    driver.setPools(ExecutorType === 'poolmgr' ? [{ template: revision.template, size: 1 }] : []);
    await want(definition, revision);
    cluster.put('deployments', cluster.all('deployments')[0], 'DELETED');
    await pass(100);
  });

  test('is made again', async () => {
    await pass(1000);
    expect(names('deployments')).toHaveLength(1);
  });

  test('is not, if its owner turns out to have gone', async () => {
    expect(names('deployments')).toEqual([]);
    fleets.disband('shop/cart');
    driver.setPools([]);
    await pass(1000);
    expect(names('deployments')).toEqual([]);
  });
});

describe('a shared pod', () => {
  const infinite = environment(STOCK, { allowedFunctionsPerContainer: 'infinite' });

  test('that belongs to no Deployment goes with its last function', async () => {
    driver.setPools([]);
    await want(fn(), revisionOf(fn(), infinite), true);
    expect([serving().length, names('pods').length]).toEqual([1, 1]);
    fleets.disband('shop/cart');
    await pass(100);
    expect(names('pods')).toEqual([]);
  });

  test('keeps its Deployment until its last function has moved on', async () => {
    const revision = revisionOf(fn({ idletimeout: 3600 }), infinite);
    driver.setPools([{ template: revision.template, size: 1 }]);
    cluster.run(spare(revision, 'a'));
    await want(fn({ idletimeout: 3600 }), revision, true);
    driver.setPools([]);
    await pass(20_000);
    expect(names('deployments')).toEqual([poolName(revision.template)]);
    fleets.disband('shop/cart');
    await pass(100);
    expect(names('deployments')).toEqual([]);
  });
});

describe('a newdeploy function', () => {
  const deployed = (MinScale, spec) => fn(spec, { ExecutorType: 'newdeploy', MinScale, MaxScale: 1 });

  /** As its Deployment would make it now. */
  async function startPod(name, status) {
    const { metadata, spec } = cluster.all('deployments')[0].spec.template;
    const pod = cluster.run({ metadata: { ...metadata, name, namespace: 'shop' }, spec }, status);
    await pass();
    return pod;
  }

  test('does not adopt a look-alike from another namespace', async () => {
    const revision = revisionOf(deployed(1));
    const { metadata, spec } = workloadObjects(deployed(1), revision).deployment.spec.template;
    for (const namespace of ['other', 'shop'])
      cluster.run({ metadata: { ...metadata, name: `in-${namespace}`, namespace }, spec }, { ready: true });
    await pass();
    await want(deployed(1), revision);
    expect(serving()).toEqual(['in-shop']);
  });

  test("serves only while its Environment's probe passes, and keeps the pod meanwhile", async () => {
    await want(deployed(1), revisionOf(deployed(1), probed));
    const pod = await startPod('a');
    expect([claim.mock.calls.length, verdict()]).toEqual([1, undefined]);
    for (const ready of [true, false, true]) {
      cluster.run(pod, { ready });
      await pass(2000);
      expect([serving(), names('pods')]).toEqual([ready ? ['a'] : [], ['a']]);
    }
  });

  test('says so if that probe never passes', async () => {
    await want(deployed(1), revisionOf(deployed(1), probed));
    await startPod('a');
    await pass(121_000);
    expect(verdict()).toMatchObject({ ready: false, message: expect.stringContaining('probes did not pass') });
  });

  test('is not blamed for a pod that is scaled in while it loads', async () => {
    await want(deployed(1), revisionOf(deployed(1)));
    claim.mockImplementationOnce(async () => !cluster.evict(cluster.all('pods')[0]));
    await startPod('a');
    await call();
    expect([failures(), verdict()]).toEqual([[], undefined]);
  });

  test('keeps a pod that is loading, unreleased, when the executor stops', async () => {
    await want(deployed(1), revisionOf(deployed(1)));
    claim.mockImplementationOnce((_id, _revision, signal) => aborted(signal).then(() => signal.throwIfAborted()));
    await startPod('a');
    fleets.stop(0);
    await pass();
    expect([claim.mock.calls.length, release.mock.calls, names('pods')]).toEqual([1, [], ['a']]);
  });

  test('comes back from zero on the old code while the new cannot load, and then tries the new again', async () => {
    const definition = deployed(0, { idletimeout: 1 });
    await want(definition, revisionOf(definition));
    await startPod('old');
    await want(definition, revisionOf(definition, environment(), 'broken'));
    await startPod('broken');
    const template = () => cluster.all('deployments')[0].spec.template;
    const broken = template();
    await pass(2000);
    await pass(6000);
    expect([cluster.all('deployments')[0].spec.replicas, names('pods')]).toEqual([0, []]);
    await call();
    await startPod('woken');
    expect([serving(), failures(), verdict().reason]).toEqual([['woken'], [], 'LoadFailed']);
    expect(template()).toEqual(broken);
  });

  test('gets its keys back when a pod cannot start without them', async () => {
    await want(deployed(1), revisionOf(deployed(1)));
    cluster.put('secrets', cluster.all('secrets')[0], 'DELETED');
    await startPod('a', { state: { waiting: { reason: 'CreateContainerConfigError' } } });
    expect(names('secrets')).toEqual(['fission-internal-auth-keys']);
  });
});
