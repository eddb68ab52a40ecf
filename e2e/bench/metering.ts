import { join } from 'node:path';
import { eventually } from '@isomer/service/testing';
import { BillingClient } from '../support/billing-client.ts';
import { addEnvironment, addFunction } from '../support/resources.ts';
import { freePort, type RouterProcess, Services, stopProcess } from '../support/services.ts';
import { HELLO } from './baselines.ts';
import { CONNECTIONS, type Contender, type Cost, sideBySide } from './measure.ts';
import type { Plan } from './plan.ts';
import { type Finding, noErrors, ratio } from './report.ts';

export async function warmed(router: RouterProcess): Promise<Contender> {
  const url = `${router.url}/hello`;
  await eventually(async () => {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`The router answered ${response.status}: ${await response.text()}`);
  });
  return { url, pid: router.process.pid ?? 0 };
}

/**
 * Routers in front of one function, of which every other ships its records to billing-ingest. Two processes of the same
 * code differ by about as much as metering costs, so there are several pairs, and each side goes first in half of them.
 */
export async function metering({ directory, rounds, roundSeconds, routerPairs }: Plan): Promise<Finding[]> {
  await using services = await Services.prepare();
  const port = await freePort();
  const billingUrl = `http://127.0.0.1:${port}`;
  const [first] = await Promise.all([
    services.runRouter(),
    services.run('executor'),
    services.run('storage'),
    services.run('billing-ingest', { BILLING_PORT: String(port), BILLING_DSN: join(directory, 'metering.db') }),
  ]);
  await addEnvironment(services.client, 'node', { poolsize: 1 });
  await addFunction(services.client, 'hello', HELLO, { requestsPerPod: 1000, concurrency: 1, idletimeout: 3600 });
  // So that no router which is measured has been through a cold start.
  await warmed(first);

  const load = { connections: CONNECTIONS, seconds: Math.ceil(roundSeconds / 2) };
  const longerWarmUp = { ...rounds, warmUp: 2 * rounds.warmUp };
  const pairs: { on: Cost; off: Cost }[] = [];
  while (pairs.length < routerPairs) {
    const routers = await Promise.all([
      services.runRouter({ BILLING_URL: billingUrl, SPOOL_DIRECTORY: join(directory, 'spool') }),
      services.runRouter(),
    ]);
    const [metered, bare] = [await warmed(routers[0]), await warmed(routers[1])];
    const isSwapped = pairs.length % 2 === 1;
    const [one, other] = await sideBySide(isSwapped ? bare : metered, isSwapped ? metered : bare, load, longerWarmUp);
    pairs.push(isSwapped ? { on: other, off: one } : { on: one, off: other });
    await Promise.all(routers.map(({ process }) => stopProcess(process)));
  }

  const total = (side: 'on' | 'off', of: keyof Cost) => pairs.reduce((sum, pair) => sum + pair[side][of], 0);
  const costs = (['on', 'off'] as const).map((side) => total(side, 'cpuMicroseconds') / pairs.length);
  const cost = ratio("Router's CPU per call with metering, against without", costs as [number, number], 'µs', {
    atMost: 1.1,
  });
  const each = pairs.map(({ on, off }) => (on.cpuMicroseconds / off.cpuMicroseconds).toFixed(2));
  const billed = await new BillingClient(billingUrl, () => services.client.bearerToken()).billedCalls('hello');
  return [
    { ...cost, measured: `${cost.measured} (${each.join(', ')})` },
    noErrors('Errors with and without it', total('on', 'errors') + total('off', 'errors')),
    // More may be billed: wrk does not count the calls that are under way when it stops.
    noErrors('Metered calls that were not billed', Math.max(0, total('on', 'calls') - billed)),
  ];
}
