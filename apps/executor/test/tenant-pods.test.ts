// The Fission kinds and Secrets are on a real API server. It has no pods, so those are on a stand-in.
import { functions, KEY_GENERATION_ANNOTATION, namespaces, secrets, tenants, workflowRuns } from '@isomer/api';
import { deriveKey } from '@isomer/hmac-auth';
import { NAMESPACE_KEYS_SECRET } from '@isomer/protocol/fetcher';
import { KEYS_LABEL, keyFingerprint } from '@isomer/protocol/pod-keys';
import { isStateToken } from '@isomer/protocol/state-token';
import { mastersOf } from '@isomer/protocol/tenancy';
import { PlatformError } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { afterAll, expect, jest, test } from '@jest/globals';
import { FetcherClient } from '../src/drivers/pods/fetcher-client.ts';
import { clearFissionLeftovers } from '../src/drivers/pods/leftovers.ts';
import { PodDriver } from '../src/drivers/pods/pod-driver.ts';
import { Namespaces } from '../src/tenants/namespaces.ts';
import { FakeCluster } from './support/fake-cluster.ts';
import { policy } from './support/objects.ts';
import { openApi, runExecutor, settingsWith, surroundings } from './support/platform.ts';

const KINDS = ['horizontalpodautoscalers', 'services', 'deployments', 'pods'];
const CLEANUP = 'fission.io/tenant-cleanup';
const masters = { current: 'new', previous: 'old' };

const api = await openApi();
const { addNamespace, onboard, changeTenant, addFunction, reaches } = api;
const cluster = new FakeCluster();
const refused = [];
/** That API server has no server-side apply. */
const putSecret = (secret) =>
  api.client.create(secrets, secret).catch(() => api.client.patch(secrets, secret.metadata, secret));
const client = new Proxy(api.client, {
  get: (real, method) =>
    typeof real[method] !== 'function'
      ? real[method]
      : (kind, ...rest) => {
          if (method === 'apply' && kind === secrets) return putSecret(rest[0]);
          if (method === 'delete' && rest[0].namespace === 'shut') {
            refused.push(rest[0].name);
            return Promise.reject(new PlatformError('FORBIDDEN', 'The RoleBinding is gone.'));
          }
          return (method === 'stream' || KINDS.includes(kind?.plural) ? cluster.client : real)[method](kind, ...rest);
        },
});
const claim = jest.spyOn(FetcherClient.prototype, 'claim').mockResolvedValue(true);
jest.spyOn(FetcherClient.prototype, 'release').mockResolvedValue();

const inside = (namespace, plural) => cluster.all(plural).filter(({ metadata }) => metadata.namespace === namespace);
const everythingIn = (namespace) => KINDS.flatMap((plural) => inside(namespace, plural));
const becomes = (read, expected) => eventually(async () => expect(await read()).toEqual(expected));
const keyOf = (master, namespace) => btoa(deriveKey(master, 'fetcher', namespace).toString('hex'));
const writeKeys = (namespace, data) => putSecret({ metadata: { name: NAMESPACE_KEYS_SECRET, namespace }, data });

async function addTenant(namespace, poolsize, spec) {
  await addNamespace(namespace, poolsize);
  await writeKeys(namespace, { fetcherKey: keyOf('new', namespace) });
  await onboard(namespace, spec);
}

// As an executor that ended halfway, and another installation, would have left them.
for (const namespace of ['leaving', 'late', 'shut', 'foreign']) {
  await addNamespace(namespace);
  await addFunction(namespace, 'f', {}, {}, { finalizers: ['fission.io/function-cleanup'] });
  const labels = { 'isomer.dev/set': 'poolmgr-x', executorType: 'poolmgr', managed: 'false' };
  for (const plural of KINDS) cluster.put(plural, { metadata: { name: 'poolmgr-x', namespace, labels } });
  if (namespace === 'foreign') continue;
  await onboard(namespace, {}, { finalizers: [CLEANUP] });
  if (namespace !== 'late') await api.client.delete(tenants, { name: namespace });
}
await addNamespace('listed', 1);

