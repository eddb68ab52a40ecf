import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { endpointSlices, functions, httpTriggers } from '@isomer/api';
import { sliceFor } from '@isomer/protocol/endpoint-slices';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { echo, send, startHarness } from './support/harness.ts';

let h;
beforeAll(async () => {
  h = await startHarness({ ROUTER_MAX_WAITING_PER_FUNCTION: '3' });
});
afterAll(() => h.close());

const heardOf = (fn, fields) =>
  eventually(() =>
    expect(h.executor.heard).toContainEqual(expect.objectContaining({ functionUid: fn.metadata.uid, ...fields })),
  );

async function coldFunction(relativeurl, spec) {
  const fn = await h.addFunction(spec);
  await h.addTrigger(fn, { relativeurl });
  return fn;
}

test('a cold call waits for the instance that the executor announces', async () => {
  const fn = await coldFunction('/cold');
  const reply = h.call('/cold', { method: 'POST', body: 'patient' });
  await heardOf(fn, { type: 'load', waiting: 1 });
  await h.executor.announce(fn, [await h.instance(echo)]);
  expect((await reply).json().body).toBe(btoa('patient'));
});

test("a failed start is Fission's JSON error, with the message only when debugging is allowed and asked for", async () => {
  const fn = await coldFunction('/broken');
  const traceId = 'ab'.repeat(16);
  const headers = {
    'X-Fission-Debug': 'true',
    'X-Fission-Request-Id': 'r1',
    traceparent: `00-${traceId}-${'1'.repeat(16)}-01`,
  };
  async function failOn(router) {
    h.executor.heard.length = 0;
    const reply = router.call('/broken', { headers });
    await heardOf(fn, { type: 'load', waiting: 1 });
    h.executor.tell({ type: 'failure', functionUid: fn.metadata.uid, message: 'hello.js:3: oops' });
    return reply;
  }
  const reply = await failOn(h);
  expect(reply).toMatchObject({
    status: 500,
    headers: { 'content-type': 'application/json', 'x-fission-component': 'executor' },
  });
  expect(reply.json()).toEqual({ component: 'executor', reason: 'specialization_failed', requestId: 'r1', traceId });
  expect(reply.headers['x-isomer-call-id']).toBeTruthy();
  expect(await h.metrics()).toContain(
    'fission_invocation_failures_total{component="executor",reason="specialization_failed"} 1',
  );

  const debugging = await h.startRouter({ DEBUG_ENV: 'true' });
  expect((await failOn(debugging)).json().message).toBe('hello.js:3: oops');
  const plain = await h.startRouter({ ROUTER_STRUCTURED_ERRORS: 'false' });
  expect((await failOn(plain)).text).toBe('specialization_failed\n');
  const inside = {
    call: () =>
      send(plain.internalUrl, `/fission-function/${fn.metadata.name}`, { headers: { 'x-isomer-token': h.api.token } }),
  };
  expect((await failOn(inside)).headers['x-fission-component']).toBe('executor');
  await Promise.all([debugging.stop(), plain.stop()]);
});

test('past the bound on waiting calls the answer is an immediate 429', async () => {
  const fn = await coldFunction('/full');
  const waiting = [1, 2, 3].map(() => h.call('/full'));
  await heardOf(fn, { type: 'load', waiting: 3 });
  const refused = await h.call('/full');
  expect([refused.status, refused.json().reason, refused.headers['retry-after']]).toEqual([
    429,
    'capacity_exceeded',
    '1',
  ]);
  await h.executor.announce(fn, [await h.instance(echo, { slots: 1 })]);
  expect((await Promise.all(waiting)).map(({ status }) => status)).toEqual([200, 200, 200]);
});

test('a caller that hangs up while waiting is recorded as 499 and never run', async () => {
  const fn = await coldFunction('/left');
  const outgoing = request(`${h.url}/left`, { agent: false }).on('error', () => {});
  outgoing.end();
  await heardOf(fn, { type: 'load', waiting: 1 });
  outgoing.destroy();
  await heardOf(fn, { type: 'load', waiting: 0 });
  expect(await h.metrics()).toMatch(/fission_function_calls_total\{.*path="\/left".*code="499"\} 1/);
});

