// The test plays the runtime's end, badly too. e2e/standalone/trunks.test.ts has the real one.
import { createServer } from 'node:http';
import { FRAME, FrameReader, FrameWriter, TRUNK_HEADER, TRUNK_PROTOCOL, WINDOW_BYTES } from '@isomer/protocol/trunk';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Channel } from '../src/upstream/channel.ts';
import { ConnectionPool } from '../src/upstream/connection-pool.ts';
import { BRISK, Pace } from '../src/upstream/pace.ts';
import { startHarness } from './support/harness.ts';

const answer = (text) => `HTTP/1.1 200 OK\r\nContent-Length: ${text.length}\r\n\r\n${text}`;
let h: Awaited<ReturnType<typeof startHarness>>;
let routes = 0;

beforeAll(async () => {
  h = await startHarness({ ROUTER_TRUNKS: 'always' });
});
afterAll(() => h.close());

/** Answers `tcp` or `trunk`. A call in a trunk with the query `?odd` goes to `misbehave`. */
async function serve({ offers = true, accepts = true, misbehave = undefined } = {}) {
  const trunks = [];
  const server = createServer((request, response) => {
    if (request.headers['x-isomer-receipt']) {
      request.socket.write(`HTTP/1.1 100 Continue\r\n${offers ? `${TRUNK_HEADER}: 1\r\n` : ''}\r\n`);
    }
    response.end('tcp');
  });
  server.on('upgrade', (_request, socket) => {
    trunks.push(socket.on('error', () => {}).on('end', () => socket.end()));
    if (!accepts) return socket.end('HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n');
    socket.write(`HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: ${TRUNK_PROTOCOL}\r\n\r\n`);
    const writer = new FrameWriter(socket);
    const reader = new FrameReader({
      onControl() {},
      onData(channel, bytes) {
        if (bytes.includes('?odd')) misbehave({ socket, writer, channel });
        else writer.text(channel, answer('trunk'), 'latin1');
        writer.flush();
      },
    });
    socket.on('data', (bytes) => reader.feed(bytes, 0, bytes.length));
  });
  const path = `/route-${++routes}`;
  const { fn, address } = await h.serve({ relativeurl: path }, server, {}, { refuses: true });
  const ways = async (router, count) => {
    const seen = new Set();
    for (let n = 0; n < count; n++) seen.add((await router.call(path)).text);
    return [...seen];
  };
  const inTrunk = () => eventually(async () => expect(await ways(h, 1)).toEqual(['trunk']));
  return { fn, address, path, trunks, ways, inTrunk };
}

test('a runtime that offers no trunk is not asked for one', async () => {
  const { ways, trunks } = await serve({ offers: false });
  expect(await ways(h, 20)).toEqual(['tcp']);
  expect(trunks).toEqual([]);
});

test('a trunk that is declined on the way costs no call, and is not asked for again with each', async () => {
  const { ways, trunks } = await serve({ accepts: false });
  expect(await ways(h, 50)).toEqual(['tcp']);
  expect(trunks.length).toBeGreaterThan(0);
  expect(trunks.length).toBeLessThan(25);
});

test.each(['never', 'busy'])('with ROUTER_TRUNKS=%s, calls that come one by one open no trunk', async (use) => {
  const { path, ways, trunks } = await serve();
  const router = await h.startRouter({ ROUTER_TRUNKS: use });
  await eventually(async () => expect((await router.call(path)).status).toBe(200));
  expect(await ways(router, BRISK.answers + 20)).toEqual(['tcp']);
  expect(trunks).toEqual([]);
  await router.stop();
});

test('by default, a trunk is opened for an instance that answers many calls at once, and fast', async () => {
  const { host, port } = (await serve()).address;
  const pool = Object.assign(new ConnectionPool(host, port, 'Host: fn\r\n', 'busy'), { takesTrunks: true });
  const idle = { usable: true, destroy() {} };
  await eventually(() => {
    for (let n = 0; n < 2 * BRISK.answers; n++) pool.give(idle, false);
    const channel = pool.takeChannel();
    expect(channel).toBeInstanceOf(Channel);
    pool.give(channel, false);
  });
  pool.clear();
});

test('an instance that has turned a call away as busy gets no more through its trunk', async () => {
  const busy = 'HTTP/1.1 503 Busy\r\nX-Isomer-Refused: busy\r\nContent-Length: 0\r\n\r\n';
  const { path, ways, inTrunk } = await serve({ misbehave: (end) => end.writer.text(end.channel, busy, 'latin1') });
  await inTrunk();
  expect((await h.call(`${path}?odd`)).text).toBe('tcp');
  expect(await ways(h, 10)).toEqual(['tcp']);
});

test.each([
  ['breaks the trunk', ({ socket }) => socket.destroy()],
  ['sends what is no frame', ({ socket }) => socket.write(answer('bare'))],
  ['closes the channel', ({ writer, channel }) => writer.control(FRAME.close, channel)],
  ['sends what is not HTTP', ({ writer, channel }) => writer.text(channel, 'hello\r\n\r\n', 'latin1')],
])('a call fails once if its runtime %s, and later calls are served', async (_name, act) => {
  let calls = 0;
  const { path, inTrunk } = await serve({ misbehave: (end) => ++calls && act(end) });
  await inTrunk();
  expect((await h.call(`${path}?odd`)).status).toBe(500);
  expect(calls).toBe(1);
  await inTrunk();
});

test('a trunk is closed when its instance goes, but only after its last answer', async () => {
  const held = Promise.withResolvers();
  const { fn, path, trunks, inTrunk } = await serve({ misbehave: held.resolve });
  await inTrunk();
  const reply = h.call(`${path}?odd`);
  const { writer, channel } = await held.promise;
  await h.executor.announce(fn, []);
  writer.text(channel, answer('late'), 'latin1');
  writer.flush();
  expect((await reply).text).toBe('late');
  await eventually(() => expect(trunks.every((socket) => socket.destroyed)).toBe(true));
});

test('a paused channel keeps no more than the credit that it gave', () => {
  const failures = [];
  const writer = new FrameWriter({ write() {}, writableLength: 0 });
  const channel = new Channel(1, { writer, writeSoon: (write) => write(), give() {}, forget() {} });
  channel.send({ onSent() {}, onFailure: (_kind, detail) => failures.push(detail) }, 'GET', false, 'head');
  channel.pause();
  channel.receive(Buffer.alloc(WINDOW_BYTES));
  expect(failures).toEqual([]);
  channel.receive(Buffer.alloc(1));
  expect(failures).toEqual(['it sent more than it had credit for']);
});

test('an instance is brisk only while its answers come fast', () => {
  let now = 0;
  const pace = new Pace(() => now);
  const answerAllIn = (ms) => {
    now += ms;
    for (let n = 0; n < BRISK.answers; n++) pace.noteAnswer();
    return pace.isBrisk;
  };
  expect([pace.isBrisk, answerAllIn(BRISK.withinMs + 1), answerAllIn(BRISK.withinMs)]).toEqual([false, false, true]);
  now += BRISK.withinMs;
  expect(pace.isBrisk).toBe(false);
});
