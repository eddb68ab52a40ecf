import { describe, expect, test } from '@jest/globals';
import { configMap, environment, namesOf, summaryOf } from '../support/objects.ts';
import { useTarget } from './target.ts';

const target = useTarget();
const as = (form) => ({ accept: `application/json;as=${form};v=v1;g=meta.k8s.io` });

async function createAll(labelsByName) {
  for (const [name, labels] of Object.entries(labelsByName)) {
    await target.api.create(target.environments, environment(name, { labels }));
  }
}

describe('list', () => {
  test('selectors', async () => {
    await createAll({ c: {}, a: { tier: 'web', size: '2' }, b: { tier: 'db', size: '10' } });
    const expected = {
      'labelSelector=': ['a', 'b', 'c'],
      'labelSelector=tier=web': ['a'],
      'labelSelector=tier!=web': ['b', 'c'],
      'labelSelector=tier in (web, db),size>2': ['b'],
      'labelSelector=tier notin (db)': ['a', 'c'],
      'labelSelector=tier': ['a', 'b'],
      'labelSelector=!tier': ['c'],
      'labelSelector=tier=': [],
      'labelSelector=constructor': [],
      'fieldSelector=metadata.name=b': ['b'],
      'fieldSelector=metadata.name!=b': ['a', 'c'],
      'fieldSelector=metadata.name=b&labelSelector=tier=web': [],
    };
    for (const [query, names] of Object.entries(expected)) {
      const list = await target.api.get(`${target.environments}?${new URLSearchParams(query)}`);
      expect([query, namesOf(list)]).toEqual([query, names]);
    }
    const everywhere = `/apis/fission.io/v1/environments?fieldSelector=metadata.namespace=${target.namespace}`;
    expect(namesOf(await target.api.get(everywhere))).toEqual(['a', 'b', 'c']);
  });

  test('Events are selected by the object that they are about', async () => {
    const { api, events, namespace } = target;
    for (const name of ['a', 'b']) {
      await api.create(events, {
        metadata: { name: `${name}.1` },
        involvedObject: { kind: 'Function', namespace, name },
      });
    }
    expect(namesOf(await api.get(`${events}?fieldSelector=involvedObject.name=b,involvedObject.uid=`))).toEqual([
      'b.1',
    ]);
  });

  test.each(['labelSelector=a in b', 'labelSelector=a,', 'fieldSelector=spec.version=3', 'limit=many', 'continue=x'])(
    '%s is a bad request',
    async (query) => {
      expect((await target.api.send('GET', `${target.environments}?${new URLSearchParams(query)}`)).status).toBe(400);
    },
  );

  test('all pages show the moment of the first', async () => {
    const { api, environments } = target;
    await createAll({ a: {}, b: {}, c: {}, d: {}, f: {} });
    const whole = await api.get(environments);
    const pages = [await api.get(`${environments}?limit=2`)];
    await api.must('DELETE', `${environments}/c`);
    await api.must('DELETE', `${environments}/f`);
    await api.patch(`${environments}/d`, { spec: { poolsize: 1 } });
    await createAll({ e: {} });
    while (pages.at(-1).metadata.continue) {
      pages.push(await api.get(`${environments}?limit=2&continue=${pages.at(-1).metadata.continue}`));
    }
    expect(pages.map(namesOf)).toEqual([['a', 'b'], ['c', 'd'], ['f']]);
    expect(pages.flatMap((page) => page.items)).toEqual(whole.items);
    expect(pages[2].metadata.resourceVersion).toBe(pages[0].metadata.resourceVersion);
  });

  test('a table has a cell for each column', async () => {
    await createAll({ node: {} });
    const { kind, columnDefinitions, rows } = await target.api.get(target.environments, as('Table'));
    expect([kind, columnDefinitions[0].name, columnDefinitions.at(-1).name]).toEqual(['Table', 'Name', 'Age']);
    expect(rows).toMatchObject([{ object: { kind: 'PartialObjectMetadata', metadata: { name: 'node' } } }]);
    expect([rows[0].cells[0], rows[0].cells.length]).toEqual(['node', columnDefinitions.length]);
  });

  test('metadata alone can be listed and watched', async () => {
    const { api, secrets } = target;
    const { metadata } = await api.create(secrets, { metadata: { name: 'db' }, stringData: { password: 'p' } });
    const partial = { kind: 'PartialObjectMetadata', apiVersion: 'meta.k8s.io/v1', metadata };
    const list = await api.get(secrets, as('PartialObjectMetadataList'));
    expect([list.kind, list.items]).toEqual(['PartialObjectMetadataList', [partial]]);
    const watch = await api.watch(secrets, {}, as('PartialObjectMetadata'));
    expect(await watch.take(1)).toEqual([{ type: 'ADDED', object: partial }]);
  });
});

