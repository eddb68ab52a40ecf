// A connector, with a broker that the test plays, against the real API for connectors and a real store.
import { once } from 'node:events';
import { createServer, request as post } from 'node:http';
import { createNodeVerifier } from '@isomer/hmac-auth';
import { egressQueue } from '@isomer/protocol/async-calls';
import { signAsConnector } from '@isomer/protocol/connector';
import { listen, silentLogger as log, Registry, serve } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import { LIMITS, openStore } from '@isomer/statestore';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startConnector } from '../src/connector/index.ts';
import { DEAD_LETTER_PATH, REPORT_PATH } from '../src/connector/wire.ts';
import { DeadLetters } from '../src/delivery/dead-letters.ts';
import { egressJob, exhumed } from '../src/delivery/egress-job.ts';
import { MAX_LETTER_BYTES } from '../src/delivery/letter-size.ts';
import { createConnectorApi } from '../src/keda/api.ts';
import { Reports } from '../src/keda/reports.ts';
import { bindingOf } from '../src/triggers/binding.ts';

const LOOPBACK = { host: '127.0.0.1', port: 0 };
const KEY = Buffer.alloc(32, 1);
const trigger = {
  metadata: { namespace: 'shop', name: 'orders', uid: 'u-1', creationTimestamp: '2026-01-01T00:00:00Z' },
  spec: { mqtkind: 'keda', messageQueueType: 'redis', topic: 'jobs', functionref: { type: 'name', name: 'ship' } },
};
const clock = new ManualClock();
const store = openStore({ driver: 'memory', clock, sweepMs: 0 });
const reports = new Reports(store.kv);
const signedUrls = [];
let [api, router] = [];

const until = (check) =>
  eventually(async () => {
    await clock.advance(1000);
    await check();
  });
const reason = async () => (await reports.read('u-1'))?.conditions.at(-1).reason;

function connector(open, pod = 'a', spec = {}) {
  const urls = { routerUrl: router.url, platformUrl: api.url };
  const config = {
    binding: bindingOf({ ...trigger, spec: { ...trigger.spec, ...spec } }, ['redis']),
    sources: [{ a: '1' }, { A: '2' }],
    key: KEY.toString('hex'),
    ...urls,
    drainMs: 0,
  };
  return startConnector({
    config,
    pod,
    revision: 'r1',
    loadDriver: async () => open,
    log,
    clock,
    registry: new Registry(),
  });
}

const brokerThat = (read) => () => ({
  maxMessageBytes: 100,
  close() {},
  publish: async () => 'published',
  subscribe: (_binding, subscriber, signals) =>
    Promise.all([once(signals.stopping, 'abort'), read(subscriber, signals)]),
});

beforeAll(async () => {
  const holderOf = (uid) => (uid === 'u-1' ? { trigger, keys: [KEY] } : undefined);
  const deadLetters = new DeadLetters(store, { maxPerTrigger: 1, clock });
  const onReport = ({ metadata }, report) => reports.take(metadata.uid, report, 'r1');
  api = await serve(createConnectorApi({ holderOf, onReport, deadLetters, clock, log }), LOOPBACK);
  const verify = createNodeVerifier({ keys: (uid) => (uid === 'u-1' ? [{ key: KEY }] : []), now: () => clock.now() });
  const failing = async (request, response) => {
    const { ok, body } = await verify(request);
    await body?.dispose();
    if (ok) signedUrls.push(request.url);
    response.writeHead(ok ? 500 : 401, { 'x-isomer-call-id': 'c1' }).end('oops');
  };
  router = await listen(createServer(failing), LOOPBACK);
});
afterAll(() => Promise.all([api.close(0), router.close(0), store.close()]));

test("a failed message becomes its trigger's dead letter, whole; with no room for one, it waits", async () => {
  const message = {
    partition: '0',
    offset: '7',
    payload: Buffer.of(0, 255),
    key: Buffer.of(1),
    headers: [['h', Buffer.of(254)]],
  };
  let settled = 0;
  const read = async (subscriber, signals) => {
    subscriber.report({ isReading: true });
    for (; !signals.stopping.aborted; settled++)
      await subscriber.handle({ ...message }, signals).catch(() => settled--);
  };
  const running = await connector(brokerThat(read));
  await until(async () => expect(await reason()).toBe('DeadLettersFull'));
  await running.stop();
  expect([settled, await reason()]).toEqual([1, undefined]);

  const [leased] = await store.queues.lease(
    { queue: egressQueue('redis'), namespace: 'shop', lane: 'trigger:orders' },
    { max: 2, forMs: 1000 },
  );
  const job = egressJob.parse(JSON.parse(Buffer.from(leased.body).toString()));
  expect(exhumed(job.trigger, { payload: Buffer.from(job.payload, 'base64') })).toEqual(message);
  expect(job.trigger.response).toMatchObject({ statusCode: 500, callId: 'c1', body: btoa('oops') });
});

