import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { Agent, createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { WebSocket, WebSocketServer } from 'ws';
import { open, sendRaw, startHarness } from './support/harness.ts';

let h;
beforeAll(async () => {
  h = await startHarness();
  await h.serve({ relativeurl: '/pipe' }, (req, res) => req.pipe(res));
});
afterAll(() => h.close());

const runningCalls = async ({ metadata }) =>
  Number(new RegExp(`calls_running\\{function_name="${metadata.name}".*\\} (\\d+)`).exec(await h.metrics())[1]);

test.each([0, 1, 4096, 4097, 65_536, 65_537, 20_000_000])('%d random bytes come back unchanged', async (size) => {
  const body = randomBytes(size);
  for (const headers of [{}, { 'transfer-encoding': 'chunked' }]) {
    expect((await h.call('/pipe', { method: 'POST', body, headers })).bytes.equals(body)).toBe(true);
  }
});

test('a compressed reply is not touched, and trailers arrive', async () => {
  const packed = gzipSync('squeezed');
  await h.serve({ relativeurl: '/gzip' }, (_, res) => {
    res.writeHead(200, { 'content-encoding': 'gzip' }).write(packed);
    res.addTrailers({ 'x-sum': '42', 'x-isomer-call-id': 'forged' });
    res.end();
  });
  const { bytes, headers, trailers } = await h.call('/gzip');
  expect([bytes.equals(packed), headers['content-encoding'], { ...trailers }]).toEqual([
    true,
    'gzip',
    { 'x-sum': '42' },
  ]);
});

test('the reply arrives from a function that never reads a large body, and the connection lives on', async () => {
  await h.serve({ relativeurl: '/deaf' }, (_, res) => res.end('not listening'));
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  for (let round = 0; round < 2; round++) {
    expect((await h.call('/deaf', { method: 'POST', body: Buffer.alloc(20_000_000), agent })).text).toBe(
      'not listening',
    );
  }
  agent.destroy();
});

test('replies without a body keep the connection in step', async () => {
  const ports = new Set();
  await h.serve({ prefix: '/empty', methods: ['GET', 'HEAD'] }, (req, res) => {
    ports.add(req.socket.remotePort);
    const status = Number(req.url.slice(1));
    res.writeHead(status, status === 200 ? { 'content-length': 4 } : {}).end('body');
  });
  expect(await h.call('/empty/200', { method: 'HEAD' })).toMatchObject({
    text: '',
    headers: { 'content-length': '4' },
  });
  expect(await h.call('/empty/204')).toMatchObject({ status: 204, text: '' });
  expect(await h.call('/empty/304')).toMatchObject({ status: 304, text: '' });
  expect((await h.call('/empty/200')).text).toBe('body');
  expect(ports.size).toBe(1);
});

test("a caller that does not read holds the function back, instead of filling the router's memory", async () => {
  const total = 256 * 2 ** 20;
  let written = 0;
  await h.serve({ relativeurl: '/firehose' }, async (_, res) => {
    for (const chunk = Buffer.alloc(2 ** 20); written < total && !res.destroyed; written += chunk.length) {
      if (!res.write(chunk)) await once(res, 'drain');
    }
    res.end();
  });
  const response = await open(h.url, '/firehose');
  await delay(500);
  expect(written).toBeLessThan(total / 4);
  let received = 0;
  for await (const chunk of response) received += chunk.length;
  expect(received).toBe(total);
});

test('an offer to upgrade to anything but WebSocket is declined, body and all', async () => {
  const headers = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': '' };
  expect((await h.call('/pipe', { method: 'POST', body: 'still here', headers })).text).toBe('still here');
});

test('pipelined requests are answered in order', async () => {
  const post = (body, more = '') => `POST /pipe HTTP/1.1\r\nHost: x\r\n${more}Content-Length: 3\r\n\r\n${body}`;
  expect(await sendRaw(h.url, post('one') + post('two', 'Connection: close\r\n'))).toMatch(/200 OK.*one.*200 OK.*two/s);
});

describe('time limits', () => {
  const reasonOf = async (path, options) => {
    const reply = await h.call(path, options);
    return [reply.status, reply.json().reason];
  };
  const ticking = (times, everyMs) => async (_, res) => {
    res.flushHeaders();
    for (let tick = 0; tick < times && !res.destroyed; tick++) {
      await delay(everyMs);
      res.write('.');
    }
    res.end();
  };

  test.concurrent('no answer within functionTimeout is a 504, and the executor hears of it', async () => {
    const { address, fn } = await h.serve({ relativeurl: '/hang' }, () => {}, { functionTimeout: 1 });
    expect(await reasonOf('/hang')).toEqual([504, 'function_timeout']);
    const doubt = { type: 'doubt', functionUid: fn.metadata.uid, instanceId: address.id, patienceMs: 0 };
    await eventually(() => expect(h.executor.heard).toContainEqual(doubt));
  });

  test.concurrent('a body that outlasts functionTimeout is cut, visibly', async () => {
    await h.serve({ relativeurl: '/long' }, ticking(100, 100), { functionTimeout: 1 });
    await expect(h.call('/long')).rejects.toThrow('aborted');
  });

  test.concurrent('a stream outlasts functionTimeout for as long as it is not silent', async () => {
    const spec = { functionTimeout: 1, streaming: { idleTimeoutSeconds: 2 } };
    await h.serve({ relativeurl: '/stream' }, ticking(25, 100), spec);
    expect((await h.call('/stream')).text).toBe('.'.repeat(25));
  });

  test.concurrent('a silent stream and an endless one are both ended', async () => {
    await h.serve({ relativeurl: '/silent' }, () => {}, { streaming: { idleTimeoutSeconds: 1 } });
    await h.serve({ relativeurl: '/late' }, () => {}, { streaming: { maxDurationSeconds: 1 } });
    await h.serve({ relativeurl: '/endless' }, ticking(100, 100), { streaming: { maxDurationSeconds: 1 } });
    await Promise.all([
      expect(reasonOf('/silent')).resolves.toEqual([504, 'stream_idle']),
      expect(reasonOf('/late')).resolves.toEqual([504, 'stream_max_duration']),
      expect(h.call('/endless')).rejects.toThrow('aborted'),
    ]);
  });

  test.concurrent('a body that never arrives is a 408, and takes no slot meanwhile', async () => {
    const { fn } = await h.serve({ relativeurl: '/stalled' }, undefined, { functionTimeout: 1 });
    const outgoing = request(`${h.url}/stalled`, { method: 'POST', agent: false, headers: { 'content-length': 10 } });
    outgoing.write('half');
    await delay(100);
    expect(await runningCalls(fn)).toBe(0);
    expect((await once(outgoing, 'response'))[0].statusCode).toBe(408);
    outgoing.destroy();
  });
});

test('the head and each event of a stream are passed on at once, and a hang-up reaches the function', async () => {
  const opened = Promise.withResolvers();
  const { fn } = await h.serve({ relativeurl: '/events' }, (_, res) => opened.resolve(res.flushHeaders() ?? res), {
    streaming: {},
  });
  const response = await open(h.url, '/events');
  const source = await opened.promise;
  source.write('first');
  expect(String(await once(response, 'data'))).toBe('first');
  expect(await runningCalls(fn)).toBe(1);
  response.destroy();
  await once(source, 'close');
  expect(await runningCalls(fn)).toBe(0);
});

describe('WebSocket', () => {
  test('is proxied both ways, outlasts functionTimeout, and holds a slot until it closes', async () => {
    const server = createServer();
    new WebSocketServer({ server }).on('connection', (socket, req) => {
      socket.send(req.url);
      socket.on('message', (data) => socket.send(data));
    });
    const { fn } = await h.serve({ prefix: '/ws' }, server, { functionTimeout: 1 });
    const socket = new WebSocket(`${h.url}/ws/room?x=1`, 'chat');
    const [[upgrade], [greeting]] = await Promise.all([once(socket, 'upgrade'), once(socket, 'message')]);
    expect([String(greeting), socket.protocol]).toEqual(['/room?x=1', 'chat']);
    expect(upgrade.headers['x-isomer-call-id']).toBeTruthy();

    await delay(1300);
    const large = randomBytes(5_000_000);
    socket.send(large);
    expect((await once(socket, 'message'))[0].equals(large)).toBe(true);
    expect(await runningCalls(fn)).toBe(1);
    socket.close(4000);
    expect((await once(socket, 'close'))[0]).toBe(4000);
    await eventually(async () => expect(await runningCalls(fn)).toBe(0));
  });

  test("gets the function's or the router's refusal as a plain response", async () => {
    await h.serve({ relativeurl: '/no-ws' }, (_, res) => res.writeHead(426).end('no thanks'));
    for (const [path, status, body] of [
      ['/no-ws', 426, 'no thanks'],
      ['/nowhere', 404, '404 page not found\n'],
    ]) {
      const [, response] = await once(new WebSocket(h.url + path), 'unexpected-response');
      expect([response.statusCode, await text(response)]).toEqual([status, body]);
    }
  });
});
