import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { TENANT_CONDITIONS, tenants } from '@isomer/api';
import { FUNCTION_TOKEN_HEADER } from '@isomer/protocol/function-calls';
import { invokeToken } from '@isomer/protocol/invoke-token';
import { parseSettings, systemClock } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import { afterAll, afterEach, beforeAll, expect, jest, test } from '@jest/globals';
import { WebSocket, WebSocketServer } from 'ws';
import { Pauses } from '../src/async/pauses.ts';
import { routerSettings } from '../src/index.ts';
import { Allowance } from '../src/quotas/allowance.ts';
import { ASYNC, startAsyncHarness } from './support/async-harness.ts';
import { MASTER, open, send } from './support/harness.ts';

let h;
let names = 0;
beforeAll(async () => {
  h = await startAsyncHarness({ FISSION_TENANCY_MODE: 'dynamic', ROUTER_MAX_WAITING: '8', MESSAGE_QUEUE_URL: 'k:1' });
});
afterAll(() => h.close());
afterEach(() => void jest.restoreAllMocks());

/** One watch brings every tenant, so a router that serves a later one has heard of the change. */
async function setTenant(namespace, spec, conditions) {
  await h.setTenant(namespace, spec, conditions);
  const later = `later-${++names}`;
  await h.setTenant(later);
  const { metadata } = await h.addFunction({ namespace: later });
  const path = `/fission-function/${later}/${metadata.name}/specialize`;
  await eventually(async () => expect((await h.signed('GET', path)).status).toBe(403));
}

/** A tenant with a function that keeps a call to `?hold` open. */
async function tenantWith(spec, options = {}) {
  const namespace = `tenant-${++names}`;
  const held = [];
  const answer = ({ url }, _count, res) => {
    if (!url.endsWith('?hold')) return 200;
    held.push(res);
  };
  await h.setTenant(namespace, spec);
  const fn = await h.recorder(answer, { namespace, ...options });
  const holding = (count) => eventually(() => expect(held).toHaveLength(count));
  const status = async () => (await h.call(fn.path)).status;
  return { ...fn, namespace, held, holding, status, set: (...terms) => setTenant(namespace, ...terms) };
}

function expectOver(reply, limit) {
  expect(reply).toMatchObject({
    status: 429,
    headers: { 'x-isomer-limit': limit },
    text: expect.stringContaining(limit),
  });
  expect(Number(reply.headers['retry-after'])).toBeGreaterThan(0);
}

const waiting = ({ name }, count) =>
  eventually(async () => expect(await h.metrics()).toMatch(new RegExp(`calls_waiting.*"${name}".* ${count}\n`)));

test('a call counts for a minute, and Retry-After says when there is room', async () => {
  const clock = new ManualClock();
  const allowance = new Allowance('account', undefined, clock);
  allowance.setLimits({ callsPerMinute: 2 });
  expect(allowance.enter()).toBeUndefined();
  await clock.advance(20_000);
  expect([allowance.enter(), allowance.enter()]).toEqual([undefined, { limit: 'callsPerMinute', retryInMs: 41_000 }]);
  await clock.advance(40_999);
  expect(allowance.room()).toBe(0);
  await clock.advance(1);
  expect([allowance.enter(), allowance.enter()]).toEqual([undefined, { limit: 'callsPerMinute', retryInMs: 20_000 }]);
});

test('a clock that is set back does not lengthen the minute', async () => {
  const clock = new ManualClock();
  const allowance = new Allowance('account', undefined, clock);
  allowance.setLimits({ callsPerMinute: 1 });
  expect(allowance.enter()).toBeUndefined();
  const now = clock.now.bind(clock);
  clock.now = () => now() - 3_600_000;
  expect(allowance.enter()).toEqual({ limit: 'callsPerMinute', retryInMs: 61_000 });
  await clock.advance(61_000);
  expect(allowance.enter()).toBeUndefined();
});

