import { configMaps, ENABLED_LABEL, KEY_GENERATION_ANNOTATION, namespaces, tenants } from '@isomer/api';
import { silentLogger as log } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { expect, jest, test } from '@jest/globals';
import { Tenancy, WatchCache, writeConditions } from '../src/index.ts';
import { defer, startCluster } from './support/fixtures.ts';

async function follow(mode, listed = [], where = { POD_NAMESPACE: 'fission' }) {
  const { client, admin } = await startCluster();
  const stop = new AbortController();
  defer(() => stop.abort());
  // A test can hold one kind's events back, to put the other's watch ahead.
  const lags = new Map();
  const watch = client.watch.bind(client);
  const watches = jest.spyOn(client, 'watch').mockImplementation(async function* (kind, options) {
    for await (const event of watch(kind, options)) yield await Promise.resolve(lags.get(kind)).then(() => event);
  });
  function lag(kind) {
    const { promise, resolve } = Promise.withResolvers<void>();
    lags.set(kind, promise);
    return resolve;
  }
  const settings = { FISSION_TENANCY_MODE: mode, FISSION_RESOURCE_NAMESPACES: listed, ...where };
  const tenancy = new Tenancy({ client, settings, log });
  const heard: string[] = [];
  tenancy.onChange((namespace) => heard.push(namespace));
  await tenancy.start(stop.signal);
  const claim = (name, spec = {}) =>
    admin.create(tenants, { metadata: { name, finalizers: ['example.com/hold'] }, spec: { namespace: name, ...spec } });
  const grant = (tenant) =>
    writeConditions(admin, tenants, tenant, [{ type: 'Admitted', status: 'True', reason: 'NamespaceGranted' }]);
  async function admit(tenant) {
    const metadata = { name: tenant.spec.namespace };
    if (!(await admin.get(namespaces, metadata))) await admin.create(namespaces, { metadata });
    await grant(tenant);
  }
  const label = (name, enabled) =>
    admin.patch(namespaces, { name }, { metadata: { labels: { [ENABLED_LABEL]: enabled } } });
  const becomes = (namespace, isServed) => eventually(() => expect(tenancy.serves(namespace)).toBe(isServed));
  return { client, admin, signal: stop.signal, watches, lag, tenancy, heard, claim, grant, admit, label, becomes };
}

test('the static mode watches nothing and serves the list', async () => {
  const { tenancy, watches } = await follow(undefined, ['default']);
  expect(['default', 'acme'].map(tenancy.serves)).toEqual([true, false]);
  expect(watches).not.toHaveBeenCalled();
});

test('the dynamic mode serves a tenant from its admission to the start of its deletion', async () => {
  const { admin, tenancy, heard, claim, admit, becomes } = await follow('dynamic', ['default']);
  await claim('waiting');
  await admit(await claim('acme', { quotas: { functions: 3 } }));
  await becomes('acme', true);
  expect(['default', 'waiting', 'other'].map(tenancy.serves)).toEqual([true, false, false]);
  const settings = tenancy.tenantOf('acme');
  expect(settings).toMatchObject({ name: 'acme', quotas: { functions: 3 } });

  // Neither a count nor a younger claim changes anything.
  const usage = { storedBytes: 1, countedAt: '2026-01-01T00:00:00Z' };
  await admin.patchStatus(tenants, { name: 'acme' }, { status: { usage } });
  await admit(await claim('younger', { namespace: 'acme' }));
  await admit(await claim('default'));
  await eventually(() => expect([...new Set(heard)]).toEqual(['acme', 'default']));
  expect(tenancy.tenantOf('acme')).toBe(settings);

  for (const name of ['default', 'acme']) await admin.delete(tenants, { name });
  await becomes('acme', false);
  expect([tenancy.serves('default'), tenancy.tenants()]).toEqual([true, []]);
});

test('on a cluster, a purged name is not served until it has a tenant and that tenant its keys', async () => {
  const { admin, tenancy, claim, grant, becomes } = await follow('cluster');
  expect(['purged', 'fission', 'kube-system'].map(tenancy.serves)).toEqual([false, false, false]);
  await grant(await claim('purged'));
  await eventually(() => expect(tenancy.tenantOf('purged')).toBeDefined());
  expect(tenancy.serves('purged')).toBe(false);
  await admin.create(namespaces, { metadata: { name: 'purged', annotations: { [KEY_GENERATION_ANNOTATION]: '2' } } });
  await becomes('purged', true);
  await admin.delete(namespaces, { name: 'purged' });
  await becomes('purged', false);
  expect(tenancy.keyGenerationOf('purged')).toBe(2);
});

