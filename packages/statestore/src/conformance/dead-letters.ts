import type { NewMessage, Queues, Selection } from '../queues.ts';
import {
  bytes,
  type Cases,
  enqueue,
  has,
  held,
  lane,
  leaseAll,
  leaseOne,
  race,
  START,
  same,
  wholeQueue,
  YEAR_MS,
} from './support.ts';

async function dead(queues: Queues, more: Partial<NewMessage> = {}): Promise<string> {
  const leased = await held(queues, 'work', more);
  same(await queues.settle(leased, { action: 'kill', reason: 'no' }), 'accepted');
  return leased.id;
}

const listed = async (queues: Queues, selection: Selection, page = {}) =>
  (await queues.deadLetters(selection, page)).map(({ id }) => id);

export const deadLetterCases: Cases = {
  async 'a dead letter keeps its body, reason and result, by default for ever'({ queues, store, clock }) {
    const [reason, result] = [`"it's" \u{1f480}\n\\`, bytes('500')];
    await queues.settle(await held(queues), { action: 'retry', delayMs: 5 });
    clock.advance(5);
    const leased = await leaseOne(queues);
    await queues.settle(leased, { action: 'kill', reason, result });
    clock.advance(50 * YEAR_MS);
    same(await store.sweep(), 0);
    const times = { enqueuedAt: START, settledAt: START + 5 };
    const summary = { ...lane, ...times, id: leased.id, state: 'dead', attempts: 2, failures: 2, reason };
    same(await queues.deadLetters(wholeQueue), [summary]);
    same(await queues.get(leased.id), { ...summary, body: bytes('work'), result });
    same(await leaseAll(queues), []);
  },

  async 'a dead letter is gone after keepMs'({ queues, clock }) {
    const leased = await held(queues);
    await queues.settle(leased, { action: 'kill', reason: 'no', keepMs: 100 });
    clock.advance(99);
    same(await listed(queues, lane), [leased.id]);
    clock.advance(1);
    same([await listed(queues, lane), await queues.get(leased.id)], [[], undefined]);
    same([await queues.redrive(lane, [leased.id]), await queues.purge(lane)], [0, 0]);
  },

  async 'dead letters are listed by selection, in the order of their ids'({ queues, clock }) {
    const ids: string[] = [];
    for (const more of [{ lane: 'z' }, { namespace: 'other' }, {}, {}]) {
      ids.push(await dead(queues, more));
      clock.advance(1);
    }
    await dead(queues, { queue: 'other' });
    same(await listed(queues, wholeQueue), ids);
    same(await listed(queues, { ...wholeQueue, namespace: lane.namespace }), ids.toSpliced(1, 1));
    same(await listed(queues, lane), ids.slice(2));
    same(await listed(queues, wholeQueue, { after: ids[0], limit: 2 }), ids.slice(1, 3));
  },

  async 'a redriven message is as new, but for its id'({ queues, store, clock }) {
    const leased = await held(queues);
    await queues.settle(leased, { action: 'kill', reason: 'no', keepMs: 100, result: bytes('500') });
    clock.advance(50);
    same((await race(6, () => queues.redrive(lane, [leased.id, leased.id]))).sort(), [0, 0, 0, 0, 0, 1]);
    clock.advance(YEAR_MS);
    await store.sweep();
    const message = { ...lane, id: leased.id, body: bytes('work'), failures: 0, enqueuedAt: START + 50 };
    same(await queues.get(leased.id), { ...message, state: 'queued', attempts: 0 });
    same(await listed(queues, lane), []);
    has(await leaseOne(queues), { ...message, attempts: 1 });
  },

  async 'a redrive skips what is not a dead letter of its selection'({ queues }) {
    const done = await held(queues);
    await queues.settle(done, { action: 'ack', keepMs: 100 });
    const ids = [done.id, `${lane.queue}/${'0'.repeat(32)}`];
    for (const more of [{}, { lane: 'b' }, { namespace: 'b' }, { queue: 'b' }]) ids.push(await dead(queues, more));
    const leased = await held(queues);
    ids.push(leased.id, await enqueue(queues, ''));
    same(await queues.redrive(wholeQueue, []), 0);
    for (const selection of [lane, { ...wholeQueue, namespace: lane.namespace }, wholeQueue]) {
      same(await queues.redrive(selection, ids), 1);
    }
    has(await queues.get(leased.id), { state: 'leased', attempts: 1 });
  },

  async 'a purge spares live work, results and other selections'({ queues }) {
    await queues.settle(await held(queues), { action: 'ack', keepMs: 100 });
    for (const more of [{}, { lane: 'b' }, { namespace: 'b' }, { queue: 'b' }]) await dead(queues, more);
    await held(queues);
    await enqueue(queues, '');
    for (const selection of [lane, { ...wholeQueue, namespace: lane.namespace }, wholeQueue]) {
      same(await queues.purge(selection), 1);
    }
    const stats = await queues.stats(wholeQueue);
    same([stats.live.messages, stats.done.messages, stats.dead.messages], [2, 1, 0]);
    same((await listed(queues, { queue: 'b' })).length, 1);
  },

  async '1,001 dead letters take two pages, and one purge'({ queues }) {
    const ids = (await race(1001, () => enqueue(queues, ''))).sort();
    const leased = [...(await leaseAll(queues)), await leaseOne(queues)];
    await Promise.all(leased.map((each) => queues.settle(each, { action: 'kill', reason: 'no' })));
    same(await listed(queues, lane), ids.slice(0, 1000));
    same(await listed(queues, lane, { after: ids[999] }), ids.slice(1000));
    same(await queues.purge(lane), 1001);
    same(await listed(queues, lane), []);
  },
};