describe('watch', () => {
  test('from a resource version it gives every later change, in order', async () => {
    const { api, environments } = target;
    await createAll({ before: {} });
    const { resourceVersion } = (await api.get(environments)).metadata;
    await createAll({ a: {} });
    const watch = await api.watch(environments, { resourceVersion });
    await api.create(target.configMaps, configMap('other-kind'));
    await api.patch(`${environments}/a`, { spec: { version: 3 } });
    await api.patch(`${environments}/a`, { spec: { poolsize: 1 } });
    await api.must('DELETE', `${environments}/a`);
    const events = await watch.take(3);
    expect(summaryOf(events)).toEqual(['ADDED a', 'MODIFIED a', 'DELETED a']);
    expect(events[2].object.spec.poolsize).toBe(1);
    expect(new Set(events.map(({ object }) => object.metadata.resourceVersion)).size).toBe(3);
  });

  test('without one it starts with what exists, and it ends at its timeout', async () => {
    await createAll({ a: {}, b: {} });
    const watch = await target.api.watch(target.environments, { timeoutSeconds: 1 });
    expect(summaryOf(await watch.take()).sort()).toEqual(['ADDED a', 'ADDED b']);
  });

  test('an object that enters or leaves the selection is added or deleted', async () => {
    const { api, environments } = target;
    await createAll({ a: {} });
    const { resourceVersion } = (await api.get(environments)).metadata;
    const watch = await api.watch(environments, { labelSelector: 'on=yes', resourceVersion });
    for (const labels of [{ on: 'no' }, { on: 'yes' }, { other: 'x' }, { on: 'no' }, { on: 'yes' }]) {
      await api.patch(`${environments}/a`, { metadata: { labels } });
    }
    const events = await watch.take(4);
    expect(summaryOf(events)).toEqual(['ADDED a', 'MODIFIED a', 'DELETED a', 'ADDED a']);
    expect(events[2].object.metadata.labels.on).toBe('yes');
  });

  test('sendInitialEvents marks the end of the existing objects with a bookmark', async () => {
    const { api, environments } = target;
    await createAll({ a: {} });
    const query = { sendInitialEvents: true, allowWatchBookmarks: true, resourceVersionMatch: 'NotOlderThan' };
    const watch = await api.watch(environments, query);
    expect(await watch.take(2)).toMatchObject([
      { type: 'ADDED' },
      {
        type: 'BOOKMARK',
        object: { kind: 'Environment', metadata: { annotations: { 'k8s.io/initial-events-end': 'true' } } },
      },
    ]);
  });
});

test('discovery names the kinds, their scope and their short names', async () => {
  const { resources } = await target.api.get('/apis/fission.io/v1');
  const named = (name) => resources.find((resource) => resource.name === name);
  expect(resources.filter(({ name }) => !name.includes('/'))).toHaveLength(13);
  expect(named('functions')).toMatchObject({ kind: 'Function', namespaced: true, shortNames: ['fn'] });
  expect(named('fissiontenants').namespaced).toBe(false);
  expect([named('functions/status')?.kind, named('functionversions/status')]).toEqual(['Function', undefined]);
  expect((await target.api.get('/apis')).groups.map(({ name }) => name)).toContain('fission.io');
  expect(await target.api.get('/readyz')).toBe('ok');
});
