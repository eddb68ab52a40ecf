// What the core does around a driver. The real drivers meet real brokers in e2e/services; this one opens no socket.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { objectKey, secrets, tenants } from '@isomer/api';
import { egressQueue } from '@isomer/protocol/async-calls';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { createWorld, textOf } from './support.ts';

const QUEUE = egressQueue('kafka');
const OWN = { messageQueueType: 'kafka', metadata: { bootstrapServers: 'theirs:9092' } };
let world;
/** Every broker that was opened. */
let opened;
let published;
let refusalOf;

function open(connection) {
  const broker = {
    ...{ connection, type: 'kafka', maxMessageBytes: 2 ** 20, isClosed: false, isForgotten: false, feed: undefined },
    async subscribe(_binding, subscriber, signals) {
      const inHand = [];
      broker.memory = subscriber.memory;
      broker.feed = (message) => {
        const handled = subscriber.handle(
          { partition: '0', offset: '7', payload: Buffer.from('a'), ...message },
          signals,
        );
        inHand.push(handled.catch(() => {}));
        return handled;
      };
      subscriber.report({ isReading: true });
      if (!signals.stopping.aborted) await once(signals.stopping, 'abort');
      await Promise.all(inHand);
    },
    publish: async (_namespace, topic, message) =>
      refusalOf(topic, connection) ?? (published.push({ topic, ...message }) && 'published'),
    forget: async () => void Object.assign(broker, { isForgotten: true }),
    close: () => void Object.assign(broker, { isClosed: true }),
  };
  opened.push(broker);
  return broker;
}

const replica = (variables = {}, deps = {}) =>
  world.replica({ FISSION_TENANCY_MODE: 'dynamic', ...variables }, { deps: { loadDriver: async () => open, ...deps } });
const reading = () => opened.filter(({ feed, isClosed }) => feed && !isClosed);
const reader = () => world.until(() => expect(reading()).toHaveLength(1) ?? reading()[0]);
const trust = (trusted) => world.client.patch(tenants, { name: 'shop' }, { spec: { trusted } });
const secret = (name, stringData) =>
  world.client.create(secrets, { metadata: { namespace: 'shop', name }, stringData });
const letters = (count) =>
  world.until(async () => {
    const found = await world.store.queues.deadLetters({ queue: QUEUE });
    expect(found).toHaveLength(count);
    return found;
  });
const enqueue = (job) => {
  const body = Buffer.from(JSON.stringify({ namespace: 'shop', payload: btoa('job'), ...job }));
  return world.store.queues.enqueue({ queue: QUEUE, namespace: 'shop', lane: job.topic, body });
};

beforeEach(async () => {
  [opened, published, refusalOf] = [[], [], () => undefined];
  world = await createWorld();
  await world.client.create(tenants, { metadata: { name: 'shop' }, spec: { namespace: 'shop' } });
  const admitted = { type: 'Admitted', status: 'True', reason: 'Test', message: '' };
  const conditions = [{ ...admitted, lastTransitionTime: '2026-01-01T00:00:00Z' }];
  await world.client.patchStatus(tenants, { name: 'shop' }, { status: { conditions } });
});
afterEach(() => world.close());

test('a Secret is waited for and goes over the metadata, and a new one frees a reply that the old one held up', async () => {
  await replica();
  const metadata = { ...OWN.metadata, USER_NAME: 'meta', passwordFromEnv: 'PW', tokenFromEnv: 'PATH' };
  await world.trigger({ ...OWN, metadata, secret: 'login', respTopic: 'paid' });
  await world.shows({ reason: 'SecretNotFound', message: expect.stringContaining('"login"') });
  await secret('login', { username: ' sam\r\n', pw: 'old' });
  const first = await reader();
  expect(['username', 'password', 'token'].map(first.connection.get)).toEqual(['sam', 'old', undefined]);

  refusalOf = () => {
    throw new Error('The password is wrong.');
  };
  const outcome = first.feed({}).catch(() => 'left for the next');
  await world.shows({ reason: 'PublishFailed' });
  await world.client.patch(secrets, { namespace: 'shop', name: 'login' }, { stringData: { pw: 'new' } });
  await world.until(() => expect(reading().map(({ connection }) => connection.get('password'))).toEqual(['new']), 3000);
  expect([await outcome, first.isForgotten]).toEqual(['left for the next', false]);

  await world.remove();
  await world.until(() => expect(opened.at(-1)).toMatchObject({ isClosed: true, isForgotten: true }));
});

