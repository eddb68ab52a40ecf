import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { ASYNC_QUEUE } from '@isomer/protocol/async-calls';
import { eventually } from '@isomer/service/testing';
import { openStore, type Store } from '@isomer/statestore';
import { query, startPostgres } from '../services/postgres.ts';
import { Platform } from '../support/platform.ts';
import { addEnvironment, addFunction } from '../support/resources.ts';
import { median, wrk } from './measure.ts';
import { pgbench } from './pgbench.ts';
import type { Plan } from './plan.ts';
import { type Finding, noErrors, ratio, under } from './report.ts';

const CONNECTIONS = 50;
const TARGET_PER_SECOND = 2000;
const ASYNC = 'X-Fission-Invoke-Mode: async';
/** Answers with how long ago the time in its query was, on the machine's monotonic clock. */
const TIMED = `module.exports = async ({ request }) =>
  ({ status: 200, body: String(Number(process.hrtime.bigint() - BigInt(request.query.at ?? 0)) / 1e6) });`;
const STUCK = 'module.exports = () => new Promise(() => {});';

interface Site {
  platform: Platform;
  dsn: string;
  store: Store;
}

async function startSite(started: AsyncDisposableStack, dsn: string, variables = {}): Promise<Site> {
  const store = started.use(openStore({ driver: 'postgres', dsn, sweepMs: 0 }));
  const settings = { STATESTORE_DSN: dsn, ROUTER_DRAIN_SECONDS: '0', EXECUTOR_STOP_SECONDS: '0', ...variables };
  const platform = started.use(await Platform.start({ variables: settings }));
  started.defer(() => void process.kill(platform.record.pid, 'SIGCONT'));
  await addEnvironment(platform.client, 'node', { poolsize: 0 });
  await addFunction(platform.client, 'timed', TIMED, { requestsPerPod: 1000, concurrency: 1, idletimeout: 3600 });
  await addFunction(platform.client, 'stuck', STUCK, { concurrency: 1, functionTimeout: 3600 });
  return { platform, dsn, store };
}

function enqueue({ platform }: Site, name: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const url = `${platform.url}/${name}?at=${process.hrtime.bigint()}`;
    request(url, { headers: { 'X-Fission-Invoke-Mode': 'async' } }, (reply) =>
      resolve(text(reply).then((body) => JSON.parse(body).invocationId)),
    )
      .on('error', reject)
      .end();
  });
}

function drained({ store }: Site): Promise<void> {
  return eventually(async () => {
    const lanes = await store.queues.lanes(ASYNC_QUEUE);
    if (lanes.some(({ lane }) => lane === 'timed')) throw new Error('Calls are still queued.');
  }, 300_000);
}

const finished = async ({ dsn }: Site) =>
  Number((await query(dsn, "select count(*) from isomer_messages where state = 'done'"))[0]?.count);

/** From the first request until the last result is stored. */
async function endToEnd(site: Site, seconds: number): Promise<{ perSecond: number; errors: number }> {
  const before = await finished(site);
  const startedAt = performance.now();
  const { calls, errors } = await wrk(`${site.platform.url}/timed`, {
    connections: CONNECTIONS,
    seconds,
    headers: [ASYNC],
  });
  await drained(site);
  const perSecond = (1000 * calls) / (performance.now() - startedAt);
  return { perSecond, errors: errors + Math.max(0, calls - ((await finished(site)) - before)) };
}

/** From just before the request is sent until the function starts. */
async function idleLatency(site: Site, calls: number): Promise<number> {
  const times: number[] = [];
  while (times.length < calls) {
    const id = await enqueue(site, 'timed');
    await delay(50);
    await drained(site);
    const { result = new Uint8Array() } = (await site.store.queues.get(id)) ?? {};
    times.push(Number(/[\d.]+$/.exec(new TextDecoder().decode(result))?.[0]));
  }
  return median(times);
}

