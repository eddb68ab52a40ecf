import { randomBytes, randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import kafkajs from 'kafkajs';
import { ByteBudget } from '../../../apps/mq-trigger/src/delivery/budget.ts';
import { messagesOf, numbered, textOf } from '../brokers/harness.ts';
import { administer, called, committed, reads, relayTo, shows, soon, triggerOn } from './support.ts';

const CODECS = ['gzip', 'snappy', 'lz4', 'zstd'];
const PRODUCE = fileURLToPath(new URL('Produce.java', import.meta.url));
const MIB = 2 ** 20;

export function recordCases(fixture) {
  const create = (options?) => triggerOn(fixture(), options);
  async function connect(options?) {
    const createPartitioner = kafkajs.Partitioners.DefaultPartitioner;
    const producer = fixture().server.client.producer({ createPartitioner, ...options });
    await producer.connect();
    return Object.assign(producer, { [Symbol.asyncDispose]: () => producer.disconnect() });
  }

  /** The value is sent with gzip, since kafkajs takes seconds over a large batch. The broker stores it as `stored` says. */
  async function topicAround(value, stored) {
    const topic = `large-${randomUUID()}`;
    const settings = { 'max.message.bytes': String(20 * MIB), 'compression.type': stored };
    const configEntries = Object.entries(settings).map(([name, setting]) => ({ name, value: setting }));
    await administer(fixture(), async (admin) => {
      await admin.createTopics({ topics: [{ topic, numPartitions: 2, configEntries }], waitForLeaders: false });
      await soon(() => admin.fetchTopicOffsets(topic));
    });
    await using producer = await connect();
    for (const one of ['before', value, 'after']) {
      await producer.send({
        topic,
        messages: [{ partition: 0, value: one }],
        compression: kafkajs.CompressionTypes.GZIP,
      });
    }
    return topic;
  }

  test.concurrent("all four codecs, as Java's producer writes them; and a key goes where Java puts it", async () => {
    await using trigger = await create({ partitions: 3 });
    const { server } = fixture();
    await server.java(PRODUCE, server.brokers.plain, trigger.topic, ...CODECS);
    const { broker } = trigger.replica();
    const own = (call, name) => call.headers[`x-fission-mqtrigger-${name}`];
    const sent = CODECS.flatMap((codec) => numbered(200, codec).map((key, n) => [key, `${key} `.repeat(n * 2)]));
    await soon(() => expect(trigger.calls.length).toBe(sent.length));
    expect(new Map(trigger.calls.map((call) => [own(call, 'key'), call.text]))).toEqual(new Map(sent));

    const places = (calls) => new Map(calls.map((call) => [own(call, 'key'), own(call, 'partition')]));
    const byJava = places(trigger.calls.filter((_, index) => index % 20 === 0));
    const publish = (key) => broker.publish('shop', trigger.topic, { key: Buffer.from(key), payload: Buffer.of() });
    await Promise.all([...byJava.keys()].map(publish));
    await soon(() => expect(places(trigger.calls.slice(sent.length))).toEqual(byJava));
  });

  test.concurrent('of transactions, only what was committed arrives, and the offset passes their markers', async () => {
    await using trigger = await create();
    const { topic } = trigger;
    await using one = await connect({ transactionalId: `${topic}-1`, maxInFlightRequests: 1 });
    await using other = await connect({ transactionalId: `${topic}-2`, maxInFlightRequests: 1 });
    const begin = async (producer, value) => {
      const transaction = await producer.transaction();
      // This key is also what an abort's marker holds.
      await transaction.send({ topic, messages: [{ key: Buffer.alloc(4), value }, { value: `${value} too` }] });
      return transaction;
    };
    const replica = trigger.replica();
    const [aborted, kept] = [await begin(one, 'aborted'), await begin(other, 'kept')];
    await trigger.produce(messagesOf(['plain']));
    await kept.commit();
    await reads(replica, 1);
    expect(trigger.texts()).toEqual([]);
    await aborted.abort();
    await (await begin(one, 'later')).commit();
    await (await begin(one, 'aborted last')).abort();
    await soon(async () => expect(await committed(fixture(), trigger)).toEqual([13]));
    expect(trigger.texts()).toEqual(['kept', 'kept too', 'plain', 'later', 'later too']);
  });

  test.concurrent('a message just under the limit arrives whole', async () => {
    const payload = Buffer.alloc(16 * MIB - 1024, 'abc');
    await using trigger = await create({ spec: { topic: await topicAround(payload, 'uncompressed') } });
    // A connector's, with the memory that it has by default.
    trigger.replica({ budget: new ByteBudget(96 * MIB) });
    await soon(() => expect(trigger.calls.length).toBe(3));
    expect([trigger.calls[1].bytes.equals(payload), trigger.calls[2].text]).toEqual([true, 'after']);
  });

  test.concurrent.each([
    ['producer', 'holds more than'],
    ['uncompressed', 'has more than'],
  ])('too large a batch (%s) stops only its partition, until it is deleted', async (stored, words) => {
    const topic = await topicAround(Buffer.alloc(17 * MIB), stored);
    await using trigger = await create({ spec: { topic } });
    const replica = trigger.replica();
    await shows(replica, 'MessageTooLarge', `offset 1 of partition 0 of topic "${topic}" cannot be read: it ${words}`);
    await fixture().produce(topic, messagesOf(['beside'], 1));
    await called(trigger, ['before', 'beside']);
    const partitions = [{ partition: 0, offset: '2' }];
    await administer(fixture(), async (admin) => {
      await admin.fetchTopicOffsets(topic);
      await admin.deleteTopicRecords({ topic, partitions });
    });
    await called(trigger, ['before', 'beside', 'after']);
    await soon(() => expect(replica.subscription.obstacle).toBeUndefined());
  });

  test.concurrent('a stuck partition is fetched only a little ahead', async () => {
    await using trigger = await create({ answer: () => new Promise(() => {}) });
    for (let batch = 0; batch < 12; batch++) await trigger.produce([{ payload: Buffer.alloc(600_000) }]);
    await using relay = await relayTo(fixture().server.brokers.sasl, '127.0.0.2');
    const { subscription } = trigger.replica({ resolve: relay.resolve });
    await soon(() => expect(subscription.state.lag).toEqual({ 0: 12 }));
    await trigger.produce(messagesOf(['more']));
    await soon(() => expect(subscription.state.lag).toEqual({ 0: 13 }));
    expect(relay.bytes()).toBeGreaterThan(600_000);
    expect(relay.bytes()).toBeLessThan(2.1 * MIB);
  });

  test.concurrent('messages published together keep their order, and one that is too large fails alone', async () => {
    await using trigger = await create();
    const { broker } = trigger.replica();
    const headers = ['b', '2', 'b', '__proto__'].map((name, index) => [name, Buffer.of(index, 255)]);
    const messages = [
      ...messagesOf(numbered(20)),
      { payload: randomBytes(1.1 * MIB) },
      { payload: Buffer.alloc(2 * MIB, 'z') },
      { payload: Buffer.from('last'), headers },
    ];
    const outcomes = await Promise.all(messages.map((message) => broker.publish('shop', trigger.topic, message)));
    const tooLarge = { reason: 'MessageTooLarge', message: expect.stringContaining('max.message.bytes') };
    expect(outcomes).toEqual([...numbered(20).fill('published'), tooLarge, 'published', 'published']);

    const [read, stop] = [[], new AbortController()];
    const subscriber = { handle: async (message) => read.push(message) === 22 && stop.abort(), report() {} };
    const settings = { ...trigger.metadata, consumerGroup: `${trigger.topic}-raw` };
    const wrap = (raw) => ({ ...raw, subscribe: async () => {} });
    const signals = { stopping: stop.signal, cut: new AbortController().signal };
    await trigger.replica({ settings, wrap }).broker.subscribe(trigger.binding, subscriber, signals);
    expect(read.map(({ payload }) => textOf(payload.subarray(0, 4)))).toEqual([...numbered(20), 'zzzz', 'last']);
    expect([read[20].payload.length, read[21].headers]).toEqual([2 * MIB, headers]);
  });
}
