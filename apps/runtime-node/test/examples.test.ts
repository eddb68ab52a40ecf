import { createHash, createHmac } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { startRuntime } from './harness.ts';
import { stubServer, stubState } from './stub-services.ts';

const pathOf = (name) => fileURLToPath(new URL(`../../../examples/${name}`, import.meta.url));

async function run(name, env = {}, grants = {}) {
  const runtime = await startRuntime();
  expect((await runtime.specialize(pathOf(name), { isomer: { env, grants } })).text).toBe('');
  return runtime;
}

test('hello.js, which the manifest also holds', async () => {
  expect(await (await run('hello.js')).call()).toMatchObject({ status: 200, text: 'Hello, world!\n' });
  const objects = parseAllDocuments(readFileSync(pathOf('manifests/hello.yaml'), 'utf8')).map((entry) => entry.toJS());
  const { literal } = objects.find(({ kind }) => kind === 'Package').spec.deployment;
  expect(atob(literal)).toBe(readFileSync(pathOf('hello.js'), 'utf8'));
});

test('webhook.js', async () => {
  const runtime = await run('webhook.js', { WEBHOOK_SECRET: 'secret' });
  const body = '{ "spaced" : 1.0 }\n';
  const signed = (key) => ({ 'x-hub-signature-256': `sha256=${createHmac('sha256', key).update(body).digest('hex')}` });
  const statusWith = async (headers) =>
    (await runtime.call('/', { body, headers: { 'content-type': 'application/json', ...headers } })).status;
  expect(await Promise.all([signed('secret'), signed('other'), {}].map(statusWith))).toEqual([200, 401, 401]);
  expect((await (await run('webhook.js')).call()).text).toContain('Set the variable WEBHOOK_SECRET');
});

test('upload.js', async () => {
  const runtime = await run('upload.js');
  const bytes = Uint8Array.of(0, 13, 10, 255);
  const form = new FormData();
  form.set('note', 'text');
  form.set('photo', new File([bytes], 'é.png', { type: 'image/png' }));
  const encoded = new Response(form);
  const reply = await runtime.call('/', {
    headers: Object.fromEntries(encoded.headers),
    body: Buffer.from(await encoded.arrayBuffer()),
  });
  const sha256 = createHash('sha256').update(bytes).digest('hex');
  expect(reply.json).toEqual({ files: [{ field: 'photo', name: 'é.png', type: 'image/png', size: 4, sha256 }] });
  expect((await runtime.call()).status).toBe(400);
});

test('greet.ts', async () => {
  expect((await (await run('greet.ts')).call('/?name=you')).json).toEqual({ message: 'Hello, you!' });
});

test('chat.js', async () => {
  const runtime = await run('chat.js');
  const sockets = [runtime.socket(), runtime.socket()];
  await Promise.all(sockets.map((socket) => once(socket, 'open')));
  sockets[0].send('hi');
  expect(await Promise.all(sockets.map((socket) => once(socket, 'message')))).toEqual(
    Array(2).fill([Buffer.from('hi'), false]),
  );
});

test('countdown.js', async () => {
  expect(await (await run('countdown.js')).call('/?from=2')).toMatchObject({
    headers: { 'content-type': 'text/event-stream; charset=utf-8' },
    text: 'data: 2\n\ndata: 1\n\nevent: done\ndata: Lift-off\n\n',
  });
});

test('wait-until.js', async () => {
  const runtime = await run('wait-until.js');
  expect((await runtime.call('/?order=7')).status).toBe(202);
  runtime.child.kill();
  await runtime.exited;
  expect(runtime.lines()).toContain('Sent the receipt for order 7');
});

test('counter.js', async () => {
  const runtime = await run('counter.js', {}, { state: (await stubState()).grant });
  await Promise.all([runtime.call('/?name=a'), runtime.call('/?name=a'), runtime.call()]);
  expect((await runtime.call('/?name=a')).json).toEqual({ name: 'a', count: 3 });
});

test('welcome.js', async () => {
  const router = await stubServer(({ headers }, response) =>
    headers['x-fission-invoke-mode']
      ? response.writeHead(202).end('{"invocationId":"1"}')
      : response.end('{"message":"Hi"}'),
  );
  const runtime = await run('welcome.js', {}, { invoke: { url: router.url, token: 't' } });
  expect((await runtime.call('/?name=a')).json).toEqual({ message: 'Hi', invocationId: '1' });
  expect(router.seen.map(({ url }) => url)).toEqual(['/invoke/greet?name=a', '/invoke/counter?name=a']);
});

test('quotes', async () => {
  const runtime = await run('quotes');
  expect((await runtime.call()).json).toEqual({ text: expect.any(String), source: 'Proverb' });
  expect((await runtime.call('/', { headers: { accept: 'text/html' } })).text).toContain('<blockquote>');
});
