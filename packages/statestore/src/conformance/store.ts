import assert from 'node:assert/strict';
import { LIMITS, type Store } from '../store.ts';
import {
  bytes,
  type Cases,
  enqueue,
  events,
  has,
  held,
  lane,
  leaseOne,
  race,
  range,
  same,
  scope,
  tally,
  wholeQueue,
} from './support.ts';

const value = bytes('value');
const message = { ...lane, body: value };
const invalid = { name: 'StoreError', code: 'STORE_INVALID_ARGUMENT' };
/** Two bytes to a character, so that a driver which counts characters shows. */
const ofBytes = (count: number) => '\u00e9'.repeat(count / 2);
const badNames = (limit: number) => ['a\0b', 'a\ud800', '\udc00a', `${ofBytes(limit)}x`];

/** Each call must return a rejected promise, rather than throw. */
async function allReject(expected: object, calls: (() => Promise<unknown>)[]): Promise<void> {
  for (const call of calls) await assert.rejects(call(), expected, `This was not refused as it should be: ${call}`);
}

async function holdsOnly({ kv, queues, log }: Store, leasedId: string): Promise<void> {
  same([await kv.scopes(scope.owner), await log.streams()], [[], []]);
  same((await queues.stats(wholeQueue)).live.messages, 1);
  has(await queues.get(leasedId), { state: 'leased' });
}

