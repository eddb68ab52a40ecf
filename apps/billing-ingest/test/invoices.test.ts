import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { MAX_READS_AT_ONCE } from '../src/api/read-limit.ts';
import { saveAccount } from '../src/prices/accounts.ts';
import { openContext } from './database.ts';
import { listedTenants, replicaOn } from './invoicing.ts';

const plan = (name, rest = '') => `name: ${name}\ncurrency: USD\nperGbSecond: 1\n${rest}\n---\n`;
const brief = ({ invoices }) => invoices.map((one) => `${one.namespace} ${one.period} ${one.total} ${one.currency}`);
const amounts = ({ rows }) => rows.map((row) => `${row.namespace}/${row.function} ${row.amount}`);

let context;
afterEach(() => context.database.close());

async function open(plans = plan('default'), { timeZone, ...options } = {}) {
  context = openContext({ timeZone });
  const tenants = listedTenants(context);
  const replica = replicaOn(context, { tenants, ...options });
  if (plans) expect(await replica.ask('POST /plans', plans)).toMatchObject({ status: 200 });
  const closeAt = (time) => replica.travel(time).then(() => replica.ask('POST /invoices/close'));
  return { ...replica, tenants, closeAt, firstOpenDay: () => context.database.read(replica.part.firstOpenDay) };
}

test('a period ends at midnight in its zone, closes after the grace, and is invoiced as drafted', async () => {
  const variables = { BILLING_INVOICE_PREFIX: 'F', BILLING_FIRST_INVOICE_NUMBER: '41' };
  const plans = plan('default', 'freeGbSeconds: 1\nperMillionCalls: 5000');
  const { ask, use, tenants, closeAt, firstOpenDay } = await open(plans, { timeZone: 'Europe/Berlin', variables });
  tenants.set('shop', { customerReference: 'PO 7' });
  await use('shop', '2026-03-31T21:59:59.999Z', { count: 3 });
  await use('shop', '2026-03-31T22:00Z');
  expect(brief(await closeAt('2026-04-03T21:59:59Z'))).toEqual([]);
  expect(await firstOpenDay()).toBe('2026-03-01');
  const [draft] = (await ask('GET /invoices/draft?namespace=shop&period=2026-03')).invoices;
  const period = '2026-03';
  expect(draft).toEqual({
    ...{ namespace: 'shop', tenant: 'shop', customerReference: 'PO 7', plan: 'default', period },
    ...{ timeZone: 'Europe/Berlin', currency: 'USD', total: '2.02' },
    lines: [
      { kind: 'calls', description: 'Calls', period, quantity: '3', unit: 'calls', unitPrice: '0.005', amount: '0.02' },
      expect.objectContaining({ kind: 'allowance', quantity: '1', amount: '0.00' }),
      { kind: 'compute', description: 'Compute', period, quantity: '2', unit: 'GB-s', unitPrice: '1', amount: '2.00' },
    ],
  });
  const invoice = { ...draft, number: 'F000041', issuedAt: '2026-04-03T22:00:00.000Z' };
  expect((await closeAt('2026-04-03T22:00Z')).invoices).toEqual([invoice]);
  expect(await firstOpenDay()).toBe('2026-04-01');

  await use('shop', '2026-03-05T00:00Z');
  expect((await closeAt('2026-05-05')).invoices[0].lines.at(-1)).toEqual({
    kind: 'adjustment',
    description: 'Usage of 2026-03 reported after it closed: 1 calls, 1 GB-s',
    period,
    amount: '1.00',
  });
  expect(await ask('GET /invoices/F000041')).toEqual({ status: 200, ...invoice });
  expect(await ask('GET /invoices?limit=1')).toMatchObject({ invoices: [{ number: 'F000042' }], next: 'F000042' });
  expect(await ask('GET /invoices?limit=1&before=F000042')).toEqual({ status: 200, invoices: [invoice] });
  expect([await firstOpenDay(), brief(await ask('GET /invoices/draft?period=2026-03'))]).toEqual([undefined, []]);
});

