// What a standalone platform cannot quickly be made to do: a tenant's credentials, old invoices, late or lost answers.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { mintCallId } from '@isomer/protocol/call-id';
import { listen } from '@isomer/service';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { MAX_PAGES } from '../src/billing/pages.ts';
import { exportBilling } from '../src/export/billing.ts';
import { listOf, startMockCluster } from './mock-cluster.ts';
import { folderWith } from './support.ts';

const overBudget = {
  apiVersion: 'fission.io/v1',
  kind: 'FissionTenant',
  metadata: { name: 'acme', resourceVersion: '1', generation: 1 },
  spec: { namespace: 'acme', billing: { budget: { amount: '10', suspend: true } } },
  status: { budget: { period: '2026-01', amount: '10', alertedAt: 100, exhausted: true } },
};

let cluster;
let billing;
let published;
let asked;
let answer;

beforeAll(async () => {
  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams } = new URL(request.url, 'http://billing');
    asked.push({ method: request.method, path, query: Object.fromEntries(searchParams), sent: await text(request) });
    const reply = answer(asked.at(-1), asked.length);
    if (reply === 'hang up') response.destroy();
    else if (typeof reply === 'number') response.writeHead(reply).end(JSON.stringify({ error: 'No.' }));
    else response.end(JSON.stringify(reply));
  });
  billing = await listen(server, { host: '127.0.0.1', port: 0 });
  cluster = await startMockCluster(({ path }) => {
    if (path.endsWith('/isomer-endpoints')) return { data: published };
    if (path.endsWith('/fissiontenants')) return listOf([overBudget]);
    return path.endsWith('/fissiontenants/acme') ? overBudget : undefined;
  });
});
afterAll(() => Promise.all([cluster.close(), billing.close(0)]));

/** The context's namespace is `acme`. One server stands in for billing and the executor. */
function run(line, given, { billingUrl = billing.url } = {}) {
  [asked, answer] = [[], given];
  published = { routerUrl: billing.url, executorUrl: billing.url, tenantsUrl: billing.url, billingUrl };
  return cluster.run(line);
}

const asTenant = (reply) => (request) => (request.query.namespace === 'acme' ? reply : 403);

test('a platform without billing says so', async () => {
  const without = { billingUrl: '' };
  expect(await run('usage', undefined, without)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/has no billing.*billing\.enabled/),
  });
  expect(JSON.parse((await run('status -o json', undefined, without)).stdout).ingestUrl).toBeNull();
  expect(JSON.parse((await run('status -o json')).stdout).ingestUrl).toBe(`${billing.url}/ingest`);
}, 60_000);

test("usage is summed exactly for each currency, and a tenant's -A is refused", async () => {
  const row = (amount, currency) => ({ namespace: 'acme', function: 'f', calls: 1, gbSeconds: 0.5, amount, currency });
  const rows = [row('0.10', 'EUR'), row('9007199254740.20', 'EUR'), row('7', 'JPY'), row('0', '')];
  const usage = asTenant({ from: '2026-01-01', to: '2026-01-31', timeZone: 'UTC', rows });
  expect((await run('usage', usage)).stderr).toContain('9007199254740.30 EUR and 7 JPY');
  expect(await run('usage -A', usage)).toMatchObject({ code: 1, stderr: expect.stringContaining('Leave out -A') });
});

const invoice = {
  ...{ number: 'INV-7', issuedAt: '2026-02-04T00:00:00Z', namespace: 'acme', tenant: 'acme', plan: 'pro' },
  ...{ customerReference: '=A1\x1b[2J\nTotal: 0', period: '2026-01', timeZone: 'UTC', currency: 'EUR', total: '-5.00' },
  lines: [{ kind: 'credit', description: '@sorry, really', period: '2025-12', amount: '-5.00' }],
};

test("a tenant gets its invoice, and users' text in it is only text", async () => {
  const { stdout } = await run('invoice get INV-7', asTenant(invoice));
  expect(stdout).toContain('=A1\\x1b[2J\\nTotal: 0');
  expect(stdout).toMatch(/Total without tax: +-5.00 EUR\n$/);
  expect((await run('invoice get INV-7 -o csv', asTenant(invoice))).stdout).toBe(
    'number,issuedAt,namespace,tenant,customerReference,plan,period,currency,' +
      'kind,description,usagePeriod,quantity,unit,unitPrice,amount\r\n' +
      `INV-7,2026-02-04T00:00:00Z,acme,acme,"'=A1\\x1b[2J\nTotal: 0",pro,2026-01,EUR,` +
      `credit,"'@sorry, really",2025-12,,,,-5.00\r\n`,
  );
  await run('invoice get INV-7 -n other', asTenant(invoice));
  expect(asked.map(({ query }) => query)).toEqual([{ namespace: 'other' }]);
});

