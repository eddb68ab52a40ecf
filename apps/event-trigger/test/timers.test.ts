import { tenants, timeTriggers } from '@isomer/api';
import { runId } from '@isomer/protocol/event-triggers';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { MAX_DEAD_LETTERS } from '../src/timers/index.ts';
import { createWorld } from './support.ts';

const HOUR_MS = 3_600_000;
const job = { namespace: 'shop', name: 'job' };
let world;
beforeEach(async () => {
  world = await createWorld();
});
afterEach(() => world.close());

const create = (spec, annotations = {}, name = 'job') =>
  world.client.create(timeTriggers, {
    metadata: { ...job, name, annotations },
    spec: { functionref: { type: 'name', name: 'pay' }, ...spec },
  });
const shows = (expected, name = 'job') => world.shows(timeTriggers, name, expected);
const called = (count, stepMs) =>
  world.until(() => expect(world.router.calls.length).toBeGreaterThanOrEqual(count), stepMs);
const header = (name) => world.router.calls.map(({ headers }) => headers[name]);
const secondsOf = ({ metadata }) =>
  header('x-fission-timer-scheduled-time').map(
    (time) => (Date.parse(time) - Date.parse(metadata.creationTimestamp)) / 1000,
  );
const run = ({ metadata }, word) =>
  world.client.patch(timeTriggers, job, { metadata: { annotations: { 'isomer.dev/run': runId(metadata.uid, word) } } });

test("a tick is Fission's request and a CloudEvent, and the status tells of it", async () => {
  const replica = await world.replica();
  const { metadata } = await create({ cron: '0 1 * * *', method: 'put', subpath: '/sum?of=day' });
  expect(await shows({ status: 'True', reason: 'CronRegistered' })).toMatchObject({
    nextTickTime: '2026-01-01T01:00:00Z',
  });
  world.clock.leapt += HOUR_MS - 60_000;
  await called(1, 1000);
  const [time, id] = ['2026-01-01T01:00:00Z', `${metadata.uid}/2026-01-01T01:00:00Z`];
  expect(world.router.calls).toMatchObject([{ method: 'PUT', url: '/fission-function/shop/pay/sum?of=day', body: '' }]);
  expect(world.router.calls[0].headers).toMatchObject({
    ...{ 'x-fission-timer-name': 'job', 'x-fission-timer-scheduled-time': time, 'x-fission-event-id': id },
    ...{ 'ce-specversion': '1.0', 'ce-id': id, 'ce-time': time, 'x-isomer-trigger': 'timer/job' },
    'ce-source': '/apis/fission.io/v1/namespaces/shop/timetriggers/job',
  });
  expect(await shows({ type: 'Delivered', status: 'True' })).toMatchObject({
    nextTickTime: '2026-01-02T01:00:00Z',
    lastRun: { id, result: 'Succeeded', statusCode: 204, attempts: 1, callId: 'c1' },
  });
  expect(await replica.metrics()).toContain('isomer_event_lateness_seconds_count{kind="timer"} 1');
});

test('@every 10s keeps its beat through a restart every 7 s', async () => {
  const trigger = await create({ cron: '@every 10s' }, { 'isomer.dev/missed-ticks': 'all' });
  while (world.router.calls.length < 4) {
    const replica = await world.replica();
    await world.pass(7000, 500);
    await replica.stop();
  }
  expect(secondsOf(trigger).slice(0, 4)).toEqual([10, 20, 30, 40]);
});

test('two replicas make each call once, never overlap, and write the status rarely', async () => {
  const slow = Promise.withResolvers();
  world.router.answer = () => slow.promise;
  const writes = jest.spyOn(world.client, 'patchStatus');
  await Promise.all([world.replica(), world.replica()]);
  const trigger = await create({ cron: '* * * * * *' }, { 'isomer.dev/missed-ticks': 'all' });
  await called(1);
  await world.pass(20_000, 500);
  expect(secondsOf(trigger)).toEqual([1]);
  slow.resolve(204);
  await called(20, 20);
  expect(secondsOf(trigger).slice(0, 20)).toEqual(Array.from({ length: 20 }, (_, n) => n + 1));
  expect(writes.mock.calls.length).toBeLessThan(15);
});

