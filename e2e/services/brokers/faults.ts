// The platform's real processes on a real broker, with a crash of each thing that a message passes through.
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { messageQueueTriggers } from '@isomer/api';
import { eventually } from '@isomer/service/testing';
import { describe, expect, test } from '@jest/globals';
import type { OpenBroker } from '../../../apps/mq-trigger/src/brokers/driver.ts';
import { addEnvironment, addFunction } from '../../support/resources.ts';
import { freePort, Services, stopProcess } from '../../support/services.ts';
import type { BrokerFixture } from './fixture.ts';
import { textOf } from './harness.ts';
import { outlastsKill } from './killed.ts';

const MESSAGES = process.env.ISOMER_TEST_SHORT ? 600 : 20_000;
const PARTITIONS = 4;
const BATCH = 1000;
/** Without a call. A busy machine may take any time over them all. */
const PATIENCE_MS = 90_000;
const TIMEOUT_MS = 30 * 60_000;
const LOOK_MS = 200;
/** The function fails on every hundredth message. */
const isBad = (number) => number % 100 === 99;

/** It notes each run, and holds a call for as long as `hold` names it, so that every fault meets one in hand. */
const noting = (directory) => `
const { appendFileSync, readFileSync } = require('node:fs');
const directory = ${JSON.stringify(directory)};
module.exports = async ({ request: { body } }) => {
  appendFileSync(directory + '/runs', body.number + '\\n');
  while (body.isMarked && readFileSync(directory + '/hold', 'utf8') === String(body.number)) {
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  return { status: body.number % 100 === 99 ? 500 : 200, body };
};`;

/** Call it last: it kills each server, and starts it again. Several run side by side, so each needs its own. */
export function brokerFaults(...brokers: { open: OpenBroker; fixture(): BrokerFixture; name?: string }[]): void {
  describe(`of ${MESSAGES} messages, none is lost while the consumer, the router and the broker are killed`, () => {
    for (const { open, fixture, name = 'once each' } of brokers) {
      test.concurrent(name, () => runFaults(fixture(), open), TIMEOUT_MS);
    }
  });
}

async function runFaults(broker: BrokerFixture, open: OpenBroker): Promise<void> {
  await using started = new AsyncDisposableStack();
  const directory = await mkdtemp(join(tmpdir(), 'isomer-broker-faults-'));
  started.defer(() => rm(directory, { recursive: true }));
  const hold = (number) => writeFile(join(directory, 'hold'), String(number));
  const runs = async () => (await readFile(join(directory, 'runs'), 'utf8')).split('\n').slice(0, -1).map(Number);

  async function runsUntil(check) {
    for (let [count, movedAt] = [0, Date.now()]; ; await delay(LOOK_MS)) {
      const numbers = await runs();
      if (numbers.length > count) [count, movedAt] = [numbers.length, Date.now()];
      if (check(numbers)) return;
      if (Date.now() - movedAt > PATIENCE_MS) throw new Error(`After ${count} calls, none followed ${numbers.at(-1)}.`);
    }
  }
  await writeFile(join(directory, 'runs'), '');

  const services = started.use(await Services.prepare({ EXECUTOR_STOP_SECONDS: '0', ROUTER_DRAIN_SECONDS: '0' }));
  const port = await freePort();
  const runRouter = async () => (await services.runRouter({ ROUTER_INTERNAL_PORT: String(port) })).process;
  const runConsumer = () =>
    services.run('mq-trigger', {
      ROUTER_INTERNAL_URL: `http://127.0.0.1:${port}`,
      STATESTORE_DRIVER: 'sqlite',
      STATESTORE_DSN: join(directory, 'state.db'),
      MQ_BROKER_ALLOW_LOOPBACK: 'true',
      MQ_DRAIN_SECONDS: '0',
    });
  let [router, consumer, { metadata, ...topics }] = await Promise.all([
    runRouter(),
    runConsumer(),
    broker.topic({ partitions: PARTITIONS }),
    services.run('executor'),
    services.run('storage'),
  ]);
  await addEnvironment(services.client, 'node', { poolsize: 0 });
  await addFunction(services.client, 'noted', noting(directory), {
    requestsPerPod: 100,
    concurrency: 1,
    functionTimeout: 600,
  });
  // No retries: a fault that used a try would put a good message on the error topic.
  const spec = {
    ...topics,
    metadata,
    messageQueueType: broker.type,
    mqtkind: 'fission',
    contentType: 'application/json',
  };
  await services.client.create(messageQueueTriggers, {
    metadata: { namespace: 'default', name: 'faults' },
    spec: { ...spec, functionref: { type: 'name', name: 'noted' } },
  });

  const faults = [
    async () => {
      await stopProcess(consumer, 'SIGKILL');
      consumer = await runConsumer();
    },
    async () => {
      await stopProcess(router, 'SIGKILL');
      router = await runRouter();
    },
    // The call in hand ends while its reply has nowhere to go.
    () => outlastsKill(broker, open, () => hold('')),
  ];
  const share = Math.ceil(MESSAGES / faults.length);
  for (const [index, fault] of faults.entries()) {
    const [first, end] = [index * share, Math.min((index + 1) * share, MESSAGES)];
    const marked = Math.floor((first + end) / 200) * 100;
    await hold(marked);
    for (let from = first; from < end; from += BATCH) {
      const numbers = Array.from({ length: Math.min(BATCH, end - from) }, (_, n) => from + n);
      const messages = numbers.map((number) => ({
        payload: Buffer.from(JSON.stringify({ number, isMarked: number === marked })),
        partition: broker.can.partitions ? number % PARTITIONS : 0,
      }));
      await broker.produce(topics.topic, messages);
    }
    await runsUntil((numbers) => numbers.includes(marked));
    await fault();
  }

  const all = Array.from({ length: MESSAGES }, (_, number) => number);
  const numbersOn = async (topic) =>
    (await broker.read(topic)).map(({ payload }) => JSON.parse(textOf(payload)).number);
  const lacking = (found) => [...new Set(all).difference(new Set(found))].slice(0, 10);
  await runsUntil((numbers) => numbers.length >= MESSAGES && lacking(numbers).length === 0);
  const [replies, errors] = await eventually(async () => {
    const outputs = await Promise.all([numbersOn(topics.respTopic), numbersOn(topics.errorTopic)]);
    expect(lacking(outputs.flat())).toEqual([]);
    return outputs;
  }, TIMEOUT_MS / 6);
  expect([replies.filter(isBad), errors.filter((number) => !isBad(number))]).toEqual([[], []]);
  const repeats = (await runs()).length - MESSAGES;
  expect(repeats).toBeGreaterThan(0);
  const doubled = replies.length + errors.length - MESSAGES;
  console.info(
    `${broker.type}: ${MESSAGES} messages, none lost, ${repeats} calls repeated, ${doubled} outputs repeated.`,
  );
}
