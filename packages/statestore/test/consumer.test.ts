import { eventually, ManualClock } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { FairShares, placesFor } from '../src/consumer/fair-shares.ts';
import { CUT_SHORT_REASON, consume, openStore, StoreError } from '../src/index.ts';

const ACK = { action: 'ack', keepMs: 1e9 };
const laneOf = (namespace = 'a', lane = 'f') => ({ queue: 'q', namespace, lane });

function setUp() {
  const clock = new ManualClock();
  const store = openStore({ driver: 'memory', clock, sweepMs: 0 });
  const consumers = [];
  const add = async (lane = laneOf(), more = {}) =>
    (await store.queues.enqueue({ ...lane, body: Uint8Array.of(1), ...more })).id;

  /** A consumer whose jobs run until the test ends them, and whose line to the store can be cut. */
  function start(options = {}) {
    const own = { jobs: [], errors: [], isCut: false, hung: undefined };
    const queues = new Proxy(store.queues, {
      get:
        (target, name) =>
        (...args) => {
          if (name === 'watch') return target.watch(...args);
          if ([true, name].includes(own.isCut)) return Promise.reject(new StoreError('STORE_UNAVAILABLE', 'cut'));
          return own.hung ? own.hung.then(() => target[name](...args)) : target[name](...args);
        },
    });
    const handle = (message, signal) =>
      new Promise((end, fail) => {
        own.jobs.push({ ...message, signal, end, fail });
        signal.addEventListener('abort', () => fail(signal.reason));
      });
    const consumer = consume({
      queues,
      queue: 'q',
      handle,
      clock,
      onError: (error) => own.errors.push(error),
      ...options,
    });
    consumers.push(consumer);
    return Object.assign(own, { consumer, has: (count) => eventually(() => expect(own.jobs).toHaveLength(count)) });
  }

  async function pass(seconds) {
    for (let step = 0; step < seconds * 2; step++) {
      await clock.advance(500);
      for (let turn = 0; turn < 4; turn++) await new Promise(setImmediate);
    }
  }
  const becomes = (id, expected) => eventually(async () => expect(await store.queues.get(id)).toMatchObject(expected));
  async function dispose() {
    await Promise.all(consumers.map((consumer) => consumer.stop()));
    await store.close();
  }
  return { store, add, start, pass, becomes, [Symbol.asyncDispose]: dispose };
}

test('a message is taken without a poll, and a job far longer than its lease runs once', async () => {
  await using t = setUp();
  const first = t.start();
  await t.pass(1);
  const id = await t.add();
  await first.has(1);
  const second = t.start();
  await t.pass(300);
  first.jobs[0].end(ACK);
  await t.becomes(id, { state: 'done', attempts: 1 });
  expect([first.jobs.length, second.jobs.length]).toEqual([1, 0]);
});

test("a silent consumer's message moves on within 30 s, and the old holder is told when it comes back", async () => {
  await using t = setUp();
  const id = await t.add();
  const first = t.start();
  await first.has(1);
  first.isCut = true;
  const second = t.start();
  await t.pass(22);
  expect(second.jobs).toMatchObject([{ id, attempts: 2, failures: 0 }]);
  first.isCut = false;
  await t.pass(2);
  expect([first.jobs[0].signal.aborted, second.jobs[0].signal.aborted]).toEqual([true, false]);
  expect(first.errors).toHaveLength(1);
});

test('an outage longer than the lease repeats no work, finished or running', async () => {
  await using t = setUp();
  const ids = [await t.add(), await t.add()];
  const holder = t.start();
  await holder.has(2);
  const other = t.start();
  holder.isCut = other.isCut = true;
  holder.jobs[0].end(ACK);
  await t.pass(60);
  other.isCut = false;
  await t.pass(2);
  holder.isCut = false;
  await t.pass(30);
  holder.jobs[1].end(ACK);
  for (const id of ids) await t.becomes(id, { state: 'done', attempts: 1 });
});

