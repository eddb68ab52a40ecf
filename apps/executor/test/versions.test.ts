// The Fission kinds are on a real API server, and pods on a stand-in.
import { functionAliases, functionVersions, packages, secrets } from '@isomer/api';
import { deriveKey } from '@isomer/hmac-auth';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { instancesPath, logsPath } from '@isomer/protocol/executor-api';
import { NAMESPACE_KEYS_SECRET } from '@isomer/protocol/fetcher';
import { holderOf } from '@isomer/protocol/invoke-token';
import { asRunnable, digestOf, VERSION_LABEL } from '@isomer/protocol/versions';
import { Registry } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { afterAll, expect, jest, test } from '@jest/globals';
import { FetcherClient } from '../src/drivers/pods/fetcher-client.ts';
import { workloadName } from '../src/drivers/pods/objects.ts';
import { PodDriver } from '../src/drivers/pods/pod-driver.ts';
import { PodTemplates } from '../src/drivers/pods/templates.ts';
import { Problem } from '../src/problem.ts';
import { Namespaces } from '../src/tenants/namespaces.ts';
import { UNUSED_MS } from '../src/versions/versions.ts';
import { FakeCluster } from './support/fake-cluster.ts';
import { environment, fn as plainFunction, policy, STOCK, UID } from './support/objects.ts';
import { openApi, runExecutor, settingsWith, surroundings } from './support/platform.ts';

const KINDS = ['horizontalpodautoscalers', 'services', 'deployments', 'pods'];
const WARM_MS = 600_000;
const RELINK_MS = 3000;
const ALWAYS = { ExecutorType: 'newdeploy', MinScale: 1, MaxScale: 1 };

const masters = { current: 'a-master-for-tests' };
const api = await openApi();
const cluster = new FakeCluster();
const secretsRead = [];
const client = new Proxy(api.client, {
  get: (real, method) =>
    typeof real[method] !== 'function'
      ? real[method]
      : (kind, ...rest) => {
          if (method === 'apply' && kind === secrets) return Promise.resolve(rest[0]);
          if (method === 'get' && kind === secrets) secretsRead.push(rest[0].name);
          return (method === 'stream' || KINDS.includes(kind?.plural) ? cluster.client : real)[method](kind, ...rest);
        },
});
const claim = jest.spyOn(FetcherClient.prototype, 'claim').mockImplementation(async (_, { entryPoint }) => {
  if (entryPoint === 'broken') throw new Problem('LoadFailed', 'a syntax error');
  return true;
});
jest.spyOn(FetcherClient.prototype, 'release').mockResolvedValue();

/** Real time that can jump. A jump ends the long waits, and leaves watches' own time limits alone. */
let ahead = 0;
const longWaits = new Set();
const clock = {
  ...surroundings.clock,
  now: () => Date.now() + ahead,
  after(ms, action) {
    if (![UNUSED_MS, RELINK_MS].includes(ms) && ms < WARM_MS / 2) return surroundings.clock.after(ms, action);
    const wait = { at: clock.now() + ms, action };
    longWaits.add(wait);
    return () => longWaits.delete(wait);
  },
};
function jump(ms) {
  ahead += ms;
  for (const wait of [...longWaits]) if (wait.at <= clock.now() && longWaits.delete(wait)) wait.action();
}

const settings = settingsWith({ FISSION_RESOURCE_NAMESPACES: 'shop', INVOKE_URL: 'http://router.invalid' });
const watching = new AbortController();
await api.addNamespace('shop');
await api.client.create(secrets, { metadata: { name: 'old-key', namespace: 'shop' }, data: {} });
const standings = new Namespaces({ ...surroundings, client, settings });
await standings.start(watching.signal);
async function startExecutor() {
  const driver = await PodDriver.open({ ...surroundings, clock, client, policy, masters, standings });
  const registry = new Registry();
  return {
    registry,
    ...(await runExecutor({ client, driver, settings, masters, clock, registry, namespaces: standings })),
  };
}
let executor = await startExecutor();
afterAll(async () => {
  await executor.stop();
  watching.abort();
  await api.close();
});

const becomes = (read, expected) => eventually(async () => expect(await read()).toEqual(expected));
const ask = (path) => fetch(executor.url + path, { headers: { [USER_TOKEN_HEADER]: api.token } });
const objectsOf = ({ metadata: { name } }, plural) =>
  cluster.all(plural).filter(({ metadata }) => metadata.labels[VERSION_LABEL] === name);
const replicasOf = (version) => objectsOf(version, 'deployments').map(({ spec }) => spec.replicas);

