import { functionAliases, functions, functionVersions, messageQueueTriggers } from '@isomer/api';
import { connectorKeys, connectorTokens, signAsConnector } from '@isomer/protocol/connector';
import { routeCounts, routeCountsPath } from '@isomer/protocol/route-counts';
import { eventually, ManualClock } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { CLIENT_DISCONNECT, failures } from '../src/failures.ts';
import { FunctionTable } from '../src/routes/function-table.ts';
import { lotOf } from '../src/routes/release.ts';
import { ReleaseTable, UNSEEN_VERSION_MS } from '../src/routes/release-table.ts';
import { GAVE_UP_AFTER_MS, RouteTally } from '../src/routes/route-tally.ts';
import { ASYNC, startAsyncHarness } from './support/async-harness.ts';
import { MASTER, send } from './support/harness.ts';

let h;
beforeAll(async () => {
  h = await startAsyncHarness({ ROUTER_GATEWAY_MODE: 'true' });
});
afterAll(() => h.close());

const versionOf = ({ metadata: { name, namespace, uid }, spec }, sequence, functionUID = uid) => ({
  metadata: { name: `${name}-v${sequence}`, namespace },
  spec: {
    ...{ functionName: name, functionUID, functionGeneration: 1, sequence, snapshot: { ...spec, state: undefined } },
    ...{ packageDigest: 'none', publishedAt: '2026-01-01T00:00:00Z' },
  },
});

/** Its instance answers with the version's name, and the status in `?status=`. */
async function publish(fn, sequence, functionUID) {
  const version = await h.client.create(functionVersions, versionOf(fn, sequence, functionUID));
  const address = await h.instance((req, res) => {
    res.writeHead(Number(new URL(req.url, 'http://x').searchParams.get('status') ?? 200));
    res.end(JSON.stringify({ version: version.metadata.name, url: req.url, headers: req.headers }));
  });
  await h.executor.announce(version, [address]);
  return version;
}

const addAlias = ({ metadata: { name: functionName, namespace } }, name, spec) =>
  h.client.create(functionAliases, { metadata: { name, namespace }, spec: { functionName, ...spec } });
const routeTo = (fn, release, reason, more) =>
  h.addTrigger(
    fn,
    { relativeurl: `/${fn.metadata.name}`, functionref: { type: 'name', name: fn.metadata.name, ...release }, ...more },
    reason,
  );
const reaches = (call, version) => eventually(async () => expect((await call()).json().version).toBe(version));
const countsOf = async ({ metadata }) =>
  routeCounts.parse((await h.signed('GET', routeCountsPath(metadata.namespace, metadata.name))).json());

