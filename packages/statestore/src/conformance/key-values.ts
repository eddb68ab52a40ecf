import {
  bytes,
  type Cases,
  EVERY_BYTE,
  has,
  ODD_NAMES,
  race,
  range,
  same,
  sameInAnyOrder,
  scope,
  tally,
  YEAR_MS,
} from './support.ts';

const [one, two] = [bytes('one'), bytes('two')];
const written = (version: number) => ({ status: 'written', version });
const [conflict, full] = [{ status: 'conflict' }, { status: 'full' }];
const statuses = (results: { status: string }[]) => tally(results.map(({ status }) => status));

export const keyValueCases: Cases = {
  async 'versions count from 1, and start again after a delete'({ kv }) {
    same(await kv.get(scope, 'k'), undefined);
    same(await kv.set(scope, 'k', one), written(1));
    same(await kv.set(scope, 'k', two), written(2));
    same(await kv.get(scope, 'k'), { value: two, version: 2 });
    same(await kv.delete(scope, 'k'), 'deleted');
    same(await kv.get(scope, 'k'), undefined);
    same(await kv.delete(scope, 'k'), 'deleted');
    same(await kv.set(scope, 'k', one), written(1));
  },

  async 'a conditional write needs the very version, and 0 means absent'({ kv }) {
    same(await kv.set(scope, 'k', one, { ifVersion: 1 }), conflict);
    same(await kv.set(scope, 'k', one, { ifVersion: 0 }), written(1));
    same(await kv.set(scope, 'k', one, { ifVersion: 1 }), written(2));
    for (const ifVersion of [0, 1, 3, 2 ** 40]) same(await kv.set(scope, 'k', two, { ifVersion }), conflict);
    same(await kv.get(scope, 'k'), { value: one, version: 2 });
  },

  async 'a conditional delete conflicts with another version, and with an absent key'({ kv }) {
    same(await kv.delete(scope, 'k', { ifVersion: 1 }), 'conflict');
    await kv.set(scope, 'k', one);
    same(await kv.delete(scope, 'k', { ifVersion: 2 }), 'conflict');
    has(await kv.get(scope, 'k'), { version: 1 });
    same(tally(await race(8, () => kv.delete(scope, 'k', { ifVersion: 1 }))), { deleted: 1, conflict: 7 });
    same(await kv.get(scope, 'k'), undefined);
  },

  async 'of racing writers that name one version, one wins'({ kv }) {
    for (const ifVersion of range(3)) {
      const results = await race(12, (n) => kv.set(scope, 'k', Uint8Array.of(n), { ifVersion }));
      same(statuses(results), { written: 1, conflict: 11 });
      const winner = results.findIndex(({ status }) => status === 'written');
      same(await kv.get(scope, 'k'), { value: Uint8Array.of(winner), version: ifVersion + 1 });
    }
  },

  async 'racing blind writes each get a version of their own'({ kv }) {
    const results = await race(12, (n) => kv.set(scope, 'k', Uint8Array.of(n)));
    sameInAnyOrder(results, range(12, 1).map(written));
    const last = results.findIndex((result) => result.status === 'written' && result.version === 12);
    same(await kv.get(scope, 'k'), { value: Uint8Array.of(last), version: 12 });
  },

  async 'a value is any bytes, and shares no memory with the caller'({ kv }) {
    for (const value of [new Uint8Array(), EVERY_BYTE, EVERY_BYTE.subarray(7, 9)]) {
      await kv.set(scope, 'k', value);
      has(await kv.get(scope, 'k'), { value });
    }
    const reused = Buffer.from('one');
    await kv.set(scope, 'k', reused);
    reused.fill(0);
    (await kv.get(scope, 'k'))?.value.fill(0);
    has(await kv.get(scope, 'k'), { value: one });
  },

  async 'scopes are apart, however their names are split or spelt'({ kv }) {
    const scopes = ['/', ':', ',', ' '].flatMap((mark) => [
      { namespace: `a${mark}b`, owner: 'c', keyspace: 'd' },
      { namespace: 'a', owner: `b${mark}c`, keyspace: 'd' },
      { namespace: 'a', owner: 'b', keyspace: `c${mark}d` },
    ]);
    scopes.push(...ODD_NAMES.map((keyspace) => ({ ...scope, keyspace })));
    for (const each of scopes) same(await kv.set(each, 'k', one, { maxKeys: 1 }), written(1));
    for (const each of scopes) same(await kv.list(each), ['k']);
  },

  async 'a key is gone from the instant that it expires'({ kv, clock }) {
    for (const key of ['blind', 'create', 'swap']) await kv.set(scope, key, one, { ttlMs: 100 });
    clock.advance(99);
    same(await kv.list(scope), ['blind', 'create', 'swap']);
    has(await kv.get(scope, 'swap'), { value: one });
    clock.advance(1);
    same(await kv.get(scope, 'swap'), undefined);
    same(await kv.list(scope), []);
    same(await kv.set(scope, 'swap', two, { ifVersion: 1 }), conflict);
    same(await kv.delete(scope, 'swap', { ifVersion: 1 }), 'conflict');
    same(await kv.set(scope, 'blind', two), written(1));
    same(statuses(await race(8, () => kv.set(scope, 'create', two, { ifVersion: 0 }))), { written: 1, conflict: 7 });
    same(await kv.get(scope, 'create'), { value: two, version: 1 });
  },

  async 'each write replaces the time to live, and a refused one does not'({ kv, clock }) {
    for (const key of ['longer', 'none', 'refused', 'zero']) await kv.set(scope, key, one, { ttlMs: 100 });
    await kv.set(scope, 'shorter', one);
    await kv.set(scope, 'shorter', two, { ttlMs: 100, ifVersion: 1 });
    await kv.set(scope, 'longer', two, { ttlMs: YEAR_MS });
    await kv.set(scope, 'none', two);
    await kv.set(scope, 'refused', two, { ifVersion: 9 });
    await kv.set(scope, 'zero', two, { ttlMs: 0 });
    clock.advance(100);
    same(await kv.list(scope), ['longer', 'none', 'zero']);
    clock.advance(YEAR_MS);
    same(await kv.list(scope), ['none', 'zero']);
  },

  async 'a full scope refuses new keys only, and a conflict outranks it'({ kv }) {
    await kv.set(scope, 'a', one);
    same(await kv.set(scope, 'b', one, { maxKeys: 2 }), written(1));
    same(await kv.set(scope, 'c', one, { maxKeys: 2 }), full);
    same(await kv.set(scope, 'c', one, { maxKeys: 2, ifVersion: 0 }), full);
    same(await kv.set(scope, 'c', one, { maxKeys: 2, ifVersion: 1 }), conflict);
    same(await kv.set(scope, 'b', one, { maxKeys: 2, ifVersion: 0 }), conflict);
    same(await kv.set(scope, 'b', two, { maxKeys: 1 }), written(2));
    same(await kv.list(scope), ['a', 'b']);
  },

  async 'a delete, an expiry, a sweep and a clear each free their share of the quota once'({ kv, store, clock }) {
    const create = async (key: string, ttlMs = 0) => (await kv.set(scope, key, one, { maxKeys: 2, ttlMs })).status;
    same([await create('a'), await create('b', 100), await create('c')], ['written', 'written', 'full']);
    await race(3, () => kv.delete(scope, 'a'));
    same([await create('c', 200), await create('d')], ['written', 'full']);
    clock.advance(100);
    same([await create('d'), await create('b')], ['written', 'full']);
    clock.advance(100);
    await store.sweep();
    same([await create('e'), await create('f')], ['written', 'full']);
    await kv.clear(scope);
    same([await create('f'), await create('g'), await create('h')], ['written', 'written', 'full']);
  },

  async '16 racing creators leave a quota of 4 exactly full'({ kv }) {
    same(statuses(await race(16, (n) => kv.set(scope, `k${n}`, one, { maxKeys: 4 }))), { written: 4, full: 12 });
    same((await kv.list(scope)).length, 4);
  },

  async 'racing writers of one new key need one place'({ kv }) {
    same(statuses(await race(8, () => kv.set(scope, 'k', one, { maxKeys: 1 }))), { written: 8 });
  },

  async 'keys are listed in the order of their bytes, and a prefix is no pattern'({ kv }) {
    await Promise.all(ODD_NAMES.toReversed().map((key) => kv.set(scope, key, bytes(key))));
    same(await kv.list(scope), ODD_NAMES);
    for (const [index, key] of ODD_NAMES.entries()) {
      has(await kv.get(scope, key), { value: bytes(key) });
      same(await kv.list(scope, { after: key, limit: 2 }), ODD_NAMES.slice(index + 1, index + 3));
      same(
        await kv.list(scope, { prefix: key }),
        ODD_NAMES.filter((name) => name.startsWith(key)),
      );
    }
    same(await kv.list(scope, { prefix: 'A' }), []);
  },

  async 'a page keeps to its prefix wherever it starts, and expired keys take no room in it'({ kv, clock }) {
    const inside = ['p', 'p1', 'p\u{10ffff}', 'p\u{10ffff}z'];
    for (const key of ['a', 'o', ...inside, 'q']) await kv.set(scope, key, one);
    await kv.set(scope, 'p0', one, { ttlMs: 1 });
    clock.advance(1);
    same(await kv.list(scope, { prefix: 'p', after: 'a' }), inside);
    same(await kv.list(scope, { prefix: 'p', after: 'p', limit: 1 }), ['p1']);
    same(await kv.list(scope, { prefix: 'p', after: 'q' }), []);
  },

  async '1,200 keys take two pages, and one clear, which spares other scopes'({ kv }) {
    const keys = range(1200, 1000).map(String);
    const other = { ...scope, namespace: 'other' };
    await kv.set(other, '1000', one);
    await race(8, async (part) => {
      for (const key of keys.slice(part * 150, part * 150 + 150)) await kv.set(scope, key, one);
    });
    same(await kv.list(scope), keys.slice(0, 1000));
    same(await kv.list(scope, { after: '1999' }), keys.slice(1000));
    await kv.clear(scope);
    same([await kv.list(scope), await kv.list(other)], [[], ['1000']]);
  },

  async "an owner's scopes are those that hold keys, by namespace and keyspace"({ kv, store, clock }) {
    const named = (namespace: string, keyspace: string) => ({ ...scope, namespace, keyspace });
    const kept = [named('a', 'x'), named('a', 'y'), named('b', 'x')];
    for (const each of [...kept.toReversed(), { ...scope, owner: 'other' }]) {
      await race(2, (n) => kv.set(each, `k${n}`, one));
    }
    for (const name of ['deleted', 'cleared']) await kv.set(named('c', name), 'k', one, { maxKeys: 5 });
    await kv.set(named('c', 'expired'), 'k', one, { ttlMs: 1 });
    await kv.delete(named('c', 'deleted'), 'k');
    await kv.clear(named('c', 'cleared'));
    clock.advance(1);
    await store.sweep();
    same(await kv.scopes(scope.owner), kept);
    same(await kv.scopes('nobody'), []);
  },
};
