import type { Queues } from '../queues.ts';
import type { Store } from '../store.ts';
import { bytes, type Cases, enqueue, held, lane, ODD_NAMES, race, START, same, scope, text } from './support.ts';

const NOTHING = { keys: 0, keyBytes: 0, messages: 0, messageBytes: 0 };

/** One message in each state, over two queues. Their bodies and results have 18 bytes. */
async function fillQueues(queues: Queues, namespace: string) {
  const dead = await held(queues, 'dead', { namespace, queue: 'egress' });
  await queues.settle(dead, { action: 'kill', reason: 'why', result: bytes('500') });
  await queues.settle(await held(queues, 'done', { namespace }), { action: 'ack', keepMs: 500, result: bytes('ok') });
  const leased = await held(queues, 'held', { namespace, lane: 'other' });
  await enqueue(queues, 'later', { namespace, delayMs: 9000, dedupKey: 'once' });
  return leased;
}

/** Three keys, over two owners. With their values they have 12 bytes. */
async function fill({ kv, queues }: Store, namespace: string) {
  await kv.set({ ...scope, namespace }, 'é', bytes('one'));
  await kv.set({ ...scope, namespace, keyspace: 'a' }, 'k', bytes('two'), { ttlMs: 500 });
  await kv.set({ namespace, owner: '', keyspace: 'z' }, '', bytes('six'));
  return fillQueues(queues, namespace);
}

export const namespaceCases: Cases = {
  async 'scopes and usage cover every owner, queue and state, and nothing expired'({ store, clock }) {
    same(await store.namespaces.usage('team'), NOTHING);
    same(await store.namespaces.messages('team'), []);
    for (const namespace of ['tea', 'team', 'team-b']) await fill(store, namespace);
    same(await store.namespaces.scopes('team'), [
      { namespace: 'team', owner: '', keyspace: 'z' },
      { ...scope, keyspace: 'a' },
      scope,
    ]);
    same(await store.namespaces.usage('team'), { keys: 3, keyBytes: 12, messages: 4, messageBytes: 18 });
    same(await store.namespaces.bytes(['team', '%', 'tea']), [30, 0, 30]);
    same(await store.namespaces.bytes([]), []);
    clock.advance(500);
    same(await store.namespaces.bytes(['team']), [24]);
    same(await store.namespaces.usage('team'), { keys: 2, keyBytes: 8, messages: 3, messageBytes: 16 });
    same(await store.namespaces.usage('%'), NOTHING);
  },

  async 'entries come in pages, with their versions and expiry'({ store, kv, clock }) {
    const names = ['', ...ODD_NAMES];
    await kv.set({ ...scope, namespace: 'other' }, 'theirs', bytes('no'));
    await kv.set(scope, 'gone', bytes('no'), { ttlMs: 1 });
    for (const key of [...names, '']) await kv.set(scope, key, bytes('0123456789'), { ttlMs: key ? 0 : 700 });
    clock.advance(1);
    const keys: string[] = [];
    for (let page = await store.namespaces.entries(scope, { limit: 7 }); page.length > 0; ) {
      same(page.length, Math.min(7, names.length - keys.length));
      keys.push(...page.map(({ key }) => key));
      page = await store.namespaces.entries(scope, { limit: 7, after: keys.at(-1) });
    }
    same(keys, names);
    same(await store.namespaces.entries(scope, { maxBytes: 11 }), [
      { key: '', value: bytes('0123456789'), version: 2, expiresAt: START + 700 },
      { key: names[1], value: bytes('0123456789'), version: 1 },
    ]);
  },

  async 'messages of every queue and state come in pages'({ store, queues, clock }) {
    for (const namespace of ['team', 'other']) await fillQueues(queues, namespace);
    const all = await store.namespaces.messages('team');
    same(
      all.map(({ queue, namespace, state, body, result }) => [queue, namespace, state, text(body), text(result)]),
      [
        ['calls', 'team', 'done', '', 'ok'],
        ['calls', 'team', 'leased', 'held', undefined],
        ['calls', 'team', 'queued', 'later', undefined],
        ['egress', 'team', 'dead', 'dead', '500'],
      ],
    );
    same(all, await Promise.all(all.map(({ id }) => queues.get(id))));
    same(await store.namespaces.messages('team', { limit: 3 }), all.slice(0, 3));
    same(await store.namespaces.messages('team', { after: all[0]?.id, maxBytes: 5 }), all.slice(1, 3));
    same(await store.namespaces.messages('team', { after: all[3]?.id }), []);
    clock.advance(500);
    same(await store.namespaces.messages('team'), all.slice(1));
  },

  async 'erasing leaves nothing of one namespace, and all of the others'({ store, kv, queues }) {
    const leased = await fill(store, 'team');
    await fill(store, 'team-b');
    const theirs = await store.namespaces.usage('team-b');
    await race(1001, () => enqueue(queues, 'many'));
    same(await store.namespaces.erase('team'), { keys: 3, messages: 1005 });
    same(await store.namespaces.usage('team'), NOTHING);
    same(await store.namespaces.scopes('team'), []);
    same(await kv.get(scope, 'é'), undefined);
    same(await queues.settle(leased, { action: 'ack', followUps: [{ ...lane, body: bytes('next') }] }), 'stale');
    same(await store.namespaces.erase('team'), { keys: 0, messages: 0 });
    same(await store.namespaces.usage('team-b'), theirs);
    await enqueue(queues, 'anew', { dedupKey: 'once' });
  },
};
