import { packages } from '@isomer/api';
import { archiveUrl, refreshKeyOf } from '@isomer/protocol/storage';
import { eventually } from '@isomer/service/testing';
import { expect, jest, test } from '@jest/globals';
import { defer, fileWith, kube, read, serverWith, sha256, startStorage } from './support.ts';

const namespace = 'default';

async function createPackage(name, archives) {
  defer(() => kube.delete(packages, { namespace, name }));
  return kube.create(packages, { metadata: { name, namespace }, spec: { environment: { namespace }, ...archives } });
}

/** Storage that prunes every 10 minutes. `passes` runs that many to their end. */
async function startPruning(graceMinutes) {
  const storage = await startStorage({ PRUNE_GRACE_MINUTES: String(graceMinutes) });
  const sleep = jest.spyOn(storage.clock, 'sleep');
  async function passes(count) {
    for (let pass = 0; pass < count; pass++) {
      sleep.mockClear();
      await storage.clock.advance(10 * 60_000);
      await eventually(() => expect(sleep).toHaveBeenCalled());
    }
    return storage.service.list(namespace);
  }
  return { ...storage, passes, upload: () => storage.service.upload(fileWith('code'), namespace) };
}

test('an upload goes only when no Package names it and the grace period is over', async () => {
  const { upload, passes } = await startPruning(35);
  const [source, deployment] = [await upload(), await upload(), await upload()];
  await createPackage('kept', { source: { url: source.url }, deployment: { url: deployment.url } });
  expect(await passes(3)).toHaveLength(3);
  expect(await passes(1)).toEqual([source.id, deployment.id].sort());
});

test('an upload for no namespace is kept by either form of its id, and by a use', async () => {
  const { passes, service, signed, url } = await startPruning(1);
  const send = async (init) => (await signed()(`${url}/v1/archive`, init)).json();
  const body = new FormData();
  body.set('uploadfile', new Blob(['code']), 'code.zip');
  const upload = async () => (await send({ method: 'POST', body, headers: { 'x-file-size': '4' } })).id;
  const [outer, inner, used] = [await upload(), await upload(), await upload(), await upload()];
  const asStored = inner.replace('/fission/fission-functions/', '_shared/');
  await createPackage('shared', { source: { url: archiveUrl(outer) }, deployment: { url: archiveUrl(asStored) } });
  await passes(1);
  await read(service, used, namespace);
  await passes(1);
  expect(await send()).toEqual([outer, inner, used].sort());
  await passes(2);
  expect(await send()).toEqual([outer, inner].sort());
});

test('an old archive outlives a Package that is deleted and made again, and a pass just after its use', async () => {
  const { upload, passes, service } = await startPruning(1);
  const { id, url } = await upload();
  expect(await passes(1)).toEqual([id]);
  await createPackage('again', { deployment: { url } });
  expect(await passes(2)).toEqual([id]);
  await kube.delete(packages, { namespace, name: 'again' });
  expect(await passes(1)).toEqual([id]);
  await read(service, id, namespace);
  expect(await passes(1)).toEqual([id]);
  expect(await passes(1)).toEqual([]);
});

test('an import stays while a Package names its URL, until a newer one replaces it', async () => {
  const origin = await serverWith((_, response) => response.end('code'));
  const { service, passes } = await startPruning(1);
  const [moving, pinned] = [`${origin.url}/moving`, `${origin.url}/pinned`];
  const pkg = await createPackage('moving', { deployment: { url: moving } });
  await createPackage('pinned', { deployment: { url: pinned, checksum: { type: 'sha256', sum: sha256('code') } } });
  const older = await service.importUrl({ url: moving, refreshKey: 'earlier', namespace });
  const exact = await service.importUrl({ url: pinned, sha256: sha256('code'), namespace });
  await service.importUrl({ url: `${origin.url}/unnamed`, refreshKey: 'a', namespace });
  await service.importUrl({ url: moving, refreshKey: 'a', namespace: 'other' });
  expect(await passes(2)).toEqual([older.id, exact.id].sort());
  expect(await service.list('other')).toEqual([]);
  const newer = await service.importUrl({ url: moving, refreshKey: refreshKeyOf(pkg), namespace });
  expect(await passes(2)).toEqual([newer.id, exact.id].sort());
});

test('nothing goes while the Packages cannot be listed', async () => {
  const { upload, passes } = await startPruning(1);
  const { id } = await upload();
  await passes(1);
  const list = jest.spyOn(kube, 'list').mockRejectedValue(new Error('The API server is down.'));
  expect(await passes(3)).toEqual([id]);
  list.mockRestore();
  expect(await passes(1)).toEqual([]);
});
