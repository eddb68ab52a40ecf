import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { configMaps, namespaces, secrets } from '@isomer/api';
import { eventually, ManualClock } from '@isomer/service/testing';
import { expect, jest, test } from '@jest/globals';
import { type KubeClient, WatchCache } from '../src/index.ts';
import { SharedWatches } from '../src/shared-watches.ts';
import {
  clientFor,
  configMap,
  defer,
  recordingLogger,
  ref,
  startCluster,
  startScriptedServer,
} from './support/fixtures.ts';

function cacheOn(client: KubeClient, options = {}, resource = configMaps) {
  const logger = recordingLogger();
  const cache = new WatchCache(client, resource, { log: logger.log, ...options });
  const heard: string[] = [];
  cache.onChange((key, current, previous) => {
    heard.push(`${key} ${previous?.data?.value ?? 'none'} -> ${current?.data?.value ?? 'none'}`);
  });
  const stop = new AbortController();
  defer(() => stop.abort());
  const [lists, watches] = [jest.spyOn(client, 'snapshot'), jest.spyOn(client, 'watch')];
  return { cache, heard, logger, stop, lists, watches, start: () => cache.start(stop.signal) };
}

test('it holds the first list when started, then follows every change', async () => {
  const { client, admin } = await startCluster({ limits: { pageItems: 1 } });
  await admin.create(configMaps, configMap('a'));
  await admin.create(configMaps, configMap('b'));
  const { cache, heard, start } = cacheOn(client);
  await start();
  expect(heard).toEqual(['default/a none -> 1', 'default/b none -> 1']);

  await admin.patch(configMaps, ref('a'), { data: { value: '2' } });
  await admin.delete(configMaps, ref('b'));
  await eventually(() => expect(heard.slice(2)).toEqual(['default/a 1 -> 2', 'default/b 1 -> none']));
  expect([...cache.values()]).toEqual([await admin.get(configMaps, ref('a'))]);
});

test('a namespace that is not served is left out of the list and of the watch', async () => {
  const { client, admin } = await startCluster();
  const foreign = (name) => ({ metadata: { namespace: 'other', name } });
  await admin.create(namespaces, { metadata: { name: 'other' } });
  await admin.create(configMaps, foreign('listed'));
  const { heard, start } = cacheOn(client, { servesNamespace: (name) => name === 'default' });
  await start();
  await admin.create(configMaps, foreign('watched'));
  await admin.create(configMaps, configMap('a'));
  await eventually(() => expect(heard).toEqual(['default/a none -> 1']));
});

test('an object that stops matching the selector leaves', async () => {
  const { client, admin } = await startCluster();
  await admin.create(configMaps, configMap('a'));
  const { cache, start } = cacheOn(client, { labelSelector: 'in=yes', namespace: 'default' });
  await start();
  expect(cache.size).toBe(0);
  await admin.patch(configMaps, ref('a'), { metadata: { labels: { in: 'yes' } } });
  await eventually(() => expect(cache.size).toBe(1));
  await admin.patch(configMaps, ref('a'), { metadata: { labels: { in: 'no' } } });
  await eventually(() => expect(cache.size).toBe(0));
});

test('through an outage it keeps its objects, and then resumes without a list', async () => {
  const { client, admin, proxy } = await startCluster();
  await admin.create(configMaps, configMap('a'));
  const { cache, heard, logger, lists, start } = cacheOn(client);
  await start();

  proxy.goDown();
  await admin.patch(configMaps, ref('a'), { data: { value: '2' } });
  await admin.patch(configMaps, ref('a'), { data: { value: '3' } });
  await eventually(() => expect(logger.at('warn')).not.toEqual([]));
  expect(cache.get('default/a')?.data).toEqual({ value: '1' });

  proxy.recover();
  await eventually(() => expect(heard.slice(1)).toEqual(['default/a 1 -> 2', 'default/a 2 -> 3']));
  expect(lists).toHaveBeenCalledTimes(1);
});

test('when its place in the history has gone, it lists again and tells only the difference', async () => {
  const { client, admin, proxy } = await startCluster({ limits: { historyChanges: 2 } });
  for (const name of ['changed', 'deleted', 'remade', 'same']) await admin.create(configMaps, configMap(name));
  const { heard, lists, start } = cacheOn(client);
  await start();
  heard.length = 0;

  proxy.goDown();
  await admin.patch(configMaps, ref('changed'), { data: { value: '2' } });
  await admin.delete(configMaps, ref('deleted'));
  await admin.delete(configMaps, ref('remade'));
  await admin.create(configMaps, configMap('remade', '2'));
  await admin.create(configMaps, configMap('new'));
  proxy.recover();

  await eventually(() => expect(heard).toHaveLength(5));
  expect(heard).toEqual([
    'default/deleted 1 -> none',
    'default/changed 1 -> 2',
    'default/new none -> 1',
    'default/remade 1 -> none',
    'default/remade none -> 2',
  ]);
  expect(lists).toHaveBeenCalledTimes(2);
});

