import { randomBytes } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { archiveIdOf, archiveUrl } from '@isomer/protocol/storage';
import { createStorageClient } from '@isomer/protocol/storage-client';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { api, filesIn, fileWith, MIB, newPath, read, serverWith, sha256, startStorage } from './support.ts';

function form(content, { field = 'uploadfile', size = String(content.length) } = {}) {
  const body = new FormData();
  body.set('note', 'ignored');
  body.set(field, new Blob([content]), 'code.zip');
  return { method: 'POST', body, headers: size ? { 'x-file-size': size } : {} };
}

test.each([
  ['service', 0],
  ['service', 3 * MIB],
  ['user', 3 * MIB],
])('a %s stores, lists, reads and removes %i bytes', async (caller, size) => {
  const { [caller]: client, directory } = await startStorage();
  const content = randomBytes(size);
  const { id, ...stored } = await client.upload(fileWith(content), 'team');
  expect(stored).toEqual({ url: archiveUrl(id), sha256: sha256(content), size });
  expect(await client.list('team')).toEqual([id]);
  expect((await read(client, id)).equals(content)).toBe(true);
  await client.remove(id, 'team');
  await expect(read(client, id)).rejects.toMatchObject({ code: 'ARCHIVE_NOT_FOUND' });
  expect(filesIn(directory)).toEqual([]);
});

test("Fission's requests get Fission's answers", async () => {
  const { url, signed } = await startStorage();
  const send = (query, init) => signed()(`${url}/v1/archive${query}`, init);
  const { id } = await (await send('', form('code'))).json();
  // Its CLI saves a download under the rest of the id.
  expect(id).toMatch(/^\/fission\/fission-functions\/[^/]+$/);
  const query = `?id=${encodeURIComponent(id)}`;
  expect(await (await send('')).json()).toEqual([id]);
  expect(await (await send(query)).text()).toBe('code');
  expect((await send(query, { method: 'HEAD' })).headers.get('x-fission-storagetype')).toBe('local');
  const statuses = [];
  for (const [method, suffix] of [
    ['HEAD', ''],
    ['DELETE', query],
    ['DELETE', query],
    ['HEAD', query],
    ['GET', query],
  ]) {
    statuses.push((await send(suffix, { method })).status);
  }
  expect(statuses).toEqual([400, 200, 400, 404, 404]);
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
});

const cutShort = {
  method: 'POST',
  headers: { 'content-type': 'multipart/form-data; boundary=b', 'x-file-size': '4' },
  body: '--b\r\nContent-Disposition: form-data; name="uploadfile"; filename="a"\r\n\r\ncode',
};

test.each([
  [/X-File-Size/, form('code', { size: '' })],
  [/the 3 bytes/, form('code', { size: '3' })],
  [/the 5 bytes/, form('code', { size: '5' })],
  [/"uploadfile"/, form('code', { field: 'file' })],
  [/multipart form/, { method: 'POST', headers: { 'x-file-size': '4' }, body: 'code' }],
  [/Unexpected end/, cutShort],
  [/Unexpected end/, { ...cutShort, body: `--b--\r\n--b\r\n${cutShort.body}` }],
])('a bad upload gets 400 %s, and leaves nothing', async (message, init) => {
  const { url, signed, withToken, directory } = await startStorage();
  for (const send of [signed(), withToken(api.token)]) {
    const response = await send(`${url}/v1/archive?namespace=team`, init);
    expect([response.status, (await response.json()).message]).toEqual([400, expect.stringMatching(message)]);
  }
  expect(filesIn(directory)).toEqual([]);
});

test('whatever order the pieces of a form come in, it is answered and no partial file is left', async () => {
  const { url, withToken, directory } = await startStorage();
  const part = `${cutShort.body}\r\n`;
  const pieces = [
    part,
    part.replace('uploadfile', 'other'),
    part.replace('\r\n\r\ncode', ''),
    '--b--\r\n',
    '--b',
    '\r\n',
  ];
  const isAnswered = async (chosen) => {
    const response = await withToken(api.token)(`${url}/v1/archive?namespace=team`, {
      ...cutShort,
      body: chosen.join(''),
    });
    expect([200, 400]).toContain(response.status);
    await response.text();
  };
  await fc.assert(fc.asyncProperty(fc.array(fc.constantFrom(...pieces), { maxLength: 5 }), isAnswered));
  expect(filesIn(join(directory, '_partial'))).toEqual([]);
});