test("a tenant has its own keys even before its Namespace's annotation is heard of", async () => {
  const { admin, tenancy, claim, admit, becomes } = await follow('dynamic');
  await claim('reused');
  await admit(await admin.patchStatus(tenants, { name: 'reused' }, { status: { keyGeneration: 2 } }));
  await becomes('reused', true);
  expect(tenancy.keyGenerationOf('reused')).toBe(2);
});

test('in standalone, a namespace is never open while its tenant comes or goes, whichever watch is ahead', async () => {
  const { client, admin, tenancy, lag, claim, admit, label, becomes } = await follow('cluster', [], {});
  await admin.create(namespaces, { metadata: { name: 'shop', labels: { [ENABLED_LABEL]: 'false' } } });
  await becomes('shop', false);
  let wasOpen = false;
  tenancy.onChange(() => {
    wasOpen ||= tenancy.serves('shop') && !tenancy.tenantOf('shop');
  });

  const hearTenants = lag(tenants);
  const lists = jest.spyOn(client, 'list');
  const tenant = await claim('shop', { requireApiKey: true });
  await label('shop', null);
  await eventually(() => expect(lists).toHaveBeenCalled());
  await lists.mock.results[0].value;
  hearTenants();
  await admit(tenant);
  await becomes('shop', true);

  const hearNamespaces = lag(namespaces);
  await admin.delete(tenants, { name: 'shop' });
  await label('shop', 'false');
  await admin.patch(tenants, { name: 'shop' }, { metadata: { finalizers: null } });
  await claim('guarded', { requireApiKey: true });
  await becomes('guarded', false);
  hearNamespaces();
  expect(wasOpen).toBe(false);
  await label('shop', null);
  await becomes('shop', true);
});

test('in standalone, the cluster mode serves all but those that opt out', async () => {
  const { admin, tenancy, claim, admit, becomes } = await follow('cluster', [], {});
  const marks = { labels: { [ENABLED_LABEL]: 'false' }, annotations: { [KEY_GENERATION_ANNOTATION]: '2' } };
  await admin.create(namespaces, { metadata: { name: 'left', ...marks } });
  await becomes('left', false);
  expect(['left', 'any'].map((name) => tenancy.keyGenerationOf(name))).toEqual([2, 0]);
  // A namespace that has had a tenant waits for the next one's terms. Any other is served while it gets its first.
  const returning = await claim('left');
  await claim('any');
  await admit(await claim('later'));
  await eventually(() => expect(tenancy.tenantOf('later')).toBeDefined());
  const unlabelled = { labels: { [ENABLED_LABEL]: null }, annotations: { [KEY_GENERATION_ANNOTATION]: '3' } };
  await admin.patch(namespaces, { name: 'left' }, { metadata: unlabelled });
  await eventually(() => expect(tenancy.keyGenerationOf('left')).toBe(3));
  expect(['left', 'any'].map(tenancy.serves)).toEqual([false, true]);
  await admit(returning);
  await becomes('left', true);

  await admit(await claim('leaving'));
  await admin.delete(tenants, { name: 'leaving' });
  await becomes('leaving', false);
});

test("a cache that follows it shows a namespace's latest objects only while that is served", async () => {
  const { client, admin, signal, tenancy, claim, admit } = await follow('dynamic', ['default']);
  const put = (name, namespace = 'acme') =>
    admin.create(configMaps, { metadata: { namespace, name }, data: { v: '1' } });
  await admin.create(namespaces, { metadata: { name: 'acme' } });
  await put('listed');
  await put('gone');
  const cache = new WatchCache(client, configMaps, { log, tenancy });
  const heard: string[] = [];
  cache.onChange((key, now, before) => heard.push(`${key} ${before?.data.v ?? '-'} ${now?.data.v ?? '-'}`));
  await cache.start(signal);
  await admin.patch(configMaps, { namespace: 'acme', name: 'listed' }, { data: { v: '2' } });
  await admin.delete(configMaps, { namespace: 'acme', name: 'gone' });
  await put('watched');
  await put('mark', 'default');
  const hears = (...lines) => eventually(() => expect(heard).toEqual(lines)).then(() => heard.splice(0));
  await hears('default/mark - 1');

  const lists = jest.spyOn(client, 'snapshot');
  await admit(await claim('acme'));
  await hears('acme/listed - 2', 'acme/watched - 1');
  await admin.delete(tenants, { name: 'acme' });
  await hears('acme/listed 2 -', 'acme/watched 1 -');
  expect(cache.size).toBe(1);
  await admin.patch(tenants, { name: 'acme' }, { metadata: { finalizers: null } });
  await admit(await claim('acme'));
  await hears('acme/listed - 2', 'acme/watched - 1');
  expect(lists).not.toHaveBeenCalled();
});
