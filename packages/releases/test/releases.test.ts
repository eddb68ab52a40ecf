import { hash } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as api from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { silentLogger } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { listVersions, prune, publish, rollbackTarget, surplusOf } from '../src/index.ts';

const { functions, functionVersions, packages } = api;
const stack = new AsyncDisposableStack();
const SUM = 'a'.repeat(64);
let client;
let count = 0;

beforeAll(async () => {
  const directory = await mkdtemp(join(tmpdir(), 'isomer-releases-'));
  stack.defer(() => rm(directory, { recursive: true }));
  const server = stack.adopt(await startEmbeddedApi({ directory, log: silentLogger }), (open) => open.close());
  client = stack.adopt(createClient({ server: server.url, ca: server.ca, token: server.token }), (open) =>
    open.close(),
  );
});
afterAll(() => stack.disposeAsync());

const literal = (code) => ({ literal: btoa(code) });
const setCode = (ref, code) => client.patch(packages, ref, { spec: { deployment: literal(code) } });
const namesOf = (objects) => objects.map(({ metadata }) => metadata.name);
const copiesOf = ({ name }) => client.list(packages, { labelSelector: `isomer.dev/version-of=${name}` });
const copyOf = ({ spec }) => client.get(packages, spec.snapshot.package.packageref);
const codeOf = async (version) => atob((await copyOf(version)).spec.deployment.literal);
const versionsOf = async (ref) => listVersions(client, await client.get(functions, ref));

async function addFunction(code = { deployment: literal('one') }, name = `f${++count}`) {
  const ref = { namespace: 'default', name };
  const environment = { namespace: 'default', name: 'node' };
  const annotations = { 'isomer.dev/filename': 'main.ts', 'fission-uid': 'specs' };
  await client.create(packages, { metadata: { ...ref, annotations }, spec: { environment, ...code } });
  const spec = { environment, package: { packageref: ref }, InvokeStrategy: {}, versioning: { mode: 'manual' } };
  await client.create(functions, { metadata: ref, spec });
  return ref;
}

/** A client on which `before` runs ahead of each write. */
const intercepted = (before) =>
  new Proxy(client, {
    get:
      (_, method) =>
      async (...args) => {
        if (['create', 'patch', 'delete'].includes(method)) await before(args[0]);
        return client[method](...args);
      },
  });

test('a version runs a copy that cannot change or be rebuilt, and that goes with it', async () => {
  const ref = await addFunction({ source: literal('source'), deployment: literal('one'), buildcmd: 'make' });
  await client.patchStatus(packages, ref, { status: { buildstatus: 'succeeded' } });
  const { version } = await publish(client, ref, { description: 'First' });
  await setCode(ref, 'two');
  expect(version.metadata.annotations).toEqual({
    'fission.io/description': 'First',
    'fission.io/source-package': ref.name,
  });
  expect(version.spec).toMatchObject({ sequence: 1, packageDigest: `sha256:${hash('sha256', 'one')}` });
  const { metadata, spec } = await copyOf(version);
  expect(spec).toEqual({ environment: expect.anything(), deployment: literal('one') });
  expect([metadata.name, metadata.annotations]).toEqual([
    `${ref.name}-v1-pkg`,
    { 'isomer.dev/filename': 'main.ts', 'isomer.dev/version-sequence': '1' },
  ]);
  await expect(setCode(metadata, 'other')).rejects.toMatchObject({ code: 'INVALID' });
  await client.delete(functionVersions, version.metadata);
  await eventually(async () => expect(await copiesOf(ref)).toEqual([]));
});

test.each([
  ['nothing', packages, {}, false, false],
  ['the resource version', functions, { spec: { package: { packageref: { resourceversion: '9' } } } }, false, false],
  ['retention', functions, { spec: { versioning: { retain: 3 } } }, false, false],
  ['the idle timeout', functions, { spec: { idletimeout: 5 } }, false, true],
  ['the entry point', functions, { spec: { package: { functionName: 'other' } } }, true, true],
  ['the code', packages, { spec: { deployment: literal('two') } }, true, true],
  ['the file name', packages, { metadata: { annotations: { 'isomer.dev/filename': 'a.js' } } }, true, true],
])('after a change of %s', async (_, resource, change, automatically, byHand) => {
  const ref = await addFunction();
  await publish(client, ref);
  await client.patch(resource, ref, change);
  expect((await publish(client, ref, { automatic: true })).isNew).toBe(automatically);
  await publish(client, ref);
  expect(await versionsOf(ref)).toHaveLength(byHand ? 2 : 1);
});