test.each(['service', 'user'])('a %s may fill the size limit, and is told clearly when past it', async (caller) => {
  const { [caller]: client, directory } = await startStorage({ STORAGE_MAX_ARCHIVE_SIZE_MIB: '1' });
  await client.upload(fileWith(Buffer.alloc(MIB)), 'team');
  for (const size of [MIB + 1, 80 * MIB]) {
    await expect(client.upload(fileWith(Buffer.alloc(size)), 'team')).rejects.toMatchObject({
      code: 'ARCHIVE_TOO_LARGE',
      message: expect.stringContaining('1 MiB'),
    });
  }
  expect(filesIn(directory)).toHaveLength(1);
});

test('hanging up halfway leaves no partial file', async () => {
  const { url, directory } = await startStorage();
  const headers = { ...cutShort.headers, 'x-file-size': '100', 'x-isomer-token': api.token };
  const upload = request(`${url}/v1/archive?namespace=team`, { method: 'POST', headers }).on('error', () => {});
  upload.write(cutShort.body);
  await eventually(() => expect(filesIn(directory)).toHaveLength(1));
  upload.destroy();
  await eventually(() => expect(filesIn(directory)).toEqual([]));
});

test('archives and their metrics survive a restart', async () => {
  const first = await startStorage();
  const { id, url } = await first.service.upload(fileWith('code'), 'team');
  await first.stop();
  const { service, registry } = await startStorage({ STORAGE_DIRECTORY: first.directory });
  expect(await service.importUrl({ url, namespace: 'team' })).toEqual({ id, sha256: sha256('code'), size: 4 });
  const metrics = await registry.metrics();
  expect(metrics).toMatch(/^fission_archives 1$/m);
  expect(metrics).toMatch(/^fission_archive_memory_bytes 4$/m);
  expect(metrics).toMatch(/^http_requests_total\{path="\/v1\/archive",method="HEAD".*code="200"\} 1$/m);
});

test('a download that rotted on disk, or was cut, leaves no file', async () => {
  const { service, directory } = await startStorage();
  const { id } = await service.upload(fileWith('code'), 'team');
  const [{ parentPath, name }] = filesIn(directory);
  writeFileSync(join(parentPath, name), 'c0de');
  const to = newPath();
  await expect(service.download(id, to, { namespace: 'team' })).rejects.toMatchObject({ code: 'CHECKSUM_MISMATCH' });

  const { url } = await serverWith((_, response) =>
    response.writeHead(200, { 'content-length': 9 }).write('half', () => response.destroy()),
  );
  await expect(createStorageClient({ url, fetch }).download(id, to, { namespace: 'team' })).rejects.toMatchObject({
    code: 'STORAGE_UNREACHABLE',
  });
  expect(existsSync(to)).toBe(false);
});

test('a stopped service, and a folder that cannot be used, are named', async () => {
  const { service, stop, url } = await startStorage();
  await stop();
  await expect(service.list('team')).rejects.toMatchObject({
    code: 'STORAGE_UNREACHABLE',
    message: expect.stringContaining(url),
  });
  await expect(startStorage({ STORAGE_DIRECTORY: fileWith('') })).rejects.toMatchObject({
    hint: expect.stringContaining('STORAGE_DIRECTORY'),
  });
});

test("archiveIdOf reads our URLs and Fission's, and no others", async () => {
  await fc.assert(
    fc.property(fc.string({ unit: 'grapheme', minLength: 1 }), (id) => archiveIdOf(archiveUrl(id)) === id),
  );
  expect(archiveIdOf('http://storagesvc.other.svc.cluster.local/v1/archive?id=%2Fa%2Fb')).toBe('/a/b');
  for (const url of [
    '',
    'http://example.com/v1/archive?id=a',
    'http://storagesvc.example.com/v1/archive?id=a',
    'http://storagesvc.fission/v1/archive',
  ]) {
    expect(archiveIdOf(url)).toBeUndefined();
  }
});
