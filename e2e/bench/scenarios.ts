import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Platform } from '../support/platform.ts';
import { addEnvironment, addFunction, addRoute, routeAdmitted } from '../support/resources.ts';
import { asyncCalls } from './async-calls.ts';
import { HELLO, startBareServer, startNginx, writeBareServer } from './baselines.ts';
import { billing } from './billing.ts';
import { callOnce, poolIsFull } from './first-calls.ts';
import { kafka } from './kafka.ts';
import { CONNECTIONS, type Contender, median, residentMebibytes, sideBySide, wrk } from './measure.ts';
import { metering } from './metering.ts';
import type { Plan } from './plan.ts';
import { type Finding, noErrors, ratio } from './report.ts';
import { rollback } from './rollback.ts';
import { scale } from './scale/index.ts';
import { tracing } from './tracing.ts';
import { workflowEngine } from './workflows.ts';

const ECHO = 'module.exports = async ({ request }) => ({ status: 200, body: request.rawBody });';

/** A platform whose function `hello` has one warm instance. */
async function startWarm(started: AsyncDisposableStack) {
  const platform = started.use(await Platform.start());
  await addEnvironment(platform.client);
  // A spare that has waited has collected its garbage, which must not make its calls dearer.
  await poolIsFull(platform);
  await delay(1000);
  const fn = await addFunction(platform.client, 'hello', HELLO, {
    requestsPerPod: 1000,
    concurrency: 1,
    idletimeout: 3600,
  });
  await callOnce(`${platform.url}/hello`);
  await poolIsFull(platform);
  const [{ address = '', pid = 0 } = {}] = await platform.instancesOf('hello');
  const router: Contender = { url: `${platform.url}/hello`, pid: platform.record.pid };
  return { platform, fn, router, address, runtime: { url: `http://${address}/`, pid } };
}

async function router({ directory, rounds, roundSeconds: seconds }: Plan): Promise<Finding[]> {
  await using started = new AsyncDisposableStack();
  const warm = await startWarm(started);
  const nginx = started.use(await startNginx(directory, warm.address));
  const [ours, theirs] = await sideBySide(warm.router, nginx, { connections: CONNECTIONS, seconds }, rounds);
  return [
    ratio("Router's CPU per call, against nginx's", [ours.cpuMicroseconds, theirs.cpuMicroseconds], 'µs', {
      atMost: 2.5,
    }),
    ratio("Router's throughput, against nginx's", [ours.perSecond, theirs.perSecond], 'a second', { atLeast: 0.5 }),
    noErrors('Errors through either proxy', ours.errors + theirs.errors),
  ];
}

async function runtime({ directory, rounds, roundSeconds: seconds }: Plan): Promise<Finding[]> {
  await using started = new AsyncDisposableStack();
  const warm = await startWarm(started);
  const bare = started.use(await startBareServer(await writeBareServer(directory)));
  // Both get what the router sends.
  const id = randomUUID();
  const headers = [
    ...['X-Forwarded-For: 127.0.0.1', 'X-Real-Ip: 127.0.0.1', 'X-Forwarded-Proto: http', 'Forwarded: host=localhost;'],
    ...['X-Forwarded-Host: localhost', 'X-Fission-Function-Name: hello', 'X-Fission-Function-Namespace: default'],
    ...[`X-Fission-Function-Uid: ${warm.fn.metadata.uid}`, 'X-Fission-Function-Resourceversion: 1'],
    ...['X-Fission-Full-Url: /hello', `X-Fission-Request-Id: ${id}`, `X-Isomer-Call-Id: ${id}`],
  ];
  const [ours, theirs] = await sideBySide(warm.runtime, bare, { connections: CONNECTIONS, seconds, headers }, rounds);
  const costs: [number, number] = [ours.cpuMicroseconds, theirs.cpuMicroseconds];
  return [
    ratio("Runtime's CPU per call, against bare `node:http`", costs, 'µs', { atMost: 1.3 }),
    noErrors('Errors from either server', ours.errors + theirs.errors),
  ];
}

