import { namespaces } from '@isomer/api';
import { STATE_FINALIZER } from '@isomer/protocol/state-token';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { CleanupLock } from '../src/cleanup-lock.ts';
import {
  createFunction,
  credentials,
  defer,
  deleteFunction,
  getFunction,
  gone,
  guarded,
  kube,
  namespace,
  openRequest,
  patched,
  patchFunction,
  scopeOf,
  startState,
  store,
  storeClock,
  unreliableStore,
} from './support.ts';

const RETAIN = { annotations: { 'fission.io/state-retain': 'true' } };
const keysIn = (keyspace) => store.kv.list(scopeOf(keyspace));
const finalizersOf = async (name) => (await getFunction(name)).metadata.finalizers;

async function withKeys(name, { keyspace, count = 1, metadata } = {}) {
  await createFunction(name, { keyspace }, metadata);
  await guarded(name);
  const keys = Array.from({ length: count }, (_, n) => `k${n}`);
  await Promise.all(keys.map((key) => store.kv.set(scopeOf(keyspace ?? name), key, Buffer.from('old'))));
}

/** A store whose `method` waits until the test lets it go on. */
function stallingAt(method) {
  const [reached, resumed] = [Promise.withResolvers(), Promise.withResolvers()];
  async function stall(...args) {
    reached.resolve();
    await resumed.promise;
    return store.kv[method](...args);
  }
  const stalling = patched(store, { kv: patched(store.kv, { [method]: stall }) });
  return {
    reached: reached.promise,
    resume: resumed.resolve,
    async start() {
      const service = await startState({}, { store: stalling });
      defer(resumed.resolve);
      return service;
    },
  };
}

async function reconciled({ registry }, result, times) {
  const series = new RegExp(`controller_runtime_reconcile_total\\{[^}]*"${result}"\\} (\\d+)`);
  const count = async () => Number(series.exec(await registry.metrics())?.[1] ?? 0);
  const before = await count();
  return () => eventually(async () => expect(await count()).toBeGreaterThanOrEqual(before + times));
}

test("deleting a function empties its keyspace, and leaves others' keys and finalizers", async () => {
  const { as } = await startState();
  await withKeys('cart', { count: 1050, metadata: { finalizers: ['example.com/hold'] } });
  await withKeys('other');
  await deleteFunction('cart');
  await eventually(async () => expect(await finalizersOf('cart')).toEqual(['example.com/hold']));
  expect([await keysIn('cart'), await keysIn('other')]).toEqual([[], ['k0']]);
  expect((await as('cart').put('late', '')).status).toBe(403);
});

test('a retained keyspace is there for the next function of that name', async () => {
  const { as } = await startState();
  await withKeys('cart', { metadata: RETAIN });
  await deleteFunction('cart');
  await gone('cart');
  await createFunction('cart');
  expect((await as('cart').get('k0')).text).toBe('old');
});

test('removing spec.state, or naming another keyspace, leaves the keys', async () => {
  const { as } = await startState();
  await Promise.all([withKeys('cart'), withKeys('moved')]);
  await patchFunction('cart', { spec: { state: null } });
  await patchFunction('moved', { spec: { state: { keyspace: 'elsewhere' } } });
  await eventually(async () => expect((await finalizersOf('cart')) ?? []).toEqual([]));
  await eventually(async () => expect((await as('moved').list()).status).toBe(403));
  await Promise.all(['cart', 'moved'].map((name) => deleteFunction(name).then(() => gone(name))));
  expect([await keysIn('cart'), await keysIn('moved')]).toEqual([['k0'], ['k0']]);
});

test('shared keys go with the last sharers, even if those are deleted together', async () => {
  await Promise.all([startState(), startState()]);
  await Promise.all(['a', 'b', 'c'].map((name) => withKeys(name, { keyspace: 'carts' })));
  await deleteFunction('a');
  await gone('a');
  expect(await keysIn('carts')).toEqual(['k0']);
  await Promise.all(['b', 'c'].map(deleteFunction));
  await Promise.all(['b', 'c'].map(gone));
  expect(await keysIn('carts')).toEqual([]);
});