test("every kind of URL reaches an alias or a version, which has the live Function's identity and privacy", async () => {
  const fn = await h.addFunction({ name: 'pay', namespace: 'shop' });
  await publish(fn, 1);
  await addAlias(fn, 'prod', { version: 'pay-v1' });
  for (const release of ['prod', 'pay-v1']) {
    await reaches(() => h.signed('GET', `/fission-function/shop/pay:${release}/a?b`), 'pay-v1');
    const { url, headers } = (await h.call(`/v1/shop/pay%3A${release}/a?b`)).json();
    expect(url).toBe('/a?b');
    expect(headers).toMatchObject({ 'x-fission-function-name': 'pay', 'x-fission-function-uid': fn.metadata.uid });
  }
  expect(await h.metrics()).toMatch(/^fission_function_calls_total\{function_name="pay".*function_version="pay-v1"/m);
  expect((await h.signed('GET', '/fission-function/shop/pay:next')).headers['x-fission-route-miss']).toBe('1');

  const spec = { mqtkind: 'keda', messageQueueType: 'redis', topic: 'jobs' };
  const { metadata } = await h.client.create(messageQueueTriggers, {
    metadata: { name: 'jobs', namespace: 'shop' },
    spec,
  });
  const [token] = connectorTokens({ current: MASTER }, { triggerUid: metadata.uid, keyGeneration: 0 }, 'pay:prod');
  await reaches(() => send(h.functionsUrl, `/connector/${token}/pay:prod`), 'pay-v1');
  expect((await send(h.functionsUrl, `/connector/${token}/pay:pay-v1`)).status).toBe(401);
  const [key] = connectorKeys({ current: MASTER }, { triggerUid: metadata.uid, keyGeneration: 0 });
  const uri = '/fission-function/shop/pay:prod';
  const headers = signAsConnector(key, metadata.uid, { method: 'GET', uri });
  await reaches(() => send(h.functionsUrl, uri, { headers }), 'pay-v1');

  await h.client.patch(functions, fn.metadata, { metadata: { annotations: { 'isomer.dev/private': 'true' } } });
  await eventually(async () => expect((await h.call('/v1/shop/pay:pay-v1')).status).toBe(404));
});

test('a route says what it lacks, and mends itself', async () => {
  const fn = await h.addFunction({ name: 'late' });
  const trigger = await routeTo(fn, { alias: 'soon' }, 'FunctionNotFound');
  const says = (text) =>
    eventually(async () => expect((await h.verdictOn(trigger, 'FunctionNotFound')).message).toContain(text));
  await says('has no alias "soon"');
  const alias = await addAlias(fn, 'soon', { packageDigest: `sha256:${'a'.repeat(64)}` });
  await says('No version has the packageDigest');
  await publish(fn, 1, 'the-uid-of-another');
  await h.client.patchStatus(functionAliases, alias.metadata, { status: { resolvedVersion: 'late-v1' } });
  await says('"late-v1", which is no version of "late"');
  expect((await h.signed('GET', '/fission-function/late:late-v1')).status).toBe(404);

  await publish(fn, 2);
  await h.client.patchStatus(functionAliases, alias.metadata, { status: { resolvedVersion: 'late-v2' } });
  await h.verdictOn(trigger, 'RouteAdmitted');
  await reaches(() => h.call('/late'), 'late-v2');
  await reaches(() => h.signed('GET', '/fission-function/default/late:soon'), 'late-v2');
  await h.client.delete(functions, fn.metadata);
  await says('has no function "late"');
});

test('a sticky key stays on its side of a split, also when it is queued, and counts go by version', async () => {
  const fn = await h.addFunction({ name: 'cart', state: { sticky: { source: 'header', name: 'X-User' } } });
  await Promise.all([publish(fn, 1), publish(fn, 2)]);
  await addAlias(fn, 'split', { version: 'cart-v1', secondaryVersion: 'cart-v2', weight: 69 });
  const trigger = await routeTo(fn, { alias: 'split' });
  // Their lots are 68 and 96.
  for (const [user, version] of Object.entries({ foobar: 'cart-v1', a: 'cart-v2' })) {
    const headers = { 'X-User': user };
    for (let calls = 0; calls < 10; calls++) expect((await h.call('/cart', { headers })).json().version).toBe(version);
    const { invocationId } = (await h.call('/cart', { headers: { ...headers, ...ASYNC } })).json();
    await h.becomes(invocationId, 'succeeded');
  }
  await h.call('/cart?status=404', { headers: { 'X-User': 'a' } });
  const { epoch, targets } = await countsOf(trigger);
  expect(targets).toEqual({ 'cart-v1': { calls: 11, errors: 0 }, 'cart-v2': { calls: 12, errors: 1 } });

  await h.client.patch(functionAliases, { name: 'split', namespace: 'default' }, { spec: { weight: 68 } });
  await reaches(() => h.call('/cart', { headers: { 'X-User': 'foobar' } }), 'cart-v2');
  expect((await countsOf(trigger)).epoch).toBe(epoch);
  expect((await send(h.internalUrl, routeCountsPath('default', trigger.metadata.name))).status).toBe(401);
  expect((await countsOf({ metadata: { namespace: 'default', name: 'unknown' } })).targets).toEqual({});
});

test('code that cannot load is an error of its version, and a missing key or a full quota is nothing', async () => {
  const fn = await h.addFunction({ name: 'frail' });
  const version = await h.client.create(functionVersions, versionOf(fn, 1));
  const trigger = await routeTo(fn, { version: 'frail-v1' });
  async function failWith(failure) {
    const heard = h.executor.heard.length;
    const reply = h.call('/frail');
    const waiting = expect.objectContaining({ functionUid: version.metadata.uid, waiting: 1 });
    await eventually(() => expect(h.executor.heard.slice(heard)).toContainEqual(waiting));
    h.executor.tell({ type: 'failure', functionUid: version.metadata.uid, message: 'no', ...failure });
    return (await reply).status;
  }
  expect([await failWith({}), await failWith({ quota: 'instances' })]).toEqual([500, 429]);
  const annotations = { 'isomer.dev/require-api-key': 'true' };
  await h.client.patch(functions, fn.metadata, { metadata: { annotations } });
  // Without the rule this path gets 403, where any other would wait for an instance.
  await eventually(async () => expect((await h.call('/v1/frail:frail-v1/specialize')).status).toBe(401));
  expect((await h.call('/frail')).status).toBe(401);
  expect((await countsOf(trigger)).targets).toEqual({ 'frail-v1': { calls: 1, errors: 1 } });
});

test.each([
  ['a caller that leaves at once', CLIENT_DISCONNECT, undefined, GAVE_UP_AFTER_MS - 1, undefined],
  ['a caller that gives up', CLIENT_DISCONNECT, undefined, GAVE_UP_AFTER_MS, { calls: 1, errors: 1 }],
  ['a caller that leaves a stream', 200, undefined, GAVE_UP_AFTER_MS, { calls: 1, errors: 0 }],
  ["a version's own full queue", 429, failures.capacityExceeded(''), 0, { calls: 1, errors: 1 }],
])('how %s is counted', (_, status, failure, tookMs, counts) => {
  const tally = new RouteTally();
  tally.count({ resource: { metadata: { name: 'f' } } }, status, failure, tookMs);
  expect(tally.read().targets.f).toEqual(counts);
});

test('a call is pending in its namespace until it has ended', async () => {
  const answer = Promise.withResolvers();
  const id = await (await h.recorder(() => answer.promise)).enqueue();
  const ask = (query) => h.signed('GET', `/v1/async/pending?namespace=${query}`);
  const replies = await Promise.all(['default', 'default&minAgeMs=3600000', 'shop'].map(ask));
  expect(replies.map((reply) => reply.json().pending)).toEqual([true, false, false]);
  expect((await ask('default&minAgeMs=-1')).status).toBe(400);
  answer.resolve(200);
  await h.becomes(id, 'succeeded');
  expect((await ask('default')).json()).toEqual({ pending: false });
});

test('a destination reaches an alias, and a retry goes where the alias points by then', async () => {
  const fn = await h.addFunction({ name: 'audit', invocation: { retry: { backoffBase: '1ms' } } });
  const first = await h.client.create(functionVersions, versionOf(fn, 1));
  const good = await publish(fn, 2);
  const seen = [];
  const alias = await addAlias(fn, 'audit', { version: 'audit-v1' });
  const bad = await h.instance(async (req, res) => {
    if (req.method === 'GET') return res.end('{}');
    seen.push(req.headers['x-fission-invocation-id']);
    await h.client.patch(functionAliases, alias.metadata, { spec: { version: good.metadata.name } });
    await reaches(() => h.call('/audit'), 'audit-v2');
    res.writeHead(500).end();
  });
  await routeTo(fn, { alias: 'audit' });
  await h.executor.announce(first, [bad]);
  const onSuccess = { function: { type: 'name', name: 'audit', alias: 'audit' } };
  await (await h.recorder(undefined, { invocation: { onSuccess } })).enqueue();
  await eventually(() => expect(seen).toHaveLength(1));
  await h.becomes(seen[0], { status: 'succeeded', attempts: 2 });
});

test('the lot is FNV-1a modulo 100', () => {
  const published = { '': 0xcbf29ce484222325n, a: 0xaf63dc4c8601ec8cn, foobar: 0x85944171f73967e8n };
  for (const [key, hash] of Object.entries(published)) expect(lotOf(Buffer.from(key))).toBe(Number(hash % 100n));
});

function openTable() {
  const clock = new ManualClock();
  const table = new FunctionTable({ clock, executor: { send() {} }, room: { free: 1 } });
  const releases = new ReleaseTable(table, { onTargets() {}, onRelease() {} }, clock);
  const fn = { metadata: { name: 'f', namespace: 'n', uid: 'f' }, spec: { InvokeStrategy: {} } };
  const version = (sequence) => {
    const { metadata, spec } = versionOf(fn, sequence);
    return { metadata: { ...metadata, uid: metadata.name }, spec };
  };
  const alias = (name) => ({ metadata: { name: 'prod', namespace: 'n' }, spec: { functionName: 'f', version: name } });
  function setFunction(current) {
    table.set('n/f', current);
    releases.onFunction('n/f');
  }
  return { clock, releases, fn, version, alias, setFunction, served: () => table.find('n', 'f:prod')?.target.uid };
}

test('an alias that outruns its new version serves the old one meanwhile, but not for ever', async () => {
  const { clock, releases, fn, version, alias, setFunction, served } = openTable();
  const [first, second, third] = ['f-v1', 'f-v2', 'f-v3'].map(alias);
  setFunction(fn);
  releases.onVersion(version(1));
  releases.onAlias(first);
  releases.onAlias(second, first);
  expect(served()).toBe('f-v1');
  releases.onVersion(version(2));
  releases.onAlias(third, second);
  await clock.advance(UNSEEN_VERSION_MS - 1);
  expect(served()).toBe('f-v2');
  await clock.advance(1);
  expect(served()).toBeUndefined();
});

test('an alias is served just when it, its version and its function exist, in whatever order they come and go', async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(2), { maxLength: 20 }), (toggles) => {
      const { releases, fn, version, alias, setFunction, served } = openTable();
      const objects = [fn, version(1), alias('f-v1')];
      const tell = [setFunction, releases.onVersion.bind(releases), releases.onAlias.bind(releases)];
      const present = [undefined, undefined, undefined];
      for (const which of toggles) {
        const previous = present[which];
        present[which] = previous ? undefined : objects[which];
        tell[which](present[which], previous);
        expect(served()).toBe(present.every(Boolean) ? 'f-v1' : undefined);
      }
    }),
  );
});
