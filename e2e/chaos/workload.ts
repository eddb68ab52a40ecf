// The functions and triggers that the traffic goes to.
import { httpTriggers, messageQueueTriggers, timeTriggers } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { imageOf } from '../cluster/support/target.ts';
import type { FixtureTopic } from '../services/brokers/fixture.ts';
import { newdeploy } from '../support/code.ts';
import { addEnvironment, addFunction, addWorkflow, prefixOf, routeAdmitted } from '../support/resources.ts';
import { WORKFLOW_STEPS } from './evidence.ts';
import type { Ledger } from './ledger.ts';

export const PARTITIONS = 3;
/** `web` and `steady` take HTTP calls, and `worker` all else. */
export const FUNCTIONS = ['web', 'steady', 'worker'];

const TICK_MS = 2000;
/** Named after their policies for missed ticks. */
export const TIMERS = [
  { name: 'latest', periodMs: TICK_MS, patienceMs: 60_000 },
  { name: 'all', periodMs: TICK_MS, patienceMs: 100 * TICK_MS },
];

/** Enough that no fault uses them up, so that a dead letter counts as a loss. */
const RETRY = { maxAttempts: 10, backoffBase: '500ms', backoffCap: '5s' };
/** An asynchronous call may have only three, so they are spread over more time than a fault lasts. */
const ASYNC_RETRY = { maxAttempts: 3, backoffBase: '8s', jitter: false };
const ROOMY = { requestsPerPod: 500, functionTimeout: 10, idletimeout: 3600 };
const WORKER = { type: 'name', name: 'worker' } as const;

const named = (client: KubeClient, name: string) => ({ name, namespace: client.defaultNamespace });

export async function deployFunctions(client: KubeClient, ledger: Ledger): Promise<void> {
  const runtime = { image: imageOf('node-env') };
  await addEnvironment(client, 'node', { runtime, poolsize: 2, terminationGracePeriod: 20 });
  const steps = WORKFLOW_STEPS.map((step, index) => {
    const next = WORKFLOW_STEPS[index + 1];
    const onward = next ? { next: index === 0 ? 'rest' : next } : { end: true };
    return [step, { type: 'Task', function: { name: 'worker' }, resultPath: `$.${step}`, ...onward }];
  });
  const states = { ...Object.fromEntries(steps), rest: { type: 'Wait', duration: '1s', next: WORKFLOW_STEPS[1] } };
  await Promise.all([
    addFunction(client, 'web', ledger.code(), { ...ROOMY, concurrency: 2 }),
    addFunction(client, 'steady', ledger.code(), { ...ROOMY, ...newdeploy(1, 1) }),
    addFunction(client, 'worker', ledger.code(), {
      ...ROOMY,
      concurrency: 2,
      state: {},
      invocation: { retry: ASYNC_RETRY },
    }),
  ]);
  await addWorkflow(client, 'order', { startAt: WORKFLOW_STEPS[0] ?? '', defaultRetry: RETRY, states });
  await client.create(httpTriggers, {
    metadata: named(client, 'order'),
    spec: {
      relativeurl: prefixOf(client, 'order'),
      methods: ['POST'],
      functionref: { type: 'workflow', name: 'order' },
    },
  });
  await routeAdmitted(client, 'order');
}

export async function addTriggers(client: KubeClient, topic: FixtureTopic): Promise<void> {
  await client.create(messageQueueTriggers, {
    metadata: named(client, 'orders'),
    spec: {
      ...topic,
      messageQueueType: 'kafka',
      functionref: WORKER,
      contentType: 'application/json',
      maxRetries: RETRY.maxAttempts,
    },
  });
  for (const { name, periodMs } of TIMERS) {
    const annotations = { 'isomer.dev/missed-ticks': name, 'isomer.dev/max-retries': String(RETRY.maxAttempts) };
    const spec = { cron: `*/${periodMs / 1000} * * * * *`, functionref: WORKER };
    await client.create(timeTriggers, { metadata: { ...named(client, name), annotations }, spec });
  }
}

export async function removeTriggers(client: KubeClient): Promise<void> {
  await client.delete(messageQueueTriggers, named(client, 'orders'));
  for (const { name } of TIMERS) await client.delete(timeTriggers, named(client, name));
}
