import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import { functions } from '@isomer/api';
import { createSigningFetch, deriveKey } from '@isomer/hmac-auth';
import { type ActivationList, INGEST_PATH, type Invoice } from '@isomer/protocol/billing-api';
import { BATCHES_PATH, BILLING_SERVICE } from '@isomer/protocol/usage';
import { startPostgres } from '../services/postgres.ts';
import { BillingClient } from '../support/billing-client.ts';
import { freePort, MASTER, Services } from '../support/services.ts';
import { cpuMicroseconds, median, pinToOneCore } from './measure.ts';
import type { Plan } from './plan.ts';
import { atLeast, type Finding, noErrors, under } from './report.ts';
import { BATCH_CALLS, createRouterBatches, FUNCTIONS, gatewayBody, LOG_ENTRIES } from './usage-samples.ts';

const TOKEN = 'the-token-of-the-benchmark';
const PLAN = 'name: default\ncurrency: EUR\nperMillionCalls: 10000\nperGbSecond: 0.0000166667\nroundUpToMs: 100\n';
const LOOKS = 21;
/** Each has one body in flight. A spool is a single sender. */
const GATEWAY_WORKERS = 4;
/** A million log entries come to 900 MB, so they are not all made at once. */
const BODIES_PER_ROUND = 100;

type Ingest = Awaited<ReturnType<typeof startIngest>>;

async function startIngest(started: AsyncDisposableStack, services: Services, variables: NodeJS.ProcessEnv) {
  const port = await freePort();
  const child = await services.run('billing-ingest', { BILLING_PORT: String(port), ...variables });
  started.defer(() => void child.kill());
  const url = `http://127.0.0.1:${port}`;
  const client = new BillingClient(url, () => services.client.bearerToken());
  await client.json('/v1/plans', { method: 'POST', body: PLAN });
  await pinToOneCore(child.pid ?? 0);
  return { url, client, pid: child.pid ?? 0 };
}

interface Feed {
  bodies: number;
  callsPerBody: number;
  senders: number;
  make(index: number): Buffer;
  send(body: Buffer): Promise<Response>;
}

/** In rounds, whose bodies are made beforehand. All the time from a round's first request to its last answer counts. */
async function feed({ pid }: Ingest, { bodies, callsPerBody, senders, make, send }: Feed) {
  async function sendAll(waiting: Buffer[]): Promise<void> {
    for (let body = waiting.shift(); body; body = waiting.shift()) {
      const response = await send(body);
      const text = await response.text();
      if (!response.ok) throw new Error(`Ingest answered ${response.status}: ${text}`);
    }
  }
  const cpuBefore = cpuMicroseconds(pid);
  let ms = 0;
  for (let first = 0; first < bodies; first += BODIES_PER_ROUND) {
    const round: Buffer[] = [];
    while (round.length < Math.min(BODIES_PER_ROUND, bodies - first)) {
      round.push(make(first + round.length));
      // Or a connection that ingest has closed meanwhile would be taken for open.
      await new Promise(setImmediate);
    }
    ms += (await timed(() => Promise.all(Array.from({ length: senders }, () => sendAll(round))))).ms;
  }
  const calls = bodies * callsPerBody;
  const note = `, at ${((cpuMicroseconds(pid) - cpuBefore) / calls).toFixed(1)} µs of its CPU each`;
  return { perSecond: (calls * 1000) / ms, note };
}

async function timed<T>(work: () => Promise<T>): Promise<{ ms: number; result: T }> {
  const began = performance.now();
  const result = await work();
  return { ms: performance.now() - began, result };
}

