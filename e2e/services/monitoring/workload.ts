// A little of everything that the dashboards show.
import { messageQueueTriggers, tenants, timeTriggers } from '@isomer/api';
import { connect } from '@isomer/controller';
import { eventually } from '@isomer/service/testing';
import { expect } from '@jest/globals';
import { UNLOADABLE } from '../../support/code.ts';
import { addEnvironment, addFunction, addRun, addWorkflow } from '../../support/resources.ts';
import { call } from '../../support/traffic.ts';

/** Answers with the status in its query or its body, a moment later. */
const CODE = `module.exports = async ({ request: { query, body } }) => {
  await new Promise((resolve) => setTimeout(resolve, 10));
  return { status: Number(query.status ?? body?.status ?? 200), body: {} };
};`;
const ASYNC = { method: 'POST', headers: { 'X-Fission-Invoke-Mode': 'async' } };
const QUOTAS = {
  callsPerMinute: 2,
  concurrentCalls: 5,
  instances: 1,
  functions: 4,
  memoryPerFunction: '512Mi',
  storedBytes: '1Gi',
};

export const named = (name) => ({ name, namespace: 'default' });
const byName = (name) => ({ type: 'name', name });

async function addTenant({ client, record }) {
  await client.create(tenants, { metadata: { name: 'acme' }, spec: { namespace: 'acme', quotas: QUOTAS } });
  const own = await connect({ kubeconfig: record.kubeconfig, namespace: 'acme' });
  await eventually(() => addEnvironment(own, 'node', { poolsize: 0 }));
  await addFunction(own, 'site', CODE);
  await own.close();
}

/** Resolves to a function that makes one round of calls. */
export async function prepareWorkload(platform) {
  const { client, url } = platform;
  await addEnvironment(client, 'node', { poolsize: 1 });
  const onSuccess = { topic: { messageQueueType: 'statestore', topic: 'orders' } };
  await Promise.all([
    addFunction(client, 'shop', CODE, {
      concurrency: 1,
      provisionedConcurrency: { target: 1 },
      invocation: { onSuccess },
    }),
    addFunction(client, 'once', CODE, { onceOnly: true }),
    addFunction(client, 'broken', UNLOADABLE),
    addTenant(platform),
  ]);
  for (const [name, fn] of Object.entries({ orders: 'shop', stuck: 'absent' })) {
    const spec = { messageQueueType: 'statestore', mqtkind: 'fission', topic: 'orders', functionref: byName(fn) };
    await client.create(messageQueueTriggers, { metadata: named(name), spec });
  }
  await client.create(timeTriggers, {
    metadata: named('beat'),
    spec: { cron: '@every 1s', functionref: byName('shop') },
  });
  const states = { pay: { type: 'Task', function: { name: 'shop' }, end: true } };
  await addWorkflow(client, 'order', { startAt: 'pay', states });
  expect(await call(`${url}/broken`)).toMatchObject({ status: 500 });
  // The one dead letter.
  expect(await call(`${url}/shop?status=400`, ASYNC)).toMatchObject({ status: 202 });

  let round = 0;
  return async () => {
    round++;
    await Promise.all([
      ...['/shop', '/shop', '/shop?status=500', '/once', '/acme/site', '/acme/site', '/acme/site'].map((path) =>
        call(url + path),
      ),
      call(`${url}/shop`, ASYNC),
      addRun(client, `good-${round}`, 'order', {}),
      addRun(client, `bad-${round}`, 'order', { status: 400 }),
    ]);
  };
}
