import { hash } from 'node:crypto';
import { environments, functionAliases, functions, functionVersions, packages, timeTriggers } from '@isomer/api';
import { findCondition } from '@isomer/k8s-conditions';
import { publish } from '@isomer/releases';
import { Registry, silentLogger } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import { runReleases } from '../src/releases.ts';
import { Drains } from '../src/versions/drains.ts';
import { HELD_RECHECK_MS } from '../src/versions/sweep.ts';
import { addFunction, literal, openApi, setCode } from './support.ts';

const registry = new Registry();
const stack = new AsyncDisposableStack();
const clock = new ManualClock();
let client;
/** When each call that is still queued was accepted. */
let queued = [];

beforeAll(async () => {
  client = await openApi(stack);
  await client.create(environments, { metadata: { name: 'node' }, spec: { version: 3, runtime: { image: 'a' } } });
  const term = new AbortController();
  const deps = {
    client,
    clock,
    log: silentLogger,
    registry,
    hasPendingCalls: async (_, minAgeMs) => queued.some((at) => at <= clock.now() - minAgeMs),
    settings: { FISSION_RESOURCE_NAMESPACES: [] },
  };
  const running = runReleases(deps, term.signal);
  stack.defer(() => running);
  stack.defer(() => term.abort());
});
afterAll(() => stack.disposeAsync());

const inTime = (check) => eventually(() => clock.advance(400).then(check), 10_000);
const conditionOf = async (resource, name, type) =>
  findCondition((await client.get(resource, { name })).status?.conditions, type);
const becomes = (resource, name, type, expected) =>
  inTime(async () => expect(await conditionOf(resource, name, type)).toMatchObject(expected));
const published = (name, expected) => becomes(functions, name, 'Published', expected);
const versionsOf = async (name) =>
  (await client.list(functionVersions, { labelSelector: `fission.io/function-name=${name}` })).map(
    ({ spec }) => spec.sequence,
  );
const versionsBecome = (name, sequences) => inTime(async () => expect(await versionsOf(name)).toEqual(sequences));
const addAlias = (name, spec) => client.create(functionAliases, { metadata: { name }, spec });
const resolvesTo = (name, resolvedVersion) =>
  inTime(async () => {
    const alias = await client.get(functionAliases, { name });
    expect(alias.status).toMatchObject({ resolvedVersion });
    return alias;
  });

test('auto mode publishes each change once, but no build in progress, and manual mode nothing', async () => {
  await addFunction(client, 'manual', 0, { versioning: { mode: 'manual' } });
  const ref = await addFunction(client, 'auto', 0, { versioning: {} });
  await versionsBecome('auto', [1]);
  await setCode(client, ref, 'only the package');
  await versionsBecome('auto', [1, 2]);

  await client.patch(packages, ref, { spec: { source: literal('source') } });
  await client.patchStatus(packages, ref, { status: { buildstatus: 'running' } });
  await client.patch(functions, ref, { spec: { functionTimeout: 7 } });
  await published('auto', { status: 'False', reason: 'BuildPending', observedGeneration: 2 });
  await setCode(client, ref, 'built');
  await client.patchStatus(packages, ref, { status: { buildstatus: 'succeeded' } });
  await published('auto', { status: 'True', message: 'The newest version is auto-v3.' });
  expect([await versionsOf('auto'), await versionsOf('manual')]).toEqual([[1, 2, 3], []]);

  await client.patch(packages, ref, { spec: { deployment: { literal: null, url: 'https://code.test/a.zip' } } });
  await published('auto', { reason: 'CodeNotPinned' });
  await client.patch(functions, ref, { spec: { versioning: null } });
  await inTime(async () => expect(await conditionOf(functions, 'auto', 'Published')).toBeUndefined());
  for (const result of ['created', 'deferred'])
    expect(await registry.metrics()).toMatch(new RegExp(`^fission_autopublish_total{result="${result}"} [1-9]`, 'm'));
});

test('an alias resolves, remembers ten targets, keeps the last good one, and sees its environment change', async () => {
  await addFunction(client, 'named', 2);
  await addFunction(client, 'foreign', 1);
  await addAlias('prod', { functionName: 'named', version: 'named-v1' });
  const moveTo = (version) => client.patch(functionAliases, { name: 'prod' }, { spec: { version } });
  let alias;
  for (let n = 0; n < 12; n++) {
    await moveTo(`named-v${1 + (n % 2)}`);
    alias = await resolvesTo('prod', `named-v${1 + (n % 2)}`);
  }
  expect(alias.status.history).toHaveLength(10);
  expect(alias.status.history.at(-1)).toMatchObject({
    version: 'named-v1',
    packageDigest: `sha256:${hash('sha256', '1')}`,
  });
  expect(alias.metadata).toMatchObject({
    labels: { 'fission.io/function-name': 'named' },
    ownerReferences: [{ name: 'named' }],
  });
  await becomes(functionAliases, 'prod', 'EnvDrift', { reason: 'EnvCurrent' });
  await client.patch(environments, { name: 'node' }, { spec: { runtime: { image: 'b' } } });
  await becomes(functionAliases, 'prod', 'EnvDrift', { status: 'True', reason: 'EnvGenerationDrift' });

  await moveTo('foreign-v1');
  await becomes(functionAliases, 'prod', 'Resolved', { status: 'False', reason: 'VersionNotFound' });
  expect((await resolvesTo('prod', 'named-v2')).status.conditions).toHaveLength(1);
});

