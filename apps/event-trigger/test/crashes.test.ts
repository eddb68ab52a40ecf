// Each step that touches the store is cut at every point: before a request lands, and before its reply arrives.
import { configMaps } from '@isomer/api';
import { Registry, silentLogger } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import { openStore } from '@isomer/statestore';
import { expect, jest, test } from '@jest/globals';
import { Cursor } from '../src/cursor.ts';
import { inOrder } from '../src/delivery/in-order.ts';
import { createMetrics } from '../src/metrics.ts';
import { Scheduler } from '../src/timers/scheduler.ts';
import { timerOf } from '../src/timers/timer.ts';
import { Recorder } from '../src/watches/recorder.ts';
import { connection } from './support.ts';

const owner = { namespace: 'shop', name: 'job', uid: 'u1' };
const POINTS = Array.from({ length: 16 }, (_, point) => point);

function setUp() {
  const clock = new ManualClock();
  const store = openStore({ driver: 'memory', clock, sweepMs: 0 });
  const contextOn = ({ queues }) => {
    const registry = new Registry();
    return {
      queues,
      clock,
      registry,
      log: silentLogger,
      metrics: createMetrics(registry),
      settings: { EVENT_LEASE_SECONDS: 3 },
    };
  };
  /** As a consumer would, so that no message stays to guard against its own repetition. */
  async function drain(queue) {
    const leased = await store.queues.lease({ queue, namespace: 'shop', lane: 'job' }, { max: 1000, forMs: 1000 });
    await Promise.all(leased.map((message) => store.queues.settle(message, { action: 'ack' })));
    return leased.map(({ body }) => JSON.parse(Buffer.from(body).toString()));
  }
  return { clock, store, contextOn, drain, [Symbol.asyncDispose]: () => store.close() };
}

test.each(POINTS)('each tick is enqueued once when a scheduler dies at point %i', async (point) => {
  await using t = setUp();
  const trigger = {
    metadata: { ...owner, generation: 1, creationTimestamp: '2026-01-01T00:00:00Z' },
    spec: { cron: '@every 2s', functionref: { type: 'name', name: 'pay' } },
  };
  const catalog = { get: () => trigger, standingOf: () => timerOf(trigger, 'UTC'), follow: (hear) => hear('shop/job') };
  const schedulerOn = (link) => new Scheduler(t.contextOn(link), catalog, { onState() {}, onAdvance() {} });
  const seconds = [];
  const runUntil = (check) =>
    eventually(async () => {
      while (!check() && t.clock.now() < Date.UTC(2026, 0, 1, 0, 1)) {
        await t.clock.advance(250);
        seconds.push(...(await t.drain('timer')).map(({ time }) => new Date(time).getUTCSeconds()));
      }
      expect(check()).toBe(true);
    }, 0);

  const link = Object.assign(connection(t.store), { stepsLeft: point });
  const schedulers = [schedulerOn(link)];
  await runUntil(() => link.stepsLeft < 0);
  schedulers.push(schedulerOn(t.store), schedulerOn(t.store));
  await runUntil(() => seconds.includes(8));
  await Promise.all(schedulers.map((scheduler) => scheduler.stop()));
  expect(seconds).toEqual([2, 4, 6, 8]);
  expect((await t.store.queues.stats({ queue: 'timer-cursors' })).live.messages).toBe(1);
});

test.each(POINTS)('each change is enqueued once when a watcher dies at point %i', async (point) => {
  await using t = setUp();
  const changes = ['1', '2', '3'].map((resourceVersion) => ({
    type: 'MODIFIED',
    object: { metadata: { name: 'a', uid: 'a', resourceVersion } },
  }));
  async function resume(link) {
    const recorder = await Recorder.open(t.contextOn(link), { ...owner, kind: configMaps });
    for (const change of changes.slice(Number(recorder.position.resourceVersion ?? 0))) {
      await recorder.record([change], new AbortController().signal);
    }
  }
  await expect(resume(Object.assign(connection(t.store), { stepsLeft: point }))).rejects.toThrow('away');
  const before = await t.drain('watch');
  await t.clock.advance(1000);
  await resume(t.store);
  expect([...before, ...(await t.drain('watch'))].map(({ change }) => change)).toEqual(changes);
});

test('a replica that stalls with the cursor in hand enqueues nothing when it wakes', async () => {
  await using t = setUp();
  const cursor = new Cursor(t.contextOn(t.store), 'timer', owner);
  const tick = (by) => (count) => ({ state: count + 1, events: [{ id: `${by} ${count}` }] });
  const stalled = await cursor.advance(0, async (count) => {
    expect(await cursor.advance(0, tick('early'))).toBeUndefined();
    await t.clock.advance(1000);
    await cursor.advance(0, tick('rival'));
    return tick('stalled')(count);
  });
  expect(stalled).toBeUndefined();
  expect(await t.drain('timer')).toEqual([{ id: 'rival 0' }]);
});

test('a watcher that has been replaced stores nothing more', async () => {
  await using t = setUp();
  const open = () => Recorder.open(t.contextOn(t.store), owner);
  const [old, current] = [await open(), await open()];
  await current.move({ resourceVersion: '9' });
  await expect(old.move({ resourceVersion: '5' })).rejects.toMatchObject({ code: 'CURSOR_TAKEN' });
  expect((await open()).position.resourceVersion).toBe('9');
});

test("a watch stores nothing while its tenant is full, or other triggers' dead letters fill the namespace", async () => {
  await using t = setUp();
  let isFull = false;
  const context = { ...t.contextOn(t.store), isStorageFull: (namespace) => isFull && namespace === 'shop' };
  const recorder = await Recorder.open(context, { ...owner, kind: configMaps });
  const change = { type: 'ADDED', object: { metadata: { name: 'a', uid: 'a', resourceVersion: '1' } } };
  isFull = true;
  await expect(recorder.record([change], new AbortController().signal)).rejects.toThrow('quotas.storedBytes');
  expect(await t.drain('watch')).toEqual([]);
  isFull = false;
  const none = { messages: 0, bytes: 0 };
  jest
    .spyOn(t.store.queues, 'stats')
    .mockImplementation(async ({ lane }) => ({ live: none, dead: lane ? none : { messages: 8, bytes: 2 ** 28 } }));
  await expect(Recorder.open(context, owner)).rejects.toThrow("namespace's watches");
});

test('nothing overtakes a message that a dead leader held, that was handed back, or whose lease went unheard', async () => {
  await using t = setUp();
  const [lane, options] = [
    { queue: 'watch', namespace: 'shop', lane: 'job' },
    { max: 1, forMs: 1000 },
  ];
  const { id } = await t.store.queues.enqueue({ ...lane, body: Buffer.of(1) });
  await t.store.queues.enqueue({ ...lane, body: Buffer.of(2) });
  await t.store.queues.lease(lane, options);
  const link = connection(t.store);
  const queues = inOrder(link.queues, t.clock, 1000);
  async function takeAfterWait(attempts) {
    expect(await queues.lease(lane, options)).toEqual([]);
    await t.clock.advance(1000);
    const [message] = await queues.lease(lane, options);
    // Only the leases that were cut short count, and not those that were handed back.
    expect(message).toMatchObject({ id, attempts });
    await queues.settle(message, { action: 'release', delayMs: 0 });
  }
  await takeAfterWait(2);
  link.stepsLeft = 3;
  await expect(queues.lease(lane, options)).rejects.toThrow('away');
  link.stepsLeft = Number.POSITIVE_INFINITY;
  await takeAfterWait(3);
});