test('a tenant sees only its own, and changes nothing', async () => {
  const { ask, use, tenants, closeAt } = await open(plan('default') + plan('secret'));
  tenants.set('bank', { plan: 'secret' });
  for (const namespace of ['bank', 'shop']) await use(namespace, '2026-01-01');
  await ask('POST /credits', { id: 'a', namespace: 'bank', amount: '1', reason: 'Sorry' });
  await closeAt('2026-02-05');
  const asShop = (request) => ask(request, undefined, 'shop');
  expect(amounts(await asShop('GET /usage?namespace=shop&period=2026-01'))).toEqual(['shop/pay 1.00']);
  expect(brief(await asShop('GET /invoices?namespace=shop'))).toEqual(['shop 2026-01 1.00 USD']);
  expect((await asShop('GET /plans?namespace=shop')).plans).toMatchObject([{ name: 'default' }]);
  expect((await asShop('GET /credits?namespace=shop')).credits).toEqual([]);
  expect((await asShop('GET /invoices/INV-000001?namespace=shop')).status).toBe(404);
  const reads = ['usage', 'invoices', 'invoices/draft', 'invoices/INV-000001', 'credits', 'plans'];
  const writes = ['POST /plans', 'DELETE /plans/secret', 'POST /credits', 'POST /invoices/close'];
  for (const request of [
    ...reads.flatMap((path) => [`GET /${path}`, `GET /${path}?namespace=bank`]),
    ...writes.map((one) => `${one}?namespace=shop`),
  ]) {
    expect([request, (await asShop(request)).status]).toEqual([request, 403]);
  }
});

test('the amounts of functions add up, and so do those of ranges', async () => {
  const { ask, use } = await open(plan('default', 'freeGbSeconds: 2'));
  for (const name of ['a', 'b', 'c']) await use('shop', '2026-01-01', { name });
  expect(amounts(await ask('GET /usage'))).toEqual(['shop/a 0.34', 'shop/b 0.33', 'shop/c 0.33']);
  expect((await ask('GET /usage?function=a')).rows).toMatchObject([{ calls: 1, gbSeconds: 1, amount: '0.34' }]);
  await use('shop', '2026-01-20', { name: 'c', count: 4 });
  await use('shop', '2026-02-01', { name: 'c', count: 3 });
  expect(amounts(await ask('GET /usage?from=2026-01-02&to=2026-01-31'))).toEqual(['shop/c 4.00']);
  expect(amounts(await ask('GET /usage?from=2026-01-02&to=2026-02-28'))).toEqual(['shop/c 5.00']);
  for (const query of ['period=2026-13', 'from=2026-02-30', 'from=2026-01-02&to=2026-01-01', 'from=2024-01-01']) {
    expect([query, (await ask(`GET /usage?${query}`)).code]).toEqual([query, 'bad_request']);
  }
});

test("pools come after their namespace's functions", async () => {
  const { ask, use } = await open();
  for (const name of ['zip', 'pool:node', 'pool']) await use('blog', '2026-01-01', { name });
  await use('shop', '2026-01-01');
  expect((await ask('GET /usage')).rows.map((row) => row.function)).toEqual(['pool', 'zip', 'pool:node', 'pay']);
});

test('reports read one period in a turn of the event loop, and a namespace has only so many under way', async () => {
  const { ask, use } = await open();
  for (const day of ['2026-01-01', '2026-02-01', '2026-03-01']) await use('shop', day);
  const report = (namespace) => ask(`GET /usage?namespace=${namespace}&from=2026-01-01&to=2026-03-31`);
  const answers = Promise.all([...Array(MAX_READS_AT_ONCE + 1).fill('shop'), 'blog'].map(report));
  let turns = 0;
  while (!Array.isArray(await Promise.race([answers, new Promise(setImmediate)]))) turns++;
  expect(turns).toBeGreaterThanOrEqual(3 * MAX_READS_AT_ONCE);
  expect((await answers).map(({ status }) => status)).toEqual([...Array(MAX_READS_AT_ONCE).fill(200), 429, 200]);
  expect((await report('shop')).rows).toMatchObject([{ calls: 3, gbSeconds: 3, amount: '3.00' }]);
});

test('without a plan usage is free; a missing plan holds its namespace alone', async () => {
  const { ask, use, tenants, closeAt, part, firstOpenDay } = await open(plan('gold', 'minimumMs: 3000'));
  tenants.set('bank', { plan: 'glod' });
  tenants.set('shop', { plan: 'gold' });
  for (const namespace of ['bank', 'free', 'shop']) await use(namespace, '2026-01-01');
  expect((await ask('GET /usage?namespace=free')).rows).toMatchObject([{ calls: 1, amount: '0', currency: '' }]);
  const closed = await closeAt('2026-02-05');
  expect(brief(closed)).toEqual(['shop 2026-01 3.00 USD']);
  expect(closed.held).toEqual([expect.stringContaining('"bank" has the plan "glod" for 2026-01')]);
  expect(await part.problems()).toContain(closed.held[0]);
  expect((await ask('GET /invoices/draft?namespace=bank')).code).toBe('conflict');
  expect(await firstOpenDay()).toBe('2026-01-01');

  await ask('POST /plans', plan('default'));
  tenants.set('bank', { plan: 'gold' });
  expect(brief(await closeAt('2026-02-06'))).toEqual(['bank 2026-01 3.00 USD']);
  expect(await part.problems()).toEqual([]);
});

