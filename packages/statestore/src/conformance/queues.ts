import assert from 'node:assert/strict';
import type { Lane } from '../queues.ts';
import {
  bodies,
  bytes,
  type Cases,
  EVERY_BYTE,
  enqueue,
  has,
  held,
  LEASE_MS,
  lane,
  leaseAll,
  leaseOne,
  ODD_NAMES,
  race,
  range,
  START,
  same,
  sameInAnyOrder,
  text,
  untilHeard,
  wholeQueue,
  YEAR_MS,
} from './support.ts';

const keyed = { ...lane, body: bytes('again'), dedupKey: 'order-7' };

export const queueCases: Cases = {
  async 'a message is enqueued, leased, acknowledged and gone'({ queues, clock }) {
    const reused = Buffer.from(EVERY_BYTE);
    const id = await enqueue(queues, '', { body: reused });
    reused.fill(0);
    (await queues.get(id))?.body.fill(0);
    assert.match(id, /^calls\/[0-9a-f]{32}$/);
    const message = { ...lane, id, body: EVERY_BYTE, attempts: 0, failures: 0, enqueuedAt: START };
    same(await queues.get(id), { ...message, state: 'queued' });
    clock.advance(5);
    const leased = await leaseOne(queues);
    has(leased, { ...message, attempts: 1, size: 256 });
    same(await queues.get(id), { ...message, attempts: 1, state: 'leased' });
    same(await queues.settle(leased, { action: 'ack' }), 'accepted');
    same(await queues.get(id), undefined);
    clock.advance(YEAR_MS);
    same([await leaseAll(queues), await queues.lanes(lane.queue)], [[], []]);
  },

  async 'ids are unique, and ordered by time'({ queues, clock }) {
    same(new Set(await race(50, () => enqueue(queues, ''))).size, 50);
    const ids: string[] = [];
    for (const step of [1, 1, 1, 15, 255, 65_536, YEAR_MS]) {
      clock.advance(step);
      ids.push(await enqueue(queues, ''));
    }
    same(ids.toSorted(), ids);
  },

  async 'a delayed message is due from its instant'({ queues, clock }) {
    await enqueue(queues, 'later', { delayMs: YEAR_MS });
    clock.advance(YEAR_MS - 1);
    same(await leaseAll(queues), []);
    clock.advance(1);
    has(await leaseOne(queues), { body: bytes('later'), enqueuedAt: START });
  },

  async 'those that have been due the longest go first'({ queues, clock }) {
    await held(queues, 'lapsed');
    await enqueue(queues, 'last', { delayMs: LEASE_MS + 1 });
    await enqueue(queues, 'third', { delayMs: LEASE_MS - 1 });
    for (const body of ['first', 'second']) {
      clock.advance(1);
      await enqueue(queues, body);
    }
    clock.advance(LEASE_MS);
    same(bodies(await queues.lease(lane, { max: 2, forMs: LEASE_MS })), ['first', 'second']);
    for (const body of ['third', 'lapsed', 'last']) same(text((await leaseOne(queues)).body), body);
  },

  async 'racing consumers share the messages, and no two get the same'({ queues }) {
    const ids = await race(40, () => enqueue(queues, ''));
    const batches = await race(12, () => queues.lease(lane, { max: 3, forMs: LEASE_MS }));
    assert.ok(batches.every(({ length }) => length <= 3));
    same([...batches.flat(), ...(await leaseAll(queues))].map(({ id }) => id).sort(), ids.sort());
  },

  async 'a lease leaves out a large body, which get has'({ queues, clock }) {
    const small = await held(queues, 'x'.repeat(65_536));
    same([small.size, small.body?.length], [65_536, 65_536]);
    await queues.settle(small, { action: 'ack' });
    const large = await held(queues, 'x'.repeat(65_537));
    has(large, { size: 65_537, body: undefined });
    same((await queues.get(large.id))?.body.length, 65_537);
    clock.advance(LEASE_MS);
    same((await queues.lease(lane, { max: 1, forMs: 1, inlineBytes: 65_537 }))[0]?.body?.length, 65_537);
    has(await held(queues, ''), { size: 0, body: new Uint8Array() });
  },

  async 'a dedup key is taken while its message is queued or leased'({ queues, clock }) {
    const id = await enqueue(queues, 'first', { dedupKey: keyed.dedupKey });
    const isTaken = async () => same(await queues.enqueue(keyed), { id, duplicate: true });
    await isTaken();
    const leased = await leaseOne(queues);
    await isTaken();
    clock.advance(LEASE_MS);
    await isTaken();
    await queues.settle(leased, { action: 'retry', delayMs: 0 });
    await isTaken();
    same(bodies(await leaseAll(queues)), ['first']);
  },

  async 'a dedup key is free once its message is done or dead'({ queues }) {
    same(await queues.settle(await held(queues, '', keyed), { action: 'ack' }), 'accepted');
    same(await queues.settle(await held(queues, '', keyed), { action: 'ack', keepMs: 1000 }), 'accepted');
    const dead = await held(queues, '', keyed);
    await queues.settle(dead, { action: 'kill', reason: 'no' });
    await enqueue(queues, '', keyed);
    same(await queues.redrive(wholeQueue, [dead.id]), 1);
    same((await leaseAll(queues)).length, 2);
  },

  async 'of racing enqueues with one dedup key, one is stored, and all get its id'({ queues }) {
    const results = await race(32, (n) => queues.enqueue({ ...keyed, body: bytes(`${n}`), dedupKey: `${n % 2}` }));
    const stored = await leaseAll(queues);
    same(stored.length, 2);
    for (const [n, result] of results.entries()) {
      const winner = stored.find(({ body }) => Number(text(body)) % 2 === n % 2);
      same(result, { id: winner?.id, duplicate: text(winner?.body) !== `${n}` });
    }
  },

  async 'lanes share neither messages nor dedup keys, however their names are split or spelt'({ queues }) {
    const lanes: Lane[] = [
      ...ODD_NAMES.map((name) => ({ ...lane, lane: name })),
      { ...lane, namespace: 'team/a', lane: 'b' },
      { ...lane, namespace: 'other', lane: 'a' },
      { ...lane, queue: 'other', lane: 'a' },
    ];
    const ids = await Promise.all(lanes.map((each) => enqueue(queues, '', { ...each, dedupKey: 'k' })));
    for (const [index, each] of lanes.entries()) {
      const leased = await leaseAll(queues, each);
      same(leased.length, 1);
      has(leased[0], { ...each, id: ids[index] });
    }
    await Promise.all(ODD_NAMES.map((dedupKey) => enqueue(queues, '', { dedupKey })));
  },

  async 'each lane with live messages is listed once, with its first due time'({ queues }) {
    const named = (name: string, namespace = lane.namespace) => ({ ...lane, namespace, lane: name });
    await queues.settle(await held(queues, '', named('done')), { action: 'ack', keepMs: 1000 });
    await queues.settle(await held(queues, '', named('dead')), { action: 'kill', reason: 'no' });
    await held(queues, '', named('leased'));
    for (const delayMs of [30, 10, 20]) await enqueue(queues, '', { ...named('Waiting'), delayMs });
    await enqueue(queues, '', named('Waiting', 'other'));
    await enqueue(queues, '', { queue: 'other' });
    sameInAnyOrder(await queues.lanes(lane.queue), [
      { ...named('leased'), dueAt: START + LEASE_MS },
      { ...named('Waiting'), dueAt: START + 10 },
      { ...named('Waiting', 'other'), dueAt: START },
    ]);
  },

  async 'stats count the messages and bytes of a selection, by state'({ queues, clock }) {
    const result = bytes('12345');
    await queues.settle(await held(queues, 'abc'), { action: 'ack', keepMs: 10, result });
    await queues.settle(await held(queues, 'abc'), { action: 'ack', result });
    await queues.settle(await held(queues, 'abc'), { action: 'kill', reason: 'no', keepMs: 10, result });
    await queues.settle(await held(queues, 'abc'), { action: 'retry', delayMs: 10, result });
    await held(queues, 'abc');
    for (const other of [{ lane: 'b' }, { namespace: 'b' }, { queue: 'b' }]) await enqueue(queues, 'x', other);
    const usage = (messages: number, size: number) => ({ messages, bytes: size });
    same(await queues.stats(lane), { live: usage(2, 11), dead: usage(1, 8), done: usage(1, 5) });
    has(await queues.stats({ ...wholeQueue, namespace: lane.namespace }), { live: usage(3, 12) });
    clock.advance(10);
    same(await queues.stats(wholeQueue), { live: usage(4, 13), dead: usage(0, 0), done: usage(0, 0) });
  },

  async 'a message is live, and ages, until it is done or dead'({ queues, clock }) {
    await queues.settle(await held(queues), { action: 'kill', reason: 'no' });
    await enqueue(queues, '', { namespace: 'b' });
    same(await queues.hasLive(lane, 0), false);
    const leased = await held(queues);
    clock.advance(10);
    same(await Promise.all([0, 10, 11].map((ms) => queues.hasLive(lane, ms))), [true, true, false]);
    await queues.settle(leased, { action: 'ack', keepMs: 10 });
    same(await queues.hasLive(lane, 0), false);
  },

  async 'results are dropped oldest first, within their namespace'({ queues, clock }) {
    const ids: string[] = [];
    for (const more of [{ namespace: 'other' }, ...range(3).map((n) => ({ lane: `${3 - n}` }))]) {
      const message = await held(queues, '', more);
      await queues.settle(message, { action: 'ack', keepMs: 1000 });
      ids.push(message.id);
      clock.advance(1);
    }
    const dead = await held(queues);
    await queues.settle(dead, { action: 'kill', reason: 'no', keepMs: 1 });
    ids.push(dead.id, await enqueue(queues, ''));
    const statesAfter = async (count: number) => {
      await queues.dropResults({ ...wholeQueue, namespace: lane.namespace }, count);
      return Promise.all(ids.map(async (id) => (await queues.get(id))?.state ?? 'gone'));
    };
    same(await statesAfter(2), ['done', 'gone', 'gone', 'done', 'dead', 'queued']);
    same(await statesAfter(9), ['done', 'gone', 'gone', 'gone', 'dead', 'queued']);
  },

  async 'a watch hears of enqueues, follow-ups and redrives until it is ended'({ queues, clock }) {
    const [ended, kept] = [new Map<string, Lane>(), new Set<string>()];
    const end = queues.watch((heard) => ended.set(heard.lane, heard));
    queues.watch((heard) => kept.add(heard.lane));
    const odd = { ...lane, lane: `"\u{1f600}',/ ` };
    await untilHeard(
      clock,
      () => enqueue(queues, '', odd),
      () => ended.has(odd.lane),
    );
    has(ended.get(odd.lane), odd);
    end();
    const dead = await held(queues);
    await queues.settle(dead, { action: 'kill', reason: 'no', followUps: [{ ...keyed, lane: 'next' }] });
    const wait = async () => {};
    await untilHeard(clock, wait, () => kept.has('next') && kept.has(lane.lane));
    kept.clear();
    await queues.redrive(wholeQueue, [dead.id]);
    await untilHeard(clock, wait, () => kept.has(lane.lane));
    same([...ended.keys()], [odd.lane]);
  },
};