test('ticks overlap when that is asked for', async () => {
  world.router.answer = () => new Promise(() => {});
  await world.replica();
  const trigger = await create({ cron: '@every 1s' }, { 'isomer.dev/allow-overlap': 'True' });
  await called(3);
  expect(
    secondsOf(trigger)
      .toSorted((a, b) => a - b)
      .slice(0, 3),
  ).toEqual([1, 2, 3]);
});

test('an outage uses up no tries, and a tick that keeps failing is a dead letter that can be redriven', async () => {
  const { router, store } = world;
  router.answer = () => [503, {}];
  await world.replica();
  const trigger = await create({ cron: '@yearly' });
  await run(trigger, 'a');
  await called(5);
  await shows({ type: 'Delivered', status: 'False', reason: 'RouterUnavailable' });
  expect(new Set(header('x-fission-event-attempt'))).toEqual(new Set(['1']));
  router.answer = () => 500;
  const { lastManualRun } = await shows({ type: 'Delivered', reason: 'Failed' });
  expect(lastManualRun).toMatchObject({ id: runId(trigger.metadata.uid, 'a'), statusCode: 500, attempts: 3 });
  expect(header('x-fission-event-attempt').slice(-3)).toEqual(['1', '2', '3']);
  const letters = await store.queues.deadLetters({ queue: 'timer' });
  expect(letters).toMatchObject([{ lane: 'job', reason: 'retries exhausted' }]);
  router.answer = () => 302;
  await store.queues.redrive({ queue: 'timer' }, [letters[0].id]);
  await shows({ type: 'Delivered', status: 'True' });
  expect(new Set(header('x-fission-event-id'))).toEqual(new Set([lastManualRun.id]));
});

test('a 4xx is not tried again, and dead letters are bounded while the schedule goes on', async () => {
  world.router.answer = () => 422;
  await create({ cron: '@every 1s' }, { 'isomer.dev/missed-ticks': 'all' });
  const lane = { queue: 'timer', namespace: 'shop', lane: 'job' };
  const { queues } = world.store;
  await Promise.all(
    Array.from({ length: MAX_DEAD_LETTERS - 1 }, () => queues.enqueue({ ...lane, body: Buffer.from('{') })),
  );
  const leased = await queues.lease(lane, { max: 1000, forMs: 1000 });
  await Promise.all(leased.map((message) => queues.settle(message, { action: 'kill', reason: 'old' })));
  const replica = await world.replica();
  await world.until(async () => expect(await replica.metrics()).toContain('outcome="dropped"'));
  expect((await queues.deadLetters(lane)).slice(MAX_DEAD_LETTERS - 1)).toMatchObject([
    { reason: 'http_4xx', attempts: 1 },
  ]);
});

test('the status names a bad schedule, a missing function, a store that is away and a limit', async () => {
  const replica = await world.replica({ EVENT_MAX_TIMERS: '1' });
  await create({ cron: '* * * * 7', functionref: { type: 'name', name: 'later' } });
  await shows({ type: 'Scheduled', status: 'False', reason: 'InvalidCron' });
  await world.client.patch(timeTriggers, job, { spec: { cron: '@every 1s' } });
  await shows({ status: 'False', reason: 'FunctionNotFound' });
  await world.createFunction('later');
  await called(1);
  replica.link.stepsLeft = 0;
  await shows({ status: 'False', reason: 'StoreUnavailable' });
  replica.link.stepsLeft = Number.POSITIVE_INFINITY;
  await shows({ status: 'True' });
  await create({ cron: '@daily' }, {}, 'more');
  await shows({ status: 'False', reason: 'TooManyTriggers' }, 'more');
  await world.client.delete(timeTriggers, job);
  await shows({ status: 'True' }, 'more');
  const lanes = async () => (await world.store.queues.lanes('timer-cursors')).map(({ lane }) => lane.split('/')[0]);
  await world.until(async () => expect(await lanes()).toEqual(['more']), 5000);
  expect(await world.store.queues.lanes('timer')).toEqual([]);
});