test('a new rounding is applied to calls that are stored already, and nothing closes until it is', async () => {
  const { ask, use, closeAt, chore, tenants } = await open(plan('default') + plan('coarse', 'roundUpToMs: 5000'));
  await use('shop', '2026-01-01');
  await ask('POST /plans', plan('default', 'minimumMs: 2000'));
  expect(amounts(await ask('GET /usage'))).toEqual(['shop/pay 2.00']);
  tenants.set('shop', { plan: 'coarse' });
  await chore('prices').then(() => chore('rounding'));
  expect(amounts(await ask('GET /usage'))).toEqual(['shop/pay 5.00']);

  await context.database.write((db) => db.deleteFrom('billing_blocks').execute());
  tenants.set('shop', {});
  await chore('prices');
  expect(await closeAt('2026-02-05')).toMatchObject({
    invoices: [],
    held: [expect.stringContaining('not yet rounded')],
  });
});

test('a part of a long call that came to nothing by the old rounding is counted by the new', async () => {
  const { ask, use, closeAt } = await open(plan('default', 'minimumMs: 9000'));
  await use('shop', '2026-01-01', { earlierMs: 1000, runMs: 5000 });
  await ask('POST /plans', plan('default'));
  await use('shop', '2026-01-01', { isRunning: true });
  expect(brief(await closeAt('2026-02-05'))).toEqual(['shop 2026-01 5.00 USD']);
});

test('invoiced prices are fixed, and a plan that is needed stays', async () => {
  const { ask, use, tenants, closeAt } = await open(plan('gold') + plan('yen').replace('USD', 'JPY'));
  const change = (day) => plan('gold', `changes: [{effective: ${day}, perGbSecond: 9}]`);
  tenants.set('shop', { plan: 'gold' });
  expect((await ask('DELETE /plans/gold')).error).toContain('in use by these namespaces: shop');
  await use('shop', '2026-01-01');
  await closeAt('2026-02-01');
  tenants.set('shop', { plan: 'yen' });
  expect((await ask('DELETE /plans/gold')).code).toBe('conflict');
  await closeAt('2026-02-05');
  expect((await ask('POST /plans', plan('other') + change('2026-01-31'))).error).toContain(
    'effective 2026-02-01 or later',
  );
  for (const query of ['?dryRun', '?dryRun=true', '?dryRun=false']) {
    expect((await ask(`POST /plans${query}`, change('2026-02-01'))).plans).toEqual([
      { name: 'gold', change: 'changed' },
    ]);
  }
  const { plans } = await ask('GET /plans');
  expect(plans).toMatchObject([{ name: 'gold', effectiveDates: ['2026-02-01'] }, { name: 'yen' }]);
  expect((await ask('POST /plans', plans[0].yaml)).plans[0].change).toBe('unchanged');
  expect([(await ask('DELETE /plans/gold')).status, (await ask('DELETE /plans/gold')).status]).toEqual([204, 404]);
  expect([(await ask('POST /plans', '')).status, (await ask('POST /plans', '#'.repeat(2 ** 21))).status]).toEqual([
    400, 413,
  ]);

  // Late usage has the prices of its own period, and so an invoice in its own currency.
  await use('shop', '2026-01-02', { count: 2 });
  await use('shop', '2026-02-02', { count: 7 });
  expect(brief(await closeAt('2026-03-05'))).toEqual(['shop 2026-02 7 JPY', 'shop 2026-02 2.00 USD']);
});

test('a credit is given once, and goes whole on the next invoice', async () => {
  const { ask, use, closeAt, travel } = await open();
  const credit = { id: 'outage-1', namespace: 'shop', amount: '2.5', reason: 'Outage' };
  expect((await ask('POST /credits', credit)).code).toBe('not_found');
  await use('shop', '2026-01-01');
  await travel('2026-02-02');
  expect(await ask('POST /credits', credit)).toMatchObject({ status: 201, amount: '2.50', currency: 'USD' });
  expect((await ask('POST /credits', { ...credit, amount: '2.50' })).status).toBe(200);
  expect((await ask('POST /credits', { ...credit, amount: '3' })).code).toBe('conflict');
  for (const bad of [{ amount: '0.00' }, { amount: '-1' }, { amount: 1 }, { amount: '0.001' }, { reason: 'a\nb' }]) {
    expect([bad, (await ask('POST /credits', { ...credit, id: 'b', ...bad })).code]).toEqual([bad, 'bad_request']);
  }
  expect((await ask('POST /credits', '{')).code).toBe('bad_request');
  expect(brief(await ask('GET /invoices/draft'))).toEqual([]);
  expect(brief(await closeAt('2026-02-05'))).toEqual(['shop 2026-01 -1.50 USD']);
  expect((await ask('GET /credits')).credits).toMatchObject([{ id: 'outage-1', invoice: 'INV-000001' }]);
});

