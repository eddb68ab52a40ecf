import { createServer } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { type Workflow, workflowRuns } from '@isomer/api';
import { WatchCache } from '@isomer/controller';
import { listen, silentLogger } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { startPostgres } from '../services/postgres.ts';
import { addRun, addWorkflow } from '../support/resources.ts';
import { Services } from '../support/services.ts';
import { cpuMicroseconds, median, residentMebibytes } from './measure.ts';
import type { Plan } from './plan.ts';
import { type Finding, noErrors, under } from './report.ts';

const STEPS = 50;
const CREATED_AT_ONCE = 20;
const RESULT = JSON.stringify({ order: 'x'.repeat(1000) });

const CHAIN: Workflow['spec'] = {
  startAt: 'step0',
  states: Object.fromEntries(
    Array.from({ length: STEPS }, (_, at) => [
      `step${at}`,
      { type: 'Task', function: { name: 'step' }, ...(at < STEPS - 1 ? { next: `step${at + 1}` } : { end: true }) },
    ]),
  ),
};
const WAITING: Workflow['spec'] = { startAt: 'wait', states: { wait: { type: 'Wait', duration: '12h', end: true } } };

export async function workflowEngine({ rounds, waitingRuns, idleSeconds }: Plan): Promise<Finding[]> {
  await using started = new AsyncDisposableStack();
  /** In the router's place, and answering at once, so that all the time between two calls is the engine's. */
  const arrivals: number[] = [];
  const answerAtOnce = createServer((request, response) => {
    arrivals.push(performance.now());
    request.resume().on('end', () => response.setHeader('content-type', 'application/json').end(RESULT));
  });
  const router = started.adopt(await listen(answerAtOnce, { host: '127.0.0.1', port: 0 }), (open) => open.close(0));
  const postgres = started.use(await startPostgres());
  const services = started.use(await Services.prepare());
  const { client } = services;
  const replica = await services.runListening('workflow', {
    STATESTORE_DSN: postgres.dsn,
    ROUTER_INTERNAL_URL: router.url,
  });
  const pid = replica.process.pid as number;
  const runs = new WatchCache(client, workflowRuns, { log: silentLogger });
  await runs.start(started.adopt(new AbortController(), (watching) => watching.abort()).signal);
  const inPhase = (phase: string) => [...runs.values()].filter(({ status }) => status?.phase === phase).length;
  const reach = (phase: string, count: number, limitMs: number) =>
    eventually(() => {
      if (inPhase(phase) < count) throw new Error(`Of ${count} runs, ${inPhase(phase)} are ${phase}.`);
    }, limitMs);
  await Promise.all([addWorkflow(client, 'chain', CHAIN), addWorkflow(client, 'waiting', WAITING)]);

  const gaps: number[] = [];
  let wrongCalls = 0;
  for (let round = 0; round < rounds.warmUp + rounds.counted; round++) {
    await addRun(client, `chain-${round}`, 'chain', {});
    await reach('Succeeded', round + 1, 60_000);
    const times = arrivals.splice(0);
    wrongCalls += Math.abs(times.length - STEPS);
    if (round >= rounds.warmUp) gaps.push(...times.slice(1).map((time, at) => time - (times[at] as number)));
  }

  const numbers = Array.from({ length: waitingRuns }).keys();
  const create = async () => {
    for (const number of numbers) await addRun(client, `waiting-${number}`, 'waiting', { number });
  };
  await Promise.all(Array.from({ length: CREATED_AT_ONCE }, create));
  await reach('Running', waitingRuns, 600_000);
  // Lets it collect the garbage of starting them.
  await delay(250 * idleSeconds);
  const before = cpuMicroseconds(pid);
  await delay(1000 * idleSeconds);
  const percent = (cpuMicroseconds(pid) - before) / idleSeconds / 10_000;
  return [
    under('Engine time per workflow step, p50', median(gaps), 5),
    {
      what: `CPU with ${waitingRuns.toLocaleString('en')} waiting runs, for ${idleSeconds} s`,
      measured: `${percent.toFixed(2)}%, in ${Math.round(residentMebibytes(pid))} MiB`,
      target: 'under 1%',
      met: percent < 1,
      kind: 'speed',
    },
    noErrors('Steps not called once, and runs that stopped waiting', wrongCalls + waitingRuns - inPhase('Running')),
  ];
}