test.each([10, 1_000_000])(
  'a call with %d bytes moves on from an instance that refuses the connection',
  async (size) => {
    const fn = await coldFunction(`/dead-${size}`);
    const dead = await h.instance(echo);
    const alive = await h.instance(echo);
    await dead.close();
    await h.executor.announce(fn, [dead, alive]);
    const body = randomBytes(size);
    expect((await h.call(`/dead-${size}`, { method: 'POST', body })).json().body === body.toString('base64')).toBe(
      true,
    );
    await heardOf(fn, { type: 'doubt', instanceId: dead.id });
  },
);

test.each([10, 1_000_000])('a call with %d bytes that a runtime turns away is run once, later', async (size) => {
  let refusals = 0;
  let runs = 0;
  const handle = (req, res) => {
    if (refusals++ < 2) return res.writeHead(503, { 'x-isomer-refused': 'busy' }).end();
    runs++;
    if (req.headers.expect) res.writeContinue();
    return echo(req, res);
  };
  await h.serve(
    { relativeurl: `/busy-${size}` },
    createServer(handle).on('checkContinue', handle),
    {},
    { refuses: true },
  );
  const body = randomBytes(size);
  expect((await h.call(`/busy-${size}`, { method: 'POST', body })).json().body === body.toString('base64')).toBe(true);
  expect(runs).toBe(1);
});

test.each([
  ['breaks the connection', (socket) => socket.destroy()],
  [
    'answers with nonsense',
    (socket) => socket.write('HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nxx'),
  ],
])('a call whose instance %s may have started, so it is not repeated', async (name, misbehave) => {
  const path = `/${name.replaceAll(' ', '-')}`;
  let runs = 0;
  await h.serve({ relativeurl: path }, (req) => misbehave(req.socket, runs++));
  const reply = await h.call(path);
  expect([reply.status, reply.json().reason, runs]).toEqual([500, 'function_error', 1]);
});

test.each([
  ['before its receipt is tried again', false, 200],
  ['after its receipt is not', true, 500],
])('a call whose runtime dies %s', async (_, admits, status) => {
  let arrivals = 0;
  const handle = (req, res) => {
    if (arrivals++ > 0) return echo(req, res);
    if (admits && req.headers['x-isomer-receipt']) res.writeContinue();
    req.socket.destroySoon();
  };
  await h.serve({ relativeurl: `/receipt-${admits}` }, handle, {}, { refuses: true });
  const reply = await h.call(`/receipt-${admits}`, { method: 'POST', body: 'once' });
  expect([reply.status, arrivals]).toEqual([status, admits ? 1 : 2]);
});

