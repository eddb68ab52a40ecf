import { randomUUID } from 'node:crypto';
import { Registry, silentLogger, systemClock } from '@isomer/service';
import { openStore } from '@isomer/statestore';
import { Topics } from '@isomer/topics';
import { afterAll, test } from '@jest/globals';
import { StatestoreBroker } from '../../apps/mq-trigger/src/brokers/statestore/broker.ts';
import { createMetrics } from '../../apps/mq-trigger/src/metrics.ts';
import { connection } from '../../apps/mq-trigger/test/support.ts';
import { brokerConformance } from './brokers/conformance.ts';
import type { BrokerFixture } from './brokers/fixture.ts';
import { outlastsKill } from './brokers/killed.ts';

const LEASE_MS = 1000;
const can = {
  ...{ keys: false, headers: false, tombstones: false, partitions: false, concurrent: false },
  ...{ stableOffsets: true, lag: true },
};
const store = openStore({ driver: 'memory' });
const link = connection(store);
const topics = new Topics(store);

/** Its server is the state store, whose own tests kill the real ones. Here the way to it is cut. */
const fixture: BrokerFixture = {
  type: 'statestore',
  can,
  timeoutMs: LEASE_MS,
  topic: async () => ({ topic: randomUUID(), respTopic: randomUUID(), errorTopic: randomUUID(), metadata: {} }),
  async produce(topic, messages) {
    for (const message of messages) await topics.publish('shop', topic, message);
  },
  read: async (topic) => (await topics.peek('shop', topic, 100)).events,
  kill: async () => void Object.assign(link, { isDown: true }),
  start: async () => void Object.assign(link, { isDown: false }),
  [Symbol.asyncDispose]: () => store.close(),
};
afterAll(() => fixture[Symbol.asyncDispose]());

const options = { store: link.store, leaseMs: LEASE_MS, clock: systemClock, log: silentLogger };
const open = () => new StatestoreBroker({ ...options, metrics: createMetrics(new Registry()) });
brokerConformance({ open, fixture: () => fixture, can, isBuiltIn: true });
test('an outage of the store loses nothing, and reading and publishing go on', () => outlastsKill(fixture, open));
