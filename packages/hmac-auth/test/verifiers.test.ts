import { hash, randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { buffer, text } from 'node:stream/consumers';
import { getRequestListener } from '@hono/node-server';
import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Hono } from 'hono';
import { hmacAuth } from '../src/hono.ts';
import { createNodeVerifier, deriveKey, signRequest } from '../src/index.ts';
import { key, keys, masters, nodeEcho, open, send, serve, spoolDirectory, until, untilSpoolFiles } from './support.ts';

const listenerFor = (app) => getRequestListener(app.fetch, { overrideGlobalObjects: false });

function echoApp(options, refusals = [], app = new Hono()) {
  app.use(hmacAuth({ keys, spoolDirectory, onRefusal: ({ reason }) => refusals.push(reason), ...options }));
  return app.all('*', (c) => c.body(c.req.raw.body, 200, { namespace: c.var.hmacNamespace ?? '' }));
}

function signed(fields = {}, signingKey = key) {
  const request = { method: 'POST', uri: '/', ...fields };
  return { ...request, headers: { ...signRequest(signingKey, request), ...fields.headers } };
}

describe.each([
  ['node:http', nodeEcho],
  ['Hono', (options, refusals) => listenerFor(echoApp(options, refusals))],
])('%s', (_, echo) => {
  test('accepts the current and the previous master, and no other key', async () => {
    const url = await serve(echo());
    const statusWith = async (master, service) => (await send(url, signed({}, deriveKey(master, service)))).status;
    expect(await statusWith(masters.current, 'storagesvc')).toBe(200);
    expect(await statusWith(masters.previous, 'storagesvc')).toBe(200);
    expect(await statusWith('a retired master', 'storagesvc')).toBe(401);
    expect(await statusWith(masters.current, 'executor')).toBe(401);
  });

  test('reports the namespace of the key, not of the claim', async () => {
    const url = await serve(echo());
    const teamA = deriveKey(masters.previous, 'storagesvc', 'team-a');
    expect(await send(url, signed({ namespace: 'team-a' }, teamA))).toMatchObject({ status: 200, namespace: 'team-a' });
    expect(await send(url, signed({ namespace: 'team-a' }))).toMatchObject({ status: 200, namespace: '' });
    expect((await send(url, signed({ namespace: 'team-b' }, teamA))).status).toBe(401);
    expect((await send(url, signed({}, teamA))).status).toBe(401);
  });

  test.each([{ method: 'PUT' }, { uri: '/?x' }, { body: 'other' }])(
    'a changed %j gets an empty 401',
    async (change) => {
      const answer = await send(await serve(echo()), { ...signed({ body: 'hello' }), ...change });
      expect([answer.status, answer.body.length]).toEqual([401, 0]);
    },
  );

  test('checks the body of a GET too', async () => {
    const request = signed({ method: 'GET', headers: { 'content-length': 5 } });
    expect((await send(await serve(echo()), { ...request, body: 'extra' })).status).toBe(401);
  });

  test('verifies the URI as sent', async () => {
    const url = await serve(echo());
    for (const uri of ['/a/../b', '/a%2fb?q=a+b&q=%20', "/{x}?q='", '//a', '/a?']) {
      expect([uri, (await send(url, signed({ uri }))).status]).toEqual([uri, 200]);
    }
    expect((await send(url, { ...signed({ uri: '/b' }), uri: '/a/../b' })).status).toBe(401);
  });

  test('allows 60 s either way, inclusive', async () => {
    const now = 1_767_225_630_000;
    const url = await serve(echo({ now: () => now + 999 }));
    const answers = await Promise.all([-61, -60, 60, 61].map((s) => send(url, signed({ now: now + s * 1000 }))));
    expect(answers.map(({ status }) => status)).toEqual([401, 200, 200, 401]);
  });

  test.each([
    [{ 'x-fission-auth-signature': '' }, 401, 'not signed'],
    [{ 'x-fission-auth-signature': 'abc' }, 401, 'hex digits'],
    [{ 'x-fission-auth-timestamp': '1e9' }, 401, 'Unix seconds'],
    [{ 'x-fission-auth-timestamp': ['1', '2'] }, 401, 'Unix seconds'],
    [{ 'x-fission-auth-timestamp': '1' }, 401, 'from this clock'],
    [{ 'x-fission-auth-namespace': '../a' }, 401, 'not a valid name'],
    [{ 'content-length': 256 * 1024 * 1024 + 1 }, 413, 'over the limit'],
  ])('refuses %j without waiting for the body', async (headers, status, reason) => {
    const refusals = [];
    const { outgoing, answer } = open(await serve(echo({}, refusals)), signed({ headers }));
    outgoing.flushHeaders();
    expect((await answer).status).toBe(status);
    expect(refusals).toEqual([expect.stringContaining(reason)]);
  });

  test('any body arrives unchanged, in any chunks, from memory or disk', async () => {
    const url = await serve(echo({ maxMemoryBytes: 16 }));
    await fc.assert(
      fc.asyncProperty(fc.array(fc.uint8Array()), async (chunks) => {
        const body = Buffer.concat(chunks);
        const { outgoing, answer } = open(url, signed({ body }));
        for (const chunk of chunks) outgoing.write(Buffer.from(chunk));
        outgoing.end();
        expect(await answer).toMatchObject({ status: 200, body });
      }),
      { numRuns: 30 },
    );
    await untilSpoolFiles(0);
  });

  test('echoes 20 MB, and frees the file whether or not the signature fits', async () => {
    const url = await serve(echo());
    const body = randomBytes(20_000_000);
    expect((await send(url, signed({ body }))).body.equals(body)).toBe(true);
    expect((await send(url, { ...signed(), body })).status).toBe(401);
    await untilSpoolFiles(0);
  });

  test('a body of unknown length gets 413 as it passes the cap', async () => {
    const url = await serve(echo({ maxBodyBytes: 100, maxMemoryBytes: 10 }));
    expect((await send(url, signed({ body: Buffer.alloc(100) }))).status).toBe(200);
    await untilSpoolFiles(0);
    const { outgoing, answer } = open(url, signed());
    outgoing.write(Buffer.alloc(100));
    await untilSpoolFiles(1);
    outgoing.write('x');
    expect((await answer).status).toBe(413);
    await untilSpoolFiles(0);
  });

  test('a caller that hangs up gives back its file and its share of the spool', async () => {
    const refusals = [];
    const url = await serve(echo({ maxMemoryBytes: 10, maxSpoolBytes: 150 }, refusals));
    const { outgoing } = open(url, signed());
    outgoing.write(Buffer.alloc(100));
    await untilSpoolFiles(1);
    await until(() => readdirSync(spoolDirectory).length === 0);
    const another = signed({ body: Buffer.alloc(100) });
    expect((await send(url, another)).status).toBe(503);
    outgoing.destroy();
    await until(() => refusals.length === 2);
    expect(refusals).toEqual([expect.stringContaining('spool'), expect.stringContaining('hung up')]);
    await untilSpoolFiles(0);
    expect((await send(url, another)).status).toBe(200);
  });
});

