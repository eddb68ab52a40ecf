import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { afterEach, describe, expect, test } from '@jest/globals';
import { createRetryingFetch } from '../src/index.ts';

const servers = [];
const stop = (server) => new Promise((resolve) => server.close(resolve).closeAllConnections());
afterEach(() => Promise.all(servers.splice(0).map(stop)));

/** Plays one step for each request, then answers 200. A step is a status or a function of the response. */
async function serve(...steps) {
  const bodies = [];
  const server = createServer(async (request, response) => {
    bodies.push(await text(request));
    const step = steps.shift() ?? 200;
    if (typeof step === 'function') step(response);
    else response.writeHead(step).end(`answer ${bodies.length}`);
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}/`, port: server.address().port, bodies, server };
}

function client(options) {
  const pauses = [];
  const sleep = async (ms) => void pauses.push(ms);
  return { pauses, send: createRetryingFetch({ sleep, random: () => 1, ...options }) };
}

const cut = (response) => response.socket.destroy();
const askToWait = (value) => (response) => response.writeHead(429, { 'retry-after': value }).end();
const streamOf = (...chunks) => ReadableStream.from(chunks.map((chunk) => Buffer.from(chunk)));

test('gets past a cut connection, a 500 and a 429', async () => {
  const { url } = await serve(cut, 500, 429);
  const retries = [];
  const { send, pauses } = client({ onRetry: (retry) => retries.push(retry) });
  expect(await (await send(url)).text()).toBe('answer 4');
  expect(pauses).toEqual([100, 200, 400]);
  expect(retries).toMatchObject([{ attempt: 1, error: {} }, { status: 500 }, { status: 429, delayMs: 400 }]);
});

test('hands over the last response unread, and the last error', async () => {
  const { url } = await serve(500, 502, cut, cut);
  const { send } = client({ attempts: 2 });
  const response = await send(url);
  expect([response.status, await response.text()]).toEqual([502, 'answer 2']);
  await expect(send(url)).rejects.toMatchObject({ cause: { code: 'UND_ERR_SOCKET' } });
});

test.each([400, 404, 409, 501])('%i is final', async (status) => {
  const { url } = await serve(status);
  expect((await client().send(url)).status).toBe(status);
});

test('a mistake in the request is final', async () => {
  const { send, pauses } = client();
  await expect(send('not a URL')).rejects.toMatchObject({ name: 'TypeError' });
  expect(pauses).toEqual([]);
});

test('obeys Retry-After in both forms, between the backoff and the cap', async () => {
  const { url } = await serve(...['2', new Date(7000).toUTCString(), '86400', 'soon', '0'].map(askToWait));
  const { send, pauses } = client({ attempts: 6, now: () => 0 });
  await send(url);
  expect(pauses).toEqual([2000, 7000, 30_000, 800, 1600]);
});

test('lets go of a discarded response that never ends', async () => {
  const closed = Promise.withResolvers();
  const { url } = await serve((response) => response.on('close', closed.resolve).writeHead(500).write('more to come'));
  const responses = [];
  // Holding on to them keeps the garbage collector from doing the job.
  const holding = async (...args) => responses[responses.push(await fetch(...args)) - 1];
  expect((await client({ fetch: holding }).send(url)).status).toBe(200);
  await closed.promise;
});

describe('a POST', () => {
  test.each([
    [undefined, 500, 1],
    [undefined, cut, 1],
    [undefined, 503, 2],
    [undefined, 429, 2],
    ['always', 500, 2],
    ['always', cut, 2],
    ['never', 503, 1],
  ])('under the policy %s, meeting %s, is sent %i times', async (nonIdempotent, step, times) => {
    const { url, bodies } = await serve(step);
    await Promise.allSettled([client({ nonIdempotent }).send(url, { method: 'POST', body: 'order' })]);
    expect(bodies).toEqual(Array(times).fill('order'));
  });

  test('with an Idempotency-Key counts as idempotent', async () => {
    const { url } = await serve(500);
    expect((await client().send(url, { method: 'POST', headers: { 'Idempotency-Key': '1' } })).status).toBe(200);
  });

  test('waits for a server that is not up yet', async () => {
    const { url, port, server, bodies } = await serve();
    await stop(server);
    const sleep = () => once(server.listen(port, '127.0.0.1'), 'listening');
    await client({ sleep }).send(url, { method: 'POST', body: 'order' });
    expect(bodies).toEqual(['order']);
  });
});

describe('bodies', () => {
  const form = new FormData();
  form.set('field', 'a=b');

  test.each([
    ['string', 'a=b'],
    ['bytes', Buffer.from('a=b')],
    ['Blob', new Blob(['a=b'])],
    ['query', new URLSearchParams({ a: 'b' })],
    ['form', form],
    ['web stream', streamOf('a', '=b')],
    ['Node stream', Readable.from(['a', '=b'])],
  ])('a %s is sent again', async (_, body) => {
    const { url, bodies } = await serve(500);
    await client({ maxReplayBytes: 3 }).send(url, { method: 'PUT', body, duplex: 'half' });
    expect(bodies).toEqual([expect.stringContaining('a=b'), expect.stringContaining('a=b')]);
  });

  test("a Request's body is sent again", async () => {
    const { url, bodies } = await serve(500);
    await client().send(new Request(url, { method: 'PUT', body: 'a=b' }));
    expect(bodies).toEqual(['a=b', 'a=b']);
  });

  test('a stream past the bound is sent whole, once', async () => {
    const { url, bodies } = await serve(500);
    const body = streamOf('ab', 'cd', 'ef', 'gh');
    expect((await client({ maxReplayBytes: 3 }).send(url, { method: 'PUT', body, duplex: 'half' })).status).toBe(500);
    expect(bodies).toEqual(['abcdefgh']);
  });

  test('a stream that fails is not sent', async () => {
    const { url, bodies } = await serve();
    const body = new ReadableStream({ pull: (controller) => controller.error(new Error('disk gone')) });
    await expect(client().send(url, { method: 'PUT', body })).rejects.toThrow('disk gone');
    expect(bodies).toEqual([]);
  });
});

describe('an abort', () => {
  test('ends a pause', async () => {
    const { url, bodies } = await serve(askToWait('3600'));
    const abort = new AbortController();
    const onRetry = () => setImmediate(() => abort.abort('enough'));
    const send = createRetryingFetch({ onRetry, maxRetryAfterMs: 3_600_000 });
    await expect(send(new Request(url, { signal: abort.signal }))).rejects.toBe('enough');
    expect(bodies).toHaveLength(1);
  });

  test('ends an attempt, which is not repeated', async () => {
    const abort = new AbortController();
    const { url } = await serve(() => abort.abort('enough'));
    const { send, pauses } = client();
    await expect(send(url, { signal: abort.signal })).rejects.toBe('enough');
    expect(pauses).toEqual([]);
  });

  test('ends the wait for a stalled body, and cancels it', async () => {
    const { url } = await serve();
    const abort = new AbortController();
    const reasons = [];
    const body = new ReadableStream({ cancel: (reason) => void reasons.push(reason) });
    const sending = client().send(url, { method: 'PUT', body, signal: abort.signal });
    abort.abort('enough');
    await expect(sending).rejects.toBe('enough');
    expect(reasons).toEqual(['enough']);
  });
});

test.each([{ attempts: 0 }, { attempts: 1.5 }, { baseMs: -1 }, { capMs: Number.NaN }, { nonIdempotent: true }])(
  'names the bad option in %p',
  (options) => {
    expect(() => createRetryingFetch(options)).toThrow(`${Object.keys(options)[0]} must be`);
  },
);