test('a message that was cut short goes before a backlog', async () => {
  await using t = setUp();
  const id = await t.add();
  const first = t.start();
  await first.has(1);
  first.isCut = true;
  await Promise.all(Array.from({ length: 100 }, () => t.add()));
  const second = t.start({ capacityOf: () => 1 });
  await t.pass(22);
  second.jobs[0].end(ACK);
  await second.has(2);
  expect(second.jobs[1]).toMatchObject({ id, attempts: 2 });
  second.jobs[1].end(ACK);
  await second.has(3);
});

test('holders get their time to renew from the end of an outage, however long ago the last failure was', async () => {
  await using t = setUp();
  await t.add();
  const holder = t.start();
  await holder.has(1);
  const other = t.start();
  holder.isCut = other.isCut = true;
  await t.pass(16);
  const back = Promise.withResolvers();
  Object.assign(other, { isCut: false, hung: back.promise });
  await t.pass(10);
  back.resolve();
  await t.pass(2);
  holder.isCut = false;
  await t.pass(10);
  expect([other.jobs.length, holder.jobs[0].signal.aborted]).toEqual([0, false]);
});

test('a database that reads but cannot write, as on a full disk, is reported once', async () => {
  await using t = setUp();
  const own = t.start();
  own.isCut = 'lease';
  await t.add();
  await t.pass(10);
  expect(own.errors).toHaveLength(1);
  own.isCut = false;
  await t.pass(2);
  await own.has(1);
});

test('a stop does not wait long for a database that hangs', async () => {
  await using t = setUp();
  await t.add();
  const own = t.start();
  await own.has(1);
  const back = Promise.withResolvers();
  own.hung = back.promise;
  let hasStopped = false;
  void own.consumer.stop(10_000).then(() => {
    hasStopped = true;
  });
  await t.pass(14);
  back.resolve();
  expect(hasStopped).toBe(true);
});

test('delays are kept, at enqueue and at a retry', async () => {
  await using t = setUp();
  const own = t.start();
  await t.add(laneOf(), { delayMs: 3200 });
  await t.pass(3);
  expect(own.jobs).toHaveLength(0);
  await t.pass(0.5);
  await own.has(1);
  own.jobs[0].end({ action: 'retry', delayMs: 100 });
  await t.becomes(own.jobs[0].id, { state: 'queued' });
  await t.pass(0.5);
  await own.has(2);
});

test('a stop waits out its grace, and hands on at once what is left', async () => {
  await using t = setUp();
  const ids = [await t.add(), await t.add()];
  const first = t.start();
  await first.has(2);
  const stopped = first.consumer.stop(40_000);
  const second = t.start();
  await t.pass(39);
  first.jobs[0].end(ACK);
  await t.pass(1);
  await stopped;
  await second.has(1);
  expect(second.jobs).toMatchObject([{ id: ids[1], attempts: 2, failures: 0 }]);
});

test('a message whose handler always throws ends as a dead letter', async () => {
  await using t = setUp();
  const id = await t.add();
  const own = t.start({ handle: () => Promise.reject(new Error('bug')) });
  await t.pass(60);
  await t.becomes(id, { state: 'dead', reason: CUT_SHORT_REASON });
  expect(own.errors).toHaveLength(20);
});

test('endless jobs leave room for another lane and for another namespace', async () => {
  await using t = setUp();
  const own = t.start({ concurrency: 64, capacityOf: ({ lane }) => (lane === 'capped' ? 2 : 1000) });
  const running = (namespace, lane) =>
    own.jobs.filter((job) => job.namespace === namespace && job.lane === lane).length;
  for (const lane of [laneOf('a', 'f'), laneOf('a', 'g'), laneOf('b', 'f'), laneOf('c', 'capped')]) {
    await Promise.all(Array.from({ length: 200 }, () => t.add(lane)));
    await t.pass(2);
  }
  expect([running('a', 'f'), running('a', 'g'), running('b', 'f'), running('c', 'capped')]).toEqual([16, 8, 10, 2]);
});

