import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { filesIn, fileWith, MIB, read, serverWith, sha256, startStorage } from './support.ts';

const namespace = 'team';
const serving = (text) => serverWith((_, response) => response.end(text));

test('imports at once, later and after a restart make one request to the origin', async () => {
  const held = [];
  const origin = await serverWith((_, response) => held.push(response));
  const first = await startStorage();
  const request = { url: `${origin.url}/code.zip`, sha256: sha256('code'), namespace };
  const together = Promise.all(Array.from({ length: 10 }, () => first.service.importUrl(request)));
  await eventually(async () =>
    expect(await first.registry.metrics()).toMatch(/^http_requests_in_flight.*import.* 10$/m),
  );
  await eventually(() => held[0].end('code'));
  const [stored, ...others] = await together;
  expect(others).toEqual(Array(9).fill(stored));
  await first.stop();

  const { user } = await startStorage({ STORAGE_DIRECTORY: first.directory });
  expect(
    await user.importUrl({ ...request, sha256: `sha256:${request.sha256.toUpperCase()}`, refreshKey: 'any' }),
  ).toEqual(stored);
  expect(String(await read(user, stored.id))).toBe('code');
  expect(origin.requests).toHaveLength(1);
});

test('without a checksum, each refreshKey and each namespace is fetched once; with no key, every time', async () => {
  const origin = await serverWith((_, response) => response.end(`v${origin.requests.length}`));
  const { service } = await startStorage();
  const seen = [];
  for (const request of [
    { refreshKey: 'a' },
    { refreshKey: 'a' },
    { refreshKey: 'b' },
    { refreshKey: 'a', namespace: 'other' },
    {},
    {},
  ]) {
    const { id } = await service.importUrl({ url: origin.url, namespace, ...request });
    seen.push(String(await read(service, id, request.namespace)));
  }
  expect(seen).toEqual(['v1', 'v1', 'v2', 'v3', 'v4', 'v5']);
});

test('a copy that someone deleted from the disk is fetched again', async () => {
  const { service, directory } = await startStorage();
  const request = { url: (await serving('code')).url, refreshKey: 'a', namespace };
  await service.importUrl(request);
  rmSync(join(directory, namespace), { recursive: true });
  expect(String(await read(service, (await service.importUrl(request)).id))).toBe('code');
});

test('a wrong checksum shows both sums, for a URL and for an upload, and nothing is kept', async () => {
  const { service, directory } = await startStorage();
  for (const { url } of [await serving('code'), await service.upload(fileWith('code'), namespace)]) {
    await expect(service.importUrl({ url, sha256: sha256('other'), namespace })).rejects.toMatchObject({
      code: 'CHECKSUM_MISMATCH',
      message: expect.stringMatching(`${sha256('code')}.*${sha256('other')}`),
      hint: expect.stringContaining('checksum'),
    });
  }
  expect(filesIn(directory)).toHaveLength(1);
});

test("origins get none of our credentials, and a URL's own password does not follow a redirect", async () => {
  const target = await serving('code');
  const origin = await serverWith((_, response) => response.writeHead(302, { location: target.url }).end());
  const { user } = await startStorage();
  await user.importUrl({ url: origin.url.replace('//', '//me:p%40ss@'), namespace });
  expect(origin.requests[0].headers.authorization).toBe(`Basic ${btoa('me:p@ss')}`);
  expect(Object.keys(origin.requests[0].headers).sort()).toEqual(['authorization', 'connection', 'host', 'user-agent']);
  expect(Object.keys(target.requests[0].headers).sort()).toEqual(['connection', 'host', 'user-agent']);
});

test.each([
  ['FETCH_FAILED', /answered 404 Not Found/, (response) => response.writeHead(404).end('no')],
  ['FETCH_FAILED', /more than 10 times/, (response) => response.writeHead(307, { location: '/again' }).end()],
  [
    'FETCH_FAILED',
    /not http or https/,
    (response) => response.writeHead(302, { location: `file://${fileWith('local')}` }).end(),
  ],
  [
    'FETCH_FAILED',
    /Cannot download/,
    (response) => response.writeHead(200, { 'content-length': 9 }).write('half', () => response.destroy()),
  ],
  ['ARCHIVE_TOO_LARGE', /1 MiB/, (response) => response.writeHead(200, { 'content-length': MIB + 1 }).flushHeaders()],
  ['ARCHIVE_TOO_LARGE', /1 MiB/, (response) => response.write(Buffer.alloc(MIB + 1))],
])('%s %s is not remembered, and does not show the query', async (code, message, answer) => {
  let mended = false;
  const origin = await serverWith((_, response) => (mended ? response.end('code') : answer(response)));
  const { service, directory } = await startStorage({ STORAGE_MAX_ARCHIVE_SIZE_MIB: '1' });
  const request = { url: `${origin.url}/a?token=hunter2`, refreshKey: 'a', namespace };
  const error = await service.importUrl(request).catch((failure) => failure);
  expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
  expect(error.message).not.toContain('hunter2');
  expect(filesIn(directory)).toEqual([]);
  mended = true;
  expect(await service.importUrl(request)).toMatchObject({ size: 4 });
});

test('only http and https are fetched, and only a short JSON body is read', async () => {
  const { service } = await startStorage();
  for (const url of [`file://${fileWith('local')}`, 'archive://code', 'code.zip']) {
    await expect(service.importUrl({ url, namespace })).rejects.toThrow(/must start with http/);
  }
  await expect(service.importUrl({ url: 'x'.repeat(100_000), namespace })).rejects.toMatchObject({
    code: 'BAD_REQUEST',
  });
});

test("one namespace's stalled downloads leave room for another's", async () => {
  const stalled = await serverWith((_, response) => response.write('half'));
  const { service } = await startStorage({ STORAGE_MAX_IMPORTS: '2' });
  service.importUrl({ url: stalled.url, namespace }).catch(() => {});
  await eventually(() => expect(stalled.requests).toHaveLength(1));
  const { url } = await serving('code');
  await expect(service.importUrl({ url, namespace })).rejects.toThrow('for this namespace');
  expect(await service.importUrl({ url, namespace: 'other' })).toMatchObject({ size: 4 });
});

test('a stalled origin is bounded in time and in number, and does not hold up a stop', async () => {
  const origin = await serverWith((_, response) => response.write('half'));
  const { service, clock, stop, directory } = await startStorage({ STORAGE_MAX_IMPORTS: '1' });
  const attempt = (refreshKey) => service.importUrl({ url: origin.url, refreshKey, namespace }).catch((error) => error);
  const stalled = attempt('a');
  await eventually(() => expect(origin.requests).toHaveLength(1));
  expect(await attempt('b')).toMatchObject({ code: 'STORAGE_BUSY' });
  await clock.advance(240_000);
  expect(await stalled).toMatchObject({ code: 'FETCH_FAILED', message: expect.stringContaining('more than 240 s') });

  const interrupted = attempt('b');
  await eventually(() => expect(origin.requests).toHaveLength(2));
  await stop();
  expect(await interrupted).toMatchObject({ code: 'STORAGE_BUSY', message: expect.stringContaining('shutting down') });
  expect(filesIn(directory)).toEqual([]);
});
