import { mkdtempDisposable, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { objectKey, workflowRuns } from '@isomer/api';
import { WatchCache } from '@isomer/controller';
import { createSigningFetch, deriveKey } from '@isomer/hmac-auth';
import { historyPath } from '@isomer/protocol/workflow-api';
import { silentLogger } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { addEnvironment, addFunction, addRun, addWorkflow } from '../support/resources.ts';
import { freePort, MASTER, Services, stopProcess } from '../support/services.ts';
import { startPostgres } from './postgres.ts';

const [RUNS, KILLS] = process.env.ISOMER_TEST_SHORT ? [60, 2] : [1000, 10];
/** Before each kill, so many runs are stopped inside a call, so that it meets calls however fast the machine is. */
const HELD = 16;

/** Notes each call. `charge` fails twice for every third order, and a run that is held stops at `pack`. */
const stepCode = (file) => `
const { appendFileSync, existsSync } = require('node:fs');
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
module.exports = async ({ request: { headers, body } }) => {
  const [run, attempt, branch] = ['run', 'attempt', 'branch'].map((name) => headers['x-fission-workflow-' + name]);
  const [state, key] = [headers['x-isomer-workflow-state'], headers['idempotency-key']];
  appendFileSync(${JSON.stringify(file)}, JSON.stringify({ run, state, branch, attempt, key }) + '\\n');
  do await sleep(20); while (state === 'pack' && body.heldUntil && !existsSync(body.heldUntil));
  if (state === 'charge' && body.n % 3 === 0 && attempt < 3) return { status: 500, body: 'not yet' };
  const results = {
    list: () => [0, 1, 2].map((more) => ({ n: body.n + more })),
    charge: () => 'charged ' + body.n,
    pack: () => 'packed ' + body.n,
    square: () => body.n ** 2,
    report: () => [...body.both, ...body.squares],
  };
  return { status: 200, headers: { 'content-type': 'application/json' }, body: JSON.stringify(results[state]()) };
};`;

const task = (rest) => ({ type: 'Task', function: { name: 'step' }, ...rest });
const branch = (states) => ({ startAt: Object.keys(states)[0], states });
const ORDER = {
  // More than `charge` needs, so that a call which the router sheds on a busy machine fails no run.
  defaultRetry: { maxAttempts: 10, backoffBase: '20ms' },
  ...branch({
    list: task({ resultPath: '$.items', next: 'both' }),
    both: {
      type: 'Parallel',
      branches: [
        branch({ charge: task({ end: true }) }),
        branch({ settle: { type: 'Wait', duration: '50ms', next: 'pack' }, pack: task({ end: true }) }),
      ],
      resultPath: '$.both',
      next: 'each',
    },
    each: {
      type: 'Map',
      itemsPath: '$.items',
      maxConcurrency: 2,
      branches: [branch({ square: task({ end: true }) })],
      resultPath: '$.squares',
      next: 'rest',
    },
    rest: { type: 'Wait', duration: '300ms', next: 'report' },
    report: task({ end: true }),
  }),
};
const STEPS = ['charge 0', 'list', 'pack 1', 'report', 'square 0', 'square 1', 'square 2'];
const outputOf = (n) => [`charged ${n}`, `packed ${n}`, n ** 2, (n + 1) ** 2, (n + 2) ** 2];

/** Of a call or an event. No run visits a state twice. */
const stepOf = ({ state, branch = '' }) => `${state} ${branch}`.trim();

/** A call is made only under a `StepScheduled`, so with none after a result, and no call without one, no result is redone. */
function checkRun(history, calls) {
  const callsOf = Object.groupBy(calls, stepOf);
  expect(Object.keys(callsOf).sort()).toEqual(STEPS);
  expect(new Set(calls.map(({ key }) => key)).size).toBe(STEPS.length);
  for (const step of STEPS) {
    const events = history.filter((event) => stepOf(event) === step);
    expect(new Set(callsOf[step].map(({ key }) => key)).size).toBe(1);
    expect(events.map(({ type }) => type).join(' ')).toMatch(
      /^((StepScheduled )+StepFailed )*(StepScheduled )+StepSucceeded( RunSucceeded)?$/,
    );
    for (const [attempt, made] of Object.entries(Object.groupBy(callsOf[step], (call) => call.attempt))) {
      const types = events.filter((event) => event.attempt === Number(attempt)).map(({ type }) => type);
      const outcome = types.findIndex((type) => type !== 'StepScheduled');
      expect(types.slice(outcome)).not.toContain('StepScheduled');
      expect(made.length).toBeLessThanOrEqual(outcome);
    }
  }
  expect(history.filter(({ type }) => type === 'BranchesJoined')).toHaveLength(2);
}

test(`${RUNS} runs finish rightly, and redo no recorded step, while two replicas are killed in turn`, async () => {
  await using started = new AsyncDisposableStack();
  const { path: directory } = started.use(await mkdtempDisposable(join(tmpdir(), 'isomer-workflow-faults-')));
  const file = join(directory, 'calls');
  await writeFile(file, '');
  const readCalls = async () => (await readFile(file, 'utf8')).split('\n').slice(0, -1).map(JSON.parse);
  const postgres = started.use(await startPostgres());
  const services = started.use(await Services.prepare());
  const { client } = services;
  const internalPort = await freePort();
  const runReplica = () =>
    services.runListening('workflow', {
      STATESTORE_DSN: postgres.dsn,
      ROUTER_INTERNAL_URL: `http://127.0.0.1:${internalPort}`,
      WORKFLOW_LEASE_SECONDS: '2',
    });
  const [replicas] = await Promise.all([
    Promise.all([runReplica(), runReplica()]),
    services.run('executor'),
    services.run('storage'),
    services.runRouter({ ROUTER_INTERNAL_PORT: String(internalPort) }),
  ]);
  await addEnvironment(client, 'node', { poolsize: 1 });
  await addFunction(client, 'step', stepCode(file), { requestsPerPod: 1000, concurrency: 1, functionTimeout: 200 });
  await addWorkflow(client, 'order', ORDER);
  const runs = new WatchCache(client, workflowRuns, { log: silentLogger });
  await runs.start(started.adopt(new AbortController(), (watching) => watching.abort()).signal);

  const began = performance.now();
  let n = 0;
  const addOrder = (more) => addRun(client, `order-${n}`, 'order', { n: n++, ...more });
  for (let kill = 0; kill < KILLS; kill++) {
    const heldUntil = join(directory, `killed-${kill}`);
    const held = await Promise.all(Array.from({ length: HELD }, () => addOrder({ heldUntil })));
    await eventually(async () => {
      const packing = (await readCalls()).filter(({ state }) => state === 'pack').map(({ run }) => run);
      const late = held.find(({ metadata }) => !packing.includes(metadata.uid));
      expect(late && (runs.get(objectKey(late)) ?? late)).toBeUndefined();
    }, 60_000);
    // The kill finds these at every stage, from not yet seen to nearly done.
    while (n < ((kill + 1) * RUNS) / KILLS) await addOrder();
    await stopProcess(replicas[kill % 2].process, 'SIGKILL');
    await writeFile(heldUntil, '');
    // The last one stays dead, so that the other must finish its work.
    if (kill < KILLS - 1) replicas[kill % 2] = await runReplica();
  }
  const finished = await eventually(() => {
    const all = [...runs.values()];
    expect([all.length, all.find(({ status }) => !status?.finishedAt)]).toEqual([RUNS, undefined]);
    return all;
  }, 120_000);
  const seconds = Math.round((performance.now() - began) / 1000);

  const calls = await readCalls();
  const callsOf = Object.groupBy(calls, ({ run }) => run);
  const signed = createSigningFetch({ key: deriveKey(MASTER, 'workflow') });
  for (const { metadata, spec, status } of finished) {
    expect(status).toMatchObject({ phase: 'Succeeded', output: outputOf(spec.input.n) });
    checkRun(await (await signed(replicas[KILLS % 2].url + historyPath(metadata))).json(), callsOf[metadata.uid]);
  }
  expect(new Set(calls.map(({ key }) => key)).size).toBe(RUNS * STEPS.length);
  const repeats = calls.length - new Set(calls.map(({ key, attempt }) => `${key} ${attempt}`)).size;
  expect(repeats).toBeGreaterThan(0);
  console.info(`${RUNS} runs in ${seconds} s, with ${KILLS} kills: ${calls.length} calls, ${repeats} of them repeats.`);
}, 600_000);
