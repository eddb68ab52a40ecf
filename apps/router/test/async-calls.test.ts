import { randomBytes } from 'node:crypto';
import { functions, httpTriggers } from '@isomer/api';
import { eventually } from '@isomer/service/testing';
import { openStore } from '@isomer/statestore';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { ASYNC, QUICK_RETRIES, startAsyncHarness } from './support/async-harness.ts';
import { send, sendRaw } from './support/harness.ts';

const MIB = 1024 * 1024;
const decoded = (base64) => Buffer.from(base64, 'base64').toString();
let h;
beforeAll(async () => {
  h = await startAsyncHarness();
});
afterAll(() => h.close());

describe('taking a call', () => {
  test('the function gets what a synchronous call would have brought, and its answer is kept', async () => {
    const fn = await h.recorder(() => [201, 'made'], { route: { prefix: '/hooks/{source}', keepPrefix: true } });
    const body = randomBytes(1000);
    const headers = { Authorization: 'Bearer t', Cookie: 'a=1', 'X-Twice': ['1', '2'], 'Stripe-Signature': 'caf\xe9' };
    const request = { method: 'POST', body, headers: { ...headers, 'X-Fission-Request-Id': 'label' } };
    const url = '/hooks/shop/a%2Fb?q=a+b&q=%20';
    await h.call(url, request);
    const forged = { 'X-Fission-Invoke-Mode': 'ASYNC', 'X-Fission-Invocation-Id': 'forged', 'X-Isomer-Caller': 'x' };
    const reply = await h.call(url, { ...request, headers: { ...request.headers, ...forged } });

    const { invocationId } = reply.json();
    expect([reply.status, reply.headers['x-fission-invocation-id']]).toEqual([202, invocationId]);
    const { response, ...status } = await h.becomes(invocationId, 'succeeded');
    const [sync, async] = fn.calls;
    expect(async).toMatchObject({ method: 'POST', url, body });
    expect(async.raw.filter((name) => name === 'X-Twice')).toHaveLength(2);
    expect(async.headers).toEqual({
      ...sync.headers,
      'x-fission-params-source': 'shop',
      'x-isomer-call-id': response.callId,
      'x-fission-invocation-id': invocationId,
      'x-fission-invocation-attempt': '1',
      'x-fission-invocation-depth': '0',
    });
    expect(status).toMatchObject({ namespace: 'default', function: fn.name, attempts: 1 });
    expect(response).toMatchObject({ statusCode: 201, contentType: 'text/plain', body: btoa('made') });
  });

  test('6 MiB arrive whole, from any listener; one byte more is refused, with or without a length', async () => {
    const fn = await h.recorder(({ body }) => [200, body]);
    const body = randomBytes(6 * MIB);
    const internal = await h.signed('POST', `/fission-function/${fn.name}`, body, ASYNC);
    const ids = [internal.json().invocationId, await fn.enqueue({ body, headers: { 'Transfer-Encoding': 'chunked' } })];
    for (const id of ids) {
      const { response } = await h.becomes(id, 'succeeded');
      expect(response.truncated).toBe(true);
      expect(response.body === body.toString('base64', 0, 256 * 1024)).toBe(true);
    }
    expect(fn.calls.map((call) => call.body.equals(body))).toEqual([true, true]);
    for (const framing of [{}, { 'Transfer-Encoding': 'chunked' }]) {
      const options = { method: 'POST', body: Buffer.alloc(6 * MIB + 1), headers: { ...ASYNC, ...framing } };
      expect(await h.call(fn.path, options)).toMatchObject({ status: 413, text: expect.stringContaining('6 MiB') });
    }
  });

  test('a body that breaks off is not stored', async () => {
    const fn = await h.recorder();
    const head = `POST ${fn.path} HTTP/1.1\r\nHost: h\r\nX-Fission-Invoke-Mode: async\r\nTransfer-Encoding: chunked`;
    await sendRaw(h.url, `${head}\r\n\r\n4\r\nhalf\r\nnot a chunk\r\n`);
    await h.becomes(await fn.enqueue({ body: 'whole' }), 'succeeded');
    expect(fn.calls.map(({ body }) => String(body))).toEqual(['whole']);
  });

  test('an async route queues every call but a preflight, and its 202 has the CORS headers', async () => {
    const corsConfig = { allowOrigins: ['https://a.test'] };
    const fn = await h.recorder(undefined, { route: { invocationMode: 'async', corsConfig } });
    const reply = await h.call(fn.path, { headers: { Origin: 'https://a.test' } });
    expect(reply).toMatchObject({ status: 202, headers: { 'access-control-allow-origin': 'https://a.test' } });
    const own = await h.recorder(() => 204, { route: { invocationMode: 'async', methods: ['OPTIONS'] } });
    const preflight = { Origin: 'https://a.test', 'Access-Control-Request-Method': 'POST' };
    expect((await h.call(own.path, { method: 'OPTIONS', headers: preflight })).status).toBe(204);
  });

  test.each([
    ['trigger', httpTriggers],
    ['fn', functions],
  ])('sync-only on the %s refuses outsiders who choose async, and nobody else', async (part, kind) => {
    const fn = await h.recorder();
    await h.client.patch(kind, fn[part].metadata, { metadata: { annotations: { 'isomer.dev/sync-only': 'true' } } });
    await eventually(async () => expect((await h.call(fn.path, { headers: ASYNC })).status).toBe(403));
    expect((await h.call(fn.path)).status).toBe(200);
    expect((await h.signed('GET', `/fission-function/${fn.name}`, '', ASYNC)).status).toBe(202);
  });

  test('a service that names an invocation is delivering it', async () => {
    const fn = await h.recorder();
    const headers = { ...ASYNC, 'X-Fission-Invocation-Id': 'tick-1' };
    expect((await h.signed('GET', `/fission-function/${fn.name}`, '', headers)).status).toBe(200);
  });

  test('a dedup key collapses unsettled calls of one function only', async () => {
    const gate = Promise.withResolvers();
    const held = (spec) => h.recorder(() => gate.promise, spec);
    const [a, b, other] = [await held({ name: 'twin' }), await held(), await held({ name: 'twin', namespace: 'two' })];
    const keyed = { headers: { 'X-Fission-Dedup-Key': 'order-1' } };
    const ids = await Promise.all([a, a, a, b, other].map((fn) => fn.enqueue(keyed)));
    expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 0, 3, 4]);
    gate.resolve(200);
    await h.becomes(ids[0], 'succeeded');
    expect(await a.enqueue(keyed)).not.toBe(ids[0]);
    await Promise.all([a.called(2), b.called(1), other.called(1)]);
    const long = await h.call(a.path, { headers: { ...ASYNC, 'X-Fission-Dedup-Key': 'k'.repeat(257) } });
    expect(long.status).toBe(400);
  });
});

