// newdeploy and container functions. The test cluster has no metrics, so the tests scale as the autoscaler would.
import { setTimeout as delay } from 'node:timers/promises';
import { functionAliases, functions, functionVersions, httpTriggers } from '@isomer/api';
import { autoscalers, deployments, pods, services } from '@isomer/controller/cluster-kinds';
import { expect } from '@jest/globals';
import { INSTANCE_ID, newdeploy, podspecFor, running, SLEEPER, scaled } from '../support/code.ts';
import { closedGate } from '../support/gate.ts';
import { eventually } from '../support/patience.ts';
import { scenario, useStage } from '../support/stage.ts';
import { call, distinct, failed } from '../support/traffic.ts';
import { workloadObjects } from '../support/workloads.ts';

const t = useStage('workloads', { poolsize: 0 });

const TYPES = ['newdeploy', 'container'];
const selectorOf = ({ name }) => `functionName=${name}`;
const listOf = (kind, fn) => t.client.list(kind, { namespace: t.namespace, labelSelector: selectorOf(fn) });
const podNames = async (fn) => (await listOf(pods, fn)).map(({ metadata }) => metadata.name).sort();
const podsBecome = (fn, count) => eventually(async () => expect(await podNames(fn)).toHaveLength(count));

const theOnly = (kind, fn) =>
  eventually(async () => {
    const found = await listOf(kind, fn);
    expect(found).toHaveLength(1);
    return found[0];
  });

async function expectNothingLeftOf(fn) {
  await eventually(async () => expect(await workloadObjects(t.client, selectorOf(fn))).toEqual([]));
}

scenario.each(TYPES)(
  'a %s function has a Deployment, a Service and an HPA, follows its scale with no failed call, and leaves nothing',
  async (type) => {
    const ExecutionStrategy = { ExecutorType: type, MinScale: 1, MaxScale: 3, TargetCPUPercent: 60 };
    const fn = await t.deploy(`scaled-${type}`, SLEEPER, { InvokeStrategy: { ExecutionStrategy } });
    await podsBecome(fn, 1);
    const [deployment, service, hpa] = await Promise.all(
      [deployments, services, autoscalers].map((kind) => theOnly(kind, fn)),
    );
    for (const { metadata } of [deployment, service, hpa]) {
      expect(metadata.labels).toMatchObject({ executorType: type, functionNamespace: t.namespace });
    }
    expect(hpa.spec).toMatchObject({
      scaleTargetRef: { kind: 'Deployment', name: deployment.metadata.name },
      minReplicas: 1,
      maxReplicas: 3,
      metrics: [{ containerResource: { name: 'cpu', target: { averageUtilization: 60 } } }],
    });
    const [first] = await podNames(fn);
    expect(distinct(await fn.callEach())).toEqual([first]);
    const serviceUrl = `http://${service.spec.clusterIP}:${service.spec.ports[0].port}`;
    await eventually(async () =>
      expect((await call(serviceUrl, { signal: AbortSignal.timeout(2000) })).text).toBe(first),
    );

    const scaleTo = async (replicas) => {
      await t.client.patch(deployments, deployment.metadata, { spec: { replicas } });
      await podsBecome(fn, replicas);
      await eventually(async () =>
        expect(distinct(await fn.callAtOnce(12, '?ms=100')).sort()).toEqual(await podNames(fn)),
      );
    };
    const scaling = async () => {
      await scaleTo(2);
      await fn.patch({ spec: { InvokeStrategy: { ExecutionStrategy: { MaxScale: 4 } } } });
      await eventually(async () => expect((await theOnly(autoscalers, fn)).spec.maxReplicas).toBe(4));
      // That update neither undid the autoscaler's decision nor replaced a pod.
      expect([(await theOnly(deployments, fn)).spec.replicas, await podNames(fn)]).toEqual([
        2,
        expect.arrayContaining([first]),
      ]);
      await scaleTo(1);
    };
    expect(failed((await fn.underLoad(4, scaling, '?ms=100')).replies)).toEqual([]);

    await fn.delete();
    await expectNothingLeftOf(fn);
  },
);

