import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { KEY_GENERATION_ANNOTATION, namespaces, packages, tenants } from '@isomer/api';
import { deriveKey, signRequest } from '@isomer/hmac-auth';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { mastersOf } from '@isomer/protocol/tenancy';
import { eventually } from '@isomer/service/testing';
import { expect, jest, test } from '@jest/globals';
import { UPLOADS_AT_ONCE } from '../src/intake.ts';
import {
  api,
  defer,
  filesIn,
  fileWith,
  kube,
  MIB,
  masters,
  newPath,
  read,
  serverWith,
  startStorage,
} from './support.ts';

const DYNAMIC = { FISSION_TENANCY_MODE: 'dynamic' };
const failsWith = (code, promise) => expect(promise).rejects.toMatchObject({ code });
const outcomeOf = (promise) => promise.then(() => 'stored').catch(({ code }) => code);
const setConditions = (name, types) => {
  const holds = { status: 'True', reason: 'Test', message: '', lastTransitionTime: '2026-01-01T00:00:00Z' };
  return kube.patchStatus(tenants, { name }, { status: { conditions: types.map((type) => ({ type, ...holds })) } });
};

let count = 0;
async function tenantWith(spec = {}) {
  const name = `tenant-${++count}`;
  await kube.create(namespaces, { metadata: { name } });
  await kube.create(tenants, { metadata: { name }, spec: { namespace: name, ...spec } });
  await setConditions(name, ['Admitted']);
  return name;
}

async function offboard(storage, name) {
  await kube.delete(tenants, { name });
  await eventually(() => failsWith('NAMESPACE_NOT_SERVED', storage.clientWith(storage.signed(name)).list(name)));
}

/** A request whose body is left to the test. */
function openPost(url, headers) {
  const outgoing = request(url, { method: 'POST', headers, agent: false }).on('error', () => {});
  defer(() => outgoing.destroy());
  outgoing.flushHeaders();
  const status = new Promise((resolve) => outgoing.once('response', (response) => resolve(response.statusCode)));
  return { outgoing, status };
}

/** A user's upload of four bytes, which stops after two. */
function stalledUpload({ url }, namespace) {
  const headers = {
    [USER_TOKEN_HEADER]: api.token,
    'content-type': 'multipart/form-data; boundary=b',
    'x-file-size': 4,
  };
  const { outgoing, status } = openPost(`${url}/v1/archive?namespace=${namespace}`, headers);
  outgoing.write('--b\r\nContent-Disposition: form-data; name="uploadfile"; filename="a"\r\n\r\nco');
  return () => outgoing.end('de\r\n--b--\r\n') && status;
}

test('only the service key counts and purges a namespace, with its imports and what Fission left', async () => {
  const [a, b] = [await tenantWith(), await tenantWith()];
  const fissions = newPath();
  mkdirSync(join(fissions, '_tenant_', a), { recursive: true });
  writeFileSync(join(fissions, '_tenant_', a, randomUUID()), 'old');
  const origin = await serverWith((_, response) => response.end('import'));
  const storage = await startStorage({ ...DYNAMIC, STORAGE_FISSION_DIRECTORY: fissions });
  const { service, user, clientWith, signed, url } = storage;
  const { id } = await user.upload(fileWith('code'), a);
  const theirs = await user.upload(fileWith('theirs'), b);
  await service.importUrl({ url: origin.url, refreshKey: 'k', namespace: a });
  for (const client of [user, clientWith(signed(a)), clientWith(signed(b))]) {
    await failsWith('FORBIDDEN', client.usage(a));
    await failsWith('FORBIDDEN', client.purge(a));
  }
  expect((await signed()(`${url}/v1/namespace`, { method: 'DELETE' })).status).toBe(400);
  expect(await service.usage(a)).toEqual({ bytes: 13, archives: expect.arrayContaining([{ id, size: 4 }]) });

  const finish = stalledUpload(storage, a);
  await eventually(() => expect(filesIn(storage.directory)).toHaveLength(4));
  expect(await service.purge(a)).toEqual({ archives: 3, bytes: 13 });
  expect(await finish()).toBe(503);
  expect(await service.usage(a)).toEqual({ bytes: 0, archives: [] });
  expect(await service.list(b)).toEqual([theirs.id]);
});