test('a lane without capacity is forgotten once its messages have gone, and one that has some is not', async () => {
  await using t = setUp();
  const asked = new Set();
  let capacity = 0;
  const own = t.start({ capacityOf: ({ namespace }) => asked.add(namespace) && capacity });
  await Promise.all([t.add(laneOf('gone')), t.add(laneOf('paused'))]);
  await t.pass(2);
  expect([...asked].sort()).toEqual(['gone', 'paused']);
  await t.store.namespaces.erase('gone');
  await t.pass(2);
  asked.clear();
  await t.pass(2);
  expect([...asked]).toEqual(['paused']);
  capacity = 1;
  await t.pass(1);
  await own.has(1);
});

test('a lane that gets a message while a poll is on its way back does not wait for the next', async () => {
  await using t = setUp();
  let capacity = 0;
  const [read, back] = [Promise.withResolvers(), Promise.withResolvers()];
  const lanes = t.store.queues.lanes.bind(t.store.queues);
  t.store.queues.lanes = (queue) => lanes(queue).finally(() => read.resolve() ?? back.promise);
  const own = t.start({ capacityOf: ({ lane }) => (lane === 'f' ? capacity : 1) });
  await read.promise;
  await t.add();
  await new Promise(setImmediate);
  back.resolve();
  await new Promise(setImmediate);
  capacity = 1;
  await t.add(laneOf('b', 'other'));
  await own.has(2);
});

test('large bodies are loaded whole, a few at a time', async () => {
  await using t = setUp();
  const body = new Uint8Array(1024 * 1024).fill(7);
  const ids = await Promise.all(Array.from({ length: 6 }, () => t.add(laneOf(), { body })));
  const own = t.start({ concurrency: 64 });
  await t.pass(2);
  expect(own.jobs.map((job) => Buffer.compare(job.body, body))).toEqual([0, 0]);
  await eventually(() => {
    for (const job of own.jobs) job.end(ACK);
    expect(own.jobs).toHaveLength(6);
  });
  for (const id of ids) await t.becomes(id, { state: 'done', attempts: 1 });
});

test('a backlog of large bodies is leased a few at a time, so that none is handed back out of its order', async () => {
  await using t = setUp();
  const body = new Uint8Array(4 * 1024 * 1024);
  const ids = await Promise.all(Array.from({ length: 7 }, () => t.add(laneOf(), { body })));
  const own = t.start();
  await own.has(7);
  expect(own.jobs.map(({ id, epoch }) => [id, epoch])).toEqual(ids.map((id) => [id, 1]));
});

test('shares never pass the bound by more than a message, and all come back', async () => {
  const step = fc.record({ lane: fc.nat(5), sizes: fc.array(fc.nat(400_000), { maxLength: 12 }), finish: fc.nat(3) });
  const property = fc.property(fc.array(step, { maxLength: 60 }), (steps) => {
    const shares = new FairShares(32, () => 1000);
    const held = [];
    const finish = (count) => {
      for (const [lane, size] of held.splice(0, count)) shares.onFinished(lane, size);
    };
    for (const { lane, sizes, finish: count } of steps) {
      shares.markReady(laneOf(`n${lane % 3}`, `f${lane}`));
      const turn = shares.nextTurn();
      const leased = sizes.slice(0, turn?.max ?? 0);
      if (turn) held.push(...leased.slice(0, shares.endTurn(turn, leased)).map((size) => [turn.lane, size]));
      expect(held.reduce((sum, [, size]) => sum + placesFor(size), 0)).toBeLessThan(32 + placesFor(400_000));
      finish(count);
    }
    finish(held.length);
    shares.markReady(laneOf());
    expect(shares.nextTurn().max).toBe(8);
  });
  await fc.assert(property);
});
