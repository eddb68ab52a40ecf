// What calls, pods and writes go through while the platform itself is restarted, upgraded or stopped.
import { createServer } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { functions, leases } from '@isomer/api';
import { pods } from '@isomer/controller/cluster-kinds';
import { listen } from '@isomer/service';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { answering, newdeploy, SLEEPER, scaled } from '../support/code.ts';
import { eventually } from '../support/patience.ts';
import { literal, readiness } from '../support/resources.ts';
import { useStage } from '../support/stage.ts';
import { call, distinct, failed, underLoad } from '../support/traffic.ts';
import { isStaying, workloadObjects } from '../support/workloads.ts';
import {
  apply,
  awaitRollout,
  kubectl,
  PLATFORM_NAMESPACE,
  readyPods,
  restart,
  routerUrl,
  startApiServer,
  stopApiServer,
  upgrade,
} from './support/index.ts';

const t = useStage('continuity', { poolsize: 1 });

/** In the short form, the upgrade stands for these: it restarts every service too. */
const longTest = process.env.ISOMER_TEST_SHORT ? test.skip : test;

const ONE_POD = { concurrency: 1, requestsPerPod: 50, idletimeout: 3600 };
const LEASE = { name: 'isomer-executor', namespace: PLATFORM_NAMESPACE };
const platform = (...args) => kubectl('--namespace', PLATFORM_NAMESPACE, ...args);

let router;
let origin;
/** A function of each executor type, with one pod each. */
let warm;
/** Every call to it takes a new pod, which gets its code from storage. */
let cold;

beforeAll(async () => {
  router = await routerUrl();
  // Too large to travel in the executor's request.
  const bulky = `${SLEEPER}\n//${'-'.repeat(2 ** 20)}`;
  origin = await listen(
    createServer((_, response) => response.end(bulky)),
    { host: t.target.testHost, port: 0 },
  );
  [cold, ...warm] = await Promise.all([
    t.deploy('cold', { type: 'url', url: `${origin.url}/cold.js` }, { onceOnly: true }),
    t.deploy('pooled', SLEEPER, ONE_POD),
    t.deploy('deployed', SLEEPER, newdeploy(1, 1)),
    t.deploy('contained', SLEEPER, scaled('container', 1, 1)),
  ]);
  expect(failed(await Promise.all(warm.map((fn) => fn.call())))).toEqual([]);
});
afterAll(() => origin?.close(0));

const podsAnswering = () => Promise.all(warm.map(async (fn) => distinct(await fn.callEach())));

/** Calls each function through the router's Service, on kept connections and on new ones. Expects no failure. */
async function withCalls(during, called = warm) {
  let turn = 0;
  const next = () => `${router}${called[turn++ % called.length].path}?ms=30`;
  const fresh = { method: 'POST', body: 'once', headers: { connection: 'close' } };
  const outer = await underLoad(next, 3, () => underLoad(next, 1, during, fresh));
  const replies = [...outer.replies, ...outer.result.replies];
  expect(failed(replies)).toEqual([]);
  return replies;
}

/** Runs `step` once a second while `during` lasts. Any failure of either is the result. */
async function repeating(step, during) {
  let ended = false;
  const steps = (async () => {
    for (; !ended; await delay(1000)) await step();
  })();
  const work = during().finally(() => {
    ended = true;
  });
  await Promise.allSettled([work, steps]);
  await Promise.all([work, steps]);
}

const manifest = (kind, name, spec) => ({ apiVersion: 'fission.io/v1', kind, metadata: t.ref(name), spec });
const packageOf = (name, code, environment = 'node') =>
  manifest('Package', name, { environment: t.ref(environment), deployment: literal(code) });
const functionOf = (name, spec = {}) =>
  manifest('Function', name, {
    environment: t.ref('node'),
    package: { packageref: t.ref('pooled') },
    InvokeStrategy: {},
    ...spec,
  });

let writes = 0;
const applyAChange = async () => {
  const changed = [packageOf('scratch', `// ${++writes}`), functionOf('scratch', { idletimeout: writes })];
  expect(await apply(changed)).toMatch(/^(\S+ (created|configured)\n){2}$/);
};
const startCold = async () => {
  expect(await call(router + cold.path)).toMatchObject({ status: 200 });
  await delay(2000);
};