const built = (observedGeneration) => [
  {
    type: 'BuildSucceeded',
    status: 'True',
    reason: 'Built',
    message: '',
    observedGeneration,
    lastTransitionTime: '2026-01-01T00:00:00Z',
  },
];
const rebuilt = { source: literal('new'), deployment: literal('old') };

test.each([
  ['CODE_NOT_PINNED', { deployment: { url: 'https://code.test/a.zip' } }, {}],
  ['CODE_NOT_PINNED', { deployment: { oci: { image: 'code.test/a:1' } } }, {}],
  ['NO_CODE', {}, {}],
  ['BUILD_PENDING', rebuilt, { buildstatus: 'running' }],
  ['BUILD_PENDING', rebuilt, { buildstatus: 'succeeded', conditions: built(0) }],
  ['BUILD_FAILED', rebuilt, { buildstatus: 'failed' }],
])('%s leaves nothing behind, for %j', async (code, spec, status) => {
  const ref = await addFunction(spec);
  await client.patchStatus(packages, ref, { status });
  await expect(publish(client, ref)).rejects.toMatchObject({ code });
  expect([await versionsOf(ref), await copiesOf(ref)]).toEqual([[], []]);
});

test.each([
  { url: 'https://code.test/a.zip', checksum: { type: 'sha256', sum: SUM.toUpperCase() } },
  { oci: { image: `code.test/a@sha256:${SUM}` } },
  { oci: { image: 'code.test/a:1', digest: `sha256:${SUM}` } },
])('%j is pinned', async (deployment) => {
  const { version } = await publish(client, await addFunction({ deployment }));
  expect([version.spec.packageDigest, (await copyOf(version)).spec.deployment]).toEqual([`sha256:${SUM}`, deployment]);
});

test('a container function is published with no Package, once its image has a digest', async () => {
  const ref = { namespace: 'default', name: 'boxed' };
  const podspec = (image) => ({ containers: [{ name: 'boxed', image, ports: [{ containerPort: 80 }] }] });
  const InvokeStrategy = { ExecutionStrategy: { ExecutorType: 'container', MaxScale: 1 } };
  const spec = { environment: { name: '', namespace: '' }, package: {}, InvokeStrategy, podspec: podspec('app:1') };
  await client.create(functions, { metadata: ref, spec });
  await expect(publish(client, ref)).rejects.toMatchObject({ code: 'CODE_NOT_PINNED' });
  const digests = [SUM, 'b'.repeat(64)].map((sum) => `sha256:${sum}`);
  for (const digest of digests) {
    await client.patch(functions, ref, { spec: { podspec: podspec(`app:1@${digest}`) } });
    expect([(await publish(client, ref)).isNew, (await publish(client, ref)).isNew]).toEqual([true, false]);
  }
  expect((await versionsOf(ref)).map(({ spec }) => [spec.packageDigest, spec.snapshot.podspec])).toEqual(
    digests.map((digest) => [digest, podspec(`app:1@${digest}`)]),
  );
  expect(await copiesOf(ref)).toEqual([]);
});

test('a long name gets a shorter one for its copy, until the version itself has no room', async () => {
  const { version } = await publish(client, await addFunction(undefined, 'a'.repeat(60)));
  expect(await codeOf(version)).toBe('one');
  await expect(publish(client, await addFunction(undefined, 'a'.repeat(61)))).rejects.toMatchObject({
    code: 'NAME_TOO_LONG',
  });
});

test.each([
  [2, 'one', ['one']],
  [2, 'two', ['two']],
  [3, 'one', ['one']],
  [3, 'two', ['one', 'two']],
])('after a publisher died before write %i, the next one, with code %j, leaves %j', async (fatal, code, codes) => {
  const ref = await addFunction();
  let writes = 0;
  const dying = intercepted(() => {
    if (++writes === fatal) throw new Error('killed');
  });
  await expect(publish(dying, ref)).rejects.toThrow('killed');
  await setCode(ref, code);
  await publish(client, ref);
  const versions = await versionsOf(ref);
  expect(await Promise.all(versions.map(codeOf))).toEqual(codes);
  const owners = (await copiesOf(ref)).map(({ metadata }) => metadata.ownerReferences[0].name);
  expect(owners).toEqual(namesOf(versions));
});

