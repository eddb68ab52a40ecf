import { Registry, silentLogger } from '@isomer/service';
import { ManualClock } from '@isomer/service/testing';
import { openStore } from '@isomer/statestore';
import { Cursors, streamOf, Topics } from '@isomer/topics';
import * as fc from 'fast-check';
import { StatestoreBroker } from '../src/brokers/statestore/broker.ts';
import { createMetrics } from '../src/metrics.ts';
import { Subscription } from '../src/triggers/subscription.ts';
import { connection, textOf } from './support.ts';

const LEASE_MS = 3000;
const CALL_MS = 150;
const binding = {
  ...{ namespace: 'shop', name: 'billing', uid: 'u', generation: 1, createdAt: 0, brokerType: 'statestore' },
  ...{ topic: 'in', respTopic: 'out', errorTopic: 'failed', functionName: 'pay', maxRetries: 1 },
};

const step = (actions) =>
  fc.record({
    action: fc.constantFrom(...actions),
    replica: fc.nat(1),
    events: fc.array(fc.constantFrom('good', 'good', 'bad'), { maxLength: 3 }),
    ms: fc.constantFrom(0, 100, 400, 1500, 4000),
  });
const HARMLESS = ['none', 'restart', 'routerDown', 'routerUp'];
const FAULTS = ['crash', 'cutOff', 'reconnect', 'loseReply'];

/** Runs two replicas through the steps, checking after each. Resolves to what came out, duplicates included. */
async function run(steps) {
  const clock = new ManualClock();
  await using store = openStore({ driver: 'memory', clock, sweepMs: 0 });
  const shared = { clock, log: silentLogger, metrics: createMetrics(new Registry()) };
  const [published, succeeded, stops] = [[], [], []];
  let isRouterUp = true;

  function startReplica() {
    const link = connection(store);
    const router = {
      async call(_, { body, signal }) {
        if (!isRouterUp) return { reason: 'RouterUnavailable', message: '' };
        await clock.sleep(CALL_MS, signal);
        const isGood = textOf(body).startsWith('good');
        if (isGood) succeeded.push(textOf(body));
        return { status: isGood ? 200 : 500, headers: {}, body };
      },
    };
    const broker = new StatestoreBroker({ ...shared, store: link.store, leaseMs: LEASE_MS });
    const subscription = new Subscription(binding, { ...shared, broker, router, onChange() {} });
    return { link, stop: (graceMs) => stops.push(subscription.stop(graceMs).finally(broker.close)) };
  }

  const read = async (topic) =>
    (await store.log.read(streamOf({ namespace: 'shop', topic }))).map(({ payload }) => textOf(payload));
  const ofKind = (kind, events) => events.filter((event) => event.startsWith(kind));
  let position = 0;
  async function check() {
    const seq = (await new Cursors(store.kv).get({ ...binding, subscriber: 'u' }))?.cursor.seq ?? 0;
    expect(seq).toBeGreaterThanOrEqual(position);
    position = seq;
    const outputs = [
      ['good', succeeded],
      ['good', await read('out')],
      ['bad', await read('failed')],
    ];
    for (const [kind, output] of outputs) {
      const firsts = [...new Set(output)];
      expect(firsts).toEqual(ofKind(kind, published).slice(0, firsts.length));
      expect(firsts.length).toBeGreaterThanOrEqual(ofKind(kind, published.slice(0, seq)).length);
    }
  }

  const replicas = [startReplica(), startReplica()];
  for (const { action, replica, events, ms } of steps) {
    for (const kind of events) {
      published.push(`${kind} ${published.length}`);
      await new Topics(store).publish('shop', 'in', { payload: Buffer.from(published.at(-1)) });
    }
    const { link, stop } = replicas[replica];
    if (action === 'crash' || action === 'cutOff' || action === 'reconnect') link.isDown = action !== 'reconnect';
    if (action === 'loseReply') link.lostReplies += 2;
    if (action === 'routerDown' || action === 'routerUp') isRouterUp = action === 'routerUp';
    if (action === 'crash' || action === 'restart') {
      stop(action === 'crash' ? 0 : 5000);
      replicas[replica] = startReplica();
    }
    await clock.advance(ms);
    await check();
  }

  isRouterUp = true;
  for (const { link } of replicas) link.isDown = false;
  for (let rounds = 0; rounds < 100 && position < published.length; rounds++) await clock.advance(1000).then(check);
  expect(position).toBe(published.length);
  for (const { stop } of replicas) stop(0);
  let isStopped = false;
  void Promise.all(stops).then(() => {
    isStopped = true;
  });
  while (!isStopped) await clock.advance(1000);
  return { published, succeeded, outputs: [...(await read('out')), ...(await read('failed'))], ofKind };
}

test('through crashes, partitions and lost replies, all that the cursor has passed came out, in order', async () => {
  let duplicates = 0;
  const steps = fc.array(step([...HARMLESS, ...FAULTS, ...FAULTS]), { minLength: 6, maxLength: 12 });
  const property = fc.asyncProperty(steps, async (steps) => {
    const { published, outputs } = await run(steps);
    duplicates += outputs.length - published.length;
  });
  await fc.assert(property, { numRuns: 25 });
  // Or the faults never struck where it matters.
  expect(duplicates).toBeGreaterThan(0);
});

test('through clean restarts and outages of the router, each event comes out exactly once', async () => {
  const property = fc.asyncProperty(fc.array(step(HARMLESS), { minLength: 4, maxLength: 8 }), async (steps) => {
    const { published, succeeded, outputs, ofKind } = await run(steps);
    expect([succeeded, outputs.length]).toEqual([ofKind('good', published), published.length]);
  });
  await fc.assert(property, { numRuns: 10 });
});
