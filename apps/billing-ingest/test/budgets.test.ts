import { mkdtempDisposable } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { events, isSuspendedByBudget, namespaces, tenants } from '@isomer/api';
import { createClient, writeConditions } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { listen, silentLogger, systemClock } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { MAX_ATTEMPTS } from '../src/budgets/alerts.ts';
import { watchTenants } from '../src/prices/tenant-watch.ts';
import { openContext } from './database.ts';
import { replicaOn } from './invoicing.ts';

const PLANS = '[{name: default, currency: USD, perGbSecond: 1}, {name: dear, currency: USD, perGbSecond: 5}]';
const started = new AsyncDisposableStack();
const stop = new AbortController();
const hook = { status: 204, heard: [], url: '' };
let client;

async function serve(answer) {
  return started.adopt(await listen(createServer(answer), { host: '127.0.0.1', port: 0 }), (one) => one.close(0)).url;
}

beforeAll(async () => {
  const { path } = started.use(await mkdtempDisposable(join(tmpdir(), 'isomer-budgets-')));
  const api = started.adopt(await startEmbeddedApi({ directory: path, log: silentLogger }), (one) => one.close());
  client = started.adopt(createClient({ server: api.url, ca: api.ca, token: api.token }), (one) => one.close());
  hook.url = await serve(async (request, response) => {
    hook.heard.push({ ...(await json(request)), authorization: request.headers.authorization });
    response.writeHead(hook.status, { location: '/' }).end();
  });
});

afterAll(() => {
  stop.abort();
  return started.disposeAsync();
});

async function addTenant(name, billing, namespace = name) {
  const tenant = await client.create(tenants, { metadata: { name }, spec: { namespace, billing } });
  if (namespace !== name) return;
  await client.create(namespaces, { metadata: { name } });
  await writeConditions(client, tenants, tenant, [{ type: 'Admitted', status: 'True', reason: 'NamespaceGranted' }]);
}

/** Two replicas, whose watches a test can wait for. */
async function open(variables = {}) {
  const context = { ...openContext(), client };
  started.defer(() => context.database.close());
  // The watches must not think that the server has been silent for a month.
  const clock = { ...systemClock, now: () => context.clock.now() };
  const sources = [0, 1].map(() => watchTenants({ ...context, clock }, true));
  await Promise.all(sources.map((source) => source.start(stop.signal)));
  const replicas = sources.map((source) => replicaOn(context, { tenants: source, variables }));
  await replicas[0].ask('POST /plans', PLANS);

  async function caughtUp(name) {
    const tenant = await client.get(tenants, { name });
    const seenBy = (source) => source.current().find(({ metadata }) => metadata.name === name);
    await eventually(() => expect(sources.map(seenBy)).toEqual([tenant, tenant]));
    return tenant;
  }
  const everywhere = (name) => Promise.all(replicas.map(({ chore }) => chore(name)));
  async function review(name) {
    await caughtUp(name);
    await everywhere('budgets');
    await everywhere('budget-alerts');
    return caughtUp(name);
  }
  return { ...replicas[0], context, replicas, caughtUp, everywhere, review };
}

