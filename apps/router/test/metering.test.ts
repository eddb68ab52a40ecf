import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { isCallId, startOfCall } from '@isomer/protocol/call-id';
import { invokeToken } from '@isomer/protocol/invoke-token';
import { LINGERS_HEADER } from '@isomer/protocol/runtime';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { WebSocket, WebSocketServer } from 'ws';
import { MAX_SOURCES, Sources } from '../src/metering/sources.ts';
import { slowClientAllowanceMs } from '../src/metering/usage.ts';
import { FAILURE_REPORTS, REFUSAL_RECORDS } from '../src/routes/function-table.ts';
import { ASYNC } from './support/async-harness.ts';
import { MASTER, open, send } from './support/harness.ts';
import { skip, startMeterHarness } from './support/meter-harness.ts';

let h;
beforeAll(async () => {
  h = await startMeterHarness({ ROUTER_GATEWAY_MODE: 'true', ROUTER_DRAIN_SECONDS: '0' });
});
afterAll(() => h.close());

/** Tests skip time in steps far longer than they take, so this has no real time in it. */
const hundreds = (ms) => Math.floor(ms / 100_000) * 100;
const begin = (path, options) => request(h.url + path, { agent: false, ...options }).on('error', () => {});
const failedReports = (callId) => h.executor.heard.filter((message) => message.callId === callId);

describe('a record', () => {
  test('has what ran, for whom, and how much went each way', async () => {
    const fn = await h.recorder(() => [201, 'made'], { instance: { memoryMb: 512, revision: 'r7' } });
    const before = Date.now();
    const reply = await h.call(fn.path, { method: 'POST', body: 'abc', headers: { 'X-Fission-Request-Id': 'mine' } });
    const record = await h.lastRecord(reply);
    expect(record).toMatchObject({
      ...{ namespace: 'default', function: fn.name, version: 'r7', memoryMb: 512 },
      ...{ trigger: 'http', triggerName: fn.trigger.metadata.name, status: 201, bytesIn: 3, bytesOut: 4 },
      ...{ isBilled: true, isCold: false, earlierMs: undefined, detail: { requestId: 'mine' } },
    });
    expect([isCallId(record.id), startOfCall(record.id) >= before, record.runMs > 0]).toEqual([true, true, true]);
    const second = await h.lastRecord(await h.call(fn.path));
    expect([second.source === record.source, second.detail, h.recordsOf(record.id).length]).toEqual([
      true,
      undefined,
      1,
    ]);
  });

  test('names the trigger, which only a signed service can choose', async () => {
    const [fn, caller] = [await h.recorder(), await h.recorder()];
    const [url, claim] = [`/fission-function/${fn.name}`, { 'x-isomer-trigger': 'queue/orders' }];
    const token = invokeToken({ current: MASTER }, caller.fn.metadata.uid);
    const replies = [
      await h.call(url, { headers: claim }),
      await send(h.internalUrl, url, { headers: { ...claim, 'x-isomer-token': h.api.token } }),
      await send(h.functionsUrl, `/invoke/${fn.name}`, { headers: { ...claim, 'x-isomer-function-token': token } }),
      await h.signed('GET', url, '', claim),
      await h.signed('GET', url, '', { 'x-isomer-trigger': 'no such/thing' }),
    ];
    const records = await Promise.all(replies.map(h.lastRecord));
    expect(records.map((record) => [record.trigger, record.triggerName, record.memoryMb])).toEqual(
      [
        ['http', ''],
        ['internal', ''],
        ['function', caller.name],
        ['queue', 'orders'],
        ['internal', ''],
      ].map((origin) => [...origin, 256]),
    );
    expect(fn.calls.map(({ headers }) => headers['x-isomer-trigger'])).toEqual(Array(5).fill(undefined));
  });

  test('of an asynchronous call is billed once, at its delivery', async () => {
    const fn = await h.recorder();
    const reply = await h.call(fn.path, { method: 'POST', body: 'abc', headers: ASYNC });
    const detail = { requestId: reply.json().invocationId };
    expect(await h.lastRecord(reply)).toMatchObject({ status: 202, isBilled: false, detail });
    await fn.called(1);
    expect(await h.lastRecord(fn.calls[0])).toMatchObject({ trigger: 'async', isBilled: true, bytesIn: 3, detail });
  });

  test("has an id that comes once and early in the answer, whatever the function's headers", async () => {
    await h.serve({ prefix: '/crowded' }, (_, res) => {
      for (let n = 0; n < 120; n++) res.setHeader(`x-filler-${n}`, n);
      res.writeHead(200, { 'X-Isomer-Call-Id': 'a', x_isomer_call_id: 'b', Connection: 'x-isomer-call-id' }).end();
    });
    const { rawHeaders } = (await open(h.url, '/crowded', { headers: { 'X-Isomer-Call-Id': 'c' } })).resume();
    expect(rawHeaders.flatMap((name, at) => (/^x.isomer.call.id$/i.test(name) ? [at] : []))).toEqual([2]);
    expect(await h.lastRecord(rawHeaders[3])).toMatchObject({ status: 200 });
  });

  test('has a source from a cache that is bounded', () => {
    const sources = new Sources('shop', 'cart');
    const get = (n) => sources.get({ trigger: 'queue', triggerName: `q${n}` }, 'r1');
    const first = get(0);
    for (let n = 1; n < MAX_SOURCES; n++) get(n);
    expect(get(0)).toBe(first);
    get(MAX_SOURCES);
    expect([get(0) === first, get(0)]).toEqual([false, first]);
  });
});

