// A real router and a real Node.js runtime. A function must not be able to tell a trunk from a connection of its own.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { TRUNK_HEADER, TRUNK_PROTOCOL } from '@isomer/protocol/trunk';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { open } from '../../apps/router/test/support/harness.ts';
import { startMeterHarness } from '../../apps/router/test/support/meter-harness.ts';
import { serveAll } from '../../apps/runtime-node/test/harness.ts';

const MIB = 1024 * 1024;
const HANDLERS = {
  way: `({ request }) => ({ status: 200, body: request.socket._handle ? 'tcp' : 'trunk' })`,
  echo: `({ request, response }) => {
    console.log('echoing', request.query.n);
    return { status: 200, body: request.rawBody, headers: { 'x-trunk': String(!request.socket._handle) } };
  }`,
  text: `({ request }) => ({ status: 200, body: 'é€😀'.repeat(Number(request.query.times)) })`,
  socket: `({ request: { socket } }) => {
    socket.setNoDelay(true).setKeepAlive(true).ref();
    return { status: 200, body: { remote: socket.remoteAddress, port: socket.address().port, open: socket.readyState, counts: socket.bytesRead > 0 && !socket.pending } };
  }`,
  idle: `({ response }) => void response.setTimeout(20, () => response.status(408).send('idle'))
    ?? new Promise((done) => response.on('close', done))`,
  flood: `async ({ response }) => {
    response.on('close', () => console.log('flood closed'));
    for (globalThis.flooded = 0; globalThis.flooded < 64 && !response.destroyed; globalThis.flooded++) {
      await new Promise((done) => response.write(Buffer.alloc(${MIB}, globalThis.flooded), done));
    }
    return response.end();
  }`,
  flooded: `() => ({ status: 200, body: String(globalThis.flooded) })`,
  gated: `async () => (await gate('gated'), { status: 200, body: 'through' })`,
  large: `async () => (await gate('large'), { status: 200, body: 'x'.repeat(100_000) })`,
  throwing: `({ response }) => (response.write(Buffer.alloc(${MIB}), () => { throw new Error('in a callback'); }), response)`,
  stuck: `async ({ response }) => {
    await gate('stuck');
    for (const until = performance.now() + 5; performance.now() < until; );
    response.send('early');
    while (!fs.existsSync('gate-unstuck'));
    return response;
  }`,
  closing: `() => ({ status: 200, body: 'last', headers: { connection: 'close' } })`,
  lingering: `({ waitUntil }) => (waitUntil(gate('lingering')), { status: 200 })`,
  leaving: `({ response }) => (response.send('bye'), process.exit(0))`,
};

let h: Awaited<ReturnType<typeof startMeterHarness>>;
let shared: Awaited<ReturnType<typeof deploy>>;
let count = 0;

async function deploy() {
  const prefix = `/fn-${++count}`;
  const fn = await h.addFunction();
  const runtime = await serveAll(HANDLERS, { uid: fn.metadata.uid, isomer: {} });
  const address = { id: prefix, host: '127.0.0.1', port: runtime.port, slots: 100, onceOnly: false, refuses: true };
  await h.executor.announce(fn, [address]);
  await h.addTrigger(fn, { prefix });
  const call = (path, options) => h.call(prefix + path, options);
  const inTrunk = () => eventually(async () => expect((await call('/way')).text).toBe('trunk'));
  await inTrunk();
  return { runtime, call, inTrunk, flood: () => open(h.url, `${prefix}/flood`) };
}

beforeAll(async () => {
  h = await startMeterHarness({ ROUTER_TRUNKS: 'always' });
  shared = await deploy();
});
afterAll(() => h.close());

test('calls that share a trunk each get their own answer, log line and record', async () => {
  await shared.inTrunk();
  const bodies = Array.from({ length: 90 }, (_, n) => Buffer.alloc(1 + n * 700, n));
  const headers = { 'content-type': 'application/octet-stream' };
  const replies = await Promise.all(
    bodies.map((body, n) => shared.call(`/echo?n=${n}`, { method: 'POST', body, headers })),
  );
  expect(replies.map((reply, n) => reply.bytes.equals(bodies[n]) && reply.headers['x-trunk'])).toEqual(
    bodies.map(() => 'true'),
  );
  for (const [n, reply] of replies.entries()) {
    const record = await h.lastRecord(reply);
    expect(record).toMatchObject({ bytesIn: bodies[n].length, bytesOut: bodies[n].length });
    await eventually(() =>
      expect(shared.runtime.lines().find((line) => line.endsWith(`echoing ${n}`))).toContain(record.id),
    );
  }
});

test.each([1, 5000, 400_000])('text of %i times three characters arrives whole', async (times) => {
  await shared.inTrunk();
  expect((await shared.call(`/text?times=${times}`)).text === 'é€😀'.repeat(times)).toBe(true);
});