test('ROUTER_REDIS_URL must be a URL of Redis', () => {
  expect(() => parseSettings(routerSettings, { ROUTER_REDIS_URL: 'cache:6379' })).toThrow('redis://HOST:6379');
});

test('callsPerMinute is of all listeners together, and of one tenant alone', async () => {
  const [t, other] = [await tenantWith({ quotas: { callsPerMinute: 3 } }), await tenantWith({})];
  const token = invokeToken({ current: MASTER }, t.fn.metadata.uid);
  const ways = [
    () => h.call(t.path),
    () => h.signed('GET', `/fission-function/${t.namespace}/${t.name}`),
    () => send(h.functionsUrl, `/invoke/${t.name}`, { headers: { [FUNCTION_TOKEN_HEADER]: token } }),
  ];
  for (const call of ways) expect((await call()).status).toBe(200);
  for (const call of ways) expectOver(await call(), 'callsPerMinute');
  expect((await h.call(t.path)).json()).toMatchObject({ reason: 'quota_exceeded', limit: 'callsPerMinute' });
  expect([t.calls.length, await other.status()]).toEqual([3, 200]);
  expect(await h.metrics()).toContain(`refusals_total{function_namespace="${t.namespace}",limit="callsPerMinute"} 4`);
  expect(await h.metrics()).toContain('isomer_router_quotas_shared 0');
  await t.set({ quotas: { callsPerMinute: 4 } });
  expect([await t.status(), await t.status()]).toEqual([200, 429]);
});

test('a slot comes back after an answer, a failure, a hang-up and a WebSocket', async () => {
  const t = await tenantWith({ quotas: { concurrentCalls: 1 } });
  const comesBack = () => eventually(async () => expect(await t.status()).toBe(200));
  // A router doubts an instance that has left a call unanswered.
  const replaceInstance = async () =>
    h.executor.announce(t.fn, [await h.instance((req, res) => (req.url === '/?break' ? res.destroy() : res.end()))]);
  expect([await t.status(), await t.status()]).toEqual([200, 200]);

  const hangUp = new AbortController();
  const left = h.call(`${t.path}?hold`, { signal: hangUp.signal });
  await t.holding(1);
  expectOver(await h.call(t.path), 'concurrentCalls');
  hangUp.abort();
  await expect(left).rejects.toThrow();
  await replaceInstance();
  await comesBack();

  const server = createServer();
  new WebSocketServer({ server });
  await h.serve({ relativeurl: '/socket' }, server, { namespace: t.namespace });
  const socket = new WebSocket(`${h.url}/socket`);
  await once(socket, 'open');
  expect(await t.status()).toBe(429);
  socket.terminate();
  await comesBack();

  expect((await h.call(`${t.path}?break`)).status).toBe(500);
  await replaceInstance();
  expect(await t.status()).toBe(200);
});

test('running calls count against a quota that is set, removed and set again meanwhile', async () => {
  const t = await tenantWith({});
  const calls = [h.call(`${t.path}?hold`), h.call(`${t.path}?hold`)];
  await t.holding(2);
  await t.set({ quotas: { concurrentCalls: 2 } });
  expect(await t.status()).toBe(429);
  await t.set({});
  expect(await t.status()).toBe(200);
  t.held.shift().end();
  await Promise.race(calls);
  await t.set({ quotas: { concurrentCalls: 1 } });
  expect(await t.status()).toBe(429);
  t.held.shift().end();
  await Promise.all(calls);
  expect(await t.status()).toBe(200);
});

test('a tenant gets half of the waiting room, and the next half of the rest', async () => {
  const hangUp = new AbortController();
  const calls = [];
  for (const places of [4, 2]) {
    const t = await tenantWith({}, { instance: { slots: 1 } });
    const call = () => calls.push(h.call(`${t.path}?hold`, { signal: hangUp.signal }).catch(() => {}));
    for (let count = 0; count <= places; count++) call();
    await waiting(t, places);
    expect((await h.call(t.path)).json().reason).toBe('capacity_exceeded');
  }
  hangUp.abort();
  await Promise.all(calls);
});