test('it follows a server that comes back with an empty database', async () => {
  const { api, directory, client, admin } = await startCluster();
  for (const name of 'abc') await admin.create(configMaps, configMap(name));
  const { cache, start } = cacheOn(client);
  await start();
  await api.close();
  for (const file of await readdir(directory)) if (file.startsWith('resources.db')) await rm(join(directory, file));
  await startCluster({ directory, port: api.port });
  await eventually(() => expect(cache.size).toBe(0));
});

test('it gives up on a connection that has gone silent', async () => {
  const { client, admin, proxy } = await startCluster();
  const clock = new ManualClock();
  const { cache, watches, start } = cacheOn(client, { clock });
  await start();
  await admin.create(configMaps, configMap('before'));
  await eventually(() => expect(cache.size).toBe(1));

  proxy.muteOpenConnections();
  await admin.create(configMaps, configMap('after'));
  await clock.advance(59_000);
  expect(watches).toHaveBeenCalledTimes(1);
  // An idle connection in the pool may be dead too, which costs one more silence.
  await eventually(async () => {
    await clock.advance(5000);
    expect(cache.size).toBe(2);
  });
});

test('a bookmark moves the point from which the next watch starts', async () => {
  const serverClock = new ManualClock();
  const { client, admin } = await startCluster({ clock: serverClock });
  const { cache, heard, watches, start } = cacheOn(client);
  await start();
  await admin.create(configMaps, configMap('a'));
  await eventually(() => expect(cache.size).toBe(1));
  const { metadata } = await admin.create(secrets, { metadata: ref('of-another-kind') });

  await serverClock.advance(45_000);
  await eventually(() => expect(watches).toHaveBeenCalledTimes(2));
  expect(watches.mock.lastCall?.[1]).toMatchObject({ resourceVersion: metadata.resourceVersion });
  expect(heard).toHaveLength(1);
});

test('it backs off from a server that ends each watch at once', async () => {
  const server = await startScriptedServer((request, response) =>
    response.end(request.url?.includes('watch=') ? '' : '{"metadata":{"resourceVersion":"1"},"items":[]}'),
  );
  const clock = new ManualClock();
  const pauses: number[] = [];
  clock.sleep = (ms) => (pauses.push(ms) < 12 ? Promise.resolve() : new Promise(() => {}));
  const { logger, start } = cacheOn(clientFor({ server }), { clock });
  await start();

  await eventually(() => expect(pauses).toHaveLength(12));
  expect(pauses[0]).toBeLessThanOrEqual(100);
  expect(pauses[11]).toBeGreaterThanOrEqual(5000);
  expect(Math.max(...pauses)).toBeLessThanOrEqual(10_000);
  expect(logger.at('warn').map(({ failures }) => failures)).toEqual([2, 4, 8]);
});

test.each([
  ['an error', '{"type":"ERROR","object":{"kind":"Status","code":500,"message":"cannot decode"}}\n'],
  ['garbage', 'garbage\n'],
])('it lists again when every watch from its place gives %s', async (_, answer) => {
  let version = 0;
  const server = await startScriptedServer((request, response) => {
    if (request.url?.includes('watch=')) return void response.end(answer);
    const items = version++ === 0 ? [] : [configMap('late')];
    response.end(JSON.stringify({ metadata: { resourceVersion: String(version) }, items }));
  });
  const { heard, start } = cacheOn(clientFor({ server }));
  await start();
  await eventually(() => expect(heard).toEqual(['default/late none -> 1']));
});

test('start waits for a server that is down, says why, and can be abandoned', async () => {
  const { client, proxy } = await startCluster();
  proxy.goDown();
  const [patient, impatient] = [cacheOn(client), cacheOn(client)];
  const [synced, abandoned] = [patient.start(), impatient.start().catch((reason) => reason)];
  await eventually(() => expect(patient.logger.at('warn')[0]?.error).toMatch(/Cannot reach the API server/));

  impatient.stop.abort('enough');
  expect(await abandoned).toBe('enough');
  proxy.recover();
  await synced;
});

test('a listener that throws is logged, and harms neither the watch nor other listeners', async () => {
  const { client, admin } = await startCluster();
  await admin.create(configMaps, configMap('a'));
  const { cache, logger, watches, start } = cacheOn(client);
  const later = jest.fn();
  cache.onChange(() => {
    throw new Error('oops');
  });
  cache.onChange(later);
  await start();
  await admin.create(configMaps, configMap('b'));

  await eventually(() => expect(later).toHaveBeenCalledTimes(2));
  expect(logger.at('error').map(({ key }) => key)).toEqual(['default/a', 'default/b']);
  expect(watches).toHaveBeenCalledTimes(1);
});

test("in metadata-only mode it sees a Secret change, but never the Secret's values", async () => {
  const { client, admin } = await startCluster();
  await admin.create(secrets, { metadata: ref('db'), data: { value: btoa('one') } });
  const { cache, heard, start } = cacheOn(client, { metadataOnly: true }, secrets);
  await start();
  const { metadata } = await admin.patch(secrets, ref('db'), { data: { value: btoa('two') } });

  await eventually(() => expect(cache.get('default/db')).toEqual({ apiVersion: 'v1', kind: 'Secret', metadata }));
  expect(heard).toEqual(['default/db none -> none', 'default/db none -> none']);
});

