import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { Worker } from 'node:worker_threads';
import { deriveKey, signRequest } from '@isomer/hmac-auth';
import { eventually, ManualClock } from '@isomer/service/testing';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { WebSocket, WebSocketServer } from 'ws';
import { MASTER, sendRaw, startHarness } from './support/harness.ts';

let h;
beforeAll(async () => {
  h = await startHarness();
  await h.serve({ relativeurl: '/pipe' }, (req, res) => req.pipe(res));
});
afterAll(() => h.close());

const CLOSE = 'Connection: close\r\n';
const UPGRADE = 'Connection: Upgrade\r\nUpgrade: websocket\r\n';
const get = (path, more = '') => `GET ${path} HTTP/1.1\r\nHost: x\r\n${more}\r\n`;
const post = (path, body, more = '') =>
  `POST ${path} HTTP/1.1\r\nHost: x\r\n${more}Content-Length: ${body.length}\r\n\r\n${body}`;
const statusesIn = (text) => Array.from(text.matchAll(/HTTP\/1\.1 (\d+)/g), ([, status]) => Number(status));
const dial = (base) => connect(Number(new URL(base).port), '127.0.0.1');
const sign = (request) => signRequest(deriveKey(MASTER, 'router-internal'), request);
const heardOf = (fn, fields) =>
  eventually(() =>
    expect(h.executor.heard).toContainEqual(expect.objectContaining({ functionUid: fn.metadata.uid, ...fields })),
  );

describe('HTTP/1.0 without a Host', () => {
  test.each(['/router-healthz', '/readyz', '/_version', '/', '/pipe'])('reaches %s', async (path) => {
    expect(statusesIn(await sendRaw(h.url, `GET ${path} HTTP/1.0\r\n\r\n`))).toEqual([200]);
  });

  test('can tell a response that was cut off from a whole one', async () => {
    const opened = Promise.withResolvers();
    await h.serve({ relativeurl: '/cut' }, (_, res) => res.write('half', () => opened.resolve(res)));
    const socket = dial(h.url);
    socket.write('GET /cut HTTP/1.0\r\n\r\n');
    await once(socket, 'data');
    (await opened.promise).destroy();
    await expect(once(socket, 'end')).rejects.toThrow('ECONNRESET');
  });
});

describe('a request that cannot be passed on as it was meant', () => {
  test('is refused for having too many headers, rather than losing the last of them', async () => {
    const withHeaders = (count) => sendRaw(h.url, post('/pipe', 'body', CLOSE + 'a: b\r\n'.repeat(count)));
    expect(await withHeaders(400)).toMatch(/200 OK.*body/s);
    expect(statusesIn(await withHeaders(2500))).toEqual([431]);
  });

  test('is refused for a transfer coding other than chunked', async () => {
    const head = `POST /pipe HTTP/1.1\r\nHost: x\r\n${CLOSE}Transfer-Encoding: gzip, chunked\r\n\r\n`;
    expect(statusesIn(await sendRaw(h.url, `${head}1\r\nx\r\n0\r\n\r\n`))).toEqual([501]);
  });
});

test.each([
  ['a head that goes first', 'GET', '200 OK', ''],
  ['a chunked body', 'GET', '200 OK', '1\r\nx\r\n0\r\n\r\n'],
  ['HEAD', 'HEAD', '200 OK', ''],
  ['no content', 'GET', '204 No Content', ''],
])('header bytes above ASCII are unchanged with %s', async (name, method, status, body) => {
  const path = `/${name.replaceAll(' ', '-')}`;
  const line = `X-Name: ${Buffer.from('naïve').toString('latin1')}\r\n`;
  await h.serve({ relativeurl: path, methods: [method] }, ({ socket }) =>
    socket.end(`HTTP/1.1 ${status}\r\n${line}${body && 'Transfer-Encoding: chunked\r\n'}\r\n${body}`, 'latin1'),
  );
  expect(await sendRaw(h.url, `${method} ${path} HTTP/1.1\r\nHost: x\r\n${CLOSE}\r\n`)).toContain(line);
});

