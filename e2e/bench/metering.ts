import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { eventually } from '@isomer/service/testing';
import { BillingClient } from '../support/billing-client.ts';
import { addEnvironment, addFunction } from '../support/resources.ts';
import { freePort, type RouterProcess, Services } from '../support/services.ts';
import { HELLO } from './baselines.ts';
import { CONNECTIONS, type Contender, sideBySide } from './measure.ts';
import type { Plan } from './plan.ts';
import { type Finding, noErrors, ratio } from './report.ts';

/** Many times what the last batch takes to arrive. */
const SHIPPING_MS = 15_000;

async function warmed(router: RouterProcess): Promise<Contender> {
  const url = `${router.url}/hello`;
  await eventually(async () => {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`The router answered ${response.status}: ${await response.text()}`);
  });
  return { url, pid: router.process.pid ?? 0 };
}

/** Two routers in front of one function, of which one ships its records to billing-ingest. */
export async function metering({ directory, rounds, roundSeconds: seconds }: Plan): Promise<Finding[]> {
  await using services = await Services.prepare();
  const port = await freePort();
  const billingUrl = `http://127.0.0.1:${port}`;
  const routers = await Promise.all([
    services.runRouter({ BILLING_URL: billingUrl, SPOOL_DIRECTORY: join(directory, 'spool') }),
    services.runRouter(),
    services.run('executor'),
    services.run('storage'),
    services.run('billing-ingest', { BILLING_PORT: String(port), BILLING_DSN: join(directory, 'metering.db') }),
  ]);
  await addEnvironment(services.client, 'node', { poolsize: 1 });
  await addFunction(services.client, 'hello', HELLO, { requestsPerPod: 1000, concurrency: 1, idletimeout: 3600 });
  const [metered, bare] = [await warmed(routers[0]), await warmed(routers[1])];

  const [on, off] = await sideBySide(metered, bare, { connections: CONNECTIONS, seconds }, rounds);
  const billing = new BillingClient(billingUrl, () => services.client.bearerToken());
  // More may be billed: wrk does not count the calls that are under way when it stops.
  const countUnbilled = async () => Math.max(0, on.calls - (await billing.billedCalls('hello')));
  for (const deadline = Date.now() + SHIPPING_MS; Date.now() < deadline && (await countUnbilled()) > 0; )
    await delay(100);
  return [
    ratio("Router's CPU per call with metering, against without", [on.cpuMicroseconds, off.cpuMicroseconds], 'µs', {
      atMost: 1.1,
    }),
    noErrors('Errors with and without it', on.errors + off.errors),
    noErrors('Metered calls that were not billed', await countUnbilled()),
  ];
}