test('an alias by digest waits for that code, and then follows its newest version', async () => {
  const ref = await addFunction(client, 'awaited');
  await addAlias('pinned', { functionName: 'awaited', packageDigest: `sha256:${hash('sha256', '0')}` });
  await becomes(functionAliases, 'pinned', 'Resolved', { reason: 'DigestUnmatched' });
  await publish(client, ref);
  await resolvesTo('pinned', 'awaited-v1');
  await client.patch(functions, ref, { spec: { functionTimeout: 7 } });
  await publish(client, ref);
  await resolvesTo('pinned', 'awaited-v2');
});

test('retention keeps the newest and those in use, until their use ends', async () => {
  const ref = await addFunction(client, 'pruned', 5);
  await addAlias('old', { functionName: 'pruned', version: 'pruned-v1' });
  await client.patch(functions, ref, { spec: { versioning: { mode: 'manual', retain: 2 } } });
  await versionsBecome('pruned', [1, 4, 5]);
  await client.delete(functionAliases, { name: 'old' });
  await versionsBecome('pruned', [4, 5]);
  await eventually(async () =>
    expect((await registry.metrics()).match(/^fission_versiongc_\S+ [1-9]/gm)).toHaveLength(2),
  );
});

test('a version that is deleted by hand stays while it is used, but not beyond its function', async () => {
  const ref = await addFunction(client, 'held', 3);
  for (const n of [1, 2]) {
    const functionref = { type: 'name', name: 'held', version: `held-v${n}` };
    await client.create(timeTriggers, { metadata: { name: `tick-${n}` }, spec: { cron: '@daily', functionref } });
  }
  for (const name of ['held-v1', 'held-v2', 'held-v3']) {
    await inTime(async () =>
      expect((await client.get(functionVersions, { name })).metadata.finalizers).toHaveLength(1),
    );
    await client.delete(functionVersions, { name });
  }
  await versionsBecome('held', [1, 2]);
  expect(await client.get(packages, { name: 'held-v1-pkg' })).toBeDefined();
  await client.delete(timeTriggers, { name: 'tick-1' });
  await clock.advance(HELD_RECHECK_MS);
  await versionsBecome('held', [2]);
  await client.delete(functions, ref);
  await versionsBecome('held', []);
});

test('a pruned version stays for the calls that are queued', async () => {
  const ref = await addFunction(client, 'busy', 2);
  queued = [clock.now()];
  await client.patch(functions, ref, { spec: { versioning: { mode: 'manual', retain: 1 } } });
  await inTime(async () =>
    expect((await client.get(functionVersions, { name: 'busy-v1' })).metadata.deletionTimestamp).toBeDefined(),
  );
  await clock.advance(HELD_RECHECK_MS);
  await addAlias('busy', { functionName: 'busy', version: 'busy-v2' });
  await resolvesTo('busy', 'busy-v2');
  expect(await versionsOf('busy')).toEqual([1, 2]);
  queued = [];
  await clock.advance(HELD_RECHECK_MS);
  await versionsBecome('busy', [2]);
});

test('a version outwaits older calls and their destinations, but not a queue that is never empty', async () => {
  const time = new ManualClock();
  let calls;
  const hasPendingCalls = async (_, minAgeMs) => calls.some((at) => at <= time.now() - minAgeMs);
  const drains = new Drains({ hasPendingCalls, clock: time, log: silentLogger });
  const start = time.now();
  async function look(seconds, uids = ['a']) {
    await time.advance(10_000);
    calls = seconds?.map((second) => start + second * 1000);
    return [...(await drains.drained('default', uids, new AbortController().signal))];
  }
  expect(await look([5])).toEqual([]);
  expect(await look([5, 15])).toEqual([]);
  // The first call has ended, and queued one for its destination.
  expect(await look([25])).toEqual([]);
  expect(await look([25, 35])).toEqual([]);
  // No router answers.
  expect(await look(undefined)).toEqual([]);
  expect(await look([35, 55], ['a', 'b'])).toEqual(['a']);
  expect(await look([], ['b'])).toEqual(['b']);
});
