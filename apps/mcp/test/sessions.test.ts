import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { createWorld, REVISIONS, send } from './support.ts';

let world;
beforeAll(async () => {
  world = await createWorld();
});
afterEach(() => world.reset());
afterAll(() => world.close());

const TOOL = { f: { toolName: 'f' } };
const callStarted = () => world.until(() => expect(world.router.calls).toHaveLength(1));
const callEnded = () => world.until(() => expect(world.router.calls[0].isClosed).toBe(true));

test("a gateway's health check needs no credential, on Fission's paths", async () => {
  const { url } = await world.replica();
  const statusOf = async (path) => (await fetch(new URL(path, url))).status;
  expect(await Promise.all(['/healthz', '/readyz', '/other'].map(statusOf))).toEqual([200, 200, 404]);
});

test('a session belongs to its credential, on every replica', async () => {
  const [shop, other] = [await world.tenant(TOOL), await world.tenant()];
  const sibling = await shop.newKey('sibling');
  const jwt = (claims) => world.jwt({ allowed_namespaces: shop.namespace, ...claims });
  const [one, two] = [await world.replica(), await world.replica()];
  const statuses = async (owner, tokens) => {
    const session = { 'mcp-session-id': (await world.connect(one, owner)).transport.sessionId };
    return Promise.all(tokens.map(async (token) => (await send(two, token, { method: 'ping' }, session)).status));
  };
  expect(await statuses(shop.key, [shop.key, sibling, other.key, await jwt(), undefined])).toEqual([
    200, 404, 404, 404, 401,
  ]);
  expect(await statuses(await jwt(), [await jwt({ jti: 'renewed' }), await jwt({ sub: 'other' })])).toEqual([200, 404]);
});

test.each(REVISIONS)('in %s, cancelling aborts the call and frees its slot', async (revision) => {
  const shop = await world.tenant(TOOL);
  const replica = await world.replica({ MCP_MAX_CALLS: '1' });
  const agent = await world.connect(replica, shop.key, { revision });
  const errors = [];
  agent.mcp.onerror = (error) => errors.push(error);
  const giveUp = new AbortController();
  const call = expect(agent.call('f', { hang: true }, { signal: giveUp.signal })).rejects.toThrow();
  await callStarted();
  giveUp.abort();
  await call;
  await callEnded();
  expect(await agent.call('f')).toBe('{}');
  await world.until(async () => expect(await replica.open('requests')).toBe(0));
  expect(errors).toEqual([]);
});

test("a cancellation finds its call on another replica, and only its own session's", async () => {
  const shop = await world.tenant(TOOL);
  const findPeers = async () => [one, two].map(({ url }) => new URL(url).origin);
  const [one, two] = [await world.replica({}, { findPeers }), await world.replica({}, { findPeers })];
  const session = async () => ({ 'mcp-session-id': (await world.connect(one, shop.key)).transport.sessionId });
  const [mine, another] = [await session(), await session()];
  const call = send(one, shop.key, { method: 'tools/call', params: { name: 'f', arguments: { hang: true } } }, mine);
  await callStarted();
  const cancel = { id: undefined, method: 'notifications/cancelled', params: { requestId: 1 } };
  expect((await send(two, shop.key, cancel, another)).status).toBe(202);
  expect(await one.open('calls')).toBe(1);
  await send(two, shop.key, cancel, mine);
  await callEnded();
  expect(await (await call).text()).toBe('');
});

test('a session outlasts its replica, whose call finishes, and hears of the change that it missed', async () => {
  const shop = await world.tenant(TOOL);
  const first = await world.replica({ MCP_DRAIN_SECONDS: '20' });
  const next = Promise.withResolvers();
  let current = Promise.resolve(first);
  const agent = await world.connect(first, shop.key, {
    listens: true,
    fetch: async (_url, init) => fetch((await current).url, init),
    reconnectionOptions: {
      initialReconnectionDelay: 1,
      maxReconnectionDelay: 1,
      reconnectionDelayGrowFactor: 1,
      maxRetries: 2,
    },
  });
  const call = agent.call('f', { hang: true });
  await callStarted();
  current = next.promise;
  const stopped = first.stop();
  await world.until(async () => expect(await first.open('streams')).toBe(0));
  world.router.calls[0].response.end('finished');
  expect(await call).toBe('finished');
  await stopped;
  await shop.set('g', { toolName: 'g' });
  next.resolve(await world.replica());
  await world.until(() => expect(agent.notices).toBe(1));
  expect(await agent.names()).toEqual(['f', 'g']);
  await agent.transport.terminateSession();
});