describe('delivering it', () => {
  test.each([
    [[500, 408, 200], { status: 'succeeded', attempts: 3 }],
    [[429, 302, 503], { status: 'failed', attempts: 3, reason: 'retries exhausted', response: { statusCode: 503 } }],
    [[404], { status: 'failed', attempts: 1, reason: 'http_4xx' }],
  ])('answers of %j end as %j', async (statuses, expected) => {
    const fn = await h.recorder((_, count) => statuses[count - 1], { invocation: QUICK_RETRIES });
    await h.becomes(await fn.enqueue(), expected);
    expect(fn.calls.map(({ headers }) => headers['x-fission-invocation-attempt'])).toEqual(
      statuses.map((_, index) => String(index + 1)),
    );
  });

  test('a 200 that breaks off is a failure', async () => {
    const breakOff = (_call, _count, res) => void res.writeHead(200).write('half', () => res.destroy());
    const fn = await h.recorder(breakOff, { invocation: { retry: { maxAttempts: 1 } } });
    const response = { statusCode: 0, error: expect.stringContaining('instance') };
    await h.becomes(await fn.enqueue(), { status: 'failed', response });
  });

  test('calls that the platform could not place use up no attempt', async () => {
    const invocation = { retry: { maxAttempts: 1 } };
    const fn = await h.recorder(undefined, { invocation, functionTimeout: 1 });
    const refuseAll = (_, res) => res.writeHead(503, { 'x-isomer-refused': 'busy' }).end();
    await h.executor.announce(fn.fn, [await h.instance(refuseAll, { refuses: true })]);
    const id = await fn.enqueue();
    await eventually(async () => expect(await h.metrics()).toContain('reason="capacity_exceeded"'));
    await h.executor.announce(fn.fn, [fn.address]);
    await h.becomes(id, { status: 'succeeded', attempts: 1 });
  });

  test('a call whose retry would come after maxAge expires, and a redrive gives it that time again', async () => {
    const invocation = { maxAge: '2s', retry: { backoffBase: '1m', jitter: false } };
    const fn = await h.recorder((_, count) => (count === 1 ? 500 : 200), { invocation });
    const id = await fn.enqueue();
    const dead = await h.becomes(id, { status: 'failed', reason: 'expired' });
    expect((await h.signed('POST', '/v1/async/dlq/redrive', JSON.stringify({ ids: [id] }))).json()).toEqual({
      count: 1,
    });
    const done = await h.becomes(id, { status: 'succeeded', attempts: 1 });
    expect(done.enqueuedAt >= dead.finishedAt).toBe(true);
  });

  test("one function's backlog does not hold up another's call, nor flood its own queue", async () => {
    const gate = Promise.withResolvers();
    const slow = await h.recorder(() => gate.promise, { requestsPerPod: 2, instance: { slots: 2 } });
    const quick = await h.recorder();
    for (let batch = 0; batch < 10; batch++) await Promise.all(Array.from({ length: 100 }, () => slow.enqueue()));
    await h.becomes(await quick.enqueue(), 'succeeded');
    expect(slow.calls).toHaveLength(2);
    expect(await h.metrics()).toMatch(new RegExp(`isomer_router_calls_waiting{function_name="${slow.name}".*} 8\n`));
    gate.resolve(200);
    await slow.called(1000);
  });

  test("a backlog is not gone through while its function's queue is full", async () => {
    await using own = await startAsyncHarness({ ASYNC_CONCURRENCY: '0', ROUTER_MAX_WAITING_PER_FUNCTION: '1' });
    const gate = Promise.withResolvers();
    const fn = await own.recorder(() => gate.promise, { requestsPerPod: 1, instance: { slots: 1 } });
    await Promise.all(Array.from({ length: 100 }, () => fn.enqueue()));
    const settle = jest.spyOn(own.store.queues, 'settle');
    const lanes = jest.spyOn(own.store.queues, 'lanes');
    await own.startRouter({ ASYNC_CONCURRENCY: '2048' });
    await eventually(() => expect(settle).toHaveBeenCalled());
    const pollsBefore = lanes.mock.calls.length;
    await eventually(() => expect(lanes.mock.calls.length).toBeGreaterThan(pollsBefore));
    const turnedAway = settle.mock.calls.length;
    const polls = lanes.mock.calls.length;
    gate.resolve(200);
    expect(turnedAway).toBeLessThanOrEqual(10 * polls);
    await fn.called(100);
  });

  test('a message that cannot be read is a dead letter', async () => {
    const lane = { queue: 'asyncinv', namespace: 'default', lane: 'any' };
    const { id } = await h.store.queues.enqueue({ ...lane, body: Buffer.from('{}') });
    await h.becomes(id, { status: 'failed', reason: 'undecodable_envelope' });
  });
});