test('a suspension stops ticks, one missed tick follows it, and a purge leaves nothing', async () => {
  const { client, clock, store } = world;
  const suspend = (suspended) => client.patch(tenants, { name: 'shop' }, { spec: { suspended } });
  await world.onboard();
  await world.replica({ FISSION_TENANCY_MODE: 'dynamic' });
  const trigger = await create({ cron: '@every 1h' });
  await shows({ status: 'True' });
  await suspend(true);
  expect(await shows({ status: 'False', reason: 'TenantSuspended' })).not.toHaveProperty('nextTickTime');
  clock.leapt += 3.5 * HOUR_MS;
  await world.pass(70_000, 10_000);
  expect(world.router.calls).toEqual([]);
  await suspend(false);
  await shows({ type: 'Delivered', status: 'True' });
  expect(secondsOf(trigger)).toEqual([3 * 3600]);

  await client.delete(tenants, { name: 'shop' });
  await shows({ status: 'False', reason: 'NamespaceNotServed' });
  await store.namespaces.erase('shop');
  clock.leapt += HOUR_MS;
  await world.pass(70_000, 10_000);
  expect(await store.namespaces.usage('shop')).toMatchObject({ keys: 0, messages: 0 });
  expect(world.router.calls).toHaveLength(1);
});

test('with the policy skip, a tick that an outage kept waiting is not run late', async () => {
  world.router.answer = () => [503, {}];
  const replica = await world.replica();
  await create({ cron: '@every 1h' }, { 'isomer.dev/missed-ticks': 'skip' });
  await shows({ status: 'True' });
  world.clock.leapt += HOUR_MS - 60_000;
  await called(1, 1000);
  await world.until(async () => expect(await replica.metrics()).toContain('isomer_event_missed_ticks_total 1'), 5000);
  await shows({ type: 'Delivered', status: 'False', reason: 'Missed' });
  await world.until(async () => expect(await world.store.queues.lanes('timer')).toEqual([]));
});

test('the result of a call that ends during a stop is still written', async () => {
  const slow = Promise.withResolvers();
  world.router.answer = () => slow.promise;
  const replica = await world.replica({ EVENT_DRAIN_SECONDS: '3600' });
  await create({ cron: '@every 1s' });
  await called(1);
  const stopped = replica.stop();
  slow.resolve(204);
  await stopped;
  expect((await world.client.get(timeTriggers, job)).status.lastRun).toMatchObject({ result: 'Succeeded' });
});

test('a tick starts a workflow under one key however long it waits, and a refused input is a dead letter', async () => {
  await world.replica();
  const refused = (status, reason) => [
    status,
    { 'x-fission-component': 'router' },
    JSON.stringify({ reason, message: 'Why.' }),
  ];
  const functionref = { type: 'workflow', name: 'order' };
  const trigger = await create(
    { cron: '@yearly', method: 'GET', subpath: '/x', functionref },
    { 'isomer.dev/max-retries': '0' },
  );
  await shows({ status: 'True' });
  world.router.answer = () => refused(429, 'too_many_runs');
  await run(trigger, 'one');
  await shows({ type: 'Delivered', reason: 'TooManyRuns', message: expect.stringContaining('Why.') });
  await called(3);
  world.router.answer = () => [202, {}, '{"name":"order-1"}'];
  await shows({ type: 'Delivered', status: 'True', message: 'Workflow "order" started run "order-1".' });
  expect([...new Set(header('idempotency-key'))]).toEqual([expect.stringContaining('run-one')]);
  const [call] = world.router.calls;
  expect(call).toMatchObject({ method: 'POST', url: '/isomer-workflow/shop/order' });
  expect(JSON.parse(call.body)).toEqual({ scheduledTime: expect.stringMatching(/^2026-/), isManual: true });

  world.router.answer = () => refused(413, 'input_too_large');
  await run(trigger, 'two');
  await shows({ type: 'Delivered', reason: 'Failed', message: expect.stringContaining('too large') });
  await world.until(async () => expect(await world.store.queues.deadLetters({ queue: 'timer' })).toHaveLength(1));
});