/** Copies of a call that the router has stored, far faster than it would take them. */
function queueCopies({ dsn }: Site, original: string, lane: string, count: number) {
  const copy = `insert into isomer_messages (id, queue, namespace, lane, due_at, enqueued_at, body)
    select 'asyncinv/' || replace(uuidv7()::text, '-', ''), queue, namespace, $2, enqueued_at, enqueued_at, body
    from isomer_messages, generate_series(1, $3) where id = $1`;
  return query(dsn, copy, [original, lane, count]);
}

/** Lets a paused platform work off its backlog for a while. */
async function drainRate(site: Site, seconds: number): Promise<number> {
  const before = await finished(site);
  process.kill(site.platform.record.pid, 'SIGCONT');
  await delay(1000 * seconds);
  process.kill(site.platform.record.pid, 'SIGSTOP');
  return ((await finished(site)) - before) / seconds;
}

export async function asyncCalls({ directory, rounds, roundSeconds, coldStarts, backlog }: Plan): Promise<Finding[]> {
  await using started = new AsyncDisposableStack();
  const postgres = started.use(await startPostgres({ max_connections: 200 }));
  const plain = await startSite(started, await postgres.createDatabase());
  const crowded = await startSite(started, await postgres.createDatabase());
  const originals = [await enqueue(plain, 'stuck'), await enqueue(crowded, 'stuck')] as const;
  await queueCopies(crowded, originals[1], 'stuck', backlog);
  await query(postgres.dsn, 'checkpoint');

  const inTurn = async <T>(...sides: (() => Promise<T>)[]): Promise<T[][]> => {
    const results = sides.map((): T[] => []);
    for (let round = -rounds.warmUp; round < Math.ceil(rounds.counted / 2); round++) {
      for (const [index, side] of sides.entries()) results[index]?.push(await side());
    }
    return results;
  };
  const counted = (values: number[] = []) => median(values.slice(rounds.warmUp));
  const bare = await postgres.createDatabase();
  const runs = await inTurn(
    () => endToEnd(plain, roundSeconds),
    () => endToEnd(crowded, roundSeconds),
    async () => ({
      perSecond: await pgbench(bare, directory, { connections: CONNECTIONS, seconds: roundSeconds }),
      errors: 0,
    }),
  );
  const [ours = 0, behindBacklog = 0, theirs = 0] = runs.map((side) => counted(side.map(({ perSecond }) => perSecond)));
  const againstPgbench = ratio('Async calls end to end, against pgbench', [ours, theirs], 'a second', { atLeast: 0.5 });

  const intake = await startSite(started, plain.dsn, { ASYNC_CONCURRENCY: '0' });
  await idleLatency(intake, coldStarts);
  const many = backlog.toLocaleString('en');
  const latencies = [
    under('Enqueue to start when idle, p50', await idleLatency(plain, 3 * coldStarts), 10),
    under('The same when another router delivers it', await idleLatency(intake, 3 * coldStarts), 10),
    under(`The same with ${many} queued for another function`, await idleLatency(crowded, 3 * coldStarts), 10),
  ];

  for (const { platform } of [plain, crowded]) process.kill(platform.record.pid, 'SIGSTOP');
  await queueCopies(crowded, originals[1], 'timed', backlog);
  await query(postgres.dsn, 'checkpoint');
  const [shallow, deep] = await inTurn(
    async () => {
      const { live } = await plain.store.queues.stats({ queue: ASYNC_QUEUE });
      await queueCopies(plain, originals[0], 'timed', Math.max(0, backlog / 20 - live.messages));
      return drainRate(plain, roundSeconds);
    },
    () => drainRate(crowded, roundSeconds),
  );
  return [
    {
      ...againstPgbench,
      target: `at least 0.5, or ${TARGET_PER_SECOND} a second`,
      met: againstPgbench.met || ours >= TARGET_PER_SECOND,
    },
    ...latencies,
    ratio(`End to end with ${many} queued for another function, against without`, [behindBacklog, ours], 'a second', {
      atLeast: 0.9,
    }),
    ratio(
      `Working off a backlog of ${many}, against a twentieth of that`,
      [counted(deep), counted(shallow)],
      'a second',
      { atLeast: 0.9 },
    ),
    noErrors(
      'Async calls refused or not run',
      runs.flat().reduce((sum, { errors }) => sum + errors, 0),
    ),
  ];
}