test('suspension cuts running calls, fails waiting ones and refuses new ones, until it is lifted', async () => {
  const quotas = { concurrentCalls: 3 };
  const t = await tenantWith({ quotas }, { instance: { slots: 2 } });
  const streamed = open(h.url, `${t.path}?hold`);
  await t.holding(1);
  t.held[0].write('begun');
  const broken = once((await streamed).resume(), 'error');
  const running = h.call(`${t.path}?hold`);
  await t.holding(2);
  const queued = h.call(t.path);
  await waiting(t, 1);

  await t.set({ quotas, suspended: true });
  for (const reply of [await running, await queued, await h.call(t.path), await h.call(t.path, { headers: ASYNC })])
    expect([reply.status, reply.json().reason]).toEqual([403, 'tenant_suspended']);
  await broken;
  await eventually(() => expect(t.held.map((res) => res.destroyed)).toEqual([true, true]));
  expect(t.calls).toHaveLength(2);
  const topic = `namespace=${t.namespace}&topic=news`;
  expect((await h.signed('POST', `/v1/eventing/topic/publish?${topic}`, 'x')).status).toBe(200);
  expect((await h.signed('GET', `/v1/async/dlq/list?namespace=${t.namespace}`)).status).toBe(200);

  await t.set({ quotas: { concurrentCalls: 1 } });
  await h.executor.announce(t.fn, [await h.instance((_, res) => res.end())]);
  expect(await t.status()).toBe(200);
});

test('deliveries over a quota wait in the store, count once and use no attempt', async () => {
  const t = await tenantWith({ quotas: { concurrentCalls: 1, callsPerMinute: 4 } });
  const running = h.call(`${t.path}?hold`);
  await t.holding(1);
  const lease = jest.spyOn(h.store.queues, 'lease');
  const ids = [await t.enqueue(), await t.enqueue(), await t.enqueue(), await t.enqueue()];
  expectOver(await h.call(t.path, { headers: ASYNC }), 'callsPerMinute');
  await delay(100);
  expect(lease).not.toHaveBeenCalled();
  t.held[0].end();
  await running;
  await t.called(4);
  lease.mockClear();
  await delay(100);
  expect(t.calls).toHaveLength(4);
  expect(lease).not.toHaveBeenCalled();
  await t.set({});
  for (const id of ids) await h.becomes(id, { status: 'succeeded', attempts: 1 });
});

test('deliveries pause while a tenant is suspended or gone, and none is lost, however long that lasts', async () => {
  const options = { instance: { slots: 1 }, invocation: { retry: { maxAttempts: 1 } } };
  const both = [await tenantWith({}, options), await tenantWith({}, options)];
  const [suspended, gone] = both;
  const ids = [];
  for (const t of both) {
    ids.push(await t.enqueue({}, '?hold'));
    await t.holding(1);
    ids.push(await t.enqueue());
    await waiting(t, 1);
  }
  // The executor may be the first to hear.
  await Promise.all([gone.address.close(), delay(50)]);
  await h.client.delete(tenants, { name: gone.namespace });
  await suspended.set({ suspended: true });
  for (const id of ids) await h.becomes(id, { status: 'queued', attempts: 0 });
  const lease = jest.spyOn(h.store.queues, 'lease');
  await delay(300);
  expect(lease).not.toHaveBeenCalled();

  // From here on, every call is a day older than its maxAge allows.
  lease.mockRestore();
  const take = h.store.queues.lease.bind(h.store.queues);
  const aged = (message) => ({ ...message, enqueuedAt: message.enqueuedAt - 30 * 3_600_000 });
  jest.spyOn(h.store.queues, 'lease').mockImplementation(async (...asked) => (await take(...asked)).map(aged));
  const neverPaused = await tenantWith({});
  await h.becomes(await neverPaused.enqueue(), 'failed');
  expect(neverPaused.calls).toEqual([]);
  const ofNewRouter = new Pauses(h.store.kv, systemClock);
  for (const t of both) expect(await ofNewRouter.endOfLast(t.namespace)).toBeGreaterThan(0);

  for (const t of both) {
    await t.set({});
    await h.executor.announce(t.fn, [await h.instance((_, res) => res.end())]);
  }
  for (const id of ids) await h.becomes(id, { status: 'succeeded', attempts: 1 });
});