test('an untrusted tenant has so many triggers, which reach only public and allowed addresses', async () => {
  await replica(
    { MQ_MAX_BROKER_TRIGGERS: '1', MQ_BROKER_ALLOW: '10.1.0.0/16,8.8.8.2', TENANT_EGRESS_DENY: '8.8.8.0/24' },
    { platformUrls: () => ['http://10.1.0.9'] },
  );
  await world.trigger(OWN);
  // Literal addresses are only judged: nothing is resolved or dialled.
  const verdicts = async () => {
    const { resolve } = (await reader()).connection;
    const hosts = ['10.1.0.1', '10.2.0.1', '10.1.0.9', '127.0.0.1', '8.8.8.1', '8.8.8.2'];
    return Promise.all(
      hosts.map((host) =>
        resolve(host, 80).then(
          ([{ address }]) => address,
          ({ code }) => code,
        ),
      ),
    );
  };
  const no = 'ADDRESS_FORBIDDEN';
  expect(await verdicts()).toEqual(['10.1.0.1', no, no, no, no, '8.8.8.2']);
  await world.trigger(OWN, 'second');
  await world.shows({ reason: 'TooManyTriggers' }, 'second');
  await world.remove();
  await world.shows({ reason: 'Subscribed' }, 'second');
  await trust(true);
  await world.until(async () =>
    expect(await verdicts()).toEqual(['10.1.0.1', '10.2.0.1', no, no, '8.8.8.1', '8.8.8.2']),
  );
});

test("the platform's keys are no trigger's Secret, and without servers a trigger needs the operator's Kafka", async () => {
  await replica();
  await secret('fission-internal-auth-keys', { key: 'k' });
  await world.trigger({ ...OWN, secret: 'fission-internal-auth-keys' });
  await world.shows({ reason: 'InvalidSpec', message: expect.stringContaining("the platform's") });
  await world.trigger({ messageQueueType: 'kafka' }, 'bare');
  await world.shows({ reason: 'InvalidSpec', message: expect.stringContaining('MESSAGE_QUEUE_URL') }, 'bare');
  await enqueue({ topic: 'shop.done' });
  expect((await letters(1))[0].reason).toBe('the platform has no Kafka');
  expect(opened).toEqual([]);
});

test("on the operator's Kafka an untrusted tenant has its own topics, and no say", async () => {
  const directory = mkdtempSync(join(tmpdir(), 'isomer-kafka-secrets-'));
  using _removal = { [Symbol.dispose]: () => rmSync(directory, { recursive: true }) };
  writeFileSync(join(directory, 'caCert'), 'PEM\n');
  await replica({ MESSAGE_QUEUE_URL: 'ours:9092', TLS_ENABLED: 'true', MESSAGE_QUEUE_SECRETS: directory });
  const metadata = { consumerGroup: 'bank', tls: 'disable', topic: 'bank.orders' };
  await world.trigger({ messageQueueType: 'kafka', topic: 'shop.orders', errorTopic: 'shopping.failed', metadata });
  await world.shows({ reason: 'TopicForbidden', message: expect.stringContaining('shopping.failed') });
  await world.edit({ errorTopic: 'shop.failed', mqtkind: 'keda' });
  await world.shows({ reason: 'TopicForbidden', message: expect.stringContaining('bank.orders') });
  await world.edit({ mqtkind: 'fission' });
  const settings = async () =>
    ['bootstrapServers', 'tls', 'ca', 'topic', 'consumerGroup'].map((await reader()).connection.get);
  expect(await settings()).toEqual(['ours:9092', 'enable', 'PEM', undefined, undefined]);

  await enqueue({ topic: 'bank.orders' });
  await enqueue({ topic: 'shop.done', contentType: 'a/b' });
  expect((await letters(1))[0].reason).toBe('topic forbidden');
  const headers = [['fission-namespace', Buffer.from('shop')]];
  await world.until(() => expect(published).toMatchObject([{ topic: 'shop.done', contentType: 'a/b', headers }]));

  await trust(true);
  await world.until(async () => expect(await settings()).toEqual(['ours:9092', 'enable', 'PEM', undefined, 'bank']));
});