test('a budget alerts once for each threshold, suspends, and is lifted by a raise or a new period', async () => {
  await addTenant('shop', { customerReference: 'C1', budget: { amount: '10', suspend: true } });
  const { use, review, travel, replicas, context } = await open({
    BILLING_ALERT_URL: hook.url,
    BILLING_ALERT_TOKEN: 't',
  });
  const setBudget = (budget) => client.patch(tenants, { name: 'shop' }, { spec: { billing: { budget } } });
  await travel('2026-01-20');
  await use('shop', '2026-01-02', { count: 7 });
  const calm = await review('shop');
  expect(calm.status.budget).toEqual({ period: '2026-01', amount: '10', alertedAt: 0, exhausted: false });
  const patches = jest.spyOn(client, 'patchStatus');
  await review('shop');
  expect(patches).not.toHaveBeenCalled();

  await use('shop', '2026-01-20');
  expect((await review('shop')).status.budget).toMatchObject({ alertedAt: 80, exhausted: false });
  await use('shop', '2026-01-20', { count: 2 });
  expect(isSuspendedByBudget(await review('shop'))).toBe(true);
  await client.patchStatus(tenants, { name: 'shop' }, { status: { budget: null } });
  expect(isSuspendedByBudget(await review('shop'))).toBe(true);
  expect(hook.heard).toMatchObject([
    { percent: 80, spent: '8.00', isSuspended: false, customerReference: 'C1', authorization: 'Bearer t' },
    { percent: 100, spent: '10.00', isSuspended: true, text: expect.stringContaining('100% of its budget of 10 USD') },
  ]);
  const told = await client.list(events, { namespace: 'shop' });
  expect(told.map(({ reason }) => reason).sort()).toEqual(['BudgetExhausted', 'BudgetThreshold']);
  const metrics = await Promise.all(replicas.map(({ registry }) => registry.metrics()));
  expect(metrics.join('\n').match(/^isomer_billing_budget_alerts_total\{.*\} 1$/gm)).toHaveLength(2);

  // The suspension cuts a stream, which is then not billed.
  await use('shop', '2026-01-20', { earlierMs: 1000, isBilled: false });
  expect(isSuspendedByBudget(await review('shop'))).toBe(true);
  await use('shop', '2026-01-20');

  await setBudget({ amount: '20' });
  expect((await review('shop')).status.budget).toMatchObject({ amount: '20', alertedAt: 0, exhausted: false });
  // Usage of an earlier day is noticed within minutes.
  await use('shop', '2026-01-03', { count: 10 });
  await travel('2026-01-20T00:05Z');
  expect(isSuspendedByBudget(await review('shop'))).toBe(true);
  expect(hook.heard).toHaveLength(4);

  await travel('2026-02-01');
  const outage = jest.spyOn(context.database, 'read').mockRejectedValue(new Error('down'));
  await replicas[0].chore('budgets');
  outage.mockRestore();
  expect((await client.get(tenants, { name: 'shop' })).status.budget).toMatchObject({
    period: '2026-02',
    exhausted: false,
  });
  await setBudget(null);
  expect((await review('shop')).status.budget).toBeUndefined();
});

test('a webhook is tried again, but not for ever; a budget of 0 allows what is free', async () => {
  await addTenant('trial', { budget: { amount: '0', alertAt: [100] } });
  const { use, review, everywhere, context, part } = await open({ BILLING_ALERT_URL: hook.url });
  Object.assign(hook, { status: 302, heard: [] });
  expect((await review('trial')).status.budget.exhausted).toBe(false);
  await use('trial', '2026-01-01');
  const tenant = await review('trial');
  expect([tenant.status.budget.exhausted, isSuspendedByBudget(tenant), hook.heard.length]).toEqual([true, false, 1]);
  const now = jest.spyOn(context.clock, 'now');
  for (let day = 2; day < MAX_ATTEMPTS + 4; day++) {
    now.mockReturnValue(Date.UTC(2026, 0, day));
    await everywhere('budget-alerts');
  }
  expect([hook.heard.length, new Set(hook.heard.map(({ id }) => id)).size]).toEqual([MAX_ATTEMPTS, 1]);
  expect(await part.problems()).toEqual([expect.stringContaining('not sent by webhook')]);
});

test('a tenant that is deleted before it is copied gets its invoice, and a rival claim changes nothing', async () => {
  const { use, caughtUp, travel, replicas } = await open();
  await addTenant('bank', { customerReference: 'first' });
  await caughtUp('bank');
  await client.patch(tenants, { name: 'bank' }, { spec: { billing: { plan: 'dear', customerReference: 'B2' } } });
  await addTenant('rival', { customerReference: 'rival' }, 'bank');
  await use('bank', '2026-01-01');
  await client.delete(tenants, { name: 'bank' });
  await caughtUp('bank');
  await travel('2026-02-05');
  const { invoices } = await replicas[1].ask('POST /invoices/close');
  expect(invoices).toMatchObject([{ tenant: 'bank', customerReference: 'B2', plan: 'dear', total: '5.00' }]);
});

test.each([
  ['static', false],
  ['dynamic', true],
])('in the %s mode, a cluster without the CRD is billed by the default plan', async (mode, isAsked) => {
  let requests = 0;
  const server = await serve((_request, response) => {
    requests++;
    response.writeHead(404).end('404 page not found');
  });
  const context = { ...openContext(), client: started.adopt(createClient({ server }), (one) => one.close()) };
  started.defer(() => context.database.close());
  const { part, ask, use } = replicaOn(context, { variables: { FISSION_TENANCY_MODE: mode } });
  await part.start(stop.signal);
  await ask('POST /plans', PLANS);
  await use('shop', '2026-01-01');
  expect([(await ask('GET /usage')).rows[0].amount, requests > 0]).toEqual(['1.00', isAsked]);
});