test('a delivery that is answered after its tenant has gone is kept if it failed, and done if it did not', async () => {
  const t = await tenantWith({});
  const failed = await t.enqueue({}, '?hold');
  await t.holding(1);
  const done = await t.enqueue({}, '?hold');
  await t.holding(2);
  await h.client.delete(tenants, { name: t.namespace });
  await eventually(async () => expect(await t.status()).toBe(404));
  // As a function does that passes on what the state service told it.
  t.held[0].writeHead(403).end();
  t.held[1].end();
  await h.becomes(done, 'succeeded');
  await h.becomes(failed, { status: 'queued', attempts: 0 });
});

test("a quota of the executor's is named to a caller, and costs an asynchronous call no attempt", async () => {
  const t = await tenantWith({}, { invocation: { retry: { maxAttempts: 1 } } });
  await h.executor.announce(t.fn, []);
  const [call, id] = [h.call(t.path), await t.enqueue()];
  await waiting(t, 2);
  h.executor.tell({ type: 'failure', functionUid: t.fn.metadata.uid, message: 'None is idle.', quota: 'instances' });
  expect(await call).toMatchObject({ status: 429, headers: { 'x-isomer-limit': 'instances', 'retry-after': '1' } });
  expect((await call).json()).toMatchObject({ reason: 'quota_exceeded', limit: 'instances' });
  await h.becomes(id, { status: 'queued', attempts: 0 });
  await h.executor.announce(t.fn, [t.address]);
  await h.becomes(id, { status: 'succeeded', attempts: 1 });
});

test('a tenant whose storage is full can be called and read, but can queue and publish nothing', async () => {
  const quotas = { storedBytes: '1Mi' };
  const t = await tenantWith({ quotas });
  const topic = `namespace=${t.namespace}&topic=news`;
  await t.set({ quotas }, [TENANT_CONDITIONS.storageFull]);
  const refused = await h.call(t.path, { headers: ASYNC });
  expectOver(refused, 'storedBytes');
  expect(refused.headers).toHaveProperty('x-isomer-call-id');
  expectOver(await h.signed('POST', `/v1/eventing/topic/publish?${topic}`, 'x'), 'storedBytes');
  expect((await h.signed('GET', `/v1/eventing/topic/peek?${topic}`)).json().events).toEqual([]);
  expect(await t.status()).toBe(200);
  await t.set({ quotas });
  await h.becomes(await t.enqueue(), 'succeeded');
});

test("what a tenant publishes to the platform's Kafka is queued, if the topic is its own", async () => {
  const t = await tenantWith({});
  const publish = (topic) =>
    h.signed('POST', `/v1/eventing/topic/publish?namespace=${t.namespace}&topic=${topic}&mqtype=kafka`, 'x');
  await eventually(async () => expect((await publish('news')).status).toBe(403));
  const topic = `${t.namespace}.news`;
  expect((await publish(topic)).json()).toEqual({ published: true });
  const lane = { queue: 'mq-egress-kafka', namespace: t.namespace, lane: topic };
  const [{ body }] = await h.store.queues.lease(lane, { max: 1, forMs: 1000 });
  expect(JSON.parse(Buffer.from(body).toString())).toMatchObject({ namespace: t.namespace, topic, payload: btoa('x') });
});
