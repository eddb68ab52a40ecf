import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { createSigningFetch, deriveKey } from '../src/index.ts';
import { key, masters, nodeEcho, serve, spoolDirectory, untilSpoolFiles } from './support.ts';

const signer = (options) => createSigningFetch({ key, spoolDirectory, ...options });
const post = (body, init) => ({ method: 'POST', body, duplex: 'half', ...init });
const large = randomBytes(8_000_000);

test.each([
  ['string', () => 'a=é', 'text/plain;charset=UTF-8'],
  ['view of bytes', () => Buffer.from('..a=é').subarray(2), ''],
  ['Blob', () => new Blob(['a=é'], { type: 'a/b' }), 'a/b'],
  ['web stream', () => new Blob(['a=é']).stream(), ''],
  ['Node stream', () => Readable.from([Buffer.from('a='), Buffer.from('é')]), ''],
])('signs a %s, small or large', async (_, body, type) => {
  const url = await serve(nodeEcho());
  for (const maxMemoryBytes of [100, 1]) {
    const response = await signer({ maxMemoryBytes })(url, post(body()));
    expect([response.status, response.headers.get('content-type'), await response.text()]).toEqual([200, type, 'a=é']);
  }
  await untilSpoolFiles(0);
});

test('signs forms as they are encoded', async () => {
  const url = await serve(nodeEcho());
  const form = new FormData();
  form.set('file', new Blob([large]));
  const echoed = await (await signer()(url, post(form))).formData();
  expect(large.equals(await echoed.get('file').bytes())).toBe(true);
  expect((await (await signer()(url, post(new URLSearchParams({ a: 'b c' })))).formData()).get('a')).toBe('b c');
});

test('signs a Request, in place of any earlier signature', async () => {
  const headers = { 'X-Fission-Auth-Signature': 'old', 'X-Fission-Auth-Namespace': 'NOT VALID', 'content-type': 'a/b' };
  const response = await signer()(new Request(await serve(nodeEcho()), post('hello', { headers })));
  expect([response.headers.get('content-type'), await response.text()]).toEqual(['a/b', 'hello']);
});

test('names its namespace', async () => {
  const send = signer({ key: deriveKey(masters.current, 'storagesvc', 'team-a'), namespace: 'team-a' });
  expect((await send(await serve(nodeEcho()), { method: 'patch' })).headers.get('namespace')).toBe('team-a');
});

test('signs any URL as fetch sends it', async () => {
  const url = await serve(nodeEcho());
  const rest = fc.array(fc.constantFrom(...'a/.?#% é\'"{|\\+', '%2F', '..')).map((parts) => parts.join(''));
  await fc.assert(
    fc.asyncProperty(rest, async (text) => {
      expect((await signer()(`${url}/${text}`)).status).toBe(200);
    }),
    { examples: [['a?'], ['a?#b']] },
  );
});

test('never follows a redirect', async () => {
  const seen = [];
  const url = await serve((request, response) => {
    seen.push(request.url);
    request.resume().on('end', () => response.writeHead(307, { location: '/elsewhere' }).end());
  });
  expect((await signer()(url, { redirect: 'follow' })).status).toBe(307);
  await expect(signer()(url, { redirect: 'error' })).rejects.toMatchObject({ name: 'TypeError' });
  await expect(signer()(url, post(new Blob([large])))).rejects.toMatchObject({ name: 'TypeError' });
  expect(seen).toEqual(['/', '/', '/']);
});

test('a large stream with the wrong key gets its 401', async () => {
  const send = signer({ key: deriveKey('another master', 'storagesvc') });
  expect((await send(await serve(nodeEcho()), post(Readable.from([large])))).status).toBe(401);
  await untilSpoolFiles(0);
});

test.each([
  ['cuts the connection', (request) => request.socket.destroy()],
  ['refuses at once', (_, response) => response.writeHead(401).end()],
  ['accepts at once', (_, response) => response.end('done')],
])('frees its file when the server %s', async (_, listener) => {
  const url = await serve(listener);
  await Promise.allSettled([signer()(url, post(Readable.from([large, large]))).then((response) => response.text())]);
  await untilSpoolFiles(0);
});

test('keeps sending to a server that answers while it reads', async () => {
  const url = await serve((request, response) => request.pipe(response));
  expect(large.equals(await (await signer()(url, post(Readable.from([large])))).bytes())).toBe(true);
  await untilSpoolFiles(0);
});

test('an abort ends the wait for a stalled stream and frees the file', async () => {
  const abort = new AbortController();
  const body = new ReadableStream({ start: (controller) => controller.enqueue(large) });
  const sending = signer()(await serve(nodeEcho()), post(body, { signal: abort.signal }));
  await untilSpoolFiles(1);
  abort.abort('enough');
  await expect(sending).rejects.toBe('enough');
  await untilSpoolFiles(0);
});

test('refuses a stream over the cap', async () => {
  const sending = signer({ maxBodyBytes: 1000 })(await serve(nodeEcho()), post(Readable.from([large])));
  await expect(sending).rejects.toMatchObject({ code: 'BODY_TOO_LARGE' });
});
