import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { readMoment } from '../src/billing/flags.ts';
import { toCsv } from '../src/output/csv.ts';
import { printable } from '../src/output/printable.ts';
import { applyTenantFlags } from '../src/tenants/flags.ts';
import { isomer } from './support.ts';

/** RFC 4180's grammar, which must take up the whole text. */
function readCsv(text) {
  const rows = [[]];
  let read = 0;
  for (const [all, quoted, bare, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^",\r\n]*))(,|\r\n)/gy)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? bare);
    if (end !== ',') rows.push([]);
    read += all.length;
  }
  expect(read).toBe(text.length);
  return rows.slice(0, -1);
}

test.each([
  ['=1+1', "'=1+1"],
  ['@SUM(A1)', "'@SUM(A1)"],
  ['+49 30', `"'+49 30"`],
  ['-2+3', "'-2+3"],
  [' =A1', `"' =A1"`],
  ['\t=A1', `"\t'=A1"`],
  ['a;=A1', `"a;'=A1"`],
  ['\r=A1', '\\x0d=A1'],
  ['\x1b[2J', '\\x1b[2J'],
  ['say "hi", twice', '"say ""hi"", twice"'],
  ['my-function', 'my-function'],
  ['-12.50', '-12.50'],
  [-3, '-3'],
  [false, 'false'],
  [undefined, ''],
])('in CSV, %j is %s', (cell, written) => {
  expect(toCsv(['a', 'b'], [{ a: cell, b: 0 }])).toBe(`a,b\r\n${written},0\r\n`);
});

test('any text reads back from CSV but for apostrophes, and starts no formula under any separator', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'=+-@",; \t\r\n\x1b\u202eA.é'), maxLength: 8 });
  await fc.assert(
    fc.property(fc.array(fc.record({ a: text, b: text }), { maxLength: 3 }), (rows) => {
      const csv = toCsv(['a', 'b'], rows);
      const cells = readCsv(csv).slice(1);
      const bare = cells.map((row) => row.map((cell) => cell.replaceAll("'", '')));
      expect(bare).toEqual(rows.map(({ a, b }) => [printable(a), printable(b)]));
      const pieces = [...cells.flat(), ...csv.split(/[;\t\n]/)];
      expect(pieces.filter((piece) => /^[ "]*[=+@-]/.test(piece))).toEqual([]);
    }),
    { seed: 7, numRuns: 300 },
  );
});

const NOW = Date.parse('2026-03-10T12:00:00Z');

test.each([
  ['90m', Date.parse('2026-03-10T10:30:00Z')],
  ['7d', Date.parse('2026-03-03T12:00:00Z')],
  ['1d12h', Date.parse('2026-03-09T00:00:00Z')],
  ['99999d', 0],
  ['2026-01-31t09:00:00.5z', Date.parse('2026-01-31T09:00:00.500Z')],
  ['2026-01-31 09:00 +02:00', Date.parse('2026-01-31T07:00:00Z')],
  ['2026-01-31', new Date(2026, 0, 31).getTime()],
  ...['2026-02-30', '2026-01-31T25:00', '2026', '-1h', '1w', 'yesterday'].map((text) => [text, undefined]),
])('the moment %s', (text, at) => {
  expect(readMoment(text, NOW)).toBe(at);
});

test.each([
  ['usage --period 2026-13', 'a month such as'],
  ['usage --period 2026-01 --to 2026-01-02', 'do not go together'],
  ['usage --from 2026-01-03 --to 2026-01-02', '--from is after --to'],
  ['usage --function=', "a function's name"],
  ['invoice INV-1', 'It takes list, get, draft, close'],
  ['invoice close -n acme', 'Leave out -n'],
  ['invoice close --fns acme', 'Leave out -n'],
  ['credit add acme --envns shop --amount 5 --reason x', 'Give only one of them'],
  ['credit add --amount 5 --reason x', 'Which tenant?'],
  ['credit add acme --amount 5,50 --reason x', 'no sign, currency or comma'],
  ['activation get asyncinv/0f3a', '--request-id'],
  ['activation list --since 1h --until 2h', '--since is after --until'],
  ['billing quarantine discard', 'Which entries?'],
  ['billing quarantine discard --id= --all', 'Expected some text'],
  ['billing quarantine discard --all -n acme', 'not divided by namespace'],
  ['billing quarantine discard --all --fns acme', 'not divided by namespace'],
  ['billing quarantine replay --all --bill-to a/b', 'for one entry'],
])('%s is refused before any platform is asked', async (line, said) => {
  expect(await isomer(line)).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(said) });
});

test("a tenant's billing changes only where the flags say", () => {
  const tenant = { spec: { namespace: 'acme' } };
  const after = (flags) => {
    applyTenantFlags(tenant, flags);
    return tenant.spec.billing;
  };
  expect(after({})).toBeUndefined();
  expect(() => after({ 'budget-suspend': true })).toThrow('needs a budget');
  after({ plan: 'pro', budget: '10', 'budget-suspend': true, 'budget-alert-at': [50] });
  expect(after({ budget: '20', 'budget-alert-at': [], 'customer-reference': 'C-1' })).toEqual({
    plan: 'pro',
    customerReference: 'C-1',
    budget: { amount: '20', suspend: true },
  });
  expect(after({ budget: null, plan: '' })).toEqual({ customerReference: 'C-1' });
  expect(after({ 'customer-reference': '' })).toBeUndefined();
});