scenario.each(TYPES)('a %s function with MinScale 0 has a pod only while it is in use', async (type) => {
  const fn = await t.deploy(`zero-${type}`, SLEEPER, { ...scaled(type, 0, 2), idletimeout: 2 });
  // One pod starts at first, to show that the function can run.
  await fn.readiness();
  await podsBecome(fn, 0);
  const replies = await fn.callAtOnce(6);
  expect([failed(replies), distinct(replies).length]).toEqual([[], 1]);
  await podsBecome(fn, 0);
  expect((await theOnly(deployments, fn)).spec.replicas).toBe(0);
  const again = await fn.call();
  expect([again.status, await podNames(fn)]).toEqual([200, [again.text]]);
  await fn.delete();
  await expectNothingLeftOf(fn);
});

scenario('updating a container function fails no call and, once ready, never gives the old answer', async () => {
  const answering = (text) => running(`await sleep(100); return '${text}'`);
  const fn = await t.deploy('rolled', answering('old'), scaled('container', 1, 1));
  const { result, replies, after } = await fn.underLoad(6, async () => {
    const before = await podNames(fn);
    await fn.patch({ spec: { podspec: podspecFor(fn.name, t.target.image, answering('new')) } });
    const ready = await fn.readiness();
    const next = await fn.callEach();
    await t.ended(before);
    return [ready.status, distinct(next)];
  });
  expect([result, failed(replies), replies[0].text, distinct(after)]).toEqual([['True', ['new']], [], 'old', ['new']]);
});

scenario("an alias reaches a container function's version, which has a pod of its own", async () => {
  const fn = await t.deploy('boxed', running("return 'live'"), scaled('container', 0, 1));
  const { metadata, spec } = await t.client.get(functions, fn.ref);
  const snapshot = { ...spec, podspec: podspecFor(fn.name, t.target.image, running("return 'one'")) };
  // By hand, because the test image has no digest.
  await t.client.create(functionVersions, {
    metadata: t.ref('boxed-v1'),
    spec: {
      ...{ functionName: fn.name, functionUID: metadata.uid, functionGeneration: 1, sequence: 1, snapshot },
      ...{ packageDigest: 'none', publishedAt: '2026-01-01T00:00:00Z' },
    },
  });
  await t.client.create(functionAliases, { metadata: fn.ref, spec: { functionName: fn.name, version: 'boxed-v1' } });
  await t.client.patch(httpTriggers, fn.ref, { spec: { functionref: { alias: fn.name } } });
  await eventually(async () => expect(distinct(await fn.callEach())).toEqual(['one']));
  await t.client.delete(functions, fn.ref);
  await expectNothingLeftOf(fn);
});

scenario.each(TYPES)('a long call to a %s function outlasts the update that deletes its pod', async (type) => {
  await using gate = await closedGate(t.target.testHost);
  const name = `patient-${type}`;
  const code = running(`await fetch('${gate.url}'); return 'old'`);
  const withOurHook = type === 'container' ? { podspec: podspecFor(name, t.target.image, code, {}) } : {};
  const fn = await t.deploy(name, code, { ...scaled(type, 1, 1), ...withOurHook });
  await fn.readiness();
  const slow = fn.call();
  await eventually(() => expect(gate.arrivals).toBe(1));
  await fn.patch({ spec: { env: [{ name: 'ERA', value: 'new' }] } });
  await eventually(async () =>
    expect((await listOf(pods, fn)).some(({ metadata }) => metadata.deletionTimestamp)).toBe(true),
  );
  // Time for a SIGTERM that comes too soon to do its harm.
  await delay(7000);
  gate.open();
  expect(await slow).toMatchObject({ status: 200, text: 'old' });
});

scenario('a function changes its executor type with no failed call, and keeps nothing of the old one', async () => {
  const fn = await t.deploy('convert', running(`await sleep(20); return ${INSTANCE_ID}`), {
    requestsPerPod: 10,
    concurrency: 1,
  });
  async function convert(strategy) {
    const before = await podNames(fn);
    await fn.patch({ spec: strategy });
    expect(await fn.readiness()).toMatchObject({ status: 'True' });
    await t.ended(before);
    const { ExecutorType } = strategy.InvokeStrategy.ExecutionStrategy;
    const others = `${selectorOf(fn)},executorType,executorType!=${ExecutorType}`;
    await eventually(async () => expect(await workloadObjects(t.client, others)).toEqual([]));
  }
  const { replies } = await fn.underLoad(4, async () => {
    await podsBecome(fn, 1);
    await convert(newdeploy(1, 1));
    await convert({ InvokeStrategy: { ExecutionStrategy: { ExecutorType: 'poolmgr' } } });
  });
  expect([failed(replies), distinct(replies).length]).toEqual([[], 3]);
});