async function cold({ directory, coldStarts }: Plan): Promise<Finding[]> {
  await using started = new AsyncDisposableStack();
  const { platform } = await startWarm(started);
  const bareServer = await writeBareServer(directory);
  const times: [number[], number[]] = [[], []];
  let errors = 0;
  for (let round = 0; round < coldStarts; round++) {
    await addFunction(platform.client, `cold-${round}`, `${HELLO} // ${round}`);
    await poolIsFull(platform);
    const calledAt = performance.now();
    if (!(await callOnce(`${platform.url}/cold-${round}`))) errors++;
    times[0].push(performance.now() - calledAt);

    await poolIsFull(platform);
    const spawnedAt = performance.now();
    await using bare = await startBareServer(bareServer);
    if (!(await callOnce(bare.url))) errors++;
    times[1].push(performance.now() - spawnedAt);
  }
  const medians: [number, number] = [median(times[0]), median(times[1])];
  return [
    ratio('First call on a warm pool, against starting and calling a bare server', medians, 'ms', { atMost: 1 / 3 }),
    noErrors('Wrong first replies', errors),
  ];
}

async function overload({ directory, soakSeconds: seconds }: Plan): Promise<Finding[]> {
  const largeBody = join(directory, 'large-body.lua');
  await writeFile(largeBody, 'wrk.method = "POST"\nwrk.body = string.rep("x", 1048576)\n');
  const findings: Finding[] = [];
  for (const [what, code, script] of [
    ['500 clients', HELLO, undefined],
    ['500 clients, 1 MiB each way', ECHO, largeBody],
  ] as const) {
    await using platform = await Platform.start();
    await addEnvironment(platform.client);
    // Fission's defaults, and a cold start: one call per instance, so that nearly all the clients queue.
    await addFunction(platform.client, 'loaded', code);
    const samples: number[] = [];
    const sampler = setInterval(() => samples.push(residentMebibytes(platform.record.pid)), 100);
    const load = wrk(`${platform.url}/loaded`, { connections: 500, seconds, script });
    const { errors, perSecond } = await load.finally(() => clearInterval(sampler));
    const peakOf = (third: number) =>
      Math.max(...samples.slice((third * samples.length) / 3, ((third + 1) * samples.length) / 3));
    const instances = (await platform.instancesOf('loaded')).length;
    findings.push(
      noErrors(
        `${what}: errors`,
        errors,
        `, at ${Math.round(perSecond).toLocaleString('en')} a second on ${instances} instances`,
      ),
      ratio(`${what}: platform's peak memory, last third against middle third`, [peakOf(2), peakOf(1)], 'MiB', {
        atMost: 1.1,
      }),
    );
  }
  return findings;
}

async function routes({ rounds, roundSeconds: seconds, routes: count }: Plan): Promise<Finding[]> {
  await using started = new AsyncDisposableStack();
  const [crowded, plain] = [await startWarm(started), await startWarm(started)];
  const shapes = [
    (n: number) => ({ relativeurl: `/literal/${n}` }),
    (n: number) => ({ prefix: `/prefix-${n}` }),
    (n: number) => ({ relativeurl: `/{tenant}/things-${n}/{id:[0-9]+}` }),
    (n: number) => ({ relativeurl: `/api/items-${n}/{id}` }),
  ];
  for (let n = 0; n < count; )
    for (const shape of shapes) await addRoute(crowded.platform.client, `r-${n}`, 'hello', shape(n++));
  const [ours, theirs] = (await Promise.all(
    [crowded, plain].map(async ({ platform }) => {
      await addRoute(platform.client, 'last', 'hello', { relativeurl: '/api/last/{id}' });
      await routeAdmitted(platform.client, 'last', 120_000);
      return { url: `${platform.url}/api/last/7`, pid: platform.record.pid };
    }),
  )) as [Contender, Contender];
  const [many, few] = await sideBySide(ours, theirs, { connections: CONNECTIONS, seconds }, rounds);
  const what = `CPU per call with ${count.toLocaleString('en')} more routes, against without`;
  return [
    ratio(what, [many.cpuMicroseconds, few.cpuMicroseconds], 'µs', { atMost: 1.1 }),
    noErrors('Errors with and without them', many.errors + few.errors),
  ];
}

export const SCENARIOS = {
  router,
  metering,
  tracing,
  runtime,
  cold,
  overload,
  routes,
  rollback,
  async: asyncCalls,
  scale,
  billing,
  workflows: workflowEngine,
  kafka,
};