test('once stopped it hears nothing more', async () => {
  const { client, admin } = await startCluster();
  const [stopped, running] = [cacheOn(client), cacheOn(client)];
  await Promise.all([stopped.start(), running.start()]);
  stopped.stop.abort();
  await admin.create(configMaps, configMap('a'));
  await eventually(() => expect(running.heard).toHaveLength(1));
  expect([...stopped.heard, ...stopped.logger.lines]).toEqual([]);
});

test("a namespace's objects are found through changes, and through its leaving and coming back", async () => {
  const { client, admin } = await startCluster();
  await admin.create(namespaces, { metadata: { name: 'other' } });
  await admin.create(configMaps, { metadata: { namespace: 'other', name: 'x' } });
  await admin.create(configMaps, configMap('a'));
  const served = new Set(['default', 'other']);
  let tell: (namespace: string) => void;
  const { cache, start } = cacheOn(client, {
    tenancy: { serves: (name) => served.has(name), onChange: (listener) => (tell = listener) },
  });
  const names = (namespace) => cache.valuesIn(namespace).map(({ metadata }) => metadata.name);
  expect(names('default')).toEqual([]);
  await start();
  expect([names('default'), names('other')]).toEqual([['a'], ['x']]);
  await admin.create(configMaps, configMap('b'));
  await admin.delete(configMaps, ref('a'));
  await eventually(() => expect(names('default')).toEqual(['b']));
  served.delete('other');
  tell('other');
  expect([names('other'), cache.size]).toEqual([[], 1]);
  served.add('other');
  tell('other');
  expect(names('other')).toEqual(['x']);
});

test("a cluster's managedFields are not kept", async () => {
  const { client } = await startCluster();
  const { cache, lists, start } = cacheOn(client);
  const metadata = { namespace: 'default', name: 'a', resourceVersion: '1' };
  lists.mockResolvedValueOnce({
    items: [{ metadata: { ...metadata, managedFields: [{}] }, data: {} }],
    resourceVersion: '1',
  });
  await start();
  expect(cache.get('default/a')).toEqual({ metadata, data: {} });
});

async function sharingCluster() {
  const cluster = await startCluster();
  await cluster.admin.create(configMaps, configMap('a'));
  return { ...cluster, client: Object.assign(cluster.client, { sharedWatches: new SharedWatches() }) };
}

test('caches that share have one list, one watch and one copy, whenever they join', async () => {
  const { client, admin } = await sharingCluster();
  const [first, second, late] = [cacheOn(client), cacheOn(client), cacheOn(client)];
  const none = cacheOn(client, { servesNamespace: () => false });
  await Promise.all([first.start(), second.start(), none.start()]);
  await admin.patch(configMaps, ref('a'), { data: { value: '2' } });
  await eventually(() => expect(second.heard).toEqual(['default/a none -> 1', 'default/a 1 -> 2']));
  await late.start();
  expect(late.cache.get('default/a')).toBe(first.cache.get('default/a'));

  first.stop.abort();
  await admin.delete(configMaps, ref('a'));
  await eventually(() => expect(late.heard).toEqual(['default/a none -> 2', 'default/a 2 -> none']));
  expect([first.heard.length, second.heard.length, none.heard.length]).toEqual([2, 3, 0]);
  expect([first.lists.mock.calls.length, first.watches.mock.calls.length]).toEqual([1, 1]);
});

test('a shared watch ends with its last cache, and the next cache lists afresh', async () => {
  const { client } = await sharingCluster();
  const [hasty, first, next] = [cacheOn(client), cacheOn(client), cacheOn(client)];
  const starts = [hasty.start(), first.start()];
  hasty.stop.abort(new Error('no longer wanted'));
  await expect(starts[0]).rejects.toThrow('no longer wanted');
  await starts[1];
  expect([hasty.heard, first.heard]).toEqual([[], ['default/a none -> 1']]);
  first.stop.abort();
  expect(first.watches.mock.calls[0][1].signal.aborted).toBe(true);
  await next.start();
  expect([next.cache.size, next.lists.mock.calls.length]).toEqual([1, 2]);
});

test('caches that select or keep something else do not share', async () => {
  const { client } = await sharingCluster();
  const trim = ({ metadata }) => ({ metadata });
  const all = [{}, { metadataOnly: true }, { trim }, { labelSelector: 'in=yes' }, { namespace: 'other' }].map(
    (options) => cacheOn(client, options),
  );
  for (const { start } of all) await start();
  expect(all.map(({ heard }) => heard.join())).toEqual([
    'default/a none -> 1',
    'default/a none -> none',
    'default/a none -> none',
    '',
    '',
  ]);
  expect(all[0].lists).toHaveBeenCalledTimes(all.length);
});