test("once its tenant is deleted, a namespace's archives can be exported and purged, but none added", async () => {
  const name = await tenantWith();
  const origin = await serverWith((_, response) => response.end('import'));
  const storage = await startStorage(DYNAMIC);
  const { service, user } = storage;
  const { id } = await user.upload(fileWith('code'), name);
  const finish = stalledUpload(storage, name);
  await eventually(() => expect(filesIn(storage.directory)).toHaveLength(2));
  await offboard(storage, name);
  expect(await finish()).toBe(403);
  await failsWith('NAMESPACE_NOT_SERVED', user.upload(fileWith('code'), name));
  await failsWith('NAMESPACE_NOT_SERVED', user.importUrl({ url: origin.url, namespace: name }));
  expect(origin.connections).toEqual([]);
  expect(await user.list(name)).toEqual([id]);
  expect(String(await read(user, id, name))).toBe('code');
  expect(await service.purge(name)).toEqual({ archives: 1, bytes: 4 });
});

test("a namespace's key is that of its generation, even for a request that began under the last", async () => {
  const [a, b] = [await tenantWith(), await tenantWith()];
  const { clientWith, signed, url, clock } = await startStorage(DYNAMIC);
  const holder = (namespace, generation, which = 'current') =>
    clientWith(signed(namespace, mastersOf(masters, generation)[which]));
  const [uri, body] = ['/v1/archive/import', Buffer.from('{}')];
  const signature = signRequest(deriveKey(masters.current, 'storagesvc', a), {
    method: 'POST',
    uri,
    body,
    now: clock.now(),
  });
  const slow = openPost(url + uri, { ...signature, 'x-fission-auth-namespace': a });
  const { id } = await holder(a, 0).upload(fileWith('code'), a);

  await kube.patch(namespaces, { name: a }, { metadata: { annotations: { [KEY_GENERATION_ANNOTATION]: '1' } } });
  await eventually(() => failsWith('UNAUTHORIZED', holder(a, 0).list(a)));
  slow.outgoing.end(body);
  expect(await slow.status).toBe(403);
  expect([await holder(a, 1).list(a), await holder(a, 1, 'previous').list(a)]).toEqual([[id], [id]]);
  for (const client of [holder(a, 2), holder(b, 1), holder(undefined, 1)])
    await failsWith('UNAUTHORIZED', client.list(a));
  await failsWith('FORBIDDEN', holder(b, 0).remove(id, a));
  await failsWith('ARCHIVE_NOT_FOUND', read(holder(b, 0), id, b));
});

test('parallel uploads and imports stay within storedBytes, and a deletion makes room', async () => {
  const [namespace, other] = [await tenantWith({ quotas: { storedBytes: '10' } }), await tenantWith()];
  const origin = await serverWith((_, response) => response.end('abc'));
  const { user, service, url, withToken } = await startStorage(DYNAMIC);
  const sixTimes = async (run) => (await Promise.all([1, 2, 3, 4, 5, 6].map((n) => outcomeOf(run(n))))).sort();
  const stored = (times) => [...Array(6 - times).fill('QUOTA_EXCEEDED'), ...Array(times).fill('stored')];
  const importing = (n) => service.importUrl({ url: origin.url, refreshKey: String(n), namespace });

  expect(await sixTimes(() => user.upload(fileWith('code'), namespace))).toEqual(stored(2));
  await user.remove((await user.list(namespace))[0], namespace);
  expect(await sixTimes(importing)).toEqual(stored(2));
  expect((await service.usage(namespace)).bytes).toBe(10);

  const body = new FormData();
  body.set('uploadfile', new Blob([Buffer.alloc(2 * MIB)]));
  const init = { method: 'POST', body, headers: { 'x-file-size': String(2 * MIB) } };
  const refusal = await withToken(api.token)(`${url}/v1/archive?namespace=${namespace}`, init);
  expect([refusal.status, refusal.headers.get('retry-after')]).toEqual([429, '30']);
  expect((await refusal.json()).message).toContain('storedBytes');
  expect(await sixTimes(() => user.upload(fileWith('code'), other))).toEqual(stored(6));
});