test('its socket has addresses, options and an idle timeout', async () => {
  await shared.inTrunk();
  expect((await shared.call('/socket')).json()).toEqual({
    remote: '127.0.0.1',
    port: shared.runtime.port,
    open: 'open',
    counts: true,
  });
  expect(await shared.call('/idle')).toMatchObject({ status: 408, text: 'idle' });
});

test('a caller who does not read holds up only their own call, and then gets all of it', async () => {
  await shared.inTrunk();
  const response = await shared.flood();
  const counts = [];
  await eventually(async () => {
    counts.push(Number((await shared.call('/flooded')).text));
    expect(counts.slice(-5)).toEqual(Array(5).fill(counts.at(-1)));
  });
  expect(counts.at(-1)).toBeLessThan(48);
  const [got, expected] = [createHash('md5'), createHash('md5')];
  for await (const chunk of response) got.update(chunk);
  for (let n = 0; n < 64; n++) expected.update(Buffer.alloc(MIB, n));
  expect(got.digest('hex')).toBe(expected.digest('hex'));
});

test('a function hears that its caller has left, and the other calls go on', async () => {
  const { runtime, call, flood } = await deploy();
  const other = call('/gated');
  await runtime.printed('waiting gated');
  (await flood()).on('error', () => {}).destroy();
  await runtime.printed('flood closed');
  runtime.openGate('gated');
  expect((await other).text).toBe('through');
});

test("a write's callback that throws cuts its own call, and is logged as that call's", async () => {
  await shared.inTrunk();
  await expect(shared.call('/throwing')).rejects.toThrow('aborted');
  await eventually(() => expect(shared.runtime.output.stderr).toMatch(/\[call .*in a callback/));
  await shared.inTrunk();
});

test('the answer of a slow call does not wait for the code that follows it', async () => {
  const { runtime, call } = await deploy();
  const reply = call('/stuck');
  await runtime.printed('waiting stuck');
  runtime.openGate('stuck');
  expect((await reply).text).toBe('early');
  runtime.openGate('unstuck');
});

test('an answer that closes its connection closes only its channel', async () => {
  await shared.inTrunk();
  expect((await shared.call('/closing')).text).toBe('last');
  await shared.inTrunk();
});

test('a large body goes beside the trunk', async () => {
  const body = Buffer.alloc(MIB / 2, 7);
  const headers = { 'content-type': 'application/octet-stream' };
  const reply = await shared.call('/echo', { method: 'POST', body, headers });
  expect([reply.bytes.equals(body), reply.headers['x-trunk']]).toEqual([true, 'false']);
});

test('work that goes on after the answer is followed to its end', async () => {
  const { runtime, call } = await deploy();
  const reply = await call('/lingering');
  await runtime.printed('waiting lingering');
  await call('/way');
  expect(h.recordsOf(reply.headers['x-isomer-call-id']).filter(({ isRunning }) => !isRunning)).toEqual([]);
  runtime.openGate('lingering');
  expect(await h.lastRecord(reply)).toMatchObject({ status: 200 });
});

test('an answer that is given just before the process ends is not lost', async () => {
  expect(await (await deploy()).call('/leaving')).toMatchObject({ status: 200, text: 'bye' });
});

test('a runtime that is told to stop finishes the calls in its trunk', async () => {
  const { runtime, call } = await deploy();
  const replies = Array.from({ length: 30 }, () => call('/large'));
  await eventually(() => expect(runtime.lines().filter((line) => line.endsWith('waiting large'))).toHaveLength(30));
  runtime.child.kill('SIGTERM');
  await eventually(async () => expect((await runtime.call('/way')).status).toBe(503));
  runtime.openGate('large');
  // The router is busy while the runtime answers and would like to leave.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
  expect((await Promise.all(replies)).map(({ text }) => text.length)).toEqual(Array(30).fill(100_000));
  expect(await runtime.exited).toBe(0);
});

test('a runtime that is killed fails the calls in its trunk, and they are recorded', async () => {
  const { runtime, call } = await deploy();
  const reply = call('/gated');
  await runtime.printed('waiting gated');
  await runtime.stop();
  expect(await h.lastRecord(await reply)).toMatchObject({ status: 500 });
});

test("a router's caller cannot ask for a trunk", async () => {
  const headers = { [TRUNK_HEADER]: '1', connection: 'Upgrade', upgrade: TRUNK_PROTOCOL };
  expect(await shared.call('/text?times=1', { headers })).toMatchObject({ status: 200, text: 'é€😀' });
});

test('a runtime closes a trunk that brings what is no frame, and serves on', async () => {
  const headers = { [TRUNK_HEADER]: '1', connection: 'Upgrade', upgrade: TRUNK_PROTOCOL };
  const [, socket] = await once(request({ host: '127.0.0.1', port: shared.runtime.port, headers }).end(), 'upgrade');
  socket.write('this is no frame');
  expect(await buffer(socket)).toHaveLength(0);
  await shared.inTrunk();
});
