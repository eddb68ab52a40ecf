import assert from 'node:assert/strict';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Queues, Receipt, Settlement } from '../queues.ts';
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
  race,
  range,
  START,
  same,
  tally,
  wholeQueue,
} from './support.ts';

const next = { ...lane, lane: 'next' };
const followUps = [{ ...next, body: bytes('follow-up') }];
const SETTLEMENTS: Settlement[] = [
  { action: 'ack', keepMs: 10_000 },
  { action: 'kill', reason: 'no' },
  { action: 'retry', delayMs: 0 },
  { action: 'release', delayMs: 0 },
];

/** The receipt is refused for everything, and changes nothing. */
async function isStale(queues: Queues, receipt: Receipt): Promise<void> {
  const look = async () => [await queues.get(receipt.id), await queues.lanes(lane.queue)];
  const before = await look();
  same(await queues.renew(receipt, 5 * LEASE_MS), 'stale');
  for (const settlement of [...SETTLEMENTS, { action: 'ack', followUps } as const]) {
    same(await queues.settle(receipt, settlement), 'stale');
  }
  same(await look(), before);
}

export const leaseCases: Cases = {
  async 'a lease runs out at its instant, however often'({ queues, clock }) {
    let last = await held(queues);
    for (const attempts of range(5, 2)) {
      clock.advance(LEASE_MS - 1);
      same(await leaseAll(queues), []);
      has(await queues.get(last.id), { state: 'leased' });
      clock.advance(1);
      has(await queues.get(last.id), { state: 'queued' });
      const leased = await leaseOne(queues);
      has(leased, { id: last.id, attempts, failures: 0, enqueuedAt: START });
      assert.ok(leased.epoch > last.epoch);
      last = leased;
    }
  },

  async 'once another has taken over, the old receipt is stale'({ queues, clock }) {
    const old = await held(queues);
    clock.advance(LEASE_MS);
    const latest = await leaseOne(queues);
    await isStale(queues, old);
    same(await queues.settle(latest, { action: 'ack' }), 'accepted');
    await isStale(queues, old);
  },

  async 'a receipt that was never given out is stale'({ queues }) {
    await isStale(queues, { id: `${lane.queue}/${'0'.repeat(32)}`, epoch: 1 });
    const leased = await held(queues);
    await isStale(queues, { id: leased.id, epoch: leased.epoch + 1 });
    await isStale(queues, { id: await enqueue(queues, ''), epoch: 0 });
  },

  async 'a receipt settles once, and stays stale through a release or a redrive'({ queues }) {
    for (const settlement of SETTLEMENTS) {
      const own = { ...lane, lane: settlement.action };
      const leased = await held(queues, '', own);
      same(tally(await race(6, () => queues.settle(leased, settlement))), { accepted: 1, stale: 5 });
      await isStale(queues, leased);
      if (settlement.action === 'ack') continue;
      await queues.redrive(wholeQueue, [leased.id]);
      await isStale(queues, leased);
      assert.ok((await leaseOne(queues, own)).epoch > leased.epoch);
      await isStale(queues, leased);
    }
  },

  async 'a renewed lease ends that long from now, be it sooner or later'({ queues, clock }) {
    const leased = await held(queues);
    clock.advance(LEASE_MS - 1);
    same(await queues.renew(leased, 5000), 'accepted');
    clock.advance(4000);
    same(await leaseAll(queues), []);
    same(await queues.renew(leased, 10), 'accepted');
    clock.advance(9);
    same(await leaseAll(queues), []);
    clock.advance(1);
    has(await leaseOne(queues), { attempts: 2 });
  },

  async 'a lease that ran out can be renewed or settled until another takes over'({ queues, clock }) {
    const leased = await held(queues);
    clock.advance(2 * LEASE_MS);
    same(await queues.renew(leased, LEASE_MS), 'accepted');
    has(await queues.get(leased.id), { state: 'leased', attempts: 1 });
    same(await leaseAll(queues), []);
    clock.advance(2 * LEASE_MS);
    same(await queues.settle(leased, { action: 'ack' }), 'accepted');
  },

  async 'when a late holder races a new one, exactly one has the message'({ queues, clock }) {
    for (const round of range(12)) {
      const own = { ...lane, lane: `${round}` };
      const late = await held(queues, '', own);
      clock.advance(LEASE_MS);
      const keep = () => (round % 2 ? queues.renew(late, LEASE_MS) : queues.settle(late, { action: 'ack' }));
      const early = round % 4 < 2 ? keep() : undefined;
      const [taken, outcome] = await Promise.all([leaseAll(queues, own), early ?? keep()]);
      same(taken.length, outcome === 'accepted' ? 0 : 1);
    }
  },

  async 'skipLapsed leaves only messages whose lease ran out'({ queues, clock }) {
    await held(queues, 'lapsed');
    await queues.settle(await held(queues, 'retried'), { action: 'retry', delayMs: LEASE_MS + 1 });
    await enqueue(queues, 'new', { delayMs: LEASE_MS + 1 });
    clock.advance(LEASE_MS + 1);
    same(bodies(await queues.lease(lane, { max: 2, forMs: LEASE_MS, skipLapsed: true })), ['new', 'retried']);
    same(bodies(await leaseAll(queues)), ['lapsed']);
  },

  async 'onlyLapsed takes messages whose lease ran out, past any that are due before them'({ queues, clock }) {
    await held(queues, 'lapsed');
    await queues.renew(await held(queues, 'running'), 2 * LEASE_MS);
    await enqueue(queues, 'waiting');
    clock.advance(LEASE_MS);
    same(bodies(await queues.lease(lane, { max: 3, forMs: LEASE_MS, onlyLapsed: true })), ['lapsed']);
    same(bodies(await leaseAll(queues)), ['waiting']);
  },

  async 'a lease ends with the message that reaches maxBytes'({ queues }) {
    for (const body of ['aaaa', 'bb', 'cc', 'd']) await enqueue(queues, body);
    const take = async (maxBytes: number) => bodies(await queues.lease(lane, { max: 9, forMs: LEASE_MS, maxBytes }));
    same([await take(1), await take(4), await take(4)], [['aaaa'], ['bb', 'cc'], ['d']]);
  },

  async 'a retry counts as a failure, and a release not even as an attempt'({ queues, clock }) {
    const result = bytes('500');
    let leased = await held(queues);
    for (const action of ['retry', 'release'] as const) {
      await queues.settle(leased, action === 'retry' ? { action, delayMs: 50, result } : { action, delayMs: 50 });
      has(await queues.get(leased.id), { state: 'queued', attempts: 1, failures: 1, result, settledAt: undefined });
      clock.advance(49);
      same(await leaseAll(queues), []);
      clock.advance(1);
      leased = await leaseOne(queues);
      has(leased, { attempts: 2, failures: 1, enqueuedAt: START, body: bytes('work') });
    }
  },

  async 'a release to the front goes before the backlog'({ queues, clock }) {
    const leased = await held(queues);
    await queues.enqueue({ ...lane, body: bytes('backlog') });
    clock.advance(1);
    await queues.settle(leased, { action: 'release', delayMs: 0, toFront: true });
    has((await queues.lease(lane, { max: 1, forMs: LEASE_MS }))[0], { id: leased.id, attempts: 1 });
  },

  async 'a done message shows its result, without its body, for keepMs'({ queues, clock }) {
    const leased = await held(queues);
    clock.advance(5);
    await queues.settle(leased, { action: 'ack', keepMs: 100, result: EVERY_BYTE });
    clock.advance(99);
    const summary = { ...lane, id: leased.id, attempts: 1, failures: 0, enqueuedAt: START, settledAt: START + 5 };
    same(await queues.get(leased.id), { ...summary, state: 'done', body: new Uint8Array(), result: EVERY_BYTE });
    clock.advance(1);
    same(await queues.get(leased.id), undefined);
    clock.advance(LEASE_MS);
    same(await leaseAll(queues), []);
  },

  async "an earlier attempt's result does not outlive an ack that gave none"({ queues }) {
    await queues.settle(await held(queues), { action: 'retry', delayMs: 0, result: bytes('500') });
    const leased = await leaseOne(queues);
    await queues.settle(leased, { action: 'ack', keepMs: 100 });
    has(await queues.get(leased.id), { state: 'done', result: undefined });
  },

  async 'follow-ups are enqueued once, by the ending that is accepted'({ queues }) {
    for (const ending of [{ action: 'ack' }, { action: 'kill', reason: 'no' }] as const) {
      const leased = await held(queues);
      const from = (n: number) => ['a', 'b'].map((part) => ({ ...next, body: bytes(`${n}${part}`) }));
      const outcomes = await race(6, (n) => queues.settle(leased, { ...ending, followUps: from(n) }));
      const winner = outcomes.indexOf('accepted');
      same(bodies(await leaseAll(queues, next)), [`${winner}a`, `${winner}b`]);
    }
  },

  async 'an ending and its follow-ups are never seen apart'({ queues }) {
    const leased = await held(queues);
    const counts = new Set<number>();
    let isSettled = false;
    const settling = queues.settle(leased, { action: 'ack', followUps }).finally(() => {
      isSettled = true;
    });
    async function keepCounting(): Promise<void> {
      for (; !isSettled; await nextTurn()) counts.add((await queues.stats(wholeQueue)).live.messages);
    }
    const [outcome] = await Promise.all([settling, keepCounting()]);
    same([outcome, [...counts]], ['accepted', [1]]);
  },

  async 'follow-ups are delayed and deduplicated as other messages are'({ queues, clock }) {
    await enqueue(queues, 'first', { ...next, dedupKey: 'taken' });
    const more = [{ dedupKey: 'taken' }, { dedupKey: 'free' }, { dedupKey: 'free' }, { delayMs: 10 }];
    const several = more.map((each) => ({ ...next, body: bytes(each.dedupKey ?? 'delayed'), ...each }));
    same(await queues.settle(await held(queues), { action: 'ack', followUps: several }), 'accepted');
    same(bodies(await leaseAll(queues, next)), ['first', 'free']);
    clock.advance(10);
    same(bodies(await leaseAll(queues, next)), ['delayed']);
  },
};
