import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { eventually } from '@isomer/service/testing';
import { expect } from '@jest/globals';
import { open } from '../../../apps/mq-trigger/src/brokers/kafka/index.ts';
import { createTrigger } from '../brokers/harness.ts';

export const soon = (check) => eventually(check, 50_000);
export const called = (trigger, texts) => soon(() => expect(trigger.texts()).toEqual(texts));
export const reads = ({ subscription }, count) =>
  soon(() => expect(Object.keys(subscription.state.lag ?? {})).toHaveLength(count));
export const shows = ({ subscription }, reason, words = '') =>
  soon(() => expect(subscription.obstacle).toEqual({ reason, message: expect.stringContaining(words) }));

export const triggerOn = (fixture, options?) => createTrigger(fixture, open, options);

export async function administer({ server }, use) {
  const admin = server.client.admin();
  await admin.connect();
  return use(admin).finally(() => admin.disconnect());
}

/** By partition. It is -1 where the group has none. */
export async function committed(fixture, { topic, metadata }, groupId = metadata.consumerGroup) {
  const [{ partitions }] = await administer(fixture, (admin) => admin.fetchOffsets({ groupId, topics: [topic] }));
  return partitions.toSorted((a, b) => a.partition - b.partition).map(({ offset }) => Number(offset));
}

/** A relay at the broker's port of another loopback address, to which its `resolve` sends every connection. */
export async function relayTo(broker, address) {
  const [host, port] = broker.split(':');
  const sockets = [];
  const relay = createServer((client) => {
    const upstream = connect(Number(port), host);
    sockets.push(upstream);
    pipeline(client, upstream, client, () => {});
  });
  const open = () => once(relay.listen(Number(port), address), 'listening');
  const close = async () => {
    relay.close();
    for (const socket of sockets) socket.destroy();
  };
  await open();
  return {
    resolve: async () => [{ address, family: 4 }],
    bytes: () => sockets.reduce((sum, { bytesRead }) => sum + bytesRead, 0),
    open,
    close,
    [Symbol.asyncDispose]: close,
  };
}