describe('time', () => {
  test('in the queue, and on an instance that refuses the call, is a wait and not a run', async () => {
    const fn = await h.manual({ refuses: true, revision: 'old' });
    const reply = h.call(fn.path);
    const refused = await fn.next();
    skip(100);
    const good = await h.instance((_, res) => res.end(skip(200)), { revision: 'new' });
    await h.executor.announce(fn.fn, [good]);
    refused.res.writeHead(503, { 'x-isomer-refused': 'gone' }).end();
    const record = await h.lastRecord(await reply);
    expect([hundreds(record.waitMs), hundreds(record.runMs)]).toEqual([100, 200]);
    expect(record).toMatchObject({ version: 'new', isCold: true, isBilled: true });
  });

  test.each([
    [9, 0],
    [115, 100],
  ])('of %i s spent on a slow upload is billed only beyond the allowance', async (seconds, billed) => {
    const fn = await h.manual();
    const upload = begin(fn.path, { method: 'POST' });
    upload.write('a');
    const { req, res, id } = await fn.next();
    await once(req, 'readable');
    skip(seconds);
    upload.end('b');
    res.end(await buffer(req));
    const { runMs, bytesIn } = await h.lastRecord(id);
    expect([hundreds(runMs), runMs < (seconds - 1) * 1000, bytesIn]).toEqual([billed, true, 2]);
  });

  test('spent on a slow download is not billed, but the time before it is', async () => {
    const fn = await h.manual();
    const opening = open(h.url, fn.path);
    const { res, id } = await fn.next();
    skip(200);
    res.end(Buffer.alloc(32 * 2 ** 20));
    const response = await opening;
    // It has stalled when skipped time no longer adds to the run.
    await eventually(() => {
      h.sweep();
      skip(0.01);
      h.sweep();
      const { runMs, earlierMs } = h.recordsOf(id).at(-1);
      expect(runMs - earlierMs).toBeLessThan(2);
    });
    const stalledAtMs = h.recordsOf(id).at(-1).runMs;
    skip(30);
    await buffer(response);
    const { runMs, bytesOut } = await h.lastRecord(id);
    expect([hundreds(runMs), runMs - stalledAtMs < 29_000, bytesOut]).toEqual([200, true, 32 * 2 ** 20]);
  });

  test('that a slow client has free grows with the bytes, has a limit, and is not for functions', () => {
    const bytes = [0, 32 * 1024, 2 ** 40];
    expect(bytes.map((moved) => slowClientAllowanceMs('http', moved))).toEqual([10_000, 11_000, 300_000]);
    expect(slowClientAllowanceMs('function', 2 ** 40)).toBe(0);
  });

  test('of a long call is recorded as it goes, in records that add up', async () => {
    const server = createServer();
    new WebSocketServer({ server }).on('connection', (socket) => socket.on('message', () => socket.send('pong')));
    await h.serve({ prefix: '/socket' }, server);
    const socket = new WebSocket(`${h.url}/socket`);
    const [[upgrade]] = await Promise.all([once(socket, 'upgrade'), once(socket, 'open')]);
    socket.send('ping');
    await once(socket, 'message');
    for (const step of [h.sweep, h.sweep, () => socket.close()]) {
      skip(100);
      step();
    }
    const { id, bytesIn, bytesOut } = await h.lastRecord(upgrade);
    const records = h.recordsOf(id);
    expect(
      records.map(({ runMs, isRunning, isBilled, status }) => [hundreds(runMs), isRunning, isBilled, status]),
    ).toEqual([
      [100, true, true, 101],
      [200, true, true, 101],
      [300, false, true, 101],
    ]);
    expect(records.map(({ earlierMs }) => earlierMs)).toEqual([undefined, records[0].runMs, records[1].runMs]);
    expect([bytesIn >= 10, bytesOut >= 6]).toEqual([true, true]);
  });
});

