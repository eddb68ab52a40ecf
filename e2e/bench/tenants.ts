import { setTimeout as delay } from 'node:timers/promises';
import { environments, hasTenantCondition, tenants } from '@isomer/api';
import { connect } from '@isomer/controller';
import { Platform } from '../support/platform.ts';
import { addEnvironment, addFunction } from '../support/resources.ts';
import { median } from './measure.ts';
import type { Plan } from './plan.ts';
import { type Finding, noErrors, under } from './report.ts';

const READY_MS = 2000;
const GIVE_UP_MS = 60_000;

/** Resolves to the milliseconds from applying the tenant to hearing that it is Ready. */
async function onboard({ client }: Platform, name: string): Promise<number> {
  const began = performance.now();
  await client.create(tenants, { metadata: { name }, spec: { namespace: name } });
  const own = { fieldSelector: `metadata.name=${name}`, signal: AbortSignal.timeout(GIVE_UP_MS) };
  for await (const event of client.watch(tenants, own)) {
    if (event.type !== 'BOOKMARK' && hasTenantCondition(event.object, 'Ready')) return performance.now() - began;
  }
  throw new Error(`Tenant ${name} did not become Ready.`);
}

/** A new tenant deploys a function and calls it. Its pool is empty, and stays so. */
async function firstCall(platform: Platform, name: string) {
  const began = performance.now();
  const readyMs = await onboard(platform, name);
  const client = await connect({ kubeconfig: platform.record.kubeconfig, namespace: name });
  try {
    await addEnvironment(client, 'node', { poolsize: 0 });
    await addFunction(client, 'hello', `module.exports = async () => ({ status: 200, body: '${name}' });`);
    const isRight = (await (await fetch(`${platform.url}/${name}/hello`)).text()) === name;
    return { readyMs, calledMs: performance.now() - began, isRight };
  } finally {
    await client.close();
  }
}

/** The middle of several looks, because a watch is renewed now and then, and the benchmark's own are just closing. */
async function openWatches(platform: Platform): Promise<number> {
  const seen: number[] = [];
  for (let look = 0; look < 5; look++) {
    await delay(100);
    seen.push(Number(/^isomer_api_watches\S* (\d+)/m.exec(await platform.metrics())?.[1]));
  }
  return median(seen);
}

export async function onboarding({ tenants: count, coldStarts }: Plan): Promise<Finding[]> {
  await using platform = await Platform.start({ variables: { FISSION_TENANCY_MODE: 'dynamic' } });
  const newcomers = async (prefix: string) => {
    const runs = [];
    for (let n = 0; n < Math.ceil(coldStarts / 3); n++) runs.push(await firstCall(platform, `${prefix}-${n}`));
    return runs;
  };
  const early = await newcomers('early');
  const few = await openWatches(platform);
  for (let n = 0; n < count; n++) {
    const namespace = `idle-${n}`;
    await onboard(platform, namespace);
    const spec = { version: 3, runtime: { image: 'ghcr.io/fission/node-env' }, poolsize: 0 };
    await platform.client.create(environments, { metadata: { namespace, name: 'node' }, spec });
  }
  const late = await newcomers('late');
  const many = await openWatches(platform);

  const speeds = (when: string, runs: typeof early) => [
    under(`Slowest of ${runs.length} tenants to Ready, ${when}`, Math.max(...runs.map((run) => run.readyMs)), READY_MS),
    under(`Median from a tenant to its first reply, ${when}`, median(runs.map((run) => run.calledMs)), READY_MS),
  ];
  return [
    ...speeds('at first', early),
    ...speeds(`after ${count} more`, late),
    noErrors(`Watches added by ${count} more tenants`, many - few, ` (${many} in all)`),
    noErrors('Wrong first replies', [...early, ...late].filter(({ isRight }) => !isRight).length),
  ];
}