/** Warm calls, cold starts and `kubectl apply` all go on, and none fails. */
const steadily = (during) => withCalls(() => repeating(applyAChange, () => repeating(startCold, during)));

async function expectNewPods(selector, change) {
  const present = () => t.client.list(pods, { namespace: PLATFORM_NAMESPACE, metadataOnly: true });
  const names = (await readyPods(selector)).map(({ name }) => name);
  // A StatefulSet's new pod has the name of the old one.
  const before = (await present()).flatMap(({ metadata }) => (names.includes(metadata.name) ? metadata.uid : []));
  expect(before).not.toEqual([]);
  await change();
  // A pod that is still stopping could yet drop a call.
  await eventually(async () => {
    const left = (await present()).filter(({ metadata }) => before.includes(metadata.uid));
    expect(left.map(({ metadata }) => metadata.name)).toEqual([]);
  });
}

/** The executor lists the pods that answered before, they still answer, and it started no other for them. */
async function expectAdopted(before) {
  await eventually(async () => expect(await Promise.all(warm.map((fn) => fn.instanceIds()))).toEqual(before));
  expect(await podsAnswering()).toEqual(before);
  expect(await Promise.all(warm.map((fn) => fn.coldStarts()))).toEqual([0, 0, 0]);
}

const expectNoOrphan = () =>
  eventually(async () => {
    const found = await t.client.list(pods, { namespace: t.namespace, metadataOnly: true });
    const known = (await t.instances()).map(({ name }) => name);
    expect(
      found
        .filter(isStaying)
        .map(({ metadata }) => metadata.name)
        .sort(),
    ).toEqual(known.sort());
  });

const scaleExecutor = (replicas) => platform('scale', 'deployment/executor', `--replicas=${replicas}`);
async function restoreExecutor() {
  await scaleExecutor(1);
  await awaitRollout('executor');
}

longTest('a rolling restart of the routers fails no call and no write', async () => {
  await steadily(() => expectNewPods('svc=router', () => restart('router')));
});

longTest('nor does one of storage and the release controller', async () => {
  const names = ['storagesvc', 'release-controller'];
  await steadily(() => expectNewPods(`svc in (${names})`, () => restart(...names)));
});

longTest('nor does one of the executor, and the new one adopts the warm pods', async () => {
  const before = await podsAnswering();
  const replies = await steadily(() => expectNewPods('svc=executor', () => restart('executor')));
  expect(distinct(replies).sort()).toEqual(before.flat().sort());
  await expectAdopted(before);
  await expectNoOrphan();
});

longTest("nor does a helm upgrade that changes every service and the functions' pods", async () => {
  // Neither change matters to a later test, so both are left for the next deployment to undo.
  const changed = { env: { RELEASE_UNDER_TEST: t.namespace } };
  const services = [
    'router',
    'executor',
    'storagesvc',
    'releaseController',
    'functionState',
    'eventing',
    'tenantController',
    'billing',
    'access',
    'timer',
    'workflows',
    'buildermgr',
    'console',
  ];
  const values = Object.fromEntries(services.map((service) => [service, changed]));
  const spareRequests = async () => {
    const spares = await t.client.list(pods, { namespace: t.namespace, labelSelector: 'managed=true' });
    return spares.filter(isStaying).map(({ spec }) => spec.containers[1].resources.requests.memory);
  };
  const requests = (await spareRequests()).includes('47Mi') ? '46Mi' : '47Mi';
  const withFetchers = (await podsAnswering()).slice(0, 2).flat();
  await steadily(() =>
    expectNewPods('svc,svc!=statestore', async () => {
      await upgrade({ ...values, fetcher: { resource: { mem: { requests } } } });
      await eventually(async () => expect(await spareRequests()).toEqual([requests]));
      await t.ended(withFetchers);
    }),
  );
  await expectNoOrphan();
});

test('nor does applying new code, and then a new Environment', async () => {
  const environment = (value) =>
    manifest('Environment', 'staged', {
      version: 3,
      poolsize: 0,
      runtime: { image: t.target.image, container: { name: 'staged', env: [{ name: 'ERA', value }] } },
    });
  const code = (version) => answering(`'${version} in ' + process.env.ERA`);
  await apply(environment('spring'));
  const fn = await t.deploy('evolving', code(1), { ...ONE_POD, environment: t.ref('staged') });
  async function change(object, answer) {
    await apply(object);
    await fn.readiness([{ kind: object.kind, name: object.metadata.name, version: '2' }]);
    expect(distinct(await fn.callEach())).toEqual([answer]);
  }
  const changes = async () => {
    await change(packageOf('evolving', code(2), 'staged'), '2 in spring');
    await change(environment('summer'), '2 in summer');
  };
  const replies = await withCalls(() => repeating(applyAChange, changes), [fn]);
  expect(distinct(replies).sort()).toEqual(['1 in spring', '2 in spring', '2 in summer']);
  await fn.delete();
});

