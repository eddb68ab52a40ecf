import { randomUUID } from 'node:crypto';
import kafkajs from 'kafkajs';
import type { OutgoingMessage } from '../../../apps/mq-trigger/src/brokers/broker.ts';
import type { BrokerFixture, Capabilities } from '../brokers/fixture.ts';
import { type KafkaOptions, type KafkaServer, startKafka } from '../kafka.ts';

export const KAFKA_CAN: Capabilities = {
  keys: true,
  headers: true,
  tombstones: true,
  partitions: true,
  concurrent: false,
  stableOffsets: true,
  lag: true,
};

export interface KafkaFixture extends BrokerFixture {
  readonly server: KafkaServer;
}

interface Reader {
  messages: OutgoingMessage[];
  /** By partition, the offset after the last of them. */
  next: Map<number, number>;
  reading: Promise<unknown>;
}

const SESSION_MS = 4000;

/** It writes and reads with kafkajs's own producer and consumer, so the driver is not checked against itself. */
export async function startKafkaFixture(options?: KafkaOptions): Promise<KafkaFixture> {
  const server = await startKafka(options);
  const { client, username, password } = server;
  const newProducer = () => client.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
  let producer = newProducer();
  let connecting: Promise<void> | undefined;
  const readers = new Map<string, Reader>();

  async function catchUp(topic: string, { messages, next }: Reader): Promise<void> {
    const admin = client.admin();
    await admin.connect();
    const ends = await admin.fetchTopicOffsets(topic).finally(() => admin.disconnect());
    const isDone = () => ends.every(({ partition, high }) => (next.get(partition) ?? 0) >= Number(high));
    if (isDone()) return;
    const consumer = client.consumer({ groupId: randomUUID(), maxWaitTimeInMs: 50 });
    const done = Promise.withResolvers<void>();
    consumer.on('consumer.crash', ({ payload }) => done.reject(payload.error));
    try {
      await consumer.subscribe({ topic, fromBeginning: true });
      const running = consumer.run({
        autoCommit: false,
        async eachMessage({ partition, message: { offset, key, value, headers = {} } }) {
          if (Number(offset) < (next.get(partition) ?? 0)) return;
          next.set(partition, Number(offset) + 1);
          messages.push({
            payload: value ?? Buffer.alloc(0),
            isTombstone: value === null,
            key: key ?? undefined,
            headers: Object.entries(headers).flatMap(([name, values]) =>
              [values ?? ''].flat().map((one) => [name, Buffer.from(one)] as const),
            ),
          });
          if (isDone()) done.resolve();
        },
      });
      await Promise.all([running, done.promise]);
    } finally {
      await consumer.disconnect();
    }
  }

  return {
    server,
    type: 'kafka',
    can: KAFKA_CAN,
    timeoutMs: SESSION_MS,
    async topic({ partitions = 1 } = {}) {
      const topic = `t-${randomUUID().slice(0, 8)}`;
      const [respTopic, errorTopic] = [`${topic}-replies`, `${topic}-errors`];
      await server.createTopics({ [topic]: partitions, [respTopic]: 1, [errorTopic]: 1 });
      const access = { bootstrapServers: server.brokers.sasl, sasl: 'plaintext', username, password };
      const group = { consumerGroup: topic, offsetResetPolicy: 'earliest', sessionTimeoutMs: String(SESSION_MS) };
      return { topic, respTopic, errorTopic, metadata: { ...access, ...group } };
    },
    async produce(topic, produced) {
      connecting ??= producer.connect();
      await connecting;
      const messages = produced.map(({ payload, isTombstone, key, headers = [], partition = 0 }) => {
        const named = [...Map.groupBy(headers, ([name]) => name)];
        return {
          partition,
          key: key ? Buffer.from(key) : null,
          value: isTombstone ? null : Buffer.from(payload),
          headers: Object.fromEntries(named.map(([name, all]) => [name, all.map(([, value]) => Buffer.from(value))])),
        };
      });
      await producer.send({ topic, messages });
    },
    async read(topic) {
      const reader = readers.get(topic) ?? { messages: [], next: new Map(), reading: Promise.resolve() };
      readers.set(topic, reader);
      reader.reading = reader.reading.catch(() => {}).then(() => catchUp(topic, reader));
      await reader.reading;
      return [...reader.messages];
    },
    elsewhere: (metadata, port) => ({ ...metadata, bootstrapServers: `127.0.0.1:${port}` }),
    withPassword: (metadata, password) => ({ ...metadata, password }),
    async kill() {
      await server.kill();
      void producer.disconnect().catch(() => {});
      [producer, connecting] = [newProducer(), undefined];
    },
    start: server.start,
    async [Symbol.asyncDispose]() {
      await producer.disconnect();
      await server[Symbol.asyncDispose]();
    },
  };
}