test("bytes after a response are never taken for the next call's", async () => {
  const reply = (body) => `HTTP/1.1 200 OK\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
  await h.serve(
    { relativeurl: '/twice' },
    (req) => req.socket.write(reply('asked') + reply('extra')),
    {},
    { slots: 1 },
  );
  const replies = await Promise.all([1, 2, 3].map(() => h.call('/twice')));
  expect(replies.map(({ text }) => text)).toEqual(['asked', 'asked', 'asked']);
});

test.each(['replaced', 'deleted'])(
  'the router lets go of a %s instance only when its call has finished',
  async (how) => {
    const held = Promise.withResolvers();
    const { fn, address } = await h.serve({ relativeurl: `/${how}` }, (_, res) => held.resolve(res));
    const reply = h.call(`/${how}`);
    const response = await held.promise;
    if (how === 'deleted') {
      await h.client.delete(functions, fn.metadata);
      await eventually(async () => expect(await h.metrics()).not.toContain(`"${fn.metadata.name}"`));
    }
    await h.executor.announce(fn, [], [address.id]);
    const released = { type: 'released', instanceId: address.id };
    expect(h.executor.heard).not.toContainEqual(released);
    response.end('finished');
    expect((await reply).text).toBe('finished');
    await eventually(() => expect(h.executor.heard).toContainEqual(released));
  },
);

test('warm calls need neither the executor nor the API server, and a new router finds instances in slices', async () => {
  await using own = await startHarness({ ROUTER_EXECUTOR_PATIENCE_SECONDS: '0' });
  const { fn, address } = await own.serve({ relativeurl: '/warm' });
  await own.addTrigger(await own.addFunction(), { relativeurl: '/cold' });
  await own.client.create(endpointSlices, sliceFor(fn, address));
  await own.executor.close();
  const newcomer = await own.startRouter();
  await own.closeApi();
  const asUser = await send(own.internalUrl, '/fission-function/any', { headers: { 'x-isomer-token': own.api.token } });
  expect(asUser.status).toBe(503);
  for (const router of [own, newcomer]) {
    expect((await router.call('/warm')).status).toBe(200);
    expect((await router.call('/cold')).json().reason).toBe('executor_unavailable');
  }
});

test('an instance is not kept waiting for the verdict of an executor that has gone', async () => {
  await using own = await startHarness();
  const asked = Promise.withResolvers();
  await own.serve({ prefix: '/doubted' }, (req, res) => (req.url === '/slow' ? asked.resolve() : res.end('well')));
  const outgoing = request(`${own.url}/doubted/slow`, { agent: false }).on('error', () => {});
  outgoing.end();
  await asked.promise;
  outgoing.destroy();
  await eventually(() => expect(own.executor.heard).toContainEqual(expect.objectContaining({ type: 'doubt' })));
  await own.executor.close();
  expect((await own.call('/doubted', { signal: AbortSignal.timeout(10_000) })).text).toBe('well');
});

test('a call whose function is deleted while its body arrives fails without waiting', async () => {
  const { fn, trigger } = await h.serve({ relativeurl: '/going' });
  const headers = { 'content-length': 4, expect: '100-continue' };
  const signal = AbortSignal.timeout(10_000);
  const outgoing = request(`${h.url}/going`, { method: 'POST', agent: false, headers, signal });
  await once(outgoing, 'continue');
  await h.client.delete(functions, fn.metadata);
  await h.verdictOn(trigger, 'FunctionNotFound');
  const [response] = await once(outgoing.end('late'), 'response');
  expect(response.resume().statusCode).toBe(500);
});

test("a route's metrics go with it, even if a call outlasts it", async () => {
  const held = Promise.withResolvers();
  const { fn, trigger } = await h.serve({ prefix: '/passing' }, (req, res) =>
    req.url === '/held' ? held.resolve(res) : res.end(),
  );
  await h.call('/passing');
  await h.client.patch(httpTriggers, trigger.metadata, { spec: { keepPrefix: false, methods: ['GET'] } });
  await h.verdictOn(trigger, 'RouteAdmitted');
  expect(await h.metrics()).toMatch(new RegExp(`calls_total.*"${fn.metadata.name}".*path="/passing".* 1`));

  const reply = h.call('/passing/held');
  const response = await held.promise;
  await h.client.delete(httpTriggers, trigger.metadata);
  await eventually(async () => expect((await h.call('/passing')).status).toBe(404));
  response.end();
  await reply;
  expect(await h.metrics()).not.toContain('/passing');
});

test('a stopping router finishes its calls', async () => {
  const held = Promise.withResolvers();
  await h.serve({ relativeurl: '/last' }, (_, res) => held.resolve(res));
  const router = await h.startRouter({ ROUTER_DRAIN_SECONDS: '30' });
  const reply = router.call('/last');
  const response = await held.promise;
  const stopped = router.stop();
  await expect(router.call('/last')).rejects.toThrow('ECONNREFUSED');
  response.end('done');
  expect((await reply).text).toBe('done');
  await stopped;
});