test('totals that have expired are no refund, also once retention is made longer', async () => {
  const { use, closeAt, tenants } = await open(plan('default'), { usageRetentionMonths: 3 });
  await use('shop', '2026-01-01', { count: 5 });
  await closeAt('2026-02-05');
  await context.database.write((db) => db.deleteFrom('billing_usage').execute());
  await use('shop', '2026-01-01');
  expect(brief(await closeAt('2026-03-05'))).toEqual([]);
  await closeAt('2026-05-05');
  for (const day of ['2026-01-02', '2026-01-03', '2026-02-01']) await use('shop', day);
  const longer = replicaOn(context, { tenants });
  await longer.travel('2026-06-05');
  expect((await longer.ask('POST /invoices/close')).invoices).toMatchObject([{ lines: [{ period: '2026-02' }] }]);
});

test('a purge invoices at once, and the next tenant inherits nothing', async () => {
  const { ask, use, tenants, closeAt, travel } = await open(plan('default', 'freeGbSeconds: 2') + plan('gold'));
  const credit = { id: 'welcome', namespace: 'shop', amount: '1', reason: 'Welcome' };
  tenants.set('shop', { plan: 'gold', customerReference: 'old' });
  await use('shop', '2026-01-31', { count: 4 });
  await travel('2026-02-02');
  await use('shop', '2026-02-01', { count: 9 });
  await ask('POST /credits', credit);
  const [tenant] = tenants.current();
  tenants.delete('shop');
  for (const _repeat of [1, 2]) expect((await ask('POST /purge?namespace=shop')).status).toBe(204);
  const final = await ask('GET /invoices');
  expect(brief(final)).toEqual(['shop 2026-02 9.00 USD', 'shop 2026-01 3.00 USD']);
  expect(final.invoices[0].customerReference).toBe('old');

  // A replica that was behind does not bring the account back.
  await context.database.write((db) => saveAccount(db, { tenant, period: '2026-02', isDeleted: true }));
  await use('shop', '2026-02-01');
  await use('shop', '2026-02-03', { count: 5 });
  expect((await ask('GET /invoices?namespace=shop')).invoices).toEqual([]);
  expect((await ask('GET /invoices/INV-000001?namespace=shop')).status).toBe(404);
  expect((await ask('POST /credits', credit)).status).toBe(201);
  const next = await closeAt('2026-03-05');
  expect(next.invoices).toMatchObject([
    { number: 'INV-000003', period: '2026-02', customerReference: '', total: '2.00' },
  ]);
});

test('the dry run of a purge is refused while a plan is missing, and never invoices or erases', async () => {
  const { ask, use, tenants } = await open();
  tenants.set('shop', { plan: 'glod' });
  await use('shop', '2026-01-01');
  expect((await ask('POST /purge?namespace=shop&dryRun=true')).error).toContain('the plan "glod"');
  tenants.set('shop', {});
  expect((await ask('POST /purge?namespace=shop&dryRun=true')).status).toBe(204);
  expect([amounts(await ask('GET /usage')), brief(await ask('GET /invoices'))]).toEqual([['shop/pay 1.00'], []]);
});

test('the plans file is applied when it changes, and nothing closes while it cannot be', async () => {
  await using directory = await mkdtempDisposable(join(tmpdir(), 'isomer-plans-'));
  const path = join(directory.path, 'plans.yaml');
  const { ask, use, chore, closeAt } = await open('', { variables: { BILLING_PLANS_FILE: path } });
  await use('shop', '2026-01-01');
  await expect(chore('plans-file')).rejects.toThrow(/BILLING_PLANS_FILE.*ENOENT/);
  await writeFile(path, plan('default'));
  await chore('plans-file');
  expect(amounts(await ask('GET /usage'))).toEqual(['shop/pay 1.00']);
  await writeFile(path, plan('default', 'minimumMs: 2s'));
  expect((await closeAt('2026-02-05')).error).toContain('line 4: minimumMs');
  await writeFile(path, plan('default', 'minimumMs: 2000'));
  expect(brief(await closeAt('2026-02-06'))).toEqual(['shop 2026-01 2.00 USD']);
});
