import type { KubeClient } from '@isomer/controller';
import { type Pod, pods } from '@isomer/controller/cluster-kinds';
import { callOnce } from '../first-calls.ts';
import { CONNECTIONS, median, wrk } from '../measure.ts';
import type { Plan } from '../plan.ts';
import { type Finding, figure, noErrors } from '../report.ts';
import { privateMebibytes, reportedCpuSeconds } from './pod-costs.ts';
import { Site } from './site.ts';

export interface Installation {
  /** Its default namespace takes the benchmark's functions. */
  client: KubeClient;
  routerUrl: string;
  platformNamespace: string;
  nodeImage: string;
}

type Steps = Pick<Plan, 'rounds' | 'roundSeconds' | 'coldStarts'>;

function memoryOf(what: string, measured: readonly Pod[]): Finding[] {
  const sizes = measured.map(privateMebibytes).filter((size) => size !== undefined);
  return sizes.length === 0 ? [] : [figure(`Private memory of ${what}`, median(sizes), 'MiB')];
}

async function warmCalls(site: Site, cpuSeconds: () => Promise<number>, { rounds, roundSeconds }: Steps) {
  const url = await site.addFunction('warm', { requestsPerPod: 1000, concurrency: 1 });
  if (!(await callOnce(url))) throw new Error(`The first call to ${url} failed. The router's log says why.`);
  let errors = 0;
  await site.idleSpares();
  const run = async (count: number) => {
    const result = await wrk(url, { connections: CONNECTIONS, seconds: count * roundSeconds });
    errors += result.errors;
    return result;
  };
  if (rounds.warmUp > 0) await run(rounds.warmUp);
  const before = await cpuSeconds();
  const { calls, perSecond } = await run(rounds.counted);
  const spent = (await cpuSeconds()) - before;
  return [
    figure(`Warm calls, ${CONNECTIONS} connections`, perSecond, 'a second'),
    figure("Routers' CPU per call", (spent * 1e6) / calls, 'µs'),
    noErrors('Failed warm calls', errors),
  ];
}

async function firstCalls(site: Site, { coldStarts }: Steps) {
  const times: number[] = [];
  let errors = 0;
  for (let round = 0; round < coldStarts; round++) {
    const url = await site.addFunction(`cold-${round}`);
    await site.idleSpares();
    const calledAt = performance.now();
    if (!(await callOnce(url))) errors++;
    times.push(performance.now() - calledAt);
  }
  return [figure('First call on an idle pool, p50', median(times), 'ms'), noErrors('Wrong first replies', errors)];
}

/** Measures Isomer or Fission on a cluster, with whichever Node.js runtime is named. */
export async function* measureInstalled(installation: Installation, steps: Steps): AsyncGenerator<Finding> {
  const { client, routerUrl, platformNamespace, nodeImage } = installation;
  const routers = await client.list(pods, { namespace: platformNamespace, labelSelector: 'svc=router' });
  if (routers.length === 0) {
    throw new Error(`Namespace ${platformNamespace} has no router. Name the platform's with --platform-namespace.`);
  }
  await using site = new Site(client, routerUrl);
  await site.addPool(nodeImage);
  yield* memoryOf('a spare pod', await site.idleSpares());
  yield* memoryOf('a router, before the load', routers);
  yield* await warmCalls(site, () => reportedCpuSeconds(client, routers), steps);
  yield* memoryOf('a router, after it', routers);
  yield* await firstCalls(site, steps);
}