describe('work after the answer', () => {
  async function linger(fn) {
    const replying = h.call(fn.path);
    const { res, id } = await fn.next();
    res.writeHead(200, { [LINGERS_HEADER]: '1' }).end();
    expect((await replying).headers).not.toHaveProperty(LINGERS_HEADER);
    return id;
  }

  test("is billed until it ends or the function's timeout, with one connection for all of an instance's calls", async () => {
    const fn = await h.manual({ refuses: true }, { functionTimeout: 350 });
    const [short, endless] = [await linger(fn), await linger(fn)];
    const [end] = [await fn.followed(short), await fn.followed(endless)];
    expect([fn.asked.get(short) === fn.asked.get(endless), h.recordsOf(short)]).toEqual([true, []]);
    skip(100);
    end();
    expect(hundreds((await h.lastRecord(short)).runMs)).toBe(100);
    skip(1000);
    h.sweep();
    const record = await h.lastRecord(endless);
    expect([Math.round(record.runMs / 1000), record.isBilled, record.status]).toEqual([350, true, 200]);
    await once(fn.asked.get(endless), 'close');
  });

  test('is billed until its instance dies', async () => {
    const fn = await h.manual({ refuses: true });
    const [first, second] = [await linger(fn), await linger(fn)];
    await fn.followed(second);
    (await fn.followed(first))();
    await h.lastRecord(first);
    skip(100);
    await fn.address.close();
    expect(hundreds((await h.lastRecord(second)).runMs)).toBe(100);
  });

  test.each([{ refuses: false }, { refuses: true, isOlder: true }])('is not waited for on %j', async (address) => {
    const fn = await h.manual(address);
    expect(await h.lastRecord(await linger(fn))).toMatchObject({ isBilled: true, status: 200 });
    expect(fn.asked.size).toBe(0);
  });

  test('is billed when the caller has hung up', async () => {
    const fn = await h.manual({ refuses: true });
    const caller = begin(fn.path).end();
    const { id } = await fn.next();
    skip(100);
    caller.destroy();
    const end = await fn.followed(id);
    skip(200);
    end();
    const record = await h.lastRecord(id);
    expect([hundreds(record.runMs), record.status, record.isBilled]).toEqual([300, 499, true]);
  });
});

describe('failures', () => {
  test.each([
    ['a 500', ({ res }) => res.writeHead(500).end(), 500, undefined],
    ['a crash', ({ res }) => res.destroy(), 500, 'function_error'],
    ['a timeout', () => skip(3601), 504, 'function_timeout'],
  ])('%s is billed, and the executor hears of it first', async (_, fail, status, reason) => {
    const fn = await h.manual({ onceOnly: true });
    const reply = h.call(fn.path);
    fail(await fn.next());
    const { id, detail, ...record } = await h.lastRecord(await reply);
    const instanceId = fn.address.id;
    expect([record.status, record.isBilled, detail.error?.reason, detail.instance]).toEqual([
      status,
      true,
      reason,
      instanceId,
    ]);
    const heard = () => h.executor.heard.filter((message) => message.instanceId === instanceId);
    await eventually(() => expect(heard().at(-1).type).toBe('spent'));
    expect(heard()[0]).toMatchObject({ type: 'failed', callId: id, isUnanswered: reason !== undefined });
  });

  test('a flood of them is all billed, but not all reported', async () => {
    const fn = await h.recorder(() => 500);
    const startedAt = Date.now();
    const replies = await Promise.all(Array.from({ length: 100 }, () => h.call(fn.path)));
    const most = FAILURE_REPORTS.burst + ((Date.now() - startedAt) / 1000) * FAILURE_REPORTS.perSecond;
    const records = await Promise.all(replies.map(h.lastRecord));
    await h.executor.announce(fn.fn, []);
    const reported = records.flatMap(({ id }) => failedReports(id)).length;
    expect([records.every(({ isBilled }) => isBilled), reported >= FAILURE_REPORTS.burst, reported <= most]).toEqual([
      true,
      true,
      true,
    ]);
  });

  test.each([
    [100, false],
    [400, true],
  ])('a call of %i s whose draining instance is ended under it: billed is %s', async (seconds, isBilled) => {
    const fn = await h.manual();
    const reply = h.call(fn.path);
    const { res } = await fn.next();
    await h.executor.announce(fn.fn, [], [fn.address.id]);
    skip(seconds);
    res.destroy();
    expect(await h.lastRecord(await reply)).toMatchObject({ isBilled, status: 500 });
  });

  test('a call that no instance had is recorded, unbilled', async () => {
    const fn = await h.manual();
    await h.executor.announce(fn.fn, []);
    const reply = h.call(fn.path);
    const functionUid = fn.fn.metadata.uid;
    await eventually(() =>
      expect(h.executor.heard).toContainEqual(expect.objectContaining({ functionUid, waiting: 1 })),
    );
    h.executor.tell({ type: 'failure', functionUid, message: 'x'.repeat(5000) });
    const error = { reason: 'specialization_failed', message: 'x'.repeat(1000) };
    const record = await h.lastRecord(await reply);
    expect(record).toMatchObject({ isBilled: false, runMs: 0, version: '', status: 500, detail: { error } });
    expect(failedReports(record.id)).toEqual([]);
  });

  test('refusals are recorded, unbilled, at a bounded rate for each function', async () => {
    const annotations = { 'isomer.dev/require-api-key': 'true' };
    const [flooded, other] = [await h.recorder(undefined, { annotations }), await h.recorder()];
    const startedAt = Date.now();
    const replies = await Promise.all(Array.from({ length: 150 }, () => h.call(flooded.path)));
    const most = REFUSAL_RECORDS.burst + ((Date.now() - startedAt) / 1000) * REFUSAL_RECORDS.perSecond;
    const records = replies.flatMap(({ headers }) => h.recordsOf(headers['x-isomer-call-id']));
    expect([records.length >= REFUSAL_RECORDS.burst, records.length <= most]).toEqual([true, true]);
    expect(replies[0].headers['x-fission-component']).toBe('router');
    expect(records[0]).toMatchObject({ status: 401, isBilled: false, runMs: 0 });
    expect(await h.metrics()).toContain(`{cause="too_many_refusals"} ${150 - records.length}`);
    const refusal = await h.lastRecord(await h.call(`${other.path}/specialize`));
    expect(refusal).toMatchObject({ status: 403, isBilled: false, detail: { error: { reason: 'reserved_path' } } });
  });

  test("a suspension takes back what a call's earlier records billed", async () => {
    await using tenants = await startMeterHarness({ FISSION_TENANCY_MODE: 'dynamic' });
    await tenants.setTenant('shop');
    const fn = await tenants.manual({}, { namespace: 'shop' });
    const reply = tenants.call(fn.path);
    const { id } = await fn.next();
    tenants.sweep();
    await tenants.setTenant('shop', { suspended: true });
    expect((await reply).status).toBe(403);
    const [first, last] = tenants.recordsOf(id);
    expect([first.isBilled, last]).toMatchObject([true, { isBilled: false, earlierMs: first.runMs, status: 403 }]);
  });
});

