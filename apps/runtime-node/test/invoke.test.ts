import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { callRequest } from '../src/services/call-request.ts';
import { FunctionsClient } from '../src/services/functions.ts';
import { callId, serveAll, withId } from './harness.ts';
import { failure, stubServer, stubState } from './stub-services.ts';

async function open(answer = (_, response) => response.end('ok'), timeoutMs = 60_000) {
  const stub = await stubServer(answer);
  const client = new FunctionsClient({ url: stub.url, token: 'secret' }, timeoutMs);
  return { stub, client, invoke: (name, options) => client.invoke({}, name, options) };
}

const refusing = (status) => (_, response) =>
  response.writeHead(status, { 'x-fission-component': 'router' }).end('{"reason":"why","message":"So it is"}');

test("a call carries its path, query and token, and the function's answer is given whatever its status", async () => {
  const { stub, invoke } = await open((_, response) =>
    response.writeHead(404, { 'set-cookie': ['a', 'b'] }).end('[1]'),
  );
  const query = { tag: ['a b', 2], none: undefined };
  const reply = await invoke('orders', { method: 'DELETE', path: 'é #/7?x=1', query, body: { id: 7 } });
  expect([reply.ok, reply.status, reply.headers.getSetCookie(), await reply.json()]).toEqual([
    false,
    404,
    ['a', 'b'],
    [1],
  ]);
  expect([...(await reply.bytes()), ...new Uint8Array(await reply.arrayBuffer())]).toEqual([...Buffer.from('[1][1]')]);
  expect(stub.seen).toMatchObject([
    {
      method: 'DELETE',
      url: '/invoke/orders/%C3%A9%20%23/7?x=1&tag=a+b&tag=2',
      headers: { 'x-isomer-function-token': 'secret', 'content-type': 'application/json' },
      body: Buffer.from('{"id":7}'),
    },
  ]);
  stub.answer = (_, response) => response.writeHead(204).end();
  expect([(await invoke('orders')).status, stub.seen[1].method, stub.seen[1].url]).toEqual([
    204,
    'GET',
    '/invoke/orders',
  ]);
});

test.each([
  ['text', 'text/plain; charset=utf-8', 'text'],
  [Buffer.from('raw'), 'application/octet-stream', 'raw'],
  [new URLSearchParams({ a: '1' }), 'application/x-www-form-urlencoded;charset=UTF-8', 'a=1'],
  [new Blob(['<a/>'], { type: 'text/xml' }), 'text/xml', '<a/>'],
  [0, 'application/json', '0'],
])('the body %p is posted as %s', async (body, type, text) => {
  const { method, headers, body: sent } = await callRequest({}, 'f', { body });
  expect([method, headers['content-type'], Buffer.from(sent).toString()]).toEqual(['POST', [type], text]);
});

test('a null body is no body, as with fetch', async () => {
  const { method, headers, body } = await callRequest({}, 'f', { body: null });
  expect([method, headers['content-type'], body]).toEqual(['GET', undefined, undefined]);
});

test('no path or query leads away from the function, or makes a request line that cannot be sent', async () => {
  const text = fc.string({
    unit: fc.constantFrom('.', '..', '%2e', '%', '/', '\\', '?', '#', ' ', '\n', 'é', '\ud800', 'a'),
  });
  const staysBelow = async (path, query) => {
    const request = await callRequest({}, 'f', { path, query }).catch((error) => error);
    if (request.code) return expect(request).toMatchObject(failure('INVALID_ARGUMENT', '".."'));
    expect(request.path).toMatch(/^[!-~]+$/);
    expect(new URL(request.path, 'http://router').pathname).toMatch(/^\/invoke\/f(\/|$)/);
  };
  await fc.assert(fc.asyncProperty(text, text, staysBelow), { numRuns: 500 });
});

test('an async call gives its id, by which its status and answer are read', async () => {
  const { stub, client, invoke } = await open((_, response) => response.writeHead(202).end('{"invocationId":"q/1"}'));
  expect(await invoke('job', { async: true, dedupKey: 'order é' })).toEqual({ invocationId: 'q/1' });
  expect(stub.seen[0].headers).toMatchObject({
    'x-fission-invoke-mode': 'async',
    'x-fission-dedup-key': 'order%20%C3%A9',
  });
  const statusWith = (response) => {
    stub.answer = (_, reply) => reply.end(JSON.stringify({ status: 'failed', response }));
    return client.status('q/1');
  };
  const { status, response } = await statusWith({ statusCode: 400, body: btoa('{"no":1}') });
  expect([status, response.status, await response.json()]).toEqual(['failed', 400, { no: 1 }]);
  expect(stub.seen[1].url).toBe('/v1/async/result?id=q%2F1');
  expect(await statusWith({ statusCode: 0, error: 'timeout' })).toEqual({ status: 'failed', error: 'timeout' });
  stub.answer = refusing(404);
  expect(await client.status('q/2')).toBeUndefined();
  stub.answer = (_, reply) => reply.writeHead(503).end('The store is down\n');
  await expect(invoke('job', { async: true })).rejects.toMatchObject(failure('INVOKE_UNAVAILABLE', 'status 503'));
});

test.each([
  [404, 'FUNCTION_NOT_FOUND', 'isomer fn list'],
  [508, 'CALL_TOO_DEEP', 'So it is.'],
  [429, 'TOO_MANY_REQUESTS', 'requestsPerPod'],
  [504, 'INVOKE_TIMEOUT', 'async: true'],
  [500, 'INVOKE_FAILED', 'The call to "f" failed (why). So it is.'],
])("the router's own %d is %s", async (status, code, words) => {
  await expect((await open(refusing(status))).invoke('f')).rejects.toMatchObject(failure(code, words));
});