const versionOf = ({ metadata: { name, namespace, uid }, spec }, sequence, changes = {}, functionUID = uid) => ({
  metadata: { name: `${name}-v${sequence}`, namespace },
  spec: {
    ...{ functionName: name, functionUID, functionGeneration: 1, sequence, snapshot: { ...spec, ...changes } },
    ...{ packageDigest: 'none', publishedAt: '2026-01-01T00:00:00Z' },
  },
});
const publish = (...parts) => api.client.create(functionVersions, versionOf(...parts));
const addAlias = ({ metadata: { name, namespace } }, version) =>
  api.client.create(functionAliases, { metadata: { name, namespace }, spec: { functionName: name, version } });

async function runPod(version) {
  await becomes(() => replicasOf(version), [1]);
  const { metadata, spec } = objectsOf(version, 'deployments')[0].spec.template;
  return cluster.run({ metadata: { ...metadata, name: version.metadata.name, namespace: 'shop' }, spec });
}

test('a version has objects of its own while an alias holds it, through a restart, and none before or after', async () => {
  const fn = await api.addFunction('shop', 'cart', {}, ALWAYS);
  const unused = await publish(fn, 1, { secrets: [{ name: 'old-key', namespace: 'shop' }] });
  const [old, next, forged] = await Promise.all([publish(fn, 2), publish(fn, 3), publish(fn, 4, {}, 'not-its-uid')]);
  executor.report(forged, { waiting: 1 });
  const alias = await addAlias(fn, 'cart-v2');
  const pod = await runPod(old);
  await becomes(() => executor.serving(old).map(({ id }) => id), ['cart-v2']);
  cluster.run(pod, { ready: true });
  for (const plural of KINDS.slice(0, 3)) {
    const owner = { kind: 'FunctionVersion', name: 'cart-v2', uid: old.metadata.uid };
    const metadata = { name: expect.stringMatching(/^newdeploy-cart-shop-.*-v2$/), ownerReferences: [owner] };
    expect(objectsOf(old, plural)).toMatchObject([{ metadata }]);
  }
  expect(holderOf(claim.mock.lastCall[1].grants.invoke.token, masters)).toBe(fn.metadata.uid);
  expect(await (await ask(instancesPath('shop', { version: 'cart-v2' }))).json()).toMatchObject([{ function: 'cart' }]);
  expect(await (await ask(instancesPath('shop', { version: 'cart-v3' }))).json()).toEqual([]);
  expect(await executor.registry.metrics()).toMatch(/cold_starts_total\{.*function_version="cart-v2"\} 1/);

  await api.client.patch(functionAliases, alias.metadata, { spec: { version: 'cart-v3' } });
  const history = [{ version: 'cart-v2', switchedAt: new Date().toISOString() }];
  await api.client.patchStatus(functionAliases, alias.metadata, { status: { history } });
  await runPod(next);
  await executor.stop();
  executor = await startExecutor();
  await becomes(() => executor.serving(old).length, 1);

  // Past its idletimeout, and a tick later. Over half is left, so that a wait which is set anew is still a long one.
  jump(WARM_MS / 4);
  await clock.sleep(700);
  expect([replicasOf(old), executor.serving(old).length]).toEqual([[1], 1]);
  jump((3 * WARM_MS) / 4);
  await becomes(() => replicasOf(old), [0]);
  cluster.put('pods', pod, 'DELETED');
  await eventually(() => {
    jump(UNUSED_MS);
    expect(KINDS.flatMap((plural) => objectsOf(old, plural))).toEqual([]);
  });
  expect([unused, next, forged].map(replicasOf)).toEqual([[], [1], []]);
  expect(secretsRead).not.toContain('old-key');

  await api.client.delete(functionVersions, next.metadata);
  await becomes(() => KINDS.slice(0, 3).flatMap((plural) => objectsOf(next, plural)), []);
});

test("a call starts a version that no alias names, and why it cannot load is in its function's log", async () => {
  const fn = await api.addFunction('shop', 'frail');
  const [sound, broken] = await Promise.all([
    publish(fn, 1),
    publish(fn, 2, { package: { ...fn.spec.package, functionName: 'broken' } }),
  ]);
  expect(await executor.place(sound)).toHaveProperty('port');
  expect(await executor.place(broken)).toMatchObject({ type: 'failure', message: 'a syntax error' });
  const logOf = async (version) => (await (await ask(logsPath('shop', 'frail', { version }))).text()).trim();
  expect([await logOf('frail-v1'), await logOf('frail-v2')]).toEqual(['', expect.stringContaining('a syntax error')]);
  await api.reaches(fn, 'PackageReady');
});