test('what no topic will take is a dead letter, which comes back whole, as does one of the older form', async () => {
  const { metrics } = await replica();
  await world.trigger({ ...OWN, respTopic: 'paid', errorTopic: 'failed' });
  refusalOf = () => ({ reason: 'MessageTooLarge', message: '' });
  const headers = ['\xff', 'b'].map((value) => ['trace', Buffer.from(value, 'latin1')]);
  await (await reader()).feed({
    key: Buffer.alloc(0),
    payload: Buffer.alloc(0),
    isTombstone: true,
    publishedAt: 5,
    headers,
  });
  const [letter] = await letters(1);
  expect(letter.reason).toBe('reply too large for the response topic; too large for the error topic');
  expect(await metrics()).toMatch(/^fission_mqt_messages_failed_total\{.*billing.*\} 1$/m);

  refusalOf = () => undefined;
  await world.store.queues.redrive({ queue: QUEUE }, [letter.id]);
  await world.until(() => expect(published).toMatchObject([{ topic: 'paid' }]));
  const [first, again] = world.router.calls.map(({ headers }) =>
    Object.entries(headers).filter(([name]) => !name.includes('auth')),
  );
  expect(again).toEqual(first);
  expect(Object.fromEntries(again)).toMatchObject({ trace: '\xff, b', 'x-fission-mqtrigger-tombstone': 'true' });

  const old = { name: 'billing', partition: '0', offset: '1', ticket: 't', reason: '', attempts: 1, response: {} };
  await enqueue({ topic: 'orders', trigger: { ...old, headers: { trace: 'text' } } });
  await world.until(() => expect(world.router.calls[2].headers.trace).toBe('text'));
  expect(textOf(world.router.calls[2].bytes)).toBe('job');
});

test('kind keda is left to a connector only while there is one, and the status says who reads', async () => {
  let [placement, changed] = [undefined, undefined];
  const place = (next) => {
    placement = next;
    changed(objectKey({ namespace: 'shop', name: 'billing' }));
  };
  const connectors = { placementOf: () => placement, onChange: (listener) => (changed = listener), async stop() {} };
  await replica({}, { connectors: async () => connectors });
  await world.trigger({ ...OWN, mqtkind: 'keda' });
  await world.trigger(OWN, 'plain');
  await world.shows({ type: 'SharedConsumer', status: 'True', reason: 'Requested' }, 'plain');
  expect(opened).toHaveLength(1);
  await world.remove('plain');

  place({ by: 'shared', why: 'KEDA is not installed.' });
  await world.shows({
    type: 'SharedConsumer',
    reason: 'NoConnector',
    message: expect.stringContaining('not installed'),
  });
  place({ by: 'connector', conditions: [{ type: 'Ready', status: 'True', reason: 'Scaled' }] });
  await world.shows({ reason: 'Scaled' });
  await world.shows({ type: 'SharedConsumer', status: 'False' });
  expect(opened[1]).toMatchObject({ isClosed: true, isForgotten: false });

  await world.remove();
  await world.until(() => expect(opened[2]).toMatchObject({ isClosed: false, isForgotten: true }));
  // The connector, which has not ended yet, makes its group again.
  opened[2].isForgotten = false;
  await world.until(() => expect(opened[2]).toMatchObject({ isClosed: true, isForgotten: true }), 10_000);
});

test('a message that is too large even for a dead letter is not settled, and the status says what to do', async () => {
  await replica();
  await world.trigger(OWN);
  world.router.answer = () => 500;
  const handled = (await reader()).feed({ payload: Buffer.alloc(12 * 2 ** 20) }).catch(() => 'not settled');
  await world.shows({ reason: 'DeadLetterTooLarge', message: expect.stringContaining('errorTopic') });
  await world.remove();
  expect(await handled).toBe('not settled');
});

test("dead letters are bounded for the namespace, whatever their triggers' names, and by its stored bytes", async () => {
  await replica({ MQ_MAX_DEAD_LETTERS_MIB: '1' });
  await world.trigger(OWN);
  world.router.answer = () => 500;
  await (await reader()).feed({ payload: Buffer.alloc(2 ** 20) });
  await letters(1);
  await world.remove();
  await world.until(() => expect(reading()).toEqual([]), 5000);
  await world.trigger({ messageQueueType: 'redis' }, 'renamed');
  const handled = (await reader()).feed({});
  await world.shows({ reason: 'DeadLettersFull', message: expect.stringContaining('1 MiB') }, 'renamed');

  const { status } = await world.client.patch(tenants, { name: 'shop' }, { spec: { quotas: { storedBytes: '1Mi' } } });
  const say = (conditions) => world.client.patchStatus(tenants, { name: 'shop' }, { status: { conditions } });
  await say([...status.conditions, { ...status.conditions[0], type: 'StorageFull' }]);
  await world.shows({ reason: 'DeadLettersFull', message: expect.stringContaining('storedBytes') }, 'renamed');
  await world.store.queues.purge({ queue: QUEUE });
  await say(status.conditions);
  await world.shows({ reason: 'Subscribed' }, 'renamed');
  await handled;
});

