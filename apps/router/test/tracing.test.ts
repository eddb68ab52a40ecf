// Every way in which a call can end must end its spans.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { listen } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { StoreError } from '@isomer/statestore';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { WebSocket, WebSocketServer } from 'ws';
import { startTracing } from '../../../e2e/support/tracing.ts';
import { replyRefusal } from '../src/proxy/replies.ts';
import { traceAnswer } from '../src/tracing/requests.ts';
import { QUICK_RETRIES, startAsyncHarness } from './support/async-harness.ts';
import { echo, open, send } from './support/harness.ts';

const LOOPBACK = { host: '127.0.0.1', port: 0 };
let tracing;
let h;
beforeAll(async () => {
  tracing = await startTracing('router');
  h = await startAsyncHarness({}, undefined, { tracer: tracing.tracer });
});
afterAll(async () => {
  await h.close();
  await tracing[Symbol.asyncDispose]();
});

function newTrace() {
  const id = randomBytes(16).toString('hex');
  const spans = () => tracing.spans.filter(({ traceId }) => traceId === id);
  return {
    id,
    headers: { traceparent: `00-${id}-${'b'.repeat(16)}-01` },
    spans,
    /** Resolves to the attributes of the request's span. */
    async becomes(...lines) {
      await eventually(() => expect(tracing.outline(id)).toEqual(lines));
      return spans().find(({ parentId }) => parentId === 'b'.repeat(16)).attributes;
    },
  };
}

async function waitingCall(name, { headers }) {
  const fn = await h.addFunction({ name });
  await h.addTrigger(fn, { relativeurl: `/${name}` });
  const outgoing = request(`${h.url}/${name}`, { agent: false, headers }).on('error', () => {});
  outgoing.end();
  const load = expect.objectContaining({ functionUid: fn.metadata.uid, waiting: 1 });
  await eventually(() => expect(h.executor.heard).toContainEqual(load));
  return { fn, outgoing };
}

test('a caller that hangs up while it waits, or in the middle of the answer, fails no span', async () => {
  const [waited, streamed] = [newTrace(), newTrace()];
  (await waitingCall('left', waited)).outgoing.destroy();
  expect(await waited.becomes('GET /left', '  queue wait')).toMatchObject({ 'http.response.status_code': 499 });

  await h.serve({ relativeurl: '/stream' }, (_, res) => res.write('half'), { name: 'stream' });
  (await open(h.url, '/stream', { headers: streamed.headers })).destroy();
  await streamed.becomes('GET /stream', '  function stream');
});

test('a wait that ends without a slot has failed', async () => {
  const trace = newTrace();
  const { fn } = await waitingCall('broken', trace);
  h.executor.tell({ type: 'failure', functionUid: fn.metadata.uid, message: 'oops' });
  await trace.becomes('GET /broken !', '  queue wait !');
});

test('an answer that breaks off has failed, whatever its status', async () => {
  const trace = newTrace();
  await h.serve({ relativeurl: '/cut' }, (_, res) => res.write('half', () => res.destroy()), { name: 'cut' });
  await expect(h.call('/cut', { headers: trace.headers })).rejects.toThrow();
  await trace.becomes('GET /cut !', '  function cut !');
});

test("a call that an instance turns away has a span for each try, and its function hears of the last one's", async () => {
  const trace = newTrace();
  let tries = 0;
  const handle = (req, res) => (tries++ ? echo(req, res) : res.writeHead(503, { 'x-isomer-refused': 'busy' }).end());
  await h.serve({ relativeurl: '/busy' }, handle, { name: 'busy' }, { refuses: true });
  const seen = (await h.call('/busy', { headers: trace.headers })).json().headers;
  await trace.becomes('GET /busy', '  function busy', '  queue wait', '  function busy');
  const last = trace.spans().findLast(({ name }) => name === 'function busy');
  expect(seen.traceparent).toBe(`00-${trace.id}-${last.spanId}-01`);
});

test("a WebSocket's spans end with it", async () => {
  const trace = newTrace();
  const server = createServer();
  new WebSocketServer({ server }).on('connection', (peer) => peer.send('hello'));
  await h.serve({ relativeurl: '/chat' }, server, { name: 'chat' });
  const socket = new WebSocket(`${h.url}/chat`, { headers: trace.headers });
  await once(socket, 'message');
  socket.close();
  expect(await trace.becomes('GET /chat', '  function chat')).toMatchObject({ 'http.response.status_code': 101 });
});

test('the retries of an asynchronous call are siblings', async () => {
  const trace = newTrace();
  const job = await h.recorder((_, count) => (count === 1 ? 500 : 200), { name: 'job', invocation: QUICK_RETRIES });
  await job.enqueue({ headers: trace.headers });
  await trace.becomes(`POST ${job.path}`, '  deliver job !', '    function job !', '  deliver job', '    function job');
});

test('a message that the store does not take has a failed span', async () => {
  const trace = newTrace();
  jest.spyOn(h.store.log, 'append').mockRejectedValueOnce(new StoreError('STORE_UNAVAILABLE', 'It is away.'));
  await h.signed('POST', '/v1/eventing/topic/publish?namespace=default&topic=t', 'x', trace.headers);
  await trace.becomes('publish t !');
});

test('a refusal in JSON names its trace, and has a span even if its caller has left', async () => {
  const [heard, left] = [newTrace(), newTrace()];
  const leaving = new AbortController();
  async function refuse(req, res) {
    if (req.url === '/leave') await Promise.all([once(res, 'close'), leaving.abort()]);
    traceAnswer(tracing.tracer, res, { label: 'f', origin: {}, attributes: {} });
    replyRefusal(res, { status: 429, reason: 'quota_exceeded', text: 'no', isJson: true });
  }
  const listener = await listen(createServer(refuse), LOOPBACK);
  try {
    expect((await send(listener.url, '/', { headers: heard.headers })).json().traceId).toBe(heard.id);
    await expect(send(listener.url, '/leave', { headers: left.headers, signal: leaving.signal })).rejects.toThrow();
    expect(await left.becomes('GET f')).toMatchObject({ 'http.response.status_code': 499 });
  } finally {
    await listener.close(0);
  }
});
