import { startOfCall } from '@isomer/protocol/call-id';
import * as fc from 'fast-check';
import { DAY_MS } from '../src/calendar.ts';
import { findActivation, findLogs } from '../src/history/find.ts';
import { searchActivations } from '../src/history/search.ts';
import { claimBatch, findGaps } from '../src/usage/batches.ts';
import { reround } from '../src/usage/reround.ts';
import { createRetention } from '../src/usage/retention.ts';
import { EXACT } from '../src/usage/rounding.ts';
import { readUsage } from '../src/usage/totals.ts';
import { UsageWriter } from '../src/usage/usage-writer.ts';
import { callAt, groupOf, logsOf } from './records.ts';

const START = Date.UTC(2026, 0, 1);

const call = fc.record({
  offset: fc.oneof(fc.nat(5), fc.nat(60_000)),
  name: fc.constantFrom('pay', 'ship'),
  status: fc.constantFrom(200, 404, 500),
  runMs: fc.nat(300),
  isLong: fc.boolean(),
  isBilled: fc.boolean(),
  batches: fc.tuple(fc.nat(29), fc.nat(29)),
});

const search = fc.record({
  function: fc.constantFrom(undefined, 'pay'),
  status: fc.constantFrom(undefined, 'failed', 'succeeded', 'running', { from: 200, to: 299 }),
  since: fc.constantFrom(0, START + 3, START + 20_000),
  until: fc.constantFrom(START + 4, START + 45_000, 2 ** 48 - 1),
  limit: fc.integer({ min: 3, max: 60 }),
});

function isWanted(wanted, { name, status, id }) {
  const byStatus = { failed: status === 500, succeeded: status < 500, running: false }[wanted.status];
  return (
    (wanted.function ?? name) === name &&
    (byStatus ?? (wanted.status === undefined || status === 200)) &&
    startOfCall(id) >= wanted.since &&
    startOfCall(id) < wanted.until
  );
}

async function searchAll(database, wanted) {
  const found = [];
  let cursor;
  do {
    const page = await searchActivations(database, { ...wanted, cursor }, { passed: 1, blocks: 1, records: 1 });
    expect(page.activations.length).toBeLessThanOrEqual(wanted.limit);
    found.push(...page.activations);
    cursor = page.next;
  } while (cursor);
  return found;
}

/** Calls, long ones in two parts, spread over batches that come in any order and more than once. */
export async function checkHistory({ database, calendar }, numRuns) {
  const writer = new UsageWriter(calendar, () => EXACT);
  const calls = fc.array(call, { minLength: 40, maxLength: 120, size: 'max' });
  const order = fc.shuffledSubarray([...Array(30).keys(), 0, 7, 29], { minLength: 33 });
  let run = 0;
  const property = fc.asyncProperty(calls, order, fc.array(search, { minLength: 4 }), async (made, sent, searches) => {
    const namespace = `run-${++run}`;
    const batches = Array.from({ length: 30 }, () => []);
    const model = made.map(({ offset, name, status, runMs, isLong, isBilled, batches: [one, other] }) => {
      const record = callAt(START + offset, { status, runMs, isBilled, earlierMs: isLong ? runMs >> 1 : undefined });
      const early = {
        ...record,
        status: 200,
        runMs: runMs >> 1,
        earlierMs: undefined,
        isBilled: true,
        isRunning: true,
      };
      batches[one].push(groupOf([record], { namespace, function: name }));
      if (isLong) batches[other].push(groupOf([early], { namespace, function: name }));
      return { ...record, name };
    });
    for (const index of sent) {
      await database.write(async (transaction) => {
        if (!(await claimBatch(transaction, { spool: namespace, sequence: index + 1 }, START))) return;
        await writer.write(transaction, { calls: batches[index], areCallsBilled: true });
      });
    }
    expect(await database.read(findGaps)).toEqual([]);

    model.sort((a, b) => (a.id < b.id ? 1 : -1));
    const facts = ({ id, status, runMs }) => ({ id, status, runMs });
    for (const wanted of searches) {
      const found = await searchAll(database, { ...wanted, namespace });
      expect(found.map(facts)).toEqual(model.filter((one) => isWanted(wanted, one)).map(facts));
    }
    for (const one of model.slice(0, 10)) {
      expect(await database.read((db) => findActivation(db, one.id))).toMatchObject({ ...facts(one), namespace });
      expect(await database.read((db) => findActivation(db, one.id, 'other'))).toBeUndefined();
    }

    const filter = { namespace, from: '2025-12-01', to: '2026-01-31' };
    await reround(database, filter, () => ({ stepMs: 100, minimumMs: 200 }));
    const billed = model.filter(({ isBilled }) => isBilled);
    const rows = await database.read((db) => readUsage(db, filter));
    const total = (field) => Number(rows.reduce((sum, row) => sum + row[field], 0n));
    expect(total('calls')).toBe(billed.length);
    expect(total('mbMs')).toBe(billed.reduce((sum, { runMs }) => sum + 128 * (runMs > 200 ? 300 : 200), 0));
  });
  await fc.assert(property, { numRuns });
}

