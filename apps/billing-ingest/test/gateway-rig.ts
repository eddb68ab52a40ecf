import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { environments, functions, namespaces, tenants } from '@isomer/api';
import { createClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { QUARANTINE_PATH } from '@isomer/protocol/gateway-logs';
import { parseSettings, silentLogger } from '@isomer/service';
import { ManualClock } from '@isomer/service/testing';
import { createApp } from '../src/api/app.ts';
import { createGate } from '../src/api/gate.ts';
import { DAY_MS } from '../src/calendar.ts';
import { createGateway, gatewaySettings } from '../src/gateway/index.ts';
import { EXACT } from '../src/usage/rounding.ts';
import { readUsage } from '../src/usage/totals.ts';
import { UsageWriter } from '../src/usage/usage-writer.ts';
import { openContext } from './database.ts';
import { BODY_FORMS, createCalls } from './gateway-entries.ts';

export const ISOMER = { INGEST_ROUTER: 'isomer', FISSION_TENANCY_MODE: 'dynamic' };
export const counts = (given) => ({ accepted: 0, repeated: 0, ignored: 0, quarantined: 0, ...given });
export const limit = (memory) => (memory ? { resources: { limits: { memory } } } : {});

/** An API server with some Functions, for one test file. Each `open` gets an empty database from `openDsn`. */
export async function startGatewayRig(openDsn) {
  const directory = mkdtempSync(join(tmpdir(), 'isomer-gateway-'));
  const api = await startEmbeddedApi({ directory, log: silentLogger });
  const client = createClient({ server: api.url, ca: api.ca, token: api.token });
  const next = createCalls();
  const cleanups = [];

  function addFunction(namespace, name, memory, environment = 'node') {
    const InvokeStrategy = { StrategyType: 'execution', ExecutionStrategy: { ExecutorType: 'poolmgr' } };
    const uses = {
      environment: { name: environment, namespace },
      package: { packageref: { name: 'code', namespace } },
    };
    return client.create(functions, {
      metadata: { name, namespace },
      spec: { ...uses, InvokeStrategy, ...limit(memory) },
    });
  }

  beforeAll(async () => {
    for (const name of ['shop', 'blog', 'bank']) await client.create(namespaces, { metadata: { name } });
    const spec = { version: 3, runtime: { image: 'node-env' }, ...limit('1Gi') };
    await client.create(environments, { metadata: { name: 'large', namespace: 'blog' }, spec });
    const bank = { namespace: 'bank', hosts: ['bank.example.test'], quotas: { memoryPerFunction: '64Mi' } };
    await client.create(tenants, { metadata: { name: 'bank' }, spec: bank });
    const admitted = { type: 'Admitted', status: 'True', reason: 'Admitted', message: '' };
    const conditions = [{ ...admitted, lastTransitionTime: '2026-01-01T00:00:00Z' }];
    await client.patchStatus(tenants, { name: 'bank' }, { status: { conditions } });
    await addFunction('shop', 'pay', '128Mi');
    await addFunction('blog', 'feed', undefined, 'large');
    await addFunction('blog', 'tiny', '16Mi', 'large');
    await addFunction('bank', 'loan');
    for (const name of ['hello', 'blog', 'bank']) await addFunction('default', name);
  });
  afterEach(async () => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  });
  afterAll(async () => {
    await client.close();
    await api.close();
    rmSync(directory, { recursive: true });
  });

  async function open(variables = {}, { isBilling = true, isStarted = true, retentionMs = DAY_MS, context } = {}) {
    const own = openContext({ dsn: await openDsn(), clock: new ManualClock(Date.now() + 60_000) });
    const { database, clock, calendar } = context ?? own;
    const settings = parseSettings(gatewaySettings, { INGEST_TOKEN: 'token\n', ...variables });
    const writer = new UsageWriter(calendar, () => EXACT);
    const gate = createGate(async (token) => (token === 'operator' ? 'allowed' : 'forbidden'));
    const part = createGateway({ ...own, database, clock, client, gate, settings, writer, isBilling, retentionMs });
    const app = createApp([part], own);
    const running = new AbortController();
    cleanups.push(
      () => own.database.close(),
      () => running.abort(),
    );
    if (isStarted) await part.start(running.signal);
    const send = (body, headers = { authorization: 'Bearer token' }) =>
      app.request('/ingest', { method: 'POST', body, headers, duplex: 'half' });
    const request = (method, path, body, token = 'operator') =>
      app.request(path, { method, body: body && JSON.stringify(body), headers: { 'x-isomer-token': token } });
    const ask = async (...given) => (await request(...given)).json();
    const usage = () => database.read((db) => readUsage(db, { from: '2000-01-01', to: '2100-01-01' }));
    const rowsOf = (table) => database.read((db) => db.selectFrom(table).selectAll().execute());
    return {
      ...{ database, clock, calendar, registry: own.registry, part, app, writer, send, request, ask, rowsOf },
      call: (fields) => next(clock.now(), fields),
      post: async (...entries) => (await send(BODY_FORMS.array(entries))).json(),
      waiting: async () => (await ask('GET', QUARANTINE_PATH)).entries,
      replay: (id, body) => ask('POST', `${QUARANTINE_PATH}/${id}/replay`, body),
      runChores: () => Promise.all(part.chores.map(({ run }) => run(running.signal))),
      /** Calls and MB·ms, by function. */
      async bill() {
        const sums = {};
        for (const row of await usage()) {
          const [calls, mbMs] = sums[`${row.namespace}/${row.function}`] ?? [0, 0];
          sums[`${row.namespace}/${row.function}`] = [calls + Number(row.calls), mbMs + Number(row.mbMs)];
        }
        return sums;
      },
    };
  }

  return { open, client, addFunction, next, cleanups };
}