export const storeCases: Cases = {
  async 'a sweep removes what has expired, and counts it'({ store, kv, queues, clock }) {
    await store.ready();
    for (const ms of [100, 101]) {
      await kv.set(scope, `${ms}`, value, { ttlMs: ms });
      await queues.settle(await held(queues), { action: 'ack', keepMs: ms });
      await queues.settle(await held(queues), { action: 'kill', reason: 'no', keepMs: ms });
    }
    await kv.set(scope, 'rewritten', value, { ttlMs: 1 });
    await kv.set(scope, 'rewritten', value);
    await queues.renew(await held(queues), 1);
    await enqueue(queues, '');
    for (const [step, count] of [
      [99, 0],
      [1, 3],
      [0, 0],
      [1, 3],
    ] as const) {
      clock.advance(step);
      same(await store.sweep(), count);
    }
    same([await kv.list(scope), (await queues.stats(lane)).live.messages], [['rewritten'], 2]);
  },

  async 'a sweep does not take a key that is written again meanwhile'({ store, kv, clock }) {
    await race(20, (n) => kv.set(scope, `${n}`, value, { ttlMs: 1 }));
    clock.advance(1);
    await race(20, (n) => Promise.all([n % 5 || store.sweep(), kv.set(scope, `${n}`, value)]));
    same((await kv.list(scope)).length, 20);
  },

  async 'closing lets the writes in hand finish, and refuses what comes later'({ store, kv, queues, log }) {
    const leased = await held(queues);
    const writes = range(12).flatMap((n) => [
      kv.set(scope, `${n}`, value, { maxKeys: 99 }),
      queues.enqueue(message),
      log.append('s', events('a')),
    ]);
    const outcomes = Promise.allSettled(writes);
    await store.close();
    same(tally((await outcomes).map(({ status }) => status)), { fulfilled: 36 });
    await allReject({ name: 'StoreError', code: 'STORE_CLOSED' }, [
      () => store.ready(),
      () => store.sweep(),
      () => kv.get(scope, 'k'),
      () => kv.set(scope, 'k', value),
      () => queues.enqueue(message),
      () => queues.lease(lane, { max: 1, forMs: 1 }),
      () => queues.settle(leased, { action: 'ack' }),
      () => log.append('s', events('a')),
      () => log.read('s'),
    ]);
  },

  async 'names of the greatest length work, even if they do not compress'({ kv, queues, log }) {
    const noise = (size: number, seed: number) =>
      String.fromCodePoint(...range(size / 4, seed).map((n) => 0x10000 + ((n ** 3 * 7919) % 0xfffff)));
    const [a, b, c] = [noise(LIMITS.nameBytes, 1), noise(LIMITS.nameBytes, 101), noise(LIMITS.nameBytes, 201)];
    const key = noise(LIMITS.keyBytes, 301);
    await kv.set({ namespace: a, owner: b, keyspace: c }, key, value, { maxKeys: 1, ttlMs: 1 });
    same(await kv.list({ namespace: a, owner: b, keyspace: c }, { prefix: key }), [key]);
    const leased = await held(queues, '', { queue: a, namespace: b, lane: c, dedupKey: key });
    await queues.settle(leased, { action: 'kill', reason: key });
    has(await queues.get(leased.id), { queue: a, reason: key });
    await log.append(key, events('a'));
    has(await log.info(key), { head: 1 });
  },

  async 'values of the greatest size work, and end a page of events'({ kv, queues, log }) {
    const large = Buffer.alloc(LIMITS.valueBytes, 'large');
    const isIntact = (found: Uint8Array | undefined) => assert.ok(found && large.equals(found));
    await kv.set(scope, 'k', large);
    isIntact((await kv.get(scope, 'k'))?.value);
    isIntact((await queues.get(await enqueue(queues, '', { body: large })))?.body);
    has(await leaseOne(queues), { size: large.length });
    await log.append('s', [{ type: 'large', payload: large }]);
    await log.append('s', events('next'));
    const page = await log.read('s');
    same(page.length, 1);
    isIntact(page[0]?.payload);
  },

  async 'a name that is too long, has a NUL or is not Unicode is refused'({ store, kv, queues, log }) {
    const leased = await held(queues);
    for (const bad of badNames(LIMITS.keyBytes)) {
      await allReject(invalid, [
        () => kv.get(scope, bad),
        () => kv.set(scope, bad, value),
        () => kv.delete(scope, bad),
        () => kv.list(scope, { prefix: bad }),
        () => kv.list(scope, { after: bad }),
        () => queues.enqueue({ ...message, dedupKey: bad }),
        () => queues.settle(leased, { action: 'kill', reason: bad }),
        () => log.append(bad, events('a')),
        () => log.read(bad),
        () => log.info(bad),
        () => log.trim(bad, { through: 1 }),
        () => log.remove(bad),
        () => log.streams({ prefix: bad }),
      ]);
    }
    for (const bad of badNames(LIMITS.nameBytes)) {
      await allReject(invalid, [
        ...Object.keys(scope).map((part) => () => kv.set({ ...scope, [part]: bad }, 'k', value)),
        ...Object.keys(lane).map((part) => () => queues.enqueue({ ...message, [part]: bad })),
        () => kv.clear({ ...scope, keyspace: bad }),
        () => kv.scopes(bad),
        () => queues.lanes(bad),
        () => queues.lease({ ...lane, lane: bad }, { max: 1, forMs: 1 }),
        () => queues.settle(leased, { action: 'ack', followUps: [message, { ...message, lane: bad }] }),
        () => queues.deadLetters({ ...lane, lane: bad }),
        () => queues.purge({ ...lane, namespace: bad }),
        () => queues.stats({ queue: bad }),
      ]);
    }
    await holdsOnly(store, leased.id);
  },

  async 'a value or a page that is too large is refused'({ store, kv, queues, log }) {
    const leased = await held(queues);
    const large = new Uint8Array(LIMITS.valueBytes + 1);
    const limit = LIMITS.pageSize + 1;
    await allReject(invalid, [
      () => kv.set(scope, 'k', large),
      () => kv.list(scope, { limit }),
      () => queues.enqueue({ ...lane, body: large }),
      () => queues.lease(lane, { max: limit, forMs: 1 }),
      () => queues.settle(leased, { action: 'ack', result: large }),
      () => queues.deadLetters(lane, { limit }),
      () => queues.redrive(lane, Array(limit).fill(leased.id)),
      () => log.append('s', [...events('a'), { type: 'large', payload: large.subarray(1) }]),
      () => log.append('s', events(...range(limit).map(String))),
      () => log.read('s', { limit }),
      () => log.streams({ limit }),
    ]);
    await holdsOnly(store, leased.id);
  },

  async 'an argument that makes no sense is refused, and harms no other call'({ store, kv, queues, log }) {
    const leased = await held(queues);
    for (const bad of [-1, Number.NaN]) {
      await allReject(invalid, [
        ...['ifVersion', 'ttlMs', 'maxKeys'].map((name) => () => kv.set(scope, 'k', value, { [name]: bad })),
        ...['expectedHead', 'maxEvents', 'maxBytes'].map((name) => () => log.append('s', events('a'), { [name]: bad })),
        () => kv.list(scope, { limit: bad }),
        () => queues.enqueue({ ...message, delayMs: bad }),
        () => queues.lease(lane, { max: bad, forMs: 1 }),
        () => queues.lease(lane, { max: 1, forMs: bad }),
        () => queues.renew(leased, bad),
        () => queues.settle(leased, { action: 'retry', delayMs: bad }),
        () => queues.settle(leased, { action: 'ack', keepMs: bad }),
        () => log.read('s', { after: bad }),
      ]);
    }
    await allReject(invalid, [
      () => kv.delete(scope, 'k', { ifVersion: 0 }),
      () => queues.purge({ ...wholeQueue, lane: lane.lane }),
      () => log.append('s', []),
      () => log.append('s', [{ type: 'a\0b', payload: value }]),
    ]);
    await holdsOnly(store, leased.id);
    const outcomes = await Promise.allSettled(['a', '\0', 'b'].map((key) => queues.enqueue({ ...message, lane: key })));
    same(
      outcomes.map(({ status }) => status),
      ['fulfilled', 'rejected', 'fulfilled'],
    );
  },
};