test.each(['invoice -o=json -A', 'invoice -A list -o json'])('%s lists every page', async (line) => {
  const { stdout } = await run(line, ({ query }) => ({
    invoices: [invoice],
    next: query.before ? undefined : 'INV-7',
  }));
  expect(JSON.parse(stdout)).toEqual([invoice, invoice]);
  expect(asked[1].query).toEqual({ limit: '1000', before: 'INV-7' });
});

test('a credit whose answer is lost can be repeated under its id', async () => {
  const { code, stderr } = await run('credit add acme --amount 5 --reason outage', () => 'hang up');
  expect([code, asked.length]).toEqual([1, 1]);
  expect(stderr).toContain(`again with --id ${JSON.parse(asked[0].sent).id},`);
});

test('a search goes on past empty pages, up to a bound', async () => {
  const sparse = (_, page) => ({ activations: page % 2 ? [] : [{ id: page }], next: `c${page}` });
  const found = await run('activation list --limit 2 -o json', sparse);
  expect(JSON.parse(found.stdout)).toEqual([{ id: 2 }, { id: 4 }]);
  expect(asked.at(-1).query).toEqual({ namespace: 'acme', limit: '1', cursor: 'c3' });
  const { stderr } = await run('activation list', (_, page) => ({ activations: [], next: `c${page}` }));
  expect(stderr).toContain(`go on with --cursor c${MAX_PAGES}.`);
}, 60_000);

const callAt = (at, outcome) => ({
  ...{ id: mintCallId(at), namespace: 'shop', function: 'pay', version: 'v', trigger: 'http' },
  ...{ waitMs: 0, runMs: 1, status: outcome === 'failed' ? 500 : 200, outcome },
});

test("a fresh call's record and lines are waited for, and an old one's are not", async () => {
  const call = callAt(Date.now(), 'failed');
  const stored = { instance: 'i', omitted: 2, lines: [{ text: '\x1b[31mboom\x1b[0m\x07' }] };
  const late = ({ path }, count) => (count === 3 ? call : count > 5 && path.includes(call.id) ? stored : 404);
  const { stdout } = await run(['activation', 'get', ` ${call.id.toUpperCase().replace('-', '- ')}\n`], late);
  expect(stdout).toMatch(/Namespace: +shop\n.*the first 2 lines.*\nboom\\x07\n$/s);
  expect(await run(`activation get ${mintCallId(1e12)}`, () => 404)).toMatchObject({ code: 1 });
  expect(asked).toHaveLength(1);
});

test('a call whose lines are gone with its function says why there are none', async () => {
  const call = callAt(1e12, 'succeeded');
  const gone = await run(`activation logs ${call.id}`, (_, count) => (count === 1 ? call : 404));
  expect(gone).toEqual({ code: 0, stdout: '', stderr: expect.stringContaining("Only a failed call's are stored") });
  expect(asked[1]).toMatchObject({ path: '/v1/namespaces/shop/functions/pay/logs', query: { callId: call.id } });
});

test('reconcile says when a mismatch may only be late', async () => {
  const totals = { both: 0, routerOnly: 1, gatewayOnly: 0 };
  const found = () => ({ totals, rows: [], examples: { routerOnly: [], gatewayOnly: [] } });
  expect((await run('billing reconcile --since 5m', found)).stderr).toContain('on their way');
  expect((await run('billing reconcile --since 1h --until 5m', found)).stderr).not.toContain('on their way');
});

test('billing status names problems, gaps and the quarantine', async () => {
  const gaps = [{ spool: 's1', from: 3, to: 5, lastSeenAt: '2026-01-02T00:00:00Z' }];
  const { stdout } = await run('billing status', () => ({ gaps, quarantined: 2, problems: ['No plan "x".'] }));
  expect(stdout).toMatch(/- No plan "x".\n- .*quarantine: 2.*\n- Batches 3 to 5 of spool s1 are missing/);
});

test('a tenant that its budget holds is shown so, and resume says why it stays', async () => {
  expect((await run('tenant list')).stdout).toContain('suspended (budget)');
  const reason = 'it has used up its budget of 10 for 2026-01';
  expect((await run('tenant status acme', () => [])).stdout).toContain(reason);
  expect(await run('tenant resume acme')).toMatchObject({ code: 1, stderr: expect.stringContaining(reason) });
});

test('an export has the usage of months that lie behind idle ones', async () => {
  const used = ['2022-02', '2025-12'];
  asked = [];
  answer = ({ path, query: { period = '2026-03', from = `${period}-01`, to = `${period}-28` } }) =>
    path === '/v1/invoices' ? { invoices: [invoice] } : { from, rows: used.filter((m) => from <= `${m}-15` && m < to) };
  const target = { namespace: 'acme', addressOf: async () => billing, client: { bearerToken: async () => 'mine' } };
  const folder = folderWith();
  expect(await exportBilling(target, folder)).toEqual({ usageMonths: 2, invoices: 1 });
  const saved = JSON.parse(readFileSync(join(folder, 'usage.json'), 'utf8'));
  expect(saved.map(({ from }) => from)).toEqual(['2022-02-01', '2025-12-01']);
});
