// One Redis that writes its log to disk, as a broker of lists and as one of streams.

import { Redis } from 'ioredis';
import type { BrokerFixture, Capabilities } from './brokers/fixture.ts';
import { freshTopics, serverFolder } from './brokers/support.ts';
import { freePorts, HOST } from './daemon.ts';
import { startRedis } from './redis.ts';

export const LISTS_CAN: Capabilities = {
  ...{ keys: false, tombstones: false, partitions: false, headers: false },
  ...{ concurrent: true, stableOffsets: true, lag: true },
};
export const STREAMS_CAN: Capabilities = { ...LISTS_CAN, headers: true };
const TIMEOUT_MS = 1500;

export async function startRedisBroker() {
  await using stack = new AsyncDisposableStack();
  const { directory, certificates } = await serverFolder(stack);
  const [tlsPort] = await freePorts(1);
  // The kernel outlives the crash, so what was written needs no flush.
  const settings = {
    ...{ dir: directory, appendonly: 'yes', appendfsync: 'no', 'tls-port': tlsPort },
    ...{ 'tls-cert-file': 'server.crt', 'tls-key-file': 'server.key', 'tls-ca-cert-file': 'ca.crt' },
  };
  const server = stack.use(
    await startRedis(Object.entries(settings).flatMap(([key, value]) => [`--${key}`, `${value}`])),
  );
  const { host: address, password } = new URL(server.url);
  const client = new Redis(server.url, { retryStrategy: () => 50, maxRetriesPerRequest: null }).on('error', () => {});
  stack.defer(() => client.disconnect());

  const owned = stack.move();
  const common = {
    ...{ client, certificates, address, password, timeoutMs: TIMEOUT_MS, kill: server.kill, start: server.start },
    elsewhere: (metadata, port) => ({ ...metadata, address: `${HOST}:${port}` }),
    withPassword: (metadata, wrong) => ({ ...metadata, passwordFromEnv: wrong }),
    overTls: (host: string) => ({ address: `${host}:${tlsPort}`, enableTLS: 'true', password }),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
  const metadata = { address, passwordFromEnv: password, ackwait: `${TIMEOUT_MS}ms` };
  const lists = {
    ...common,
    type: 'redis',
    can: LISTS_CAN,
    topic: async () => ({ ...freshTopics(':'), metadata }),
    produce: async (list, messages) => void (await client.rpush(list, ...messages.map(({ payload }) => payload))),
    read: async (list) => (await client.lrangeBuffer(list, 0, -1)).map((payload) => ({ payload })),
  } satisfies BrokerFixture;
  const streams = {
    ...common,
    type: 'redis-streams',
    can: STREAMS_CAN,
    async topic() {
      const topics = freshTopics(':');
      await client.xadd(topics.topic, 'MAXLEN', 0, '*', 'none', '');
      return { ...topics, metadata };
    },
    async produce(stream, messages) {
      const add = ({ payload, headers = [] }) => client.xadd(stream, '*', 'payload', payload, ...headers.flat());
      await Promise.all(messages.map(add));
    },
    read: async (stream) =>
      (await client.xrangeBuffer(stream, '-', '+')).map(([, [, payload, ...rest]]) => ({
        payload,
        headers: rest.flatMap((value, at) => (at % 2 ? [[String(rest[at - 1]), value]] : [])),
      })),
  } satisfies BrokerFixture;
  return { lists, streams };
}
