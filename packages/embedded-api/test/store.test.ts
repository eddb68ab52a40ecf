import { join } from 'node:path';
import { configMaps, namespaces } from '@isomer/api';
import { silentLogger, systemClock } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { afterEach, expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { DEFAULT_LIMITS } from '../src/limits.ts';
import { Collector } from '../src/objects/collector.ts';
import { readPage } from '../src/objects/pages.ts';
import { select } from '../src/objects/selection.ts';
import { Writer } from '../src/objects/writer.ts';
import { openDatabase } from '../src/storage/database.ts';
import { Store } from '../src/storage/store.ts';
import { configMap, NAMESPACES, namesOf, ownedBy } from './support/objects.ts';
import { Fixtures } from './support/server.ts';

const fixtures = new Fixtures();
afterEach(() => fixtures.dispose());

/** With no collector, a deletion stays as a crash right after its first commit would leave it. */
function openStore() {
  const directory = fixtures.directory();
  const database = openDatabase(join(directory, 'resources.db'));
  fixtures.defer(() => database.isOpen && database.close());
  const store = new Store(database, systemClock, DEFAULT_LIMITS);
  const writer = new Writer(store, systemClock, DEFAULT_LIMITS);
  const make = (namespace, name, metadata?) => writer.create(configMaps, namespace, configMap(name, metadata)).object;
  const makeNamespace = (name) => writer.create(namespaces, undefined, { metadata: { name } });
  return { directory, database, store, writer, make, makeNamespace };
}

/** Begins each sort of deletion, with `count` objects hanging on each. Only the orphans should outlive them. */
function beginDeletions({ store, writer, make, makeNamespace }, count) {
  store.transaction(() => {
    for (const name of ['default', 'doomed']) makeNamespace(name);
    for (const policy of ['Background', 'Foreground', 'Orphan']) {
      const owner = make('default', policy.toLowerCase());
      for (let index = 0; index < count; index++) make('default', `${owner.metadata.name}-${index}`, ownedBy(owner));
      writer.delete(configMaps, owner.metadata, { policy });
    }
    for (let index = 0; index < count; index++) make('doomed', `content-${index}`);
    writer.delete(namespaces, { name: 'doomed' }, {});
  });
}

test('deletions that a crash cut short are finished at the next start', async () => {
  const opened = openStore();
  beginDeletions(opened, 250);
  opened.store.close();
  const { api } = await fixtures.server({ directory: opened.directory });
  const orphans = Array.from({ length: 250 }, (_, index) => `orphan-${index}`).sort();
  await eventually(async () => {
    expect(namesOf(await api.get(NAMESPACES))).toEqual(['default', 'fission']);
    expect(namesOf(await api.get('/api/v1/configmaps'))).toEqual(orphans);
  });
});

test('no write, and no step of a deletion, scans a table', async () => {
  const opened = openStore();
  const collector = new Collector(opened.store, systemClock, silentLogger);
  fixtures.defer(() => collector.stop());
  const prepare = jest.spyOn(opened.database, 'prepare');
  beginDeletions(opened, 2);
  await eventually(() => expect(opened.store.unsettled()).toEqual([]));
  const statements = prepare.mock.calls.map(([sql]) => sql);
  const steps = statements.flatMap((sql) => opened.database.prepare(`explain query plan ${sql}`).all());
  expect(steps.length).toBeGreaterThan(5);
  expect(steps.filter(({ detail }) => /SCAN|\(resource=\?\)/.test(detail))).toEqual([]);
});

test('a transaction that fails leaves no object, no history and no used revision', () => {
  const { store, make, makeNamespace } = openStore();
  makeNamespace('default');
  const before = store.revision;
  expect(() => store.transaction(() => [make('default', 'a'), make('default', 'a')])).toThrow('already exists');
  expect(store.historyOf(configMaps).after(0)).toEqual([]);
  expect(make('default', 'a').metadata.resourceVersion).toBe(String(before + 1));
});

test('whatever is written between pages, together they show the moment of the first', () => {
  const { store, writer, make, makeNamespace } = openStore();
  for (const name of ['a', 'a-b', 'b']) makeNamespace(name);
  const refs = fc.record({ namespace: fc.constantFrom('a', 'a-b', 'b'), name: fc.constantFrom(...'uvwxyz') });
  const writes = fc.array(fc.tuple(refs, fc.constantFrom('on', 'off', 'delete')), { maxLength: 6 });
  const selectors = fc.constantFrom({}, { namespace: 'a' }, { labelSelector: 'state=on' });

  function write([ref, state]) {
    if (store.get(configMaps, ref)) writer.delete(configMaps, ref, {});
    if (state !== 'delete') make(ref.namespace, ref.name, { labels: { state } });
  }

  return fc.assert(
    fc.property(
      selectors,
      fc.array(writes, { maxLength: 4 }),
      fc.integer({ min: 1, max: 4 }),
      (given, between, pageItems) => {
        const selection = select(configMaps, given);
        const start = { revision: store.revision, afterKey: '' };
        const whole = readPage(store, selection, start, DEFAULT_LIMITS).rows;
        const paged = [];
        for (let cursor = start, turn = 0; cursor; turn++) {
          store.transaction(() => between[turn]?.forEach(write));
          const { rows, next } = readPage(store, selection, cursor, { ...DEFAULT_LIMITS, pageItems });
          paged.push(...rows);
          cursor = next;
        }
        expect(paged).toEqual(whole);
      },
    ),
  );
});
