import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { createSigningFetch, deriveKey } from '@isomer/hmac-auth';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { BillingClient } from '../support/billing-client.ts';
import { addEnvironment, addFunction } from '../support/resources.ts';
import { freePort, MASTER, Services, stopProcess } from '../support/services.ts';
import { call } from '../support/traffic.ts';
import { startPostgres } from './postgres.ts';

const CLIENTS = 6;
const CALLS_BETWEEN_FAULTS = 200;
const HELLO = 'module.exports = async () => ({ status: 200, body: "hello" });';
const PLAN = 'name: default\ncurrency: EUR\nperMillionCalls: 10000\n';

const started = new AsyncDisposableStack();
let directory, postgres, services, billing, billingUrl, ingest, internalPorts;
const routers = [];

const runIngest = async () => {
  ingest = await services.run('billing-ingest');
};

/** Each of the two hands over to the other. */
async function runRouter(index, spool) {
  spool ??= await mkdtemp(join(directory, 'spool-'));
  const router = await services.runRouter({
    SPOOL_DIRECTORY: spool,
    ROUTER_INTERNAL_PORT: String(internalPorts[index]),
    SPOOL_HAND_OVER_URL: `http://127.0.0.1:${internalPorts[1 - index]}`,
  });
  routers[index] = { ...router, spool, inFlight: 0, isReady: true };
}

beforeAll(async () => {
  directory = started.adopt(await mkdtemp(join(tmpdir(), 'isomer-billing-')), (path) => rm(path, { recursive: true }));
  postgres = started.use(await startPostgres());
  const [port, ...others] = [await freePort(), await freePort(), await freePort()];
  internalPorts = others;
  billingUrl = `http://127.0.0.1:${port}`;
  services = started.use(
    await Services.prepare({
      BILLING_DSN: postgres.dsn,
      BILLING_PORT: String(port),
      BILLING_URL: billingUrl,
      SPOOL_DIRECTORY: directory,
      SPOOL_DRAIN_SECONDS: '10',
    }),
  );
  billing = new BillingClient(billingUrl, () => services.client.bearerToken());
  await Promise.all([services.run('executor'), services.run('storage'), runIngest(), runRouter(0), runRouter(1)]);
  await addEnvironment(services.client, 'node', { poolsize: 1 });
  for (const name of ['counted', 'killed']) {
    await addFunction(services.client, name, HELLO, { requestsPerPod: 100, concurrency: 1 });
  }
  await billing.json('/v1/plans', { method: 'POST', body: PLAN });
}, 120_000);
afterAll(() => started.disposeAsync());

test('a router that is killed loses no call that had ended two seconds before, even with ingest down', async () => {
  await stopProcess(ingest);
  const send = async (count) => {
    for (let sent = 0; sent < count; sent++) expect((await call(`${routers[0].url}/killed`)).status).toBe(200);
  };
  await send(50);
  await delay(2000);
  await send(10);
  await stopProcess(routers[0].process, 'SIGKILL');
  await Promise.all([runRouter(0, routers[0].spool), runIngest()]);
  await eventually(async () => expect(await billing.billedCalls('killed')).toBeGreaterThanOrEqual(50));
  expect(await billing.billedCalls('killed')).toBeLessThanOrEqual(60);
});

test('the calls that a client counted are the calls invoiced, across restarts of routers, ingest and the database', async () => {
  const replies = [];
  let isOver = false;
  const clients = Array.from({ length: CLIENTS }, async (_, turn) => {
    for (; !isOver; turn++) {
      const router = routers[turn % 2].isReady ? routers[turn % 2] : routers[(turn + 1) % 2];
      router.inFlight++;
      replies.push(await call(`${router.url}/counted`));
      router.inFlight--;
      await delay(20);
    }
  });
  /** As a rollout does it: the pod leaves its Service, stops, and takes its disk with it. */
  async function replaceRouter(index) {
    const old = routers[index];
    old.isReady = false;
    await eventually(() => expect(old.inFlight).toBe(0));
    expect(await stopProcess(old.process)).toBe(0);
    await rm(old.spool, { recursive: true });
    await runRouter(index);
  }
  const faults = [
    () => replaceRouter(0),
    () => stopProcess(ingest, 'SIGKILL'),
    () => replaceRouter(1),
    () => replaceRouter(0),
    runIngest,
    () => postgres.stop('immediate'),
    () => replaceRouter(1),
    () => postgres.start(),
    () => stopProcess(ingest, 'SIGKILL').then(runIngest),
  ];
  try {
    for (const fault of faults) {
      const enough = replies.length + CALLS_BETWEEN_FAULTS;
      await eventually(() => expect(replies.length).toBeGreaterThan(enough));
      await fault();
    }
  } finally {
    isOver = true;
    await Promise.all(clients);
  }
  expect(replies.filter(({ status }) => status !== 200)).toEqual([]);
  await Promise.all(routers.map(({ process }) => stopProcess(process)));

  expect(await billing.billedCalls('counted')).toBe(replies.length);
  expect(await billing.json('/v1/status')).toMatchObject({ gaps: [] });
  for (const { callId } of replies.filter((_, index) => index % 100 === 0)) {
    expect(await billing.activation(callId)).toMatchObject({ function: 'counted', status: 200, billed: true });
  }

  // Closing the account is what issues an invoice before its period has ended.
  const cents = replies.length + (await billing.billedCalls('killed'));
  const signed = createSigningFetch({ key: deriveKey(MASTER, 'billing-ingest') });
  expect((await signed(`${billingUrl}/v1/purge?namespace=default`, { method: 'POST' })).status).toBe(204);
  const { invoices } = await billing.json('/v1/invoices');
  expect(invoices.reduce((sum, { total }) => sum + Number(total.replace('.', '')), 0)).toBe(cents);
}, 180_000);
