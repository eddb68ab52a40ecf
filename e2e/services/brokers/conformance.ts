// What every broker promises, with the real delivery core on top of it.
import { createServer } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { listen, PlatformError } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import type { OpenBroker } from '../../../apps/mq-trigger/src/brokers/driver.ts';
import { ByteBudget } from '../../../apps/mq-trigger/src/delivery/budget.ts';
import type { BrokerFixture, Capabilities } from './fixture.ts';
import { createTrigger, messagesOf, numbered, textOf } from './harness.ts';

const HOST = '127.0.0.1';
const PATIENCE_MS = 50_000;
/** Long enough for a driver that would do the wrong thing to have done it. */
const QUIET_MS = 300;
const ALL_BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const NEVER = new Promise(() => {});

const soon = (check) => eventually(check, PATIENCE_MS);
const own = (call, name) => call.headers[`x-fission-mqtrigger-${name}`];
const headersOf = ({ headers = [] }) => headers.map(([name, value]) => [name, Buffer.from(value)]);
const header = (name, value) => [name, Buffer.from(value)];
const called = (trigger, texts) => soon(() => expect(trigger.texts()).toEqual(texts));
const heard = (trigger, texts) => soon(() => expect(new Set(trigger.texts())).toEqual(new Set(texts)));
const shows = ({ subscription }, reason) => soon(() => expect(subscription.obstacle).toMatchObject({ reason }));

export interface ConformanceOptions {
  open: OpenBroker;
  /** Called in the tests, so the server may be started in `beforeAll`. */
  fixture(): BrokerFixture;
  /** The fixture's. It decides which tests there are, before there is a fixture. */
  can: Capabilities;
  /** The built-in broker has no address and no password. */
  isBuiltIn?: boolean;
  /** For a file with more than one. */
  name?: string;
}

