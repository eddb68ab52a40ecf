import { configMaps, functions } from '@isomer/api';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Shares } from '../src/shares.ts';
import { createWorld, REVISIONS, send } from './support.ts';

let world;
beforeAll(async () => {
  world = await createWorld();
});
afterEach(() => world.reset());
afterAll(() => world.close());

const LIST = { method: 'tools/list' };
const callsStarted = (count) => world.until(() => expect(world.router.calls).toHaveLength(count));
const named = (...names) => Object.fromEntries(names.map((toolName) => [toolName, { toolName }]));

test("a key or a JWT shows its namespaces' tools, and a hidden tool looks like an unknown one", async () => {
  const [a, b] = [await world.tenant(named('a')), await world.tenant(named('b'))];
  const replica = await world.replica();
  const jwt = (allowed_namespaces, options?) => world.jwt({ allowed_namespaces }, options);
  for (const [token, names] of [
    [a.key, ['a']],
    [await jwt(b.namespace), ['b']],
    [await jwt([a.namespace, b.namespace, 'absent'], { alg: 'HS512' }), ['a', 'b']],
    [await jwt('*'), expect.arrayContaining(['a', 'b'])],
    [await jwt(undefined), []],
  ]) {
    expect(await (await world.connect(replica, token)).names()).toEqual(names);
  }
  const call = async (name) => (await send(replica, a.key, { method: 'tools/call', params: { name } })).json();
  expect(await call('b')).toEqual(await call('unknown'));
  expect((await call('b')).error).toEqual({ code: -32602, message: 'tool not found' });
});

test('a request without a good credential, or from a page that is not allowed, is refused', async () => {
  const shop = await world.tenant();
  const expired = await shop.newKey('old', new Date(world.clock.now()));
  const forRoutes = await shop.newKey('partner', undefined, 'http');
  const replica = await world.replica({ MCP_ALLOWED_ORIGINS: 'https://app.test', MCP_ALLOW_INSECURE: 'true' });
  for (const [token, why] of [
    [undefined, 'isomer apikey create'],
    [shop.key.slice(0, -1), 'unknown'],
    [forRoutes, 'opens no tools'],
    [expired, 'has expired'],
    [await world.jwt({ sub: undefined }), 'needs "sub"'],
    [await world.jwt({ exp: undefined }), 'needs "sub" and "exp"'],
    [await world.jwt({ allowed_namespaces: 7 }), 'allowed_namespaces'],
    [await world.jwt({ exp: world.clock.now() / 1000 - 1 }), '"exp"'],
    [await world.jwt({}, { key: 'another' }), 'signature'],
  ]) {
    const response = await send(replica, token, LIST);
    expect([response.status, (await response.json()).error.message]).toEqual([401, expect.stringContaining(why)]);
  }
  for (const origin of ['https://other.test', 'null', '']) {
    expect((await send(replica, shop.key, LIST, { origin })).status).toBe(403);
  }
  const page = await send(replica, undefined, LIST, { origin: 'https://app.test', 'x-api-key': shop.key });
  expect([page.status, page.headers.get('access-control-allow-origin')]).toEqual([200, 'https://app.test']);
  const statusWith = async (more) =>
    (await send(await world.replica({ JWT_SIGNING_KEY: '', ...more }), undefined, LIST)).status;
  expect([await statusWith({}), await statusWith({ MCP_ALLOW_INSECURE: 'true' })]).toEqual([401, 200]);
});

test("a copy of a key's record in another namespace does not move the key", async () => {
  const [copier, owner] = [await world.tenant(named('theirs')), await world.tenant(named('mine'))];
  const { metadata, data } = await world.client.get(configMaps, {
    namespace: owner.namespace,
    name: 'isomer-api-key-main',
  });
  const copy = { namespace: copier.namespace, name: 'isomer-api-key-copy', labels: metadata.labels };
  await world.client.create(configMaps, { metadata: copy, data });
  const replica = await world.replica();
  expect(await (await world.connect(replica, owner.key)).names()).toEqual(['mine']);
  expect(await (await send(replica, owner.key, LIST, { 'x-isomer-namespace': copier.namespace })).text()).toContain(
    'theirs',
  );
});