test('a tenant that is full of other things adds nothing, and still gets what it has imported', async () => {
  const namespace = await tenantWith({ quotas: { storedBytes: '1Gi' } });
  const origin = await serverWith((_, response) => response.end('abc'));
  const { user, service } = await startStorage(DYNAMIC);
  const known = { url: origin.url, refreshKey: 'known', namespace };
  const imported = await service.importUrl(known);
  await setConditions(namespace, ['Admitted', 'StorageFull']);
  await eventually(() => failsWith('QUOTA_EXCEEDED', user.upload(fileWith('code'), namespace)));
  await failsWith('QUOTA_EXCEEDED', service.importUrl({ ...known, refreshKey: 'new' }));
  expect(await service.importUrl(known)).toEqual(imported);
  expect(String(await read(user, imported.id, namespace))).toBe('abc');
  await user.remove(imported.id, namespace);
});

test("one tenant's stalled uploads leave room for another's", async () => {
  const [a, b] = [await tenantWith(), await tenantWith()];
  const storage = await startStorage(DYNAMIC);
  const [finish] = Array.from({ length: UPLOADS_AT_ONCE.perTenant }, () => stalledUpload(storage, a));
  await eventually(() => expect(filesIn(storage.directory)).toHaveLength(UPLOADS_AT_ONCE.perTenant));
  await failsWith('STORAGE_BUSY', storage.user.upload(fileWith('code'), a));
  await storage.user.upload(fileWith('code'), b);
  expect(await finish()).toBe(200);
  await storage.user.upload(fileWith('code'), a);
});

test('one address cannot fill the spool with bodies whose signature is still to be checked', async () => {
  const name = await tenantWith();
  const { url, clock, service } = await startStorage(DYNAMIC);
  const signature = signRequest(Buffer.alloc(32), { method: 'POST', uri: '/v1/archive', now: clock.now() });
  const open = () => openPost(`${url}/v1/archive`, { ...signature, 'content-length': 256 * MIB });
  const requests = Array.from({ length: 5 }, open);
  expect(await Promise.race(requests.map(({ status }) => status))).toBe(503);
  expect(await service.list(name)).toEqual([]);
  for (const { outgoing } of requests) outgoing.destroy();
  await eventually(() => service.upload(fileWith('code'), name));
});

test("pruning spares a stopped tenant's archives, and no tenant's Package keeps another's", async () => {
  const names = [await tenantWith(), await tenantWith({ suspended: true }), await tenantWith(), await tenantWith()];
  const [left, suspended, a, b] = names;
  const storage = await startStorage({ ...DYNAMIC, PRUNE_GRACE_MINUTES: '1' });
  const upload = (namespace) => storage.service.upload(fileWith('code'), namespace);
  const name = (namespace, { url }) =>
    kube.create(packages, {
      metadata: { name: 'p', namespace },
      spec: { environment: { namespace }, deployment: { url } },
    });
  for (const namespace of [left, suspended, b]) await name(namespace, await upload(namespace));
  for (const namespace of [left, suspended]) await upload(namespace);
  await name(a, await upload(b));
  await offboard(storage, left);
  const remaining = () => Promise.all(names.map(async (namespace) => (await storage.user.list(namespace)).length));
  const sleep = jest.spyOn(storage.clock, 'sleep');
  for (let pass = 0; pass < 3; pass++) {
    sleep.mockClear();
    await storage.clock.advance(10 * 60_000);
    await eventually(() => expect(sleep.mock.calls.map(([ms]) => ms)).toContain(10 * 60_000));
  }
  expect(await remaining()).toEqual([2, 2, 0, 1]);
});
