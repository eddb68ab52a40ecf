import { setTimeout as delay } from 'node:timers/promises';
import { eventually } from '../../support/patience.ts';
import { CONNECTIONS, median, residentMebibytes, sideBySide } from '../measure.ts';
import type { Plan } from '../plan.ts';
import { type Finding, noErrors, ratio, under } from '../report.ts';
import { addTenants, census } from './population.ts';
import { Site } from './site.ts';

const ROUTE_CHANGE_MS = 100;
const COLD_MS = 50;
const NEWCOMER_MS = 2000;
const RESTART_MS = 15_000;
const IDLE_PERCENT = 1;
/** The cost of one function may be this many times that at the smallest size. */
const LINEAR = 1.25;

/** Of one function with its Package and route, and its share of a tenant. */
interface UnitCost {
  deployMs: number;
  heapKib: number;
}

async function repeat<T>(times: number, measure: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < times) results.push(await measure());
  return results;
}

async function latencies(site: Site, { coldStarts }: Plan): Promise<Finding[]> {
  const changes = await repeat(coldStarts, () => site.changeRoute());
  const slowest = Math.max(...changes.flatMap((change) => Object.values(change)));
  const cold = await repeat(Math.ceil(coldStarts / 5), () => site.coldCall());
  const newcomers = await repeat(Math.ceil(coldStarts / 11), () => site.newcomer());
  return [
    ...(['create', 'update', 'delete'] as const).map((kind) =>
      under(`a route's ${kind} is live, median`, median(changes.map((change) => change[kind])), ROUTE_CHANGE_MS),
    ),
    under(`the slowest of those ${3 * changes.length}`, slowest, ROUTE_CHANGE_MS),
    under('first call on a warm pool, median', median(cold), COLD_MS),
    under('from a new tenant to Ready, slowest', Math.max(...newcomers.map((run) => run.readyMs)), NEWCOMER_MS),
    under('from a new tenant to its first reply, median', median(newcomers.map((run) => run.calledMs)), NEWCOMER_MS),
  ];
}

async function calls(site: Site, empty: Site, { rounds }: Plan): Promise<Finding[]> {
  const load = { connections: CONNECTIONS, seconds: 1 };
  const fewer = { warmUp: rounds.warmUp, counted: Math.ceil(rounds.counted / 3) };
  const [many, few] = await sideBySide(site.contender, empty.contender, load, fewer);
  const watches = await site.openWatches();
  return [
    ratio('CPU per call, against an empty platform', [many.cpuMicroseconds, few.cpuMicroseconds], 'µs', {
      atMost: 1.1,
    }),
    noErrors('errors from either', many.errors + few.errors),
    noErrors(
      'watches beyond those of an empty platform',
      watches - (await empty.openWatches()),
      ` (${watches} in all)`,
    ),
  ];
}

/** By the median of six periods, since V8 compacts its heap at some point in the first minute after any load. */
async function idle(site: Site, empty: Site, seconds: number): Promise<Finding> {
  const periods = await repeat(6, async () => {
    const [ours, theirs] = [site.cpuMs, empty.cpuMs];
    await delay((seconds * 1000) / 6);
    const percent = (ms: number) => (ms * 6) / seconds / 10;
    return { ours: percent(site.cpuMs - ours), theirs: percent(empty.cpuMs - theirs) };
  });
  const [all, baseline] = [periods.map(({ ours }) => ours), median(periods.map(({ theirs }) => theirs))];
  return {
    what: `idle CPU for ${seconds} s, against an empty platform`,
    measured: `${median(all).toFixed(2)}% (at most ${Math.max(...all).toFixed(2)}%) against ${baseline.toFixed(2)}%`,
    target: `under ${IDLE_PERCENT}% of a core more`,
    met: median(all) - baseline < IDLE_PERCENT,
    kind: 'speed',
  };
}

/** Resolves once the platform has done what a start leaves for later. */
async function quiet(site: Site): Promise<void> {
  await eventually(async () => {
    const before = site.cpuMs;
    await delay(500);
    if (site.cpuMs - before > 25) throw new Error('The platform is still busy.');
  }, 120_000);
}

async function restart(site: Site): Promise<Finding[]> {
  const before = await census(site.platform.client);
  const restartMs = await site.restart();
  await quiet(site);
  const { cpuMs } = site;
  const after = await census(site.platform.client);
  const rewritten = [...after].filter(([key, { version, storedBytes }]) => {
    const was = before.get(key);
    // A count that had yet to catch up is news.
    return was?.version !== version && was?.storedBytes === storedBytes;
  });
  const unready = [...after.values()].filter(({ isReady }) => !isReady);
  return [
    under('from a restart to the first reply', restartMs, RESTART_MS),
    under('CPU of that restart, until all is quiet', cpuMs, RESTART_MS),
    noErrors('objects that the restart wrote', rewritten.length),
    noErrors('objects that are not Ready', unready.length, ` of ${after.size.toLocaleString('en')}`),
  ];
}

/** Grows one platform, with every service on, and measures it at each size. */
export async function* scale(plan: Plan): AsyncGenerator<Finding> {
  const { tenants: sizes, functionsPerTenant, idleSeconds } = plan;
  await using site = await Site.start(plan.directory);
  await site.addProbe();
  let smallest: UnitCost | undefined;
  for (const [step, tenants] of sizes.entries()) {
    const [had, count] = [sizes[step - 1] ?? 0, tenants * functionsPerTenant];
    const cpuBefore = site.cpuMs;
    await addTenants(site.platform.client, had, tenants, functionsPerTenant);
    const deployMs = (site.cpuMs - cpuBefore) / ((tenants - had) * functionsPerTenant);
    const findings = [...(await latencies(site, plan)), ...(await restart(site))];
    // A new one each time, so that V8 has warmed neither more than the other.
    await using empty = await Site.start(plan.directory);
    await empty.addProbe();
    findings.push(...(await calls(site, empty, plan)));
    const cost = { deployMs, heapKib: ((await site.liveHeapBytes()) - (await empty.liveHeapBytes())) / count / 1024 };
    smallest ??= cost;
    if (tenants === sizes.at(-1)) findings.push(await idle(site, empty, idleSeconds / 2));
    const resident = `${Math.round(residentMebibytes(site.platform.record.pid))} MiB resident`;
    findings.push(
      ratio('CPU to deploy a function, against the smallest size', [deployMs, smallest.deployMs], 'ms', {
        atMost: LINEAR,
      }),
      ratio(`live heap for a function (${resident}), likewise`, [cost.heapKib, smallest.heapKib], 'KiB', {
        atMost: LINEAR,
      }),
    );
    const size = `${count.toLocaleString('en')} functions in ${tenants} tenants`;
    yield* findings.map((finding) => ({ ...finding, what: `${size}: ${finding.what}` }));
  }
  yield noErrors('Wrong first replies', site.wrongReplies);
}