const readingOne = (message) =>
  brokerThat(async (subscriber, signals) => {
    subscriber.report({ isReading: true });
    await subscriber.handle({ partition: '0', offset: '7', ...message }, signals).catch(() => {});
  });

test.each(['payload', 'key'])('a failed message whose %s is too large for a dead letter says so', async (part) => {
  expect(MAX_LETTER_BYTES).toBe(LIMITS.valueBytes);
  const running = await connector(readingOne({ payload: Buffer.of(), [part]: Buffer.alloc(15 * 2 ** 20) }));
  await until(async () => expect(await reason()).toBe('DeadLetterTooLarge'));
  await running.stop();
});

test('it signs a call to the alias that its trigger names', async () => {
  const functionref = { type: 'name', name: 'ship', alias: 'live' };
  const running = await connector(readingOne({ payload: Buffer.of() }), 'a', { functionref, errorTopic: 'failed' });
  await until(() => expect(signedUrls).toContain('/fission-function/shop/ship:live'));
  await running.stop();
});

test("one pod's trouble is not talked over by another that is well, and goes with it", async () => {
  const unwell = await connector((connection) => ({
    reason: 'AuthenticationFailed',
    message: `a is ${connection.get('a')}`,
  }));
  await until(async () => expect((await reports.read('u-1')).conditions.at(-1).message).toBe('a is 2'));
  const well = { pod: 'b', revision: 'r1', conditions: [{ type: 'Ready', status: 'True', reason: 'Subscribed' }] };
  expect(await reports.take('u-1', well, 'r1')).toMatchObject({ pod: 'a' });
  await unwell.stop();
  expect(await reports.take('u-1', well, 'r1')).toEqual(well);
  expect(await reports.take('u-1', { pod: 'c', revision: 'r0', conditions: [] }, 'r1')).toEqual(well);
  await clock.advance(40_000);
  expect(await reason()).toBeUndefined();
});

test('bodies that are still arriving count against their namespace, before their signature is known', async () => {
  const signature = signAsConnector(Buffer.alloc(32, 2), 'u-1', {
    method: 'POST',
    uri: DEAD_LETTER_PATH,
    now: clock.now(),
  });
  const headers = { ...signature, 'content-length': 10 * 2 ** 20 };
  const slow = [1, 2].map(() =>
    post(api.url + DEAD_LETTER_PATH, { method: 'POST', headers, agent: false }).on('error', () => {}),
  );
  for (const request of slow) request.flushHeaders();
  const [refusal] = await Promise.race(slow.map((request) => once(request, 'response')));
  expect(refusal.statusCode).toBe(429);
  for (const request of slow) request.destroy();
  const body = Buffer.alloc(10 * 2 ** 20);
  await eventually(async () =>
    expect((await fetch(api.url + DEAD_LETTER_PATH, { method: 'POST', headers: signature, body })).status).toBe(401),
  );
});

const REPORT = { pod: 'a', revision: 'r1', conditions: [] };
test.each([
  [204, REPORT_PATH, REPORT, 'u-1', KEY],
  [401, REPORT_PATH, REPORT, 'u-2', KEY],
  [401, DEAD_LETTER_PATH, {}, 'u-1', Buffer.alloc(32, 2)],
  [400, DEAD_LETTER_PATH, { message: {} }, 'u-1', KEY],
  [
    400,
    REPORT_PATH,
    { ...REPORT, conditions: [{ type: 'SharedConsumer', status: 'True', reason: 'Mine' }] },
    'u-1',
    KEY,
  ],
])('%d for request %#', async (status, uri, value, uid, key) => {
  const request = { method: 'POST', body: JSON.stringify(value) };
  const headers = signAsConnector(key, uid, { ...request, uri, now: clock.now() });
  expect((await fetch(api.url + uri, { ...request, headers })).status).toBe(status);
});