describe('pipelined requests', () => {
  test('run in their order, so that a later one cannot hold the slot that an earlier one needs', async () => {
    const methods = [];
    const handler = (req, res) => res.end(Buffer.alloc(1_000_000, methods.push(req.method)));
    await h.serve({ relativeurl: '/in-order' }, handler, { functionTimeout: 3 }, { slots: 1 });
    const replies = await sendRaw(h.url, post('/in-order', 'first') + get('/in-order', CLOSE));
    expect([statusesIn(replies), methods]).toEqual([
      [200, 200],
      ['POST', 'GET'],
    ]);
  });

  test('are bounded', async () => {
    const replies = await sendRaw(h.url, get('/pipe').repeat(129) + get('/pipe', CLOSE));
    expect(statusesIn(replies)).toEqual([...Array(129).fill(200), 429]);
  });

  test('are answered though an upgrade follows them, which is declined', async () => {
    const socket = dial(h.url);
    let replies = '';
    socket.on('data', (chunk) => (replies += chunk)).write(get('/pipe') + get('/pipe') + get('/pipe', UPGRADE));
    await eventually(() => expect(statusesIn(replies)).toEqual([200, 200, 200]));
    socket.destroy();
  });

  test('are not run once their caller has left', async () => {
    let runs = 0;
    const { fn } = await h.serve({ relativeurl: '/left' }, () => runs++);
    const socket = dial(h.url);
    socket.write(get('/left').repeat(3));
    await eventually(() => expect(runs).toBeGreaterThan(0));
    socket.destroy();
    await heardOf(fn, { type: 'doubt' });
    expect(await h.metrics()).toMatch(/http_requests_in_flight\{path="\/left".*\} 0/);
    expect(runs).toBe(1);
  });
});

describe('an early answer to a large body', () => {
  test.each([
    ['/deaf', 200],
    ['/nowhere', 404],
  ])('from %s reaches a caller that sends it all first, on a connection that is to close', async (path, status) => {
    if (status === 200) await h.serve({ relativeurl: path }, (_, res) => res.end('not listening'));
    const socket = connect({ port: Number(new URL(h.url).port), host: '127.0.0.1', allowHalfOpen: true }).pause();
    await new Promise((resolve, reject) =>
      socket.on('error', reject).write(post(path, 'x'.repeat(20_000_000), CLOSE), (e) => (e ? reject(e) : resolve())),
    );
    expect(statusesIn(String(await buffer(socket)))).toEqual([status]);
  });

  test('arrives from an instance that closes its connection at once', async () => {
    // On a thread of its own, so that the close can fall between two of the router's writes.
    const source = `
      const server = require('node:net').createServer((socket) => socket.on('error', () => {}).on('data', () => {
        if (socket.bytesRead < 500_000) return;
        socket.write('HTTP/1.1 413 Too Large\\r\\nConnection: close\\r\\nContent-Length: 0\\r\\n\\r\\n');
        socket.destroy();
      }));
      server.listen(0, '127.0.0.1', () => require('node:worker_threads').parentPort.postMessage(server.address().port));`;
    await using worker = new Worker(source, { eval: true });
    const [port] = await once(worker, 'message');
    await h.serve({ relativeurl: '/abrupt' }, undefined, {}, { port });
    const request = Buffer.from(post('/abrupt', 'x'.repeat(5_000_000)));
    for (let round = 0; round < 30; round++) {
      const socket = dial(h.url);
      socket.write(request);
      const [reply] = await once(socket, 'data');
      socket.destroy();
      expect(statusesIn(String(reply))).toEqual([413]);
    }
  });
});

test('a signed body that stalls is given up on', async () => {
  const clock = new ManualClock();
  const router = await h.startRouter({}, clock);
  const uri = '/fission-function/any';
  const lines = Object.entries(sign({ method: 'POST', uri, body: 'whole' })).map((pair) => `${pair.join(': ')}\r\n`);
  const socket = dial(router.internalUrl);
  socket.write(post(uri, 'whole', `${lines.join('')}Expect: 100-continue\r\n`).slice(0, -1));
  await once(socket, 'readable');
  await clock.advance(120_000);
  expect(statusesIn(String(await buffer(socket)))).toEqual([100, 408]);
  await router.stop();
});

describe('an upgrade that waits for an instance', () => {
  test('opens when one comes, on the internal listener too', async () => {
    const fn = await h.addFunction();
    await h.addTrigger(fn, { relativeurl: '/cold-ws' });
    const uri = `/fission-function/${fn.metadata.name}`;
    const socket = new WebSocket(h.internalUrl + uri, { headers: sign({ method: 'GET', uri }) });
    const greeting = once(socket, 'message');
    await heardOf(fn, { type: 'load', waiting: 1 });
    const server = createServer();
    new WebSocketServer({ server }).on('connection', (peer) => peer.send('hello'));
    await h.executor.announce(fn, [await h.instance(server)]);
    expect(String((await greeting)[0])).toBe('hello');
    socket.terminate();
  });

  test.each(['end', 'resetAndDestroy'])('leaves the queue when its caller does (%s)', async (how) => {
    const fn = await h.addFunction();
    await h.addTrigger(fn, { relativeurl: `/${how}` });
    const socket = dial(h.url);
    socket.write(get(`/${how}`, UPGRADE));
    await heardOf(fn, { type: 'load', waiting: 1 });
    socket[how]();
    await heardOf(fn, { type: 'load', waiting: 0 });
  });
});
