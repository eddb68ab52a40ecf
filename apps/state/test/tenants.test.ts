import { KEY_GENERATION_ANNOTATION, namespaces, tenants } from '@isomer/api';
import { createSigningFetch, deriveKey } from '@isomer/hmac-auth';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { STATE_NAMESPACE_HEADER } from '@isomer/protocol/state-api';
import { mastersOf } from '@isomer/protocol/tenancy';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import {
  api,
  callerOf,
  createFunction,
  credentials,
  deleteFunction,
  getFunction,
  gone,
  guarded,
  kube,
  masters,
  namespace,
  scopeOf,
  startState,
  store,
} from './support.ts';

const startDynamic = () => startState({ FISSION_TENANCY_MODE: 'dynamic', FISSION_RESOURCE_NAMESPACES: '' });
const answers = (call, expected) => eventually(async () => expect(await call()).toMatchObject(expected));
const query = (keyspace) => ({ 'scope-namespace': namespace, 'scope-keyspace': keyspace });
const userOf = (url, keyspace) =>
  callerOf(url, { headers: { [USER_TOKEN_HEADER]: api.token }, query: query(keyspace) });

function setConditions(types, name = namespace) {
  const holds = { status: 'True', reason: 'Test', message: '', lastTransitionTime: '2026-01-01T00:00:00Z' };
  return kube.patchStatus(tenants, { name }, { status: { conditions: types.map((type) => ({ type, ...holds })) } });
}

async function onboard(spec = {}, name = namespace) {
  await kube.create(tenants, { metadata: { name }, spec: { namespace: name, ...spec } });
  await setConditions(['Admitted'], name);
}

test('a namespace that leaves keeps its keys, and its next tenant has other tokens', async () => {
  await createFunction('cart');
  const { url, as } = await startDynamic();
  expect(await as('cart').put('k', 'v')).toMatchObject({ status: 403, error: expect.stringContaining('not serve') });
  expect((await getFunction('cart')).metadata.finalizers).toBeUndefined();
  await onboard();
  await guarded('cart');
  expect((await as('cart').put('k', 'v')).status).toBe(204);

  await kube.delete(tenants, { name: namespace });
  await answers(() => as('cart').get('k'), { status: 403, code: 'forbidden' });
  expect((await as('cart').delete('k')).status).toBe(403);
  expect((await userOf(url, 'cart').get('k')).status).toBe(403);

  const annotations = { [KEY_GENERATION_ANNOTATION]: '1' };
  await kube.patch(namespaces, { name: namespace }, { metadata: { annotations } });
  await onboard();
  const holder = (signers) => callerOf(url, { headers: credentials('cart', signers) });
  await answers(() => holder(mastersOf(masters, 1)).get('k'), { status: 200, text: 'v' });
  expect((await holder(mastersOf({ current: masters.previous }, 1)).get('k')).status).toBe(200);
  for (const stale of [masters, mastersOf(masters, 2)]) expect((await holder(stale).get('k')).status).toBe(403);
});

test('deleting a Function in a namespace that has left empties its keyspace alone, even after a restart', async () => {
  await onboard();
  const first = await startDynamic();
  const names = ['early', 'late', 'kept'];
  for (const name of names) {
    await createFunction(name);
    await guarded(name);
    await first.as(name).put('k', 'v');
  }
  await kube.delete(tenants, { name: namespace });
  await answers(() => first.as('kept').get('k'), { status: 403 });
  await deleteFunction('early');
  await gone('early');
  await first.stop();
  await deleteFunction('late');
  await startDynamic();
  await gone('late');
  expect(await Promise.all(names.map((name) => store.kv.list(scopeOf(name))))).toEqual([[], [], ['k']]);
  await kube.delete(namespaces, { name: namespace });
  await gone('kept');
});

test("suspension refuses a tenant's functions but not its users, until it ends", async () => {
  await Promise.all([onboard(), createFunction('cart')]);
  const { url, as } = await startDynamic();
  await as('cart').put('k', 'v');
  await kube.patch(tenants, { name: namespace }, { spec: { suspended: true } });
  await answers(() => as('cart').get('k'), { status: 403, code: 'tenant_suspended' });
  for (const refused of [as('cart').put('k', 'w'), as('cart').delete('k'), as('cart').list()]) {
    expect((await refused).code).toBe('tenant_suspended');
  }
  expect((await userOf(url, 'cart').get('k')).text).toBe('v');
  await kube.patch(tenants, { name: namespace }, { spec: { suspended: false } });
  await answers(() => as('cart').get('k'), { text: 'v', version: 1 });
});

test('a tenant whose storage is full can read and delete, but not write', async () => {
  await Promise.all([onboard({ quotas: { storedBytes: '1Ki' } }), createFunction('cart')]);
  const { url, as } = await startDynamic();
  const cart = as('cart');
  await cart.put('k', 'v');
  await setConditions(['Admitted', 'StorageFull']);
  await answers(() => cart.put('k', 'v'), { status: 429, error: expect.stringContaining('storedBytes of 1024') });
  for (const refusal of [await cart.cas('new', 0, 'v'), await userOf(url, 'cart').put('new', 'v')]) {
    expect(refusal.code).toBe('quota_stored_bytes');
    expect(['retry-after', 'x-isomer-limit'].map(refusal.header)).toEqual(['30', 'storedBytes']);
  }
  expect([(await cart.get('k')).text, (await cart.delete('k')).status, (await cart.list()).keys]).toEqual([
    'v',
    204,
    [],
  ]);
  await setConditions(['Admitted']);
  await answers(() => cart.put('k', 'v'), { status: 204 });
});

test("nothing that one tenant holds opens another's keyspace of the same name", async () => {
  const victim = `${namespace}-b`;
  await kube.create(namespaces, { metadata: { name: victim } });
  await Promise.all([onboard(), onboard({}, victim), createFunction('cart')]);
  const theirs = { ...scopeOf('cart'), namespace: victim };
  await store.kv.set(theirs, 'k', Buffer.from('secret'));
  const { url } = await startDynamic();
  const aimed = { ...query('cart'), 'scope-namespace': victim };

  const renamed = callerOf(url, { headers: { ...credentials('cart'), [STATE_NAMESPACE_HEADER]: victim } });
  expect(await renamed.put('k', 'mine')).toMatchObject({ status: 403, error: expect.stringContaining('not open') });
  expect((await callerOf(url, { headers: credentials('cart'), query: aimed }).get('k')).status).toBe(404);
  const token = Buffer.from(credentials('cart').authorization.slice('Bearer '.length), 'hex');
  for (const key of [token, ...['storagesvc', 'fetcher'].map((name) => deriveKey(masters.current, name, namespace))]) {
    expect((await callerOf(url, { send: createSigningFetch({ key, namespace }), query: aimed }).get('k')).status).toBe(
      401,
    );
  }
  expect(await store.kv.get(theirs, 'k')).toMatchObject({ version: 1 });
});