test('racing publishers make one version', async () => {
  const ref = await addFunction();
  const results = await Promise.all(Array.from({ length: 5 }, () => publish(client, ref)));
  expect(results.filter(({ isNew }) => isNew)).toHaveLength(1);
  expect([await codeOf(results[0].version), (await copiesOf(ref)).length]).toEqual(['one', 1]);
});

test('a publisher that is overtaken does not put its older code on top', async () => {
  const ref = await addFunction();
  const slow = intercepted(async (resource) => {
    if (resource !== functionVersions) return;
    await setCode(ref, 'two');
    await publish(client, ref);
  });
  const { version, isNew } = await publish(slow, ref);
  expect([isNew, await codeOf(version), (await copiesOf(ref)).length]).toEqual([false, 'two', 1]);
});

test('pruning spares each version that anything refers to', async () => {
  const ref = await addFunction();
  const { name } = ref;
  for (let n = 1; n <= 19; n++) await setCode(ref, `code ${n}`).then(() => publish(client, ref));
  const v = (n) => `${name}-v${n}`;
  const call = (n) => ({ type: 'name', name, version: v(n) });
  const add = (resource, spec, called = 'user') => client.create(resource, { metadata: { name: called }, spec });
  const alias = await add(api.functionAliases, { functionName: name, version: v(1), secondaryVersion: v(2) });
  const history = [14, 3].map((n) => ({ version: v(n), switchedAt: alias.metadata.creationTimestamp }));
  await client.patchStatus(api.functionAliases, alias.metadata, { status: { history } });
  await add(api.functionAliases, { functionName: name, packageDigest: `sha256:${hash('sha256', 'code 4')}` }, 'pin');
  await add(api.httpTriggers, { relativeurl: '/a', methods: ['GET'], functionref: call(5) });
  await add(api.timeTriggers, { cron: '@daily', functionref: call(6) });
  await add(api.watchTriggers, { namespace: 'default', type: 'pod', functionref: call(7) });
  await add(api.messageQueueTriggers, { messageQueueType: 'statestore', topic: 'a', functionref: call(8) });
  const caller = await addFunction();
  await client.patch(functions, caller, { spec: { invocation: { onSuccess: { function: call(9) } } } });
  await publish(client, caller);
  await client.patch(functions, caller, {
    spec: { invocation: { onSuccess: null, onFailure: { function: call(10) } } },
  });
  await add(api.canaryConfigs, { trigger: 'user', oldfunction: v(11), newfunction: v(12) });
  await client.patch(functions, caller, { spec: { package: { packageref: { name: `${v(16)}-pkg` } } } });
  const ended = await add(api.canaryConfigs, { trigger: 'user', oldfunction: v(14), newfunction: v(15) }, 'ended');
  await client.patchStatus(api.canaryConfigs, ended.metadata, { status: { status: 'failed' } });
  const branches = [{ startAt: 'a', states: { a: { type: 'Task', function: call(17), end: true } } }];
  await add(api.workflows, { startAt: 'all', states: { all: { type: 'Parallel', branches, end: true } } });
  const run = await add(api.workflowRuns, { workflowRef: 'user' });
  await client.patchStatus(api.workflowRuns, run.metadata, { status: { versions: [v(18)] } });

  const { deleted, kept } = await prune(client, surplusOf(await versionsOf(ref), 1));
  expect([deleted, kept[4]]).toEqual([[v(13), v(14), v(15)], { name: v(5), usedBy: ['HTTPTrigger/user'] }]);
  expect(await versionsOf(ref)).toHaveLength(16);
});

test.each([
  [{ version: 'f-v3' }, 'f-v3', ['f-v1', 'f-v2'], 'f-v2'],
  [{ version: 'f-v3' }, 'f-v2', ['f-v1'], 'f-v2'],
  [{ version: 'f-v1' }, 'f-v1', [], undefined],
  [{ packageDigest: 'sha256:a' }, 'f-v2', ['f-v1'], 'f-v1'],
  [{ version: 'f-v9', secondaryVersion: 'f-v10', weight: 80 }, 'f-v9', ['f-v10'], 'f-v9'],
  [{ version: 'f-v3', secondaryVersion: 'f-v2', weight: 10 }, 'f-v3', ['f-v1'], 'f-v2'],
])('%j, resolved to %s after %j, rolls back to %s', (spec, resolvedVersion, earlier, target) => {
  const status = { resolvedVersion, history: earlier.map((version) => ({ version })) };
  expect(rollbackTarget({ spec, status })).toBe(target);
});
