import { namespaces, tenants } from '@isomer/api';
import { FUNCTION_NAMESPACE_HEADER } from '@isomer/protocol/discovery';
import { COMPONENT_HEADER } from '@isomer/protocol/function-calls';
import { TOPIC_LIMITS } from '@isomer/topics';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { createWorld, QUEUE } from './support.ts';

const DAY_MS = 86_400_000;
let world;

async function onboard(name = 'shop') {
  await world.client.create(tenants, { metadata: { name }, spec: { namespace: name } });
  const admitted = {
    type: 'Admitted',
    status: 'True',
    reason: 'Test',
    message: '',
    lastTransitionTime: '2026-01-01T00:00:00Z',
  };
  await world.client.patchStatus(tenants, { name }, { status: { conditions: [admitted] } });
}

const suspend = (suspended) => world.client.patch(tenants, { name: 'shop' }, { spec: { suspended } });
const replica = () => world.replica({ FISSION_TENANCY_MODE: 'dynamic' });
const publishLater = (namespace, job) =>
  world.store.queues.enqueue({
    queue: QUEUE,
    namespace,
    lane: job.topic,
    body: Buffer.from(JSON.stringify({ namespace, payload: btoa('job'), ...job })),
  });
const heldBy = async (namespace, topic) => (await world.topics.peek(namespace, topic, 10)).events.length;

/** Resolves once a sweep has been through all of `shop`, which comes before `zoo`, a namespace that is gone. */
async function swept() {
  await world.topics.publish('zoo', 'left', { payload: Buffer.of(1) });
  await world.until(async () => expect(await heldBy('zoo', 'left')).toBe(0), 10_000);
}

beforeEach(async () => {
  world = await createWorld();
  await world.client.create(namespaces, { metadata: { name: 'bank' } });
  await Promise.all([onboard(), onboard('bank')]);
});
afterEach(() => world.close());

test.each([
  ['TenantSuspended', () => suspend(true), () => suspend(false)],
  ['NamespaceNotServed', () => world.client.delete(tenants, { name: 'shop' }), () => onboard()],
])(
  '%s: everything waits, past retention and a restart, and then goes on where it was',
  async (reason, pause, resume) => {
    const { router, store, clock } = world;
    await world.trigger({ maxRetries: 0 });
    const first = await replica();
    const cut = Promise.withResolvers();
    router.answer = ({ text }) => (text === 'b' ? cut.promise : 204);
    await world.publish('ab');
    await world.called('ab');
    await pause();
    await world.shows({ status: 'False', reason });
    cut.resolve(500);
    router.answer = () => 204;
    await world.publish('c');
    const { id } = await publishLater('shop', { topic: 'out' });
    await publishLater('bank', { topic: 'out' });
    await world.until(async () => expect(await heldBy('bank', 'out')).toBe(1));
    await first.stop();

    clock.leapt = 8 * DAY_MS;
    const second = await replica();
    await swept();
    expect(await store.queues.get(id)).toMatchObject({ state: 'queued', attempts: 0 });
    expect(router.bodies()).toEqual(['a', 'b']);
    await second.stop();

    await resume();
    await replica();
    await world.called('abbc');
    await swept();
    expect([await world.held('orders'), await world.held('out')]).toEqual([['a', 'b', 'c'], ['job']]);
    expect(await world.deadLetters()).toEqual([]);
  },
);

test('a trigger resumes in the replica that paused it, and its events age again', async () => {
  await world.trigger();
  await suspend(true);
  await world.publish('a');
  const first = await replica();
  await world.shows({ type: 'BindingReady', reason: 'TenantSuspended' });
  await swept();
  await suspend(false);
  await world.called('a');
  await world.shows({ status: 'True' });
  await first.stop();
  world.clock.leapt = 8 * DAY_MS;
  await replica();
  await world.until(async () => expect(await world.held('orders')).toEqual([]));
});

test('the time of a pause does not count against a job that then finds its topic full', async () => {
  const { store, clock } = world;
  await suspend(true);
  const { id } = await publishLater('shop', { topic: 'out' });
  clock.leapt = DAY_MS;
  await world.publish('a');
  const first = await replica();
  await swept();
  await first.stop();
  await suspend(false);
  // One topic too many, as the store tells it.
  const streams = (page) => (page.prefix === 'topic/shop/' ? Array(TOPIC_LIMITS.topics) : store.log.streams(page));
  const log = new Proxy(store.log, { get: (part, name) => (name === 'streams' ? streams : part[name].bind(part)) });
  await world.replica({ FISSION_TENANCY_MODE: 'dynamic' }, { link: { store: { ...store, log } } });
  await world.until(async () => expect((await store.queues.get(id)).failures).toBeGreaterThan(0));
  expect(await world.deadLetters()).toEqual([]);
});

test("the router's refusals for a quota or a suspension use no try, and Retry-After is kept to", async () => {
  const { router, clock } = world;
  const refusal = (status, reason, headers) => [
    status,
    JSON.stringify({ reason }),
    { [COMPONENT_HEADER]: 'router', ...headers },
  ];
  const times = [];
  router.answer = () => {
    times.push(clock.now());
    return refusal(429, 'quota_exceeded', { 'retry-after': '8', 'x-isomer-limit': 'callsPerMinute' });
  };
  await world.trigger({ maxRetries: 0, errorTopic: 'failed' });
  await replica();
  await world.publish('a');
  await world.shows({ status: 'False', reason: 'QuotaExceeded', message: expect.stringContaining('callsPerMinute') });
  await world.until(() => expect(times.length).toBeGreaterThan(1));
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(8000);

  router.answer = () => refusal(429, 'quota_exceeded', { 'x-isomer-call-id': 'cold', 'x-isomer-limit': 'instances' });
  await world.shows({ reason: 'QuotaExceeded', message: expect.stringContaining('instances') });
  router.answer = () => refusal(403, 'tenant_suspended', { 'x-isomer-call-id': 'cut' });
  await world.shows({ status: 'False', reason: 'TenantSuspended' });
  expect(await world.held('failed')).toEqual([]);
  expect(new Set(router.calls.map(({ headers }) => headers['x-fission-mqtrigger-attempt']))).toEqual(new Set(['1']));

  router.answer = () => refusal(429, 'quota_exceeded', { 'x-isomer-call-id': "the function's own" });
  await world.until(async () => expect(await world.held('failed')).toEqual(['a']));
});

test("a tenant's triggers and jobs reach neither another's topics nor its functions", async () => {
  const { router, topics } = world;
  await world.createFunction('vault', 'bank');
  await world.trigger({ respTopic: 'replies' });
  await world.trigger({ functionref: { type: 'name', name: 'vault' } }, 'foreign');
  await replica();
  await topics.publish('bank', 'orders', { payload: Buffer.from('secret') });
  await world.publish('a');
  await publishLater('shop', { namespace: 'bank', topic: 'forged' });
  await publishLater('shop', { topic: '../bank/forged' });
  await world.shows({ reason: 'FunctionNotFound' }, 'foreign');
  await world.until(async () => {
    expect([await heldBy('shop', 'replies'), await heldBy('shop', 'forged')]).toEqual([1, 1]);
    expect(await world.deadLetters()).toMatchObject([{ namespace: 'shop', lane: '../bank/forged' }]);
  });
  expect(router.calls.map(({ text, headers }) => [text, headers[FUNCTION_NAMESPACE_HEADER]])).toEqual([['a', 'shop']]);
  expect(await world.store.log.streams({ prefix: 'topic/bank' })).toMatchObject([
    { stream: 'topic/bank/orders', head: 1 },
  ]);
});
