import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { User } from './cli-support.ts';

const user = new User({ resident: true });

const TILL = `module.exports = async ({ request: { query } }) => {
  console.log('order ' + query.order);
  if (query.order === 'bad') throw new Error('out of stock');
  return { status: 200, body: 'paid' };
};`;
/** A call costs 1.00, whatever it runs for. */
const PLAN = 'name: pro\r\ncurrency: EUR\r\nperMillionCalls: 1000000\r\n';

const exits = (code: number, message: string) => ({ code, stderr: expect.stringContaining(message) });
const fileIn = (...path: string[]) => readFileSync(join(user.folder, ...path), 'utf8');

// Most of the time goes on starting commands, so those that can run side by side do.
jest.setTimeout(120_000);

let url: string;
beforeAll(async () => {
  await user.up();
  user.write({ 'till.js': TILL, 'plan.yaml': Buffer.from(`\ufeff${PLAN}`, 'utf16le') });
  expect(await user.ok('plan apply -f plan.yaml')).toBe("plan 'pro' created");
  await user.ok('tenant enable acme --plan pro --customer-reference ==C1');
  url = await user.ok('deploy till.js -n acme');
});
afterAll(() => user.leave());

async function order(name: string): Promise<string> {
  const response = await fetch(`${url}?order=${name}`);
  await response.text();
  return String(response.headers.get('x-isomer-call-id'));
}

test('calls are found by id as soon as they end, in any namespace, each with its own lines', async () => {
  const [good, bad] = [await order('one'), await order('bad'), await order('two')];
  const [failure, lines] = await Promise.all([
    user.ok(['activation', 'get', ` ${bad.toUpperCase()} `]),
    user.ok(`activation logs ${good}`),
  ]);
  expect(failure).toMatch(/Namespace: +acme\n.*Outcome: +failed\n.*order bad.*out of stock/s);
  expect(failure).not.toMatch(/order (one|two)/);
  expect(lines).toBe('order one');
  expect(await user.json('activation list till -A --status 5xx --since 1h')).toMatchObject([{ id: bad }]);
});

test('usage and a credit come to the draft invoice, and to the export', async () => {
  await eventually(async () => {
    expect((await user.json('usage -A')).filter(({ calls }: { calls: number }) => calls > 0)).toMatchObject([
      { namespace: 'acme', function: 'till', calls: 3, gbSeconds: expect.any(Number), amount: '3.00' },
    ]);
  });
  const credit = 'credit add acme --amount 5 --reason @sorry --id ticket-1';
  await Promise.all([user.ok(credit), user.ok(credit)]);
  const [draft, invoices, inUse, folder, past] = await Promise.all([
    user.ok('invoice draft -n acme -o csv'),
    user.json('invoice -n acme'),
    user.run('plan delete pro'),
    user.ok('tenant export acme'),
    user.run('invoice draft -n acme --period 2020-01'),
  ]);
  const rows = draft.split('\r\n').slice(1);
  expect(rows.map((row) => row.split(',').at(-1)).filter((amount) => Number(amount) !== 0)).toEqual(['3.00', '-5.00']);
  expect(rows[0]).toContain(",acme,'==C1,pro,");
  expect(invoices).toEqual([]);
  expect(past).toMatchObject(exits(0, 'isomer invoice list --period 2020-01 -n acme'));
  expect(inUse).toMatchObject(exits(1, 'in use'));
  expect(JSON.parse(fileIn(folder, 'usage.json')).at(-1).rows).toContainEqual(expect.objectContaining({ calls: 3 }));
});

test("a gateway's bad entry is reported, stays after a replay, and can be discarded", async () => {
  const { ingestUrl } = await user.json('status');
  const headers = { authorization: `Bearer ${fileIn('.isomer', 'ingest-token').trim()}` };
  expect((await fetch(ingestUrl, { method: 'POST', headers, body: '{"path":' })).ok).toBe(true);
  const [[{ id }], check] = await Promise.all([user.json('billing quarantine list'), user.ok('check')]);
  expect(check).toMatch(/^warning +billing-ingest +.*quarantine/m);
  const [replay, reconciled] = await Promise.all([
    user.run(`billing quarantine replay ${id}`),
    user.json('billing reconcile -n acme --since 2m'),
  ]);
  expect(replay).toMatchObject(exits(1, 'stays in quarantine'));
  expect(reconciled.totals).toEqual({ both: 0, routerOnly: 3, gatewayOnly: 0 });
  expect(await user.ok(`billing quarantine discard ${id}`)).toBe('discarded 1 entry');
});