test('a version does not run other code than was published', async () => {
  const fn = await api.addFunction('shop', 'fixed');
  const { spec } = await api.client.get(packages, fn.spec.package.packageref);
  const [same, swapped] = await Promise.all(
    [spec.deployment, { literal: btoa('other') }].map((code, at) => {
      const version = versionOf(fn, at + 1);
      version.spec.packageDigest = digestOf(code);
      return api.client.create(functionVersions, version);
    }),
  );
  expect(await executor.place(same)).toHaveProperty('port');
  expect(await executor.place(swapped)).toMatchObject({ message: expect.stringContaining('no longer has the code') });
});

test("a container function's version has its own Deployment, with the image that was published", async () => {
  const podspec = (image) => ({ containers: [{ name: 'boxed', image, ports: [{ containerPort: 80 }] }] });
  const spec = { environment: { name: '', namespace: '' }, package: {}, podspec: podspec('app:new') };
  const fn = await api.addFunction('shop', 'boxed', spec, { ...ALWAYS, ExecutorType: 'container' });
  const version = await publish(fn, 1, { podspec: podspec('app:old') });
  await addAlias(fn, 'boxed-v1');
  const pod = await runPod(version);
  cluster.run(pod, { ready: true });
  await becomes(() => executor.serving(version).map(({ id, port }) => [id, port]), [['boxed-v1', 80]]);
  expect([pod.spec.containers[0].image, executor.serving(fn)]).toEqual(['app:old', []]);
  await api.client.delete(functionVersions, version.metadata);
  await becomes(() => KINDS.slice(0, 3).flatMap((plural) => objectsOf(version, plural)), []);
});

test("versions are no functions to a tenant's quota, but their instances are instances", async () => {
  await api.addNamespace('small');
  const data = { fetcherKey: btoa(deriveKey(masters.current, 'fetcher', 'small').toString('hex')) };
  await api.client.create(secrets, { metadata: { name: NAMESPACE_KEYS_SECRET, namespace: 'small' }, data });
  await api.onboard('small', { quotas: { functions: 1, instances: 1 } });
  const fn = await api.addFunction('small', 'only', {}, { ...ALWAYS, MinScale: 0 });
  await becomes(() => cluster.all('deployments').filter(({ metadata }) => metadata.name.includes('-only-')).length, 1);
  const version = await publish(fn, 1);
  expect(await executor.place(version, 1000)).toMatchObject({ quota: 'instances' });
  const beyond = await publish(await api.addFunction('small', 'second'), 1);
  expect(await executor.place(beyond)).toMatchObject({ quota: 'functions' });
  const scraped = await executor.registry.metrics();
  expect(scraped.match(/^fission_executor_specializations_rejected_total.* [1-9]$/gm)).toEqual([
    expect.stringContaining('function_version="only-v1"'),
  ]);
  expect(scraped).toContain('isomer_tenant_quota_used{function_namespace="small",quota="functions"} 2');
});

test('a provisioned pod gets its label along with the marks of its claim, and the metrics follow', async () => {
  const patch = jest.spyOn(cluster.client, 'patch');
  await api.addFunction('shop', 'eager', { provisionedConcurrency: { target: 1 } });
  const labels = { functionName: 'eager', 'fission.io/provisioned': 'true', 'fission.io/served': 'true' };
  const written = () => Object.assign({}, ...patch.mock.calls.map(([, , { metadata }]) => metadata?.labels));
  await eventually(() => expect(written()).toMatchObject(labels));
  const scraped = await executor.registry.metrics();
  for (const family of ['target', 'ready', 'eager_specializations_total'])
    expect(scraped).toMatch(new RegExp(`^fission_provisioned_${family}{function_name="eager".*} 1$`, 'm'));
});

test('a snapshot meets the rules for Functions, never shares a pod, and has a name that fits a Service', () => {
  const live = plainFunction({}, {}, 'a'.repeat(17), 'b'.repeat(17));
  const runnable = (changes) => {
    const { metadata, spec } = versionOf(live, 1234, changes);
    return asRunnable({ metadata: { ...metadata, uid: UID }, spec }, live);
  };
  const shared = environment(STOCK, { allowedFunctionsPerContainer: 'infinite' });
  const modeOf = (fn) => new PodTemplates(policy, '').forCode(shared, { fn, variables: {} }).pod.mode;
  expect([modeOf(live), modeOf(runnable())]).toEqual(['shared', 'pool']);
  expect(() => modeOf(runnable({ secrets: [{ name: 'db', namespace: 'bank' }] }))).toThrow('spec.secrets[0].namespace');
  expect(() => modeOf(runnable({ podspec: { hostNetwork: true, containers: [] } }))).toThrow('hostNetwork');
  expect(workloadName(runnable(), 'newdeploy')).toMatch(/^(?=.{63}$)newdeploy-a+-b+-.*-v1234$/);
});
