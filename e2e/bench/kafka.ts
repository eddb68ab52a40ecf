import { spawn } from 'node:child_process';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { functions, messageQueueTriggers } from '@isomer/api';
import { listen } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import kafkajs from 'kafkajs';
import { startKafka } from '../services/kafka.ts';
import { Services, stopProcess } from '../support/services.ts';
import { cpuMicroseconds, median } from './measure.ts';
import type { Plan } from './plan.ts';
import { type Finding, noErrors, ratio } from './report.ts';

const PARTITIONS = 4;
const BATCH = 1000;
/** For each second of the plan's rounds. */
const MESSAGES = 5000;
const VALUE = JSON.stringify({ order: 7, note: 'x'.repeat(200) });
const MAX_MICROSECONDS = 150;
const MAX_TIMES = 3;
const MAX_IDLE_PERCENT = 1;
/** For the last commits, which are a cost of the messages before them. */
const SETTLE_MS = 1100;
const BARE = fileURLToPath(new URL('bare-kafka.ts', import.meta.url));

/** Both consumers call this in place of a router, whose cost is not theirs. */
async function startCounter(started: AsyncDisposableStack) {
  const counter = { calls: 0, url: '' };
  const server = createServer((request, response) =>
    request.resume().on('end', () => {
      counter.calls++;
      response
        .writeHead(200, { 'X-Isomer-Call-Id': 'c1', 'Content-Type': 'text/plain', 'Content-Length': 2 })
        .end('ok');
    }),
  );
  const listener = await listen(server, { host: '127.0.0.1', port: 0 });
  started.defer(() => listener.close());
  counter.url = `http://127.0.0.1:${listener.port}`;
  return counter;
}

async function startConsumer(started: AsyncDisposableStack, directory: string, bootstrapServers: string, url: string) {
  const services = started.use(await Services.prepare());
  const namespace = 'default';
  await services.client.create(functions, {
    metadata: { namespace, name: 'count' },
    spec: { environment: { namespace, name: 'node' }, package: {}, InvokeStrategy: {} },
  });
  await services.client.create(messageQueueTriggers, {
    metadata: { namespace, name: 'bench' },
    spec: {
      ...{ messageQueueType: 'kafka', mqtkind: 'fission', topic: 'ours', contentType: 'application/json' },
      functionref: { type: 'name', name: 'count' },
      metadata: { bootstrapServers, offsetResetPolicy: 'earliest' },
    },
  });
  return services.run('mq-trigger', {
    ROUTER_INTERNAL_URL: url,
    STATESTORE_DRIVER: 'sqlite',
    STATESTORE_DSN: join(directory, 'kafka-state.db'),
    MQ_BROKER_ALLOW_LOOPBACK: 'true',
  });
}

/** The whole mq-trigger process, signing its calls, against a bare consumer. They take turns. */
export async function kafka({ directory, rounds, roundSeconds, soakSeconds }: Plan): Promise<Finding[]> {
  await using started = new AsyncDisposableStack();
  const server = started.use(await startKafka());
  await server.createTopics({ ours: PARTITIONS, bare: PARTITIONS });
  const producer = server.client.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
  await producer.connect();
  started.defer(() => producer.disconnect());
  const counter = await startCounter(started);
  const ours = await startConsumer(started, directory, server.brokers.plain, counter.url);
  const args = [BARE, server.brokers.plain, 'bare', String(PARTITIONS), counter.url];
  const bare = started.adopt(spawn(process.execPath, args, { stdio: 'ignore' }), async (child) => {
    await stopProcess(child, 'SIGKILL');
  });

  const count = MESSAGES * roundSeconds;
  const messages = Array.from({ length: BATCH }, (_, n) => ({ key: `k${n}`, value: VALUE, partition: n % PARTITIONS }));
  let produced = 0;
  async function costOf(topic: string, pid = 0): Promise<number> {
    const before = cpuMicroseconds(pid);
    for (let sent = 0; sent < count; sent += BATCH) await producer.send({ topic, messages });
    produced += count;
    await eventually(() => {
      if (counter.calls < produced)
        throw new Error(`${produced - counter.calls} messages of "${topic}" have not come.`);
    }, 180_000);
    await delay(SETTLE_MS);
    return (cpuMicroseconds(pid) - before) / count;
  }
  const costs: [number[], number[]] = [[], []];
  for (let round = 0; round < rounds.warmUp + rounds.counted; round++) {
    costs[0].push(await costOf('ours', ours.pid));
    costs[1].push(await costOf('bare', bare.pid));
  }
  const [ourCost, bareCost] = [median(costs[0].slice(rounds.warmUp)), median(costs[1].slice(rounds.warmUp))];

  const before = cpuMicroseconds(ours.pid ?? 0);
  await delay(soakSeconds * 1000);
  const idle = (cpuMicroseconds(ours.pid ?? 0) - before) / (soakSeconds * 10_000);

  const cost = ratio("The consumer's CPU per Kafka message", [ourCost, bareCost], 'µs', { atMost: MAX_TIMES });
  return [
    { ...cost, target: `${cost.target}, or ${MAX_MICROSECONDS} µs`, met: cost.met || ourCost <= MAX_MICROSECONDS },
    {
      what: "The consumer's CPU with an idle Kafka trigger",
      measured: `${idle.toFixed(2)}%`,
      target: `under ${MAX_IDLE_PERCENT}%`,
      met: idle < MAX_IDLE_PERCENT,
      kind: 'speed',
    },
    noErrors('Kafka messages delivered twice', counter.calls - produced),
  ];
}