test('a call ends at its timeout or its signal, and lets go of its connection', async () => {
  let closed = 0;
  const hang = (_, response) => response.on('close', () => closed++);
  const { stub, invoke } = await open(hang);
  const stop = new AbortController();
  const aborted = invoke('f', { signal: stop.signal });
  await eventually(() => expect(stub.seen).toHaveLength(1));
  stop.abort(new Error('enough'));
  await expect(aborted).rejects.toThrow('enough');
  await expect(invoke('f', { signal: stop.signal })).rejects.toThrow('enough');
  await eventually(() => expect([closed, stub.seen.length]).toEqual([1, 1]));
  await expect((await open(hang, 20)).invoke('f')).rejects.toMatchObject(failure('INVOKE_TIMEOUT', '0.02 s'));
});

test('an answer that is too large or cut short fails, and the call is not made again', async () => {
  const { stub, invoke } = await open((_, response) => response.end(Buffer.alloc(32 * 2 ** 20 + 1)));
  await expect(invoke('f')).rejects.toMatchObject(failure('INVOKE_TOO_LARGE', '32 MiB'));
  stub.answer = (_, response) => response.write('half', () => response.destroy());
  await expect(invoke('f')).rejects.toMatchObject(failure('INVOKE_UNAVAILABLE', 'may have run'));
  expect(stub.seen).toHaveLength(2);
});

test('past 4,096 calls at once the next is refused, until there is room again', async () => {
  const { invoke } = await open();
  const signal = AbortSignal.abort('never sent');
  const all = await Promise.allSettled(Array.from({ length: 4097 }, () => invoke('f', { signal })));
  expect(all.slice(-2).map(({ reason }) => reason.code ?? reason)).toEqual(['never sent', 'TOO_MANY_REQUESTS']);
  expect((await invoke('f')).status).toBe(200);
});

test('a mistake is refused with its fix, and nothing is sent', async () => {
  const { stub, invoke } = await open();
  const mistakes = {
    'Give a path as': ['other/fn'],
    'no option "order"': ['f', { order: 7 }],
    'cannot hold an object': ['f', { query: { filter: { paid: true } } }],
    'needs async': ['f', { dedupKey: 'k' }],
    'cannot be a stream': ['f', { body: new Blob([]).stream() }],
    'cannot be sent': ['f', { headers: { note: 'a\r\nb' } }],
    'is an AbortSignal': ['f', { signal: new AbortController() }],
  };
  for (const [words, args] of Object.entries(mistakes)) {
    await expect(invoke(...args)).rejects.toMatchObject(failure('INVALID_ARGUMENT', words));
  }
  expect(stub.seen).toEqual([]);
});

const HANDLERS = {
  relay: `async ({ invoke, request }) => { await gate('go'); return invoke('f', { headers: request.headers }); }`,
  later: `({ state: { update }, invoke, waitUntil }) => {
    waitUntil(gate('later').then(() => update('k', () => 1)).then(() => invoke('f')));
    return { status: 202 };
  }`,
  codes: `async (context) => {
    const { state, invoke, invocationStatus } = { ...context };
    const all = await Promise.allSettled([state.get('k'), invoke('f'), invocationStatus('q/1')]);
    return { status: 200, body: all.map(({ reason }) => reason.code + ' ' + reason.message) };
  }`,
};

test('in an instance, each call sends its own id, depth and trace, also from waitUntil', async () => {
  const state = await stubState();
  const router = await stubServer(({ headers }, response) =>
    response.setHeader('content-type', 'application/json').end(JSON.stringify(headers)),
  );
  const runtime = await serveAll(HANDLERS, {
    isomer: { grants: { state: state.grant, invoke: { url: router.url, token: 't' } } },
  });
  const inherited = { 'x-fission-invoke-mode': 'async', 'x-isomer-parent-call-id': 'older', 'accept-encoding': 'gzip' };
  const calls = [1, 2].map((n) =>
    runtime.call('/relay', withId(n, { 'x-isomer-call-depth': n, 'x-mine': n, ...inherited })),
  );
  await eventually(() => expect(runtime.lines().filter((line) => line.endsWith('waiting go'))).toHaveLength(2));
  runtime.openGate('go');
  expect((await Promise.all(calls)).map(({ json }) => json)).toEqual(
    ['1', '2'].map((n) => ({
      ...{ host: new URL(router.url).host, connection: 'keep-alive', 'x-isomer-function-token': 't', 'x-mine': n },
      ...{ 'x-isomer-parent-call-id': callId(n), 'x-isomer-call-depth': n },
    })),
  );

  expect((await runtime.call('/later', withId(3, { traceparent: '00-trace' }))).status).toBe(202);
  runtime.child.kill();
  runtime.openGate('later');
  expect([await runtime.exited, [...state.entries.keys()]]).toEqual([0, ['k']]);
  expect(router.seen[2].headers).toMatchObject({ 'x-isomer-parent-call-id': callId(3), traceparent: '00-trace' });
});

test('an instance that was given no tokens says how to get them', async () => {
  expect((await (await serveAll(HANDLERS, { isomer: {} })).call('/codes')).json).toEqual([
    expect.stringMatching(/^STATE_NOT_ENABLED .*--state/),
    ...Array(2).fill(expect.stringMatching(/^INVOKE_NOT_ENABLED .*INVOKE_URL/)),
  ]);
});