/** The cases run side by side with the caller's own, each on its own topic: a `describe` would make them take turns. */
export function brokerConformance({
  open,
  fixture,
  can,
  isBuiltIn = false,
  name = 'every broker',
}: ConformanceOptions): void {
  const create = (options?) => createTrigger(fixture(), open, options);
  const holds = (topic, count) =>
    soon(async () => {
      const messages = await fixture().read(topic);
      expect(messages).toHaveLength(count);
      return messages;
    });
  const when = (applies, title, run) => applies && test.concurrent(`${name}: ${title}`, run);

  when(true, 'a handler that outlasts the timeout runs once, with a second replica waiting', async () => {
    const answer = ({ text }) => delay(text === 'slow' ? fixture().timeoutMs * 1.5 : 0, 204);
    await using trigger = await create({ answer });
    await trigger.produce(messagesOf(['slow']));
    trigger.replica();
    await called(trigger, ['slow']);
    const [first, second] = [trigger.calls[0], trigger.replica()];
    await delay(fixture().timeoutMs * 1.5);
    await trigger.produce(messagesOf(['next']));
    await called(trigger, [first.text, 'next']);
    await second.stop();
    expect(trigger.texts()).toEqual(['slow', 'next']);
  });

  when(true, 'messages arrive in order and once, and what is settled stays so', async () => {
    await using trigger = await create();
    await trigger.produce(messagesOf(numbered(50)));
    const first = trigger.replica();
    await called(trigger, numbered(50));
    await first.stop();
    expect(new Set(trigger.calls.map((call) => own(call, 'offset'))).size).toBe(50);
    trigger.replica();
    await trigger.produce(messagesOf(['last']));
    await called(trigger, [...numbered(50), 'last']);
  });

  when(true, 'a call that is cut is delivered again, before what follows it', async () => {
    await using trigger = await create({ answer: () => (trigger.calls.length === 1 ? NEVER : 204) });
    await trigger.produce(messagesOf(['a', 'b']));
    const first = trigger.replica();
    await called(trigger, ['a']);
    await first.stop(0);
    trigger.replica();
    await called(trigger, ['a', 'a', 'b']);
    if (can.stableOffsets) expect(trigger.calls[1].headers['ce-id']).toBe(trigger.calls[0].headers['ce-id']);
  });

  when(true, 'a message is not settled until its reply is published', async () => {
    await using trigger = await create({ outputs: true, answer: ({ text }) => [200, `re ${text}`] });
    await trigger.produce(messagesOf(['a']));
    const refuse = async () => ({ reason: 'TopicFull', message: 'It is full.' });
    const wrap = (broker) =>
      new Proxy(broker, { get: (_, name) => (name === 'publish' ? refuse : bound(broker, name)) });
    const first = trigger.replica({ wrap });
    await shows(first, 'TopicFull');
    await first.stop();
    expect(trigger.texts()).toEqual(['a']);
    trigger.replica();
    expect((await holds(trigger.respTopic, 1)).map(({ payload }) => textOf(payload))).toEqual(['re a']);
  });

  when(can.headers, "a message's trace reaches the function, and goes on with its reply and its failure", async () => {
    const traceparent = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`;
    await using trigger = await create({ outputs: true, answer: ({ text }) => (text === 'bad' ? 500 : [200, 'fine']) });
    const headers = [header('traceparent', traceparent)];
    await trigger.produce(messagesOf(['good', 'bad']).map((message) => ({ ...message, headers })));
    trigger.replica();
    for (const topic of [trigger.respTopic, trigger.errorTopic]) {
      const [message] = await holds(topic, 1);
      expect(headersOf(message).filter(([name]) => name === 'traceparent')).toEqual(headers);
    }
    expect(trigger.calls.map((call) => call.headers.traceparent)).toEqual([traceparent, traceparent]);
  });

  when(true, 'any bytes reach the function, and its reply the response topic', async () => {
    const answer = ({ bytes }) => [200, Buffer.from(bytes).reverse(), { 'x-answer': 'yes' }];
    await using trigger = await create({ outputs: true, answer });
    const payloads = [ALL_BYTES, Buffer.alloc(0), Buffer.alloc(300_000, ALL_BYTES)];
    await trigger.produce(payloads.map((payload) => ({ payload })));
    trigger.replica();
    const replies = await holds(trigger.respTopic, payloads.length);
    const base64 = (bytes) => Buffer.from(bytes).toString('base64');
    expect(trigger.calls.map(({ bytes }) => base64(bytes))).toEqual(payloads.map(base64));
    expect(replies.map(({ payload }) => base64(Buffer.from(payload).reverse()))).toEqual(payloads.map(base64));
    if (can.headers) expect(headersOf(replies[0])).toContainEqual(header('X-Answer', 'yes'));
    expect(headersOf(replies[0]).map(([name]) => name.toLowerCase())).not.toContain('x-isomer-call-id');
  });

  when(true, 'a message that fails is on the error topic as it came, and the next goes on', async () => {
    const answer = ({ text }) => (text === 'good' ? 204 : 500);
    await using trigger = await create({ outputs: true, answer, spec: { maxRetries: 1, respTopic: '' } });
    const extras = {
      ...(can.keys && { key: Buffer.from('k 1') }),
      ...(can.headers && { headers: [header('trace', 'abc')] }),
    };
    await trigger.produce([{ payload: ALL_BYTES, ...extras }, ...messagesOf(['good'])]);
    trigger.replica();
    await soon(() => expect(trigger.calls.map((call) => own(call, 'attempt'))).toEqual(['1', '2', '1']));
    const [failed] = await holds(trigger.errorTopic, 1);
    expect(Buffer.from(failed.payload)).toEqual(ALL_BYTES);
    if (can.keys) expect([own(trigger.calls[0], 'key'), textOf(failed.key)]).toEqual(['k%201', 'k 1']);
    if (!can.headers) return;
    expect(trigger.calls[0].headers.trace).toBe('abc');
    const expected = [header('trace', 'abc'), header('MessageSource', trigger.topic)];
    expect(headersOf(failed)).toEqual(expect.arrayContaining(expected));
  });

  when(can.tombstones, 'a tombstone stays one', async () => {
    await using trigger = await create({ outputs: true, answer: () => 500 });
    const [key, payload] = [Buffer.from('k'), Buffer.alloc(0)];
    await trigger.produce([
      { key, payload, isTombstone: true },
      { key, payload },
    ]);
    trigger.replica();
    expect((await holds(trigger.errorTopic, 2)).map(({ isTombstone }) => !!isTombstone)).toEqual([true, false]);
    expect(trigger.calls.map((call) => own(call, 'tombstone'))).toEqual(['true', undefined]);
  });

  when(true, 'a slow function holds the rest back at the broker', async () => {
    const gate = Promise.withResolvers();
    await using trigger = await create({ answer: () => gate.promise });
    await trigger.produce(messagesOf(numbered(200)));
    const { subscription } = trigger.replica();
    await called(trigger, ['0']);
    const lag = () => Object.values(subscription.state.lag ?? {}).reduce((sum, count) => sum + count, 0);
    if (can.lag) await soon(() => expect(lag()).toBeGreaterThanOrEqual(199));
    await delay(QUIET_MS);
    expect([trigger.texts(), subscription.inHand]).toEqual([['0'], 1]);
    gate.resolve(204);
    await called(trigger, numbered(200));
  });

  when(true, 'a message in hand counts against the budget, and a trigger without room takes none', async () => {
    const [budget, gate] = [new ByteBudget(1000), Promise.withResolvers()];
    await using holder = await create({ answer: () => gate.promise });
    await using other = await create();
    await holder.produce([{ payload: Buffer.alloc(2000) }]);
    holder.replica({ budget });
    await soon(() => expect(holder.calls).toHaveLength(1));
    await other.produce(messagesOf(['a', 'b']));
    await shows(other.replica({ budget }), 'MemoryFull');
    expect(other.texts()).toEqual([]);
    gate.resolve(204);
    await called(other, ['a', 'b']);
  });

  when(!isBuiltIn, 'a reader that was waiting when the room went starts nothing more, and loses nothing', async () => {
    const budget = new ByteBudget(1000);
    await using trigger = await create();
    const replica = trigger.replica({ budget });
    await trigger.produce(messagesOf(['first']));
    await called(trigger, ['first']);
    const neighbour = budget.open('shop');
    neighbour.add(1000);
    await trigger.produce(messagesOf(['a', 'b', 'c']));
    await shows(replica, 'MemoryFull');
    // RabbitMQ sends unasked, and what has come is not given back.
    expect(trigger.calls.length).toBeLessThanOrEqual(fixture().type === 'rabbitmq' ? 2 : 1);
    neighbour.close();
    await called(trigger, ['first', 'a', 'b', 'c']);
  });

  when(can.partitions, 'a partition that waits does not hold up the others', async () => {
    const gate = Promise.withResolvers();
    await using trigger = await create({ partitions: 3, answer: ({ text }) => (text === 'a0' ? gate.promise : 204) });
    const of = (prefix) => trigger.texts().filter((text) => text.startsWith(prefix));
    await trigger.produce([...messagesOf(numbered(5, 'a'), 0), ...messagesOf(numbered(5, 'b'), 1)]);
    trigger.replica();
    await soon(() => expect([of('a'), of('b')]).toEqual([['a0'], numbered(5, 'b')]));
    await trigger.produce(messagesOf(numbered(5, 'c'), 2));
    await soon(() => expect([of('a'), of('c')]).toEqual([['a0'], numbered(5, 'c')]));
    gate.resolve(204);
    await soon(() => expect(of('a')).toEqual(numbered(5, 'a')));
    expect(new Set(trigger.calls.map((call) => own(call, 'partition')))).toEqual(new Set(['0', '1', '2']));
  });

  when(can.concurrent, '`concurrent` calls are in hand, and no more', async () => {
    const gate = Promise.withResolvers();
    await using trigger = await create({ answer: () => gate.promise });
    await trigger.produce(messagesOf(numbered(12)));
    trigger.replica({ settings: { ...trigger.metadata, concurrent: '4' } });
    await soon(() => expect(trigger.calls).toHaveLength(4));
    await delay(QUIET_MS);
    expect(trigger.calls).toHaveLength(4);
    gate.resolve(204);
    await soon(() => expect(trigger.texts().sort()).toEqual(numbered(12).sort()));
  });

  when(true, 'two replicas share the work, and one goes on alone', async () => {
    await using trigger = await create({ partitions: 2 });
    const batch = (prefix) => [0, 1].flatMap((n) => messagesOf(numbered(20, prefix + n), can.partitions ? n : 0));
    const [before, after] = [batch('a'), batch('b')];
    const texts = (messages) => messages.map(({ payload }) => textOf(payload)).sort();
    const replicas = [trigger.replica(), trigger.replica()];
    await trigger.produce(before);
    await heard(trigger, texts(before));
    await replicas.find(({ subscription }) => subscription.settled > 0).stop();
    await trigger.produce(after);
    await heard(trigger, texts([...before, ...after]));
    expect(trigger.texts().sort()).toEqual(texts([...before, ...after]));
  });

  when(true, 'a stop lets the call in hand finish and settles it, but starts no other', async () => {
    const gate = Promise.withResolvers();
    await using trigger = await create({ answer: () => gate.promise });
    await trigger.produce(messagesOf(['a', 'b']));
    const first = trigger.replica();
    await called(trigger, ['a']);
    const stopped = first.stop(3_600_000);
    gate.resolve(204);
    await stopped;
    expect(trigger.texts()).toEqual(['a']);
    const second = trigger.replica();
    await called(trigger, ['a', 'b']);
    // Idle, it does not wait for the end of its grace: the test would time out.
    await second.stop(3_600_000);
  });

  when(!isBuiltIn, 'a broker that is not there is named, and does not hold a stop up', async () => {
    const { port, close } = await listen(createServer(), { host: HOST, port: 0 });
    await close();
    await using trigger = await create();
    const replica = trigger.replica({ settings: fixture().elsewhere(trigger.metadata, port) });
    await shows(replica, 'BrokerUnreachable');
    await replica.stop(3_600_000);
  });

  when(!isBuiltIn, 'a wrong password is named, but not shown', async () => {
    await using trigger = await create();
    const replica = trigger.replica({ settings: fixture().withPassword(trigger.metadata, 'wr0ngPassw0rd') });
    await shows(replica, 'AuthenticationFailed');
    expect(JSON.stringify(replica.subscription.conditions)).not.toContain('wr0ngPassw0rd');
  });

  when(!isBuiltIn, 'an address that is refused is not dialled', async () => {
    let dialled = 0;
    const server = createServer((socket) => socket.destroy() && dialled++);
    const { port } = await listen(server, { host: HOST, port: 0 });
    using _closing = { [Symbol.dispose]: () => void server.close() };
    await using trigger = await create();
    const resolve = () => Promise.reject(new PlatformError('ADDRESS_FORBIDDEN', 'It is not a public address.'));
    const replica = trigger.replica({ settings: fixture().elsewhere(trigger.metadata, port), resolve });
    await shows(replica, 'AddressForbidden');
    const outcome = await replica.broker.publish('shop', trigger.respTopic, messagesOf(['a'])[0]).catch(() => 'no');
    expect([outcome === 'published', dialled]).toEqual([false, 0]);
  });
}

/** Private fields are not found through a proxy. */
function bound(broker, name) {
  return typeof broker[name] === 'function' ? broker[name].bind(broker) : broker[name];
}