describe('destinations', () => {
  const to = (name) => ({ function: { type: 'name', name } });

  test("a function is told in Fission's form, under its own retry policy", async () => {
    const sink = await h.recorder((_, count) => (count === 1 ? 500 : 200), { invocation: QUICK_RETRIES });
    const fn = await h.recorder(() => [200, 'out'], { invocation: { onSuccess: to(sink.name) } });
    const invocationId = await fn.enqueue({ body: 'in' });
    await sink.called(2);
    expect(sink.calls[1].headers).toMatchObject({
      'content-type': 'application/json',
      'x-fission-invocation-depth': '1',
    });
    expect(JSON.parse(sink.calls[1].body)).toEqual({
      version: '1.0',
      requestContext: { invocationId, functionRef: `default/${fn.name}`, condition: 'Success', attempts: 1, depth: 0 },
      requestPayload: btoa('in'),
      responseContext: { statusCode: 200 },
      responsePayload: btoa('out'),
    });
  });

  test('a topic gets a job, with large payloads left out or cut', async () => {
    const onFailure = { topic: { messageQueueType: 'statestore', topic: 'failures' } };
    const fn = await h.recorder(({ body }) => [400, body], { invocation: { onFailure } });
    await h.becomes(await fn.enqueue({ body: 'x'.repeat(70_000) }), 'failed');
    const lane = { queue: 'mq-egress-statestore', namespace: 'default', lane: 'failures' };
    const [{ body }] = await h.store.queues.lease(lane, { max: 2, forMs: 60_000, inlineBytes: MIB });
    const report = JSON.parse(decoded(JSON.parse(Buffer.from(body)).payload));
    expect(report).toMatchObject({
      requestContext: { condition: 'Http4xx' },
      requestPayloadOmitted: true,
      responseContext: { statusCode: 400, truncated: true },
    });
    expect(decoded(report.responsePayload)).toHaveLength(64 * 1024);
  });

  test('a circle ends at depth 3', async () => {
    const fn = await h.recorder(undefined, { name: 'circle', invocation: { onSuccess: to('circle') } });
    await fn.enqueue();
    await eventually(async () => expect(await h.metrics()).toContain('outcome="depth_capped"} 1'));
    expect(fn.calls.map(({ headers }) => headers['x-fission-invocation-depth'])).toEqual(['0', '1', '2', '3']);
  });
});