test('with no executor, warm calls go on, even through a new router; the next adopts what is wanted and ends the rest', async () => {
  const unwanted = await t.deploy('unwanted', SLEEPER);
  const { text: unwantedPod } = await unwanted.call();
  const before = await podsAnswering();
  let waiting;
  await withCalls(async () => {
    try {
      await expectNewPods('svc=executor', () => scaleExecutor(0));
      await unwanted.delete();
      await expectNewPods('svc=router', () => restart('router'));
      expect(await podsAnswering()).toEqual(before);
      waiting = call(router + cold.path);
    } finally {
      await restoreExecutor();
    }
  });
  expect(failed([await waiting])).toEqual([]);
  await expectAdopted(before);
  await t.ended([unwantedPod]);
  await expectNoOrphan();
});

longTest('a leader that loses its Lease stops writing, and a standby takes over from one that goes', async () => {
  const before = await podsAnswering();
  const [leader] = await readyPods('svc=executor');
  const holder = async () => (await t.client.get(leases, LEASE)).spec.holderIdentity;
  const giveLease = (leaseDurationSeconds) =>
    t.client.patch(leases, LEASE, { spec: { holderIdentity: 'a rival', leaseDurationSeconds } });
  const demotions = async () => (await platform('logs', leader.name)).split('no longer leading').length;
  expect(await holder()).toContain(leader.name);

  await withCalls(async () => {
    try {
      const [earlier] = await Promise.all([demotions(), scaleExecutor(2)]);
      await giveLease(600);
      await eventually(async () => expect(await demotions()).toBeGreaterThan(earlier));
      const objects = await workloadObjects(t.client);
      await apply(functionOf('unattended', newdeploy(0, 1)));
      // Nothing can be waited for: this is the time in which a leader would have acted.
      await Promise.all([delay(3000), awaitRollout('executor')]);
      expect((await t.client.get(functions, t.ref('unattended'))).status?.conditions ?? []).toEqual([]);
      expect(objects).toEqual(expect.arrayContaining(await workloadObjects(t.client)));
      expect(await holder()).toBe('a rival');

      // The rival never renews, like a leader that has died.
      await giveLease(1);
      expect(await readiness(t.client, 'unattended')).toMatchObject({ status: 'True' });
      const [executors, identity] = [await readyPods('svc=executor'), await holder()];
      const leading = executors.find(({ name }) => identity.includes(name));
      const standby = executors.find((pod) => pod !== leading);
      await platform('annotate', 'pod', leading.name, 'controller.kubernetes.io/pod-deletion-cost=-1');
      await scaleExecutor(1);
      await eventually(async () => expect(await holder()).toContain(standby.name));
    } finally {
      if ((await holder()) === 'a rival') await giveLease(1);
      await restoreExecutor();
    }
  });
  await expectAdopted(before);
  await startCold();
});

longTest(
  'with no API server, warm calls go on for longer than the Lease lasts; afterwards all is as it was',
  async () => {
    const before = await podsAnswering();
    const { leaseDurationSeconds } = (await t.client.get(leases, LEASE)).spec;
    await withCalls(async () => {
      try {
        await stopApiServer();
        await delay(leaseDurationSeconds * 1000);
        expect(await podsAnswering()).toEqual(before);
      } finally {
        await startApiServer();
      }
      const newcomer = await t.deploy('newcomer', SLEEPER);
      expect(await newcomer.call()).toMatchObject({ status: 200 });
    });
    await expectAdopted(before);
    await expectNoOrphan();
  },
);

test('after all that, deleting the functions and Environments leaves nothing', async () => {
  expect(await workloadObjects(t.client)).not.toEqual([]);
  await kubectl('delete', 'functions,environments', '--all', '--namespace', t.namespace);
  await eventually(async () => expect(await workloadObjects(t.client)).toEqual([]));
});