/** More blocks than one query lists: a function's own, and those that one long call adds to a single moment. */
export async function checkLongScans({ database, calendar }) {
  const many = (make) => Array.from({ length: 520 }, (_, index) => make(index + 1));
  const [rare, long] = [callAt(START, { status: 500 }), callAt(START + 1, { isRunning: true })];
  const calls = [
    groupOf([rare], { function: 'rare', trigger: 'queue' }),
    ...many((runMs) => groupOf([{ ...long, runMs, earlierMs: runMs - 1 }])),
    ...many((offset) => groupOf([callAt(START + 10 + offset)])),
  ];
  const writer = new UsageWriter(calendar, () => EXACT);
  await database.write((transaction) => writer.write(transaction, { calls, areCallsBilled: true }));

  const always = { since: 0, until: 2 ** 48 - 1, limit: 5 };
  for (const filter of [{ namespace: 'shop', trigger: 'queue' }, { function: 'rare' }, { status: 'failed' }]) {
    const first = await searchActivations(database, { ...always, ...filter }, { passed: 1, blocks: 99, records: 99 });
    expect(first).toEqual({ activations: [], next: expect.any(String) });
    expect(await searchAll(database, { ...always, ...filter })).toMatchObject([{ id: rare.id }]);
  }

  const sizes = [];
  const plugin = {
    transformQuery: ({ node }) => node,
    async transformResult({ result }) {
      sizes.push(result.rows.filter(({ records }) => records).length);
      return result;
    },
  };
  expect(await database.read((db) => findActivation(db.withPlugin(plugin), long.id))).toMatchObject({ runMs: 520 });
  expect(Math.max(...sizes)).toBe(50);
}

export async function checkRetention(context) {
  const now = context.clock.now();
  const calls = [100, 20, 5].map((days) => callAt(now - days * DAY_MS));
  const usage = { calls: [groupOf(calls)], logs: calls.map(({ id }) => logsOf(id, 1)), areCallsBilled: true };
  await context.database.write((transaction) =>
    new UsageWriter(context.calendar, () => EXACT).write(transaction, usage),
  );
  const totals = () => context.database.read((db) => readUsage(db, { from: '2000-01-01', to: '2100-01-01' }));
  async function keptWith(openDay) {
    const terms = { historyDays: 30, logDays: 10, usageMonths: 2, firstOpenDay: async () => openDay };
    await createRetention({ ...context, ...terms }).chores[0].run(new AbortController().signal);
    const count = async (find) =>
      (await Promise.all(calls.map(({ id }) => context.database.read((db) => find(db, id))))).filter(Boolean).length;
    return { calls: await count(findActivation), logs: await count(findLogs), days: (await totals()).length };
  }
  expect(await keptWith('2025-09-01')).toEqual({ calls: 3, logs: 1, days: 3 });
  expect(await keptWith(undefined)).toEqual({ calls: 2, logs: 1, days: 2 });
}