const settings = settingsWith({
  FISSION_RESOURCE_NAMESPACES: 'listed',
  STATE_URL: 'http://state.invalid',
  EXECUTOR_MAX_SPARES: '4',
});
const watching = new AbortController();
const standings = new Namespaces({ ...surroundings, client, settings });
await standings.start(watching.signal);
await api.client.delete(tenants, { name: 'late' });
await becomes(() => standings.serves('late'), false);
const driver = await PodDriver.open({ ...surroundings, client, policy, masters, standings });
const executor = await runExecutor({ client, driver, settings, masters, namespaces: standings });
afterAll(async () => {
  await executor.stop();
  watching.abort();
  await api.close();
});

test.concurrent('a new executor finishes clearing a namespace, if it may, and leaves one alone that was never served', async () => {
  const finalizersIn = async (namespace) =>
    (await api.client.get(functions, { namespace, name: 'f' })).metadata.finalizers ?? [];
  await becomes(() => everythingIn('leaving'), []);
  await becomes(() => finalizersIn('leaving'), []);
  expect((await api.client.get(tenants, { name: 'leaving' })).metadata.finalizers).toEqual([CLEANUP]);
  // A retry would come within 200 ms.
  await surroundings.clock.sleep(500);
  expect([refused.length, everythingIn('foreign').length, await finalizersIn('foreign')]).toEqual([
    1,
    4,
    ['fission.io/function-cleanup'],
  ]);
});

test.concurrent('a new executor clears a namespace whose tenant left before it had looked at the pods', async () => {
  await becomes(() => everythingIn('late'), []);
});

test.concurrent('a run loses its finalizer only if there is no workflow service, and then also where its tenant has left', async () => {
  const metadata = { namespace: 'shut', name: 'run', finalizers: ['fission.io/workflow-gc'] };
  await api.client.create(workflowRuns, { metadata, spec: { workflowRef: 'order' } });
  const finalizersAfter = async (hasWorkflows) => {
    await clearFissionLeftovers({ client, standings, hasWorkflows, log: surroundings.log });
    return (await api.client.get(workflowRuns, metadata)).metadata.finalizers ?? [];
  };
  expect([await finalizersAfter(true), await finalizersAfter(false)]).toEqual([metadata.finalizers, []]);
});

test.concurrent('replicas and autoscalers stay within the quota, and go with a suspension or a deletion', async () => {
  const scales = (type) =>
    inside('scaled', 'deployments')
      .filter(({ metadata }) => metadata.name.startsWith(type))
      .map(({ spec }) => spec.replicas);
  const state = () => ({
    replicas: scales('newdeploy'),
    spares: scales('poolmgr'),
    ranges: inside('scaled', 'horizontalpodautoscalers').map(({ spec }) => [spec.minReplicas, spec.maxReplicas]),
  });
  await addTenant('scaled', 3, { quotas: { instances: 4 } });
  const fn = await addFunction('scaled', 'a', {}, { ExecutorType: 'newdeploy', MinScale: 3, MaxScale: 10 });
  await becomes(state, { replicas: [3], spares: [1], ranges: [[3, 4]] });
  await changeTenant('scaled', { quotas: { instances: 2 } });
  const shrunk = { replicas: [2], spares: [0], ranges: [[2, 2]] };
  await becomes(state, shrunk);

  const late = await addFunction('scaled', 'b', {}, { ExecutorType: 'newdeploy', MinScale: 1, MaxScale: 1 });
  await reaches(late, 'QuotaExceeded');
  expect([(await executor.place(late, 1000)).quota, state()]).toEqual(['instances', shrunk]);
  await api.client.delete(functions, late.metadata);

  const { metadata, spec } = inside('scaled', 'deployments').find((each) => each.spec.replicas === 2).spec.template;
  cluster.run({ metadata: { ...metadata, name: 'a-1', namespace: 'scaled' }, spec });
  await reaches(fn, 'Available');
  await changeTenant('scaled', { suspended: true });
  await becomes(() => everythingIn('scaled'), []);
  await reaches(fn, 'TenantSuspended');
  await changeTenant('scaled', { suspended: false, quotas: null });
  await becomes(state, { replicas: [3], spares: [2], ranges: [[3, 10]] });
  await api.client.delete(tenants, { name: 'scaled' });
  await becomes(() => everythingIn('scaled'), []);
});