describe('a full spool', () => {
  test('refuses calls, and keeps asynchronous ones waiting with all their attempts', async () => {
    const fn = await h.recorder(undefined, { invocation: { retry: { maxAttempts: 1 } } });
    h.spool.isFull = true;
    const reply = await h.call(fn.path);
    expect([reply.status, reply.headers['retry-after'], reply.json().reason]).toEqual([503, '10', 'spool_full']);
    const id = await fn.enqueue();
    await eventually(async () => expect(await h.metrics()).toContain('reason="spool_full"'));
    expect(fn.calls).toEqual([]);
    h.spool.isFull = false;
    await h.becomes(id, 'succeeded');
    expect(fn.calls[0].headers['x-fission-invocation-attempt']).toBe('1');
  });

  test('serves them unbilled if told to, and counts them', async () => {
    const fn = await h.recorder();
    const router = await h.startRouter({ SPOOL_WHEN_FULL: 'serve', ASYNC_CONCURRENCY: '0' });
    h.spool.isFull = true;
    const reply = await router.call(fn.path);
    h.spool.isFull = false;
    expect([reply.status, h.recordsOf(reply.headers['x-isomer-call-id'])]).toEqual([200, []]);
    expect(await router.metrics()).toContain('isomer_router_unrecorded_calls_total{cause="served_unbilled"} 1');
    await router.stop();
  });
});

test('a stop records every call before the spool closes: cut ones unbilled, and later work as far as it got', async () => {
  const fn = await h.manual({ refuses: true });
  begin(fn.path).end();
  const cut = await fn.next();
  await h.call(fn.path, { headers: ASYNC });
  const delivery = await fn.next();
  const [answered, working] = [h.call(fn.path), await fn.next()];
  working.res.writeHead(200, { [LINGERS_HEADER]: '1' }).end();
  await Promise.all([answered, fn.followed(working.id)]);
  skip(100);
  const before = h.records.length;
  await h.stop();
  expect(h.spool.steps.slice(-2)).toEqual([
    ['leave', before],
    ['close', before + 3],
  ]);
  const interrupted = { isBilled: false, status: 503, detail: { error: { reason: 'interrupted' } } };
  expect([await h.lastRecord(cut.id), await h.lastRecord(delivery.id)]).toMatchObject([interrupted, interrupted]);
  const { isBilled, runMs } = await h.lastRecord(working.id);
  expect([isBilled, hundreds(runMs)]).toEqual([true, 100]);
});
