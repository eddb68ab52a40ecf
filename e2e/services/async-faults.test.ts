import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { Agent, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { addEnvironment, addFunction } from '../support/resources.ts';
import { Services, stopProcess } from '../support/services.ts';
import { call } from '../support/traffic.ts';
import { query, startPostgres } from './postgres.ts';

const CALLS = process.env.ISOMER_TEST_SHORT ? 3000 : 10_000;
const CLIENTS = 20;
/** The function refuses every hundredth call. */
const isRefused = (number) => number % 100 === 0;

const noting = (file) => `
const { appendFileSync } = require('node:fs');
module.exports = async ({ request: { headers, query, body } }) => {
  await new Promise((resolve) => setTimeout(resolve, 40));
  const told = query.n ?? 'told ' + body.requestContext.invocationId;
  appendFileSync(${JSON.stringify(file)}, JSON.stringify([headers['x-fission-invocation-id'], told]) + '\\n');
  return { status: query.n % 100 === 0 ? 400 : 200, body: '' };
};`;

function post(url, agent) {
  return new Promise((resolve) => {
    const broke = () => resolve({ status: 0 });
    request(url, { method: 'POST', agent, headers: { 'X-Fission-Invoke-Mode': 'async' } }, (reply) =>
      text(reply).then((body) => resolve({ status: reply.statusCode, headers: reply.headers, body }), broke),
    )
      .on('error', broke)
      .end();
  });
}

test(`of ${CALLS} calls that got 202, none is lost while routers are killed and PostgreSQL crashes and restarts`, async () => {
  await using started = new AsyncDisposableStack();
  const directory = started.adopt(await mkdtemp(join(tmpdir(), 'isomer-faults-')), (path) =>
    rm(path, { recursive: true }),
  );
  const file = join(directory, 'runs');
  const postgres = started.use(await startPostgres());
  const services = started.use(await Services.prepare({ STATESTORE_DSN: postgres.dsn }));
  const agent = started.adopt(new Agent({ keepAlive: true }), (open) => open.destroy());
  await Promise.all([services.run('executor'), services.run('storage')]);
  const routers = await Promise.all([services.runRouter(), services.runRouter()]);
  await addEnvironment(services.client, 'node', { poolsize: 1 });
  const spec = { requestsPerPod: 200, concurrency: 1 };
  await addFunction(services.client, 'told', noting(file), spec);
  const invocation = { onFailure: { function: { type: 'name', name: 'told' } } };
  await addFunction(services.client, 'noted', noting(file), { ...spec, invocation });
  for (const { url } of routers)
    await eventually(async () => expect((await call(`${url}/noted?n=1`)).status).toBe(200));

  /** By invocation id. */
  const accepted = new Map();
  const refusals = [];
  let next = 0;
  // The clients are let only so far ahead, so that each fault meets traffic however fast the machine is.
  let allowed = 0;
  let isOver = false;
  started.defer(() => {
    isOver = true;
  });
  async function client() {
    for (let number = next++; number < CALLS; number = next++) {
      for (let turn = number; !isOver; turn++) {
        const reply = number < allowed ? await post(`${routers[turn % 2].url}/noted?n=${number}`, agent) : undefined;
        if (reply?.status === 202) {
          accepted.set(JSON.parse(reply.body).invocationId, number);
          break;
        }
        if (reply) refusals.push(reply);
        await delay(reply?.status === 0 ? 1 : 50);
      }
    }
  }
  const killRouter = (index) => async () => {
    await stopProcess(routers[index].process, 'SIGKILL');
    routers[index] = await services.runRouter();
  };
  const restartPostgres = (mode) => async () => {
    await postgres.stop(mode);
    await killRouter(0)();
    for (const { url } of routers) {
      expect((await call(`${url}/noted?n=1`)).status).toBe(200);
      expect(await post(`${url}/noted?n=1`, agent)).toMatchObject({ status: 503, headers: { 'retry-after': '2' } });
    }
    await postgres.start();
  };
  const clients = Array.from({ length: CLIENTS }, client);
  const faults = [killRouter(0), killRouter(1), restartPostgres('immediate'), killRouter(1), restartPostgres('fast')];
  const callsPerFault = CALLS / faults.length;
  for (const fault of faults) {
    allowed += callsPerFault;
    await eventually(() => expect(accepted.size).toBeGreaterThan(allowed - callsPerFault / 2), 60_000);
    await fault();
  }
  await Promise.all(clients);
  const rows = (where) => query(postgres.dsn, `select id, attempts from isomer_messages where ${where}`);
  await eventually(async () => expect(await rows('due_at is not null limit 3')).toEqual([]), 90_000);

  const runs = (await readFile(file, 'utf8')).trim().split('\n').map(JSON.parse);
  const ran = new Map(runs);
  const dead = new Set((await rows("state = 'dead'")).map(({ id }) => id));
  const told = new Set(ran.values());
  const calls = [...accepted];
  expect(calls).toHaveLength(CALLS);
  expect(calls.filter(([id, number]) => ran.get(id) !== String(number))).toEqual([]);
  expect(calls.filter(([id, number]) => dead.has(id) !== isRefused(number))).toEqual([]);
  expect([...dead].filter((id) => !told.has(`told ${id}`))).toEqual([]);
  expect([...new Set(refusals.map(({ status }) => status))].sort()).toEqual([0, 503]);
  const redelivered = (await rows('attempts > 1')).length;
  expect(redelivered).toBeGreaterThan(0);
  const repeats = runs.filter(([id]) => id).length - ran.size + 1;
  console.info(`${dead.size} dead letters, ${redelivered} calls delivered again, ${repeats} runs repeated.`);
}, 240_000);