test.concurrent('an idle Deployment makes way for a cold function', async () => {
  await addTenant('tight', 0, { quotas: { instances: 1 } });
  const idle = await addFunction('tight', 'a', {}, { ExecutorType: 'newdeploy', MinScale: 0, MaxScale: 1 });
  const deployment = () => inside('tight', 'deployments').find(({ metadata }) => metadata.name.startsWith('newdeploy'));
  const { metadata, spec } = await eventually(() => deployment().spec.template);
  cluster.run({ metadata: { ...metadata, name: 'a-1', namespace: 'tight' }, spec });
  await reaches(idle, 'Available');
  expect((await executor.place(await addFunction('tight', 'b'))).id).toMatch(/^poolmgr-/);
  expect(executor.serving(idle)).toEqual([]);
  // Routers that may have yet to link are waited for.
  await becomes(() => deployment().spec.replicas, 0);
});

test.concurrent("makes no pod until a tenant's Secret has the current key, and never writes that Secret", async () => {
  await addNamespace('behind', 1);
  await writeKeys('behind', { fetcherKey: keyOf('old', 'behind') });
  await onboard('behind');
  await reaches(await addFunction('behind', 'a'), 'PackageReady');
  expect(everythingIn('behind')).toEqual([]);
  const data = { fetcherKey: keyOf('old', 'behind'), fetcherKeyOld: keyOf('new', 'behind') };
  await writeKeys('behind', data);
  await becomes(
    () => inside('behind', 'deployments').map(({ spec }) => spec.template.metadata.labels[KEYS_LABEL]),
    [keyFingerprint('new')],
  );
  expect((await api.client.get(secrets, { namespace: 'behind', name: NAMESPACE_KEYS_SECRET })).data).toEqual(data);
});

test.concurrent('a new key generation replaces the pods, keys and state tokens of a namespace without a tenant', async () => {
  const fn = await addFunction('listed', 'a', { state: {} });
  const filled = new Set();
  /** As Kubernetes would. Without it a start gets a pod only if it asks before the new pool is planned. */
  const fillPools = () => {
    for (const { metadata, spec } of inside('listed', 'deployments').map((pool) => pool.spec.template)) {
      const name = `${metadata.labels['isomer.dev/set']}-1`;
      expect(spec.containers[0].resources).toBeUndefined();
      if (!filled.has(name)) cluster.run({ metadata: { ...metadata, name, namespace: 'listed' }, spec });
      filled.add(name);
    }
    return filled.size;
  };
  await becomes(fillPools, 1);
  const before = await executor.place(fn);
  await api.client.patch(
    namespaces,
    { name: 'listed' },
    { metadata: { annotations: { [KEY_GENERATION_ANNOTATION]: '1' } } },
  );
  await becomes(fillPools, 2);
  await eventually(() => expect(executor.serving(fn)[0].id).not.toBe(before.id));
  const next = mastersOf(masters, 1);
  const { data } = await api.client.get(secrets, { namespace: 'listed', name: NAMESPACE_KEYS_SECRET });
  expect(data.fetcherKey).toBe(keyOf(next.current, 'listed'));
  const tokens = claim.mock.calls.flatMap(([, { grants }]) => grants?.state?.token ?? []);
  expect(tokens.map((token) => isStateToken(token, next, 'listed', 'a'))).toEqual([false, true]);
});