test('two tenants may have one name, and a caller who sees both keeps the tool that had it first', async () => {
  const [older, holder] = [await world.tenant({ f: {} }), await world.tenant({ f: { toolName: 'search' } })];
  const first = await world.replica();
  // Both have had their names for a long time, the older function for longer.
  for (const [year, { namespace, shows }] of [
    [2020, older],
    [2021, holder],
  ]) {
    const conditions = [{ ...(await shows('f', { status: 'True' })), lastTransitionTime: `${year}-01-01T00:00:00Z` }];
    await world.client.patchStatus(functions, { namespace, name: 'f' }, { status: { conditions } });
  }
  await older.set('f', { toolName: 'search' });
  await older.shows('f', { status: 'True', message: 'Offered as "search".' });
  const both = await world.jwt({ allowed_namespaces: '*' });
  for (const replica of [first, await world.replica()]) {
    for (const [token, { namespace }] of [
      [older.key, older],
      [holder.key, holder],
      [both, holder],
    ]) {
      await (await world.connect(replica, token)).call('search');
      expect(world.router.calls.at(-1).url).toBe(`/fission-function/${namespace}/f`);
    }
  }
});

test.each(REVISIONS)('in %s, a notice reaches only those whose list has changed', async (revision) => {
  const [a, b] = [await world.tenant(named('a')), await world.tenant(named('b'))];
  const replica = await world.replica();
  const ours = await world.connect(replica, a.key, { revision, listens: true });
  const theirs = await world.connect(replica, b.key, { revision, listens: true });
  await b.set('plain', undefined);
  await b.set('shadowed', { toolName: 'b' });
  await a.set('a', { toolName: 'a', description: 'new' });
  await world.until(() => expect(ours.notices).toBe(1));
  await theirs.names();
  expect(theirs.notices).toBe(0);
  await b.set('more', {});
  await world.until(() => expect(theirs.notices).toBe(1));
  await ours.names();
  expect(ours.notices).toBe(1);
});

test.each(REVISIONS.flatMap((revision) => ['revoked', 'expired', 'jwt'].map((how) => [revision, how])))(
  'in %s, a credential that ends (%s) takes its stream and its calls with it',
  async (revision, how) => {
    const shop = await world.tenant(named('f'));
    const endsAt = world.clock.now() + 50_000;
    const token =
      how === 'jwt'
        ? await world.jwt({ allowed_namespaces: shop.namespace, exp: Math.floor(endsAt / 1000) })
        : await shop.newKey('brief', how === 'expired' ? new Date(endsAt) : undefined);
    const replica = await world.replica();
    const agent = await world.connect(replica, token, { revision, listens: true });
    const call = expect(agent.call('f', { hang: true })).rejects.toThrow('expired, or has been revoked');
    await callsStarted(1);
    await (how === 'revoked' ? shop.revoke('brief') : world.clock.advance(endsAt - world.clock.now()));
    await call;
    await world.until(async () =>
      expect([world.router.calls[0].isClosed, await replica.open('streams')]).toEqual([true, 0]),
    );
    await expect(agent.names()).rejects.toThrow('unauthorized');
  },
);

test('a tenant that takes all it can, with any number of keys, leaves calls and streams for another', async () => {
  const [greedy, other] = [await world.tenant(named('f')), await world.tenant(named('f'))];
  const secondKey = await greedy.newKey('second');
  const replica = await world.replica({ MCP_MAX_CALLS: '4', MCP_MAX_STREAMS: '2' });
  const first = await world.connect(replica, greedy.key, { listens: true });
  const calls = [1, 2].map(() => first.call('f', { hang: true }));
  await callsStarted(2);
  const second = await world.connect(replica, secondKey);
  expect(await second.call('f')).toEqual({ error: 'function invocation failed: server busy' });
  expect((await send(replica, secondKey, undefined, { 'mcp-session-id': second.transport.sessionId })).status).toBe(
    429,
  );
  expect(await (await world.connect(replica, other.key, { listens: true })).call('f')).toBe('{}');
  for (const { response } of world.router.calls.slice(0, 2)) response.end('done');
  expect(await Promise.all(calls)).toEqual(['done', 'done']);
  expect(await second.call('f')).toBe('{}');
});

test('in whatever order three holders take and give back, a fourth finds room', async () => {
  const steps = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.integer({ min: -40, max: 200 })));
  await fc.assert(
    fc.property(steps, (changes) => {
      const shares = new Shares(128);
      const held = { a: [], b: [], c: [] };
      for (const [holder, count] of changes) {
        for (const release of held[holder].splice(0, Math.max(0, -count))) for (const _ of [1, 2]) release();
        for (let n = 0; n < count; n++) held[holder].push(...[shares.take(holder) ?? []].flat());
        expect(held[holder].length).toBeLessThanOrEqual(64);
      }
      expect(shares.inUse).toBe(Object.values(held).flat().length);
      expect(shares.take('d')).toBeDefined();
    }),
  );
});