/** All the calls are one tenant's, spread over this month so far. */
async function routerRecords(ingest: Ingest, database: string, calls: number): Promise<Finding[]> {
  const signed = createSigningFetch({ key: deriveKey(MASTER, BILLING_SERVICE) });
  const now = new Date();
  const monthStart = Date.UTC(now.getUTCFullYear(), now.getUTCMonth());
  const period = new Date(monthStart).toISOString().slice(0, 7);
  const batches = calls / BATCH_CALLS;
  const ids: string[] = [];
  const nextBatch = createRouterBatches();
  const fed = await feed(ingest, {
    bodies: batches,
    callsPerBody: BATCH_CALLS,
    senders: 1,
    make(index) {
      const { body, someId } = nextBatch(monthStart + Math.floor((index * (now.getTime() - monthStart)) / batches));
      ids.push(someId);
      return body;
    },
    send: (body) => signed(ingest.url + BATCHES_PATH, { method: 'POST', body }),
  });

  const { client } = ingest;
  const draft = await timed(() =>
    client.json<{ invoices: Invoice[] }>(`/v1/invoices/draft?namespace=default&period=${period}`),
  );
  const invoiced = Number(draft.result.invoices[0]?.lines.find(({ kind }) => kind === 'calls')?.quantity);
  const lookups: number[] = [];
  const lists: number[] = [];
  for (let look = 0; look < LOOKS; look++) {
    lookups.push((await timed(() => client.activation(ids[randomInt(ids.length)] ?? ''))).ms);
    const query = `namespace=default&function=fn-${look}&status=failed`;
    lists.push((await timed(() => client.json<ActivationList>(`/v1/activations?${query}`))).ms);
  }
  const stored = `${database}, ${calls.toLocaleString('en')} calls stored`;
  return [
    atLeast(`${database}: router records a second`, fed.perSecond, 100_000, fed.note),
    under(`${stored}: the month's invoice`, draft.ms, 1000),
    under(`${stored}: a lookup by id, the slowest of ${LOOKS}`, Math.max(...lookups), 50),
    under(`${stored}: a page of one function's failed calls, median`, median(lists), 1000),
    noErrors(`${database}: calls sent less calls invoiced`, calls - invoiced),
  ];
}

async function gatewayEntries(ingest: Ingest, database: string, entries: number): Promise<Finding[]> {
  const bodies = entries / LOG_ENTRIES;
  const since = Date.now() - bodies * 1000;
  const headers = { Authorization: `Bearer ${TOKEN}`, 'Content-Type': 'application/json' };
  const fed = await feed(ingest, {
    bodies,
    callsPerBody: LOG_ENTRIES,
    senders: GATEWAY_WORKERS,
    make: (index) => gatewayBody(since + index * 1000),
    send: (body) => fetch(ingest.url + INGEST_PATH, { method: 'POST', headers, body }),
  });
  let billed = 0;
  for (const name of FUNCTIONS) billed += await ingest.client.billedCalls(name);
  return [
    atLeast(`${database}: gateway entries a second, billed`, fed.perSecond, 20_000, fed.note),
    noErrors(`${database}: entries sent less calls billed`, entries - billed),
  ];
}

export async function* billing({ directory, storedCalls, logEntries }: Plan): AsyncGenerator<Finding> {
  await using started = new AsyncDisposableStack();
  const postgres = started.use(await startPostgres());
  const variables = { INGEST_TOKEN: TOKEN };
  const services = started.use(await Services.prepare(variables));
  for (const name of FUNCTIONS) {
    const spec = { environment: { name: 'node', namespace: 'default' }, package: {}, InvokeStrategy: {} };
    await services.client.create(functions, { metadata: { name }, spec });
  }
  let files = 0;
  const databases = {
    SQLite: async () => join(directory, `billing-${++files}.db`),
    PostgreSQL: () => postgres.createDatabase(),
  };
  for (const [database, create] of Object.entries(databases)) {
    await using round = new AsyncDisposableStack();
    const fromRouters = await startIngest(round, services, { BILLING_DSN: await create() });
    yield* await routerRecords(fromRouters, database, storedCalls);
    const fromLogs = await startIngest(round, services, { BILLING_DSN: await create(), BILLING_SOURCE: 'gateway' });
    yield* await gatewayEntries(fromLogs, database, logEntries);
  }
}