describe('the node:http verifier', () => {
  async function verifyOne(body, options, before = async () => {}) {
    const verify = createNodeVerifier({ keys, spoolDirectory, maxMemoryBytes: 5, ...options });
    const { promise, resolve, reject } = Promise.withResolvers();
    const url = await serve(async (incoming, response) => {
      await before(incoming);
      await verify(incoming).then(resolve, reject);
      response.end();
    });
    return (await Promise.all([promise, send(url, signed({ body }))]))[0];
  }

  test.each([
    ['small', Buffer.from('small')],
    ['larger', undefined],
  ])('the %s body can be read twice', async (sent, bytes) => {
    const { body } = await verifyOne(sent);
    expect(body).toMatchObject({ size: sent.length, sha256: hash('sha256', sent), bytes });
    expect(await Promise.all([text(body.stream()), text(body.stream())])).toEqual([sent, sent]);
    await Promise.all([body.dispose(), body.dispose()]);
    await untilSpoolFiles(0);
  });

  test('disposing of a body that is being read stops the reader, with no uncaught error', async () => {
    const { body } = await verifyOne('x'.repeat(1_000_000));
    const reader = body.stream().resume();
    await body.dispose();
    await until(() => reader.closed);
    expect([reader.readableEnded, reader.errored.code]).toEqual([false, 'EBADF']);
  });

  test('throws if a body parser ran first', async () => {
    await expect(verifyOne('hello', {}, buffer)).rejects.toThrow('before any body parser');
  });

  test('throws, and does not blame the caller, if it cannot spool', async () => {
    const missing = { spoolDirectory: `${spoolDirectory}/missing` };
    await expect(verifyOne('too large', missing)).rejects.toMatchObject({ code: 'ENOENT' });
  });

  test('with no keys, refuses everything', async () => {
    expect(await verifyOne('hello', { keys: () => [] })).toMatchObject({ ok: false, status: 401 });
  });
});

describe('the Hono middleware', () => {
  test('exempts whole paths only', async () => {
    const app = echoApp({ exempt: ['/healthz'] });
    const answers = await Promise.all(['/healthz', '/healthz?x', '/healthz/x'].map((uri) => app.request(uri)));
    expect(answers.map(({ status }) => status)).toEqual([200, 200, 401]);
  });

  test('works without a socket', async () => {
    const request = signed({ uri: '/a?b=c', body: 'more than ten bytes' });
    expect(await (await echoApp({ maxMemoryBytes: 10 }).request(request.uri, request)).text()).toBe(request.body);
    await untilSpoolFiles(0);
  });

  test('a handler parses JSON, and one that throws leaks nothing', async () => {
    const app = new Hono().use(hmacAuth({ keys, spoolDirectory, maxMemoryBytes: 1 }));
    app.post('/', async (c) => c.json(await c.req.json())).onError((_, c) => c.body(null, 400));
    const url = await serve(listenerFor(app));
    expect(String((await send(url, signed({ body: '{ "a": 1 }' }))).body)).toBe('{"a":1}');
    expect((await send(url, signed({ body: 'not JSON' }))).status).toBe(400);
    await untilSpoolFiles(0);
  });

  test('works behind middleware that puts the body back', async () => {
    const app = new Hono().use(async (c, next) => {
      const { url, method, headers } = c.req.raw;
      c.req.raw = new Request(url, { method, headers, body: await c.req.raw.arrayBuffer() });
      await next();
    });
    const url = await serve(listenerFor(echoApp({}, [], app)));
    for (const headers of [{}, { 'transfer-encoding': 'chunked' }]) {
      expect(String((await send(url, signed({ body: 'hello', headers }))).body)).toBe('hello');
    }
  });

  test('fails closed if earlier middleware read the body', async () => {
    const app = new Hono().use((c, next) => c.req.text().then(next)).onError((error, c) => c.text(error.message, 500));
    const answer = await send(await serve(listenerFor(echoApp({}, [], app))), { ...signed(), body: 'unsigned' });
    expect([answer.status, String(answer.body)]).toEqual([500, expect.stringContaining('already been read')]);
  });
});