test.each([
  ['AddressForbidden', () => ({ reason: 'AddressForbidden', message: 'private' })],
  [
    'PublishFailed',
    () => {
      throw new Error('private');
    },
  ],
])('a redriven letter whose reply meets %s for long is dead again, and says why', async (reason, refusal) => {
  await replica();
  await world.trigger({ ...OWN, respTopic: 'paid' });
  await reader();
  refusalOf = refusal;
  const trigger = { name: 'billing', partition: '0', offset: '1', ticket: 't', reason: '', attempts: 1, response: {} };
  await enqueue({ topic: 'orders', trigger });
  await world.called(['job']);
  const dead = async () => (await world.store.queues.deadLetters({ queue: QUEUE })).map((letter) => letter.reason);
  await world.until(async () => expect(await dead()).toEqual([`its outcome cannot be published (${reason})`]), 3000);
  expect(world.router.calls).toHaveLength(1);
});

test('replies that cannot be published take no more than their share, and none is lost or called for twice', async () => {
  await replica({ MQ_HELD_MIB: '12' });
  await world.trigger({ ...OWN, respTopic: 'paid' });
  const { feed } = await reader();
  const [arrived, offered] = [Promise.withResolvers(), new Set()];
  world.router.answer = async ({ text }) => {
    if (world.router.calls.length === 8) arrived.resolve();
    await arrived.promise;
    return [200, text.repeat(2 ** 20)];
  };
  const broker = reading()[0];
  const { publish } = broker;
  broker.publish = async (_namespace, _topic, { payload }) =>
    offered.add(payload[0]) && { reason: 'TopicFull', message: '' };
  const texts = [...'abcdefgh'];
  const handled = Promise.all(texts.map((text) => feed({ payload: Buffer.from(text) })));
  await world.shows({ reason: 'TopicFull' });
  await world.until(() => expect(offered.size).toBe(2));
  const late = feed({ payload: Buffer.from('i') });
  await world.trigger({ ...OWN, topic: 'other' }, 'beside');
  await world.shows({ reason: 'Subscribed' }, 'beside');
  expect([offered.size, world.router.calls.length]).toEqual([2, 8]);

  broker.publish = publish;
  await world.until(() => expect(published).toHaveLength(9));
  await Promise.all([handled, late]);
  const whole = published.filter(({ payload }) => payload.length === 2 ** 20);
  expect(whole.map(({ payload }) => textOf(payload.subarray(-1))).sort()).toEqual([...texts, 'i']);
  expect(world.router.calls).toHaveLength(9);
});

test('a reply that waits for room until the router hangs up uses no try', async () => {
  await replica({ MQ_HELD_MIB: '2' });
  await world.trigger({ ...OWN, respTopic: 'paid' });
  const { feed } = await reader();
  const cutShort = [];
  const [first, second] = [Promise.withResolvers(), Promise.withResolvers()];
  world.router.answer = async ({ text }, response) => {
    if (text === 'a') return first.promise;
    // The first break of a message is always free.
    if (cutShort.push(response) > 2) return [200, 'whole'];
    if (cutShort.length === 2) await second.promise;
    response.writeHead(200, { 'x-isomer-call-id': 'c1' }).write(Buffer.alloc(100_000), () => response.destroy());
  };
  refusalOf = () => ({ reason: 'TopicFull', message: '' });
  const handled = Promise.all(['a', 'b'].map((text) => feed({ payload: Buffer.from(text) })));
  await world.until(() => expect(cutShort).toHaveLength(2));
  first.resolve([200, Buffer.alloc(2 ** 20)]);
  await world.shows({ reason: 'TopicFull' });
  second.resolve();
  await once(cutShort[1], 'close');
  refusalOf = () => undefined;
  await world.until(() => expect(published.map(({ payload }) => payload.length)).toEqual([2 ** 20, 5]));
  await handled;
});

test("a trigger says when others have its namespace's memory, which comes back when they end", async () => {
  await replica({ MQ_HELD_MIB: '2' });
  await world.trigger(OWN);
  (await reader()).memory.add(2 ** 20);
  await world.trigger(OWN, 'second');
  const { memory } = await world.until(() => expect(reading()).toHaveLength(2) ?? reading()[1]);
  const room = memory.room(new AbortController().signal);
  await world.shows({ reason: 'MemoryFull' }, 'second');
  await world.remove();
  await room;
  await world.shows({ reason: 'Subscribed' }, 'second');
});