test('what was deleted while no replica ran is cleaned up by the next', async () => {
  const first = await startState();
  await Promise.all([withKeys('a', { keyspace: 'carts' }), withKeys('b', { keyspace: 'carts' }), withKeys('c')]);
  await withKeys('stays', { keyspace: 'c' });
  await first.stop();
  await Promise.all(['a', 'b', 'c'].map(deleteFunction));
  await startState();
  await Promise.all(['a', 'b', 'c'].map(gone));
  expect([await keysIn('carts'), await keysIn('c')]).toEqual([[], ['k0']]);
});

test("deleting a namespace empties its functions' keyspaces", async () => {
  await startState();
  await Promise.all([withKeys('a', { keyspace: 'carts' }), withKeys('b', { keyspace: 'carts' }), withKeys('c')]);
  await kube.delete(namespaces, { name: namespace });
  await eventually(async () => expect(await kube.get(namespaces, { name: namespace })).toBeUndefined());
  expect([await keysIn('carts'), await keysIn('c')]).toEqual([[], []]);
});

test('with the store down a deletion waits, unless it has nothing to remove', async () => {
  const unreliable = await unreliableStore();
  const service = await startState({}, { store: unreliable });
  await Promise.all([withKeys('cart'), withKeys('urgent'), withKeys('sharer', { keyspace: 'cart' })]);
  await deleteFunction('sharer');
  await gone('sharer');

  const failedTwice = await reconciled(service, 'error', 2);
  await Promise.all(['cart', 'urgent'].map(deleteFunction));
  await failedTwice();
  await patchFunction('urgent', { metadata: RETAIN });
  await gone('urgent');
  expect(await finalizersOf('cart')).toEqual([STATE_FINALIZER]);

  unreliable.down = false;
  await gone('cart');
  expect([await keysIn('cart'), await keysIn('urgent')]).toEqual([[], ['k0']]);
});

test('while one replica empties a keyspace, another neither frees the name nor takes writes', async () => {
  const slow = stallingAt('delete');
  await slow.start();
  await withKeys('cart');
  await deleteFunction('cart');
  await slow.reached;

  await createFunction('newcomer', { keyspace: 'cart' });
  const other = await startState();
  const triedTwice = await reconciled(other, 'success', 2);
  await triedTwice();
  expect(await finalizersOf('cart')).toEqual([STATE_FINALIZER]);
  expect((await other.as('cart').put('k0', 'fresh')).status).toBe(503);

  slow.resume();
  await gone('cart');
  expect(await other.as('cart').put('k0', 'fresh')).toMatchObject({ status: 204, version: 1 });
});

test('a clean-up that wakes after being let go by hand spares the next function of that name', async () => {
  const slow = stallingAt('list');
  const service = await slow.start();
  await withKeys('cart');
  await deleteFunction('cart');
  await slow.reached;
  await patchFunction('cart', { metadata: { finalizers: null } });
  await createFunction('cart');
  expect((await service.as('cart').put('k0', 'fresh')).status).toBe(204);

  slow.resume();
  await guarded('cart');
  expect((await service.as('cart').get('k0')).text).toBe('fresh');
});

test('a write whose body outlasts the deletion leaves nothing behind', async () => {
  const { url, as } = await startState();
  await withKeys('cart');
  const { outgoing, answer } = openRequest(url, 'PUT', '/v1/state/late', credentials('cart'));
  await as('cart').list();
  await deleteFunction('cart');
  await gone('cart');
  outgoing.end('value');
  expect([(await answer).status, await keysIn('cart')]).toEqual([403, []]);
});

test('the lock lasts while it is kept, and a holder that stalled leaves its successor alone', async () => {
  const [first, second, third] = [1, 2, 3].map(() => new CleanupLock(store.kv, scopeOf('cart'), storeClock));
  expect(await first.take()).toBe(true);
  for (let round = 0; round < 3; round++) await storeClock.advance(9000).then(() => first.keep());
  expect(await second.take()).toBe(false);
  await storeClock.advance(15_000);
  expect(await second.take()).toBe(true);
  for (let round = 0; round < 3; round++) await storeClock.advance(2000).then(() => second.keep());

  await expect(first.keep()).rejects.toMatchObject({ code: 'LOCK_LOST' });
  await first.release();
  expect(await third.take()).toBe(false);
  await second.release();
  expect(await third.take()).toBe(true);
});