describe('when things go wrong', () => {
  test('a router that stops hands a running job on, under the same id and with no retry used', async () => {
    await using own = await startAsyncHarness();
    const hangOnce = (_, count) => (count === 1 ? undefined : 200);
    const fn = await own.recorder(hangOnce, { invocation: { retry: { maxAttempts: 1 } } });
    const id = await fn.enqueue();
    await own.becomes(id, 'running');
    await fn.called(1);
    await own.startRouter();
    await own.stop();
    await eventually(async () => expect(await own.store.queues.get(id)).toMatchObject({ state: 'done', attempts: 2 }));
    expect(fn.calls.map(({ headers }) => headers['x-fission-invocation-id'])).toEqual([id, id]);
  });

  test('a call whose function is gone becomes a dead letter that says so', async () => {
    let lagMs = 20_000;
    const clock = { now: () => Date.now() - lagMs, after: () => () => {} };
    await using own = await startAsyncHarness({ ASYNC_CONCURRENCY: '0' }, openStore({ driver: 'memory', clock }));
    const fn = await own.recorder();
    const id = await fn.enqueue();
    lagMs = 0;
    await own.client.delete(functions, fn.fn.metadata);
    await own.startRouter({ ASYNC_CONCURRENCY: '8' });
    await own.becomes(id, {
      status: 'failed',
      response: { error: expect.stringContaining(`no function "${fn.name}"`) },
    });
  });

  test('with the store down, durable requests get 503 and synchronous calls go on', async () => {
    await using own = await startAsyncHarness({}, openStore({ driver: 'sqlite', dsn: '/no/such/folder/state.db' }));
    const fn = await own.recorder();
    const later = { status: 503, headers: { 'retry-after': '2' } };
    expect(await own.call(fn.path, { headers: ASYNC })).toMatchObject(later);
    expect(await own.signed('GET', '/v1/async/dlq/list')).toMatchObject(later);
    expect(await own.signed('POST', '/v1/eventing/topic/publish?namespace=a&topic=t', 'x')).toMatchObject(later);
    expect((await own.call(fn.path)).status).toBe(200);
    expect(await own.metrics()).toContain('isomer_statestore_up 0');
  });

  test('a namespace at its limit is refused until it has room, and others are not', async () => {
    await using own = await startAsyncHarness({ ASYNC_MAX_STORED: '3' });
    const [fn, other] = [await own.recorder(() => 400), await own.recorder(undefined, { namespace: 'other' })];
    for (let count = 0; count < 3; count++) await own.becomes(await fn.enqueue(), 'failed');
    const refused = await send(own.url, fn.path, { headers: ASYNC });
    expect(refused).toMatchObject({ status: 429, text: expect.stringContaining('limit of 3 calls') });
    await other.enqueue();
    await own.signed('POST', '/v1/async/dlq/purge');
    await eventually(() => fn.enqueue());
  });

  test('results past their limit go, the oldest first', async () => {
    await using own = await startAsyncHarness({ ASYNC_MAX_RESULTS_MIB: '1' });
    const fn = await own.recorder(() => [200, 'x'.repeat(200_000)]);
    const first = await fn.enqueue();
    await eventually(async () => {
      const latest = await fn.enqueue();
      await own.becomes(latest, 'succeeded');
      expect(await own.store.queues.get(first)).toBeUndefined();
    });
  });
});
