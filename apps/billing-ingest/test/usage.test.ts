import { DatabaseSync } from 'node:sqlite';
import { jest } from '@jest/globals';
import { createApp } from '../src/api/app.ts';
import { createGate } from '../src/api/gate.ts';
import { MAX_READS_AT_ONCE } from '../src/api/read-limit.ts';
import { Calendar, DAY_MS, daysOf } from '../src/calendar.ts';
import { findActivation, findLogs } from '../src/history/find.ts';
import { createHistory } from '../src/history/index.ts';
import { searchActivations } from '../src/history/search.ts';
import { createStatus } from '../src/status.ts';
import { claimBatch, findGaps } from '../src/usage/batches.ts';
import { reround } from '../src/usage/reround.ts';
import { EXACT } from '../src/usage/rounding.ts';
import { readUsage } from '../src/usage/totals.ts';
import { UsageWriter } from '../src/usage/usage-writer.ts';
import { openContext } from './database.ts';
import { checkHistory, checkLongScans, checkRetention } from './history-model.ts';
import { callAt, groupOf, logsOf } from './records.ts';

const ALWAYS = { from: '2000-01-01', to: '2100-01-01' };
let context;
beforeEach(() => {
  context = openContext({ timeZone: 'Asia/Kathmandu' });
});
afterEach(() => context.database.close());

const write = (usage) =>
  context.database.write((transaction) =>
    new UsageWriter(context.calendar, () => EXACT).write(transaction, { calls: [], areCallsBilled: true, ...usage }),
  );
const usage = () => context.database.read((db) => readUsage(db, ALWAYS));

test('history and totals equal a model, however batches arrive and whatever rounding they were stored under', () =>
  checkHistory(context, 8));

test('no query of history reads more than a page, whatever it looks for', () => checkLongScans(context));

test("SQLite finds a function's blocks without reading those of its neighbours", async () => {
  await write({ calls: [groupOf([callAt(context.clock.now())])] });
  const prepare = jest.spyOn(DatabaseSync.prototype, 'prepare');
  await searchActivations(context.database, { namespace: 'shop', function: 'pay', since: 0, until: 2 ** 47, limit: 1 });
  await reround(context.database, ALWAYS, () => ({ stepMs: 100, minimumMs: 0 }));
  const [sqlite] = prepare.mock.contexts;
  const queries = new Set(prepare.mock.calls.flat().filter((text) => /"billing_blocks".*"function" =/.test(text)));
  prepare.mockRestore();
  const plans = [...queries].map((text) => sqlite.prepare(`explain query plan ${text}`).get().detail);
  expect(plans).toEqual(Array(2).fill(expect.stringContaining('billing_blocks_by_function')));
});

test('a namespace that asks for too much history at once is refused, and no other', async () => {
  const app = createApp([createHistory({ ...context, gate: createGate(async () => 'allowed') }, 45)], context);
  const ask = async (namespace) =>
    (await app.request(`/v1/activations?namespace=${namespace}`, { headers: { 'x-isomer-token': 'a' } })).status;
  const statuses = await Promise.all([...Array(MAX_READS_AT_ONCE + 1).fill('shop'), 'blog'].map(ask));
  expect(statuses).toEqual([...Array(MAX_READS_AT_ONCE).fill(200), 429, 200]);
  expect(await ask('shop')).toBe(200);
});

test('days follow the time zone, daylight saving included', () => {
  const berlin = new Calendar('Europe/Berlin');
  expect(berlin.dayAt(Date.parse('2026-02-28T22:59:59.999Z'))).toBe('2026-02-28');
  expect(berlin.dayAt(Date.parse('2026-02-28T23:00:00Z'))).toBe('2026-03-01');
  expect(berlin.periodAt(Date.parse('2026-03-31T22:00:00Z'))).toBe('2026-04');
  expect(daysOf('2028-02')).toEqual({ from: '2028-02-01', to: '2028-02-29' });
});

test('one batch that spans midnight is counted on both days', async () => {
  const midnight = Date.parse('2026-01-31T18:15:00Z');
  await write({
    calls: [groupOf([callAt(midnight - 1), callAt(midnight), callAt(midnight - 2)])],
    warm: [{ namespace: 'shop', function: 'pay', at: midnight, instanceMs: 1000, memoryMb: 64 }],
  });
  expect(await usage()).toMatchObject([
    { day: '2026-01-31', calls: 2n, mbMs: 7680n, warmMbMs: 0n },
    { day: '2026-02-01', calls: 1n, mbMs: 3840n, warmMs: 1000n, warmMbMs: 64_000n },
  ]);
});

test('where another source is billed, calls are unbilled history and kept-warm time is free', async () => {
  const call = callAt(context.clock.now());
  const warm = [{ namespace: 'shop', function: 'pay', at: context.clock.now(), instanceMs: 1000, memoryMb: 64 }];
  await write({ calls: [groupOf([call])], warm, areCallsBilled: false });
  expect(await usage()).toEqual([]);
  expect(await context.database.read((db) => findActivation(db, call.id))).toMatchObject({ billed: false });
});

test('batches that have not come are gaps until they do', async () => {
  const claim = (sequence) => context.database.write((db) => claimBatch(db, { spool: 'a', sequence }, 0));
  const gaps = async () => (await context.database.read(findGaps)).map(({ from, to }) => [from, to]).sort();
  for (const sequence of [3, 4, 8]) await claim(sequence);
  expect(await gaps()).toEqual([
    [1, 2],
    [5, 7],
  ]);
  for (const sequence of [6, 5, 7, 1]) expect(await claim(sequence)).toBe(true);
  expect(await gaps()).toEqual([[2, 2]]);
  for (const sequence of [1, 3, 6, 8]) expect(await claim(sequence)).toBe(false);
});

test('a gap leaves the status two weeks after its spool last sent, and repeats are still known', async () => {
  const { database, clock } = context;
  const claim = () => database.write((db) => claimBatch(db, { spool: 'a', sequence: 2 }, clock.now()));
  const { routes } = createStatus({ ...context, gate: { operator() {} }, source: 'router', parts: [] });
  const gaps = async () => (await (await routes.request('/v1/status')).json()).gaps;
  await claim();
  await clock.advance(14 * DAY_MS);
  expect(await gaps()).toHaveLength(1);
  await clock.advance(1);
  expect([await gaps(), await claim()]).toEqual([[], false]);
});

test("the longest copy of a call's lines is kept, and only for its own namespace", async () => {
  const { id } = callAt(context.clock.now());
  await write({ logs: [logsOf(id, 3), logsOf(id, 1)] });
  await write({ logs: [logsOf(id, 2)] });
  await write({ logs: [logsOf(id, 9, 'other')] });
  expect((await context.database.read((db) => findLogs(db, id, 'shop'))).lines).toEqual(logsOf(id, 3).lines);
  expect(await context.database.read((db) => findLogs(db, id, 'other'))).toBeUndefined();
});

test('retention removes what is old, but not while its period is open', () => checkRetention(context));
