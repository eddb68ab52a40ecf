import * as fc from 'fast-check';
import { createApp } from '../src/api/app.ts';
import { createGate } from '../src/api/gate.ts';
import { createHistory } from '../src/history/index.ts';
import { SeriesReader } from '../src/history/series.ts';
import { EXACT } from '../src/usage/rounding.ts';
import { UsageWriter } from '../src/usage/usage-writer.ts';
import { openContext } from './database.ts';
import { callAt, groupOf } from './records.ts';

const NOW = Date.UTC(2026, 0, 1, 12, 0, 25);
const MINUTE = 60_000;
const context = openContext();
const { database, calendar } = context;
afterAll(() => database.close());

const write = (calls) =>
  database.write((transaction) =>
    new UsageWriter(calendar, () => EXACT).write(transaction, { calls, areCallsBilled: true }),
  );

const call = fc.record({
  agoMs: fc.nat(12 * MINUTE),
  name: fc.constantFrom('pay', 'ship'),
  status: fc.constantFrom(200, 404, 500),
  runMs: fc.oneof(fc.nat(30), fc.nat(900_000), fc.constant(2 ** 32 - 1)),
  isCold: fc.boolean(),
  isLong: fc.boolean(),
});

function expectMeasures(found, calls) {
  expect(found).toMatchObject({
    calls: calls.length,
    errors: calls.filter(({ status }) => status === 500).length,
    coldStarts: calls.filter(({ isCold }) => isCold).length,
  });
  const durations = calls.map(({ runMs }) => runMs + 1).sort((a, b) => a - b);
  for (const percent of [50, 95, 99]) {
    const exact = durations[Math.ceil((durations.length * percent) / 100) - 1];
    if (exact === undefined) expect(found[`p${percent}Ms`]).toBeNull();
    else expect(Math.abs(found[`p${percent}Ms`] - exact)).toBeLessThanOrEqual(exact * 0.05 + 1);
  }
}

test('a series equals a model, also when it takes many requests while time moves on', async () => {
  let run = 0;
  const calls = fc.array(call, { minLength: 20, maxLength: 60 });
  const property = fc.asyncProperty(
    calls,
    fc.constantFrom(undefined, 'pay'),
    fc.boolean(),
    async (made, name, isBusy) => {
      const namespace = `run-${++run}`;
      const groups = made.flatMap(({ agoMs, name, isLong, ...fields }) => {
        const record = callAt(NOW - agoMs, fields);
        const records = isLong
          ? [
              { ...record, isRunning: true },
              { ...record, earlierMs: 0 },
            ]
          : [record];
        return records.map((one) => groupOf([one], { namespace, function: name }));
      });
      await write([...groups, groupOf([callAt(NOW)], { namespace: 'neighbour' })]);

      const reader = new SeriesReader(database, isBusy ? 1500 : undefined);
      const query = { namespace, function: name, stepMs: MINUTE, steps: 10, byFunction: true };
      const wanted = made.filter((one) => (name ?? one.name) === one.name);
      const between = (since, until) => wanted.filter(({ agoMs }) => NOW - agoMs >= since && NOW - agoMs < until);
      let series;
      for (let now = NOW; !series || series.completeSinceMs; now += 7000) {
        expect(now).toBeLessThan(NOW + 6 * MINUTE);
        series = await reader.read(query, now);
        const since = series.completeSinceMs ?? series.points[0].atMs;
        expect(series.points.at(-1).atMs).toBe(now - (now % MINUTE));
        for (const point of series.points)
          expectMeasures(point, between(Math.max(since, point.atMs), point.atMs + MINUTE));
        expectMeasures(series.total, between(since, Infinity));
        for (const row of series.byFunction) {
          expect(row.calls).toBe(between(since, Infinity).filter((one) => one.name === row.function).length);
        }
      }
    },
  );
  await fc.assert(property, { numRuns: 12 });
});

test("a late record shows at once in a quiet range, and in a busy one's when that is read again", async () => {
  const query = { namespace: 'late', stepMs: MINUTE, steps: 60, byFunction: false };
  const add = () => write([groupOf([callAt(NOW - 5 * MINUTE)], { namespace: 'late' })]);
  const [quiet, busy] = [new SeriesReader(database), new SeriesReader(database, 1000)];
  const counts = (now) => Promise.all([quiet, busy].map(async (reader) => (await reader.read(query, now)).total.calls));
  await add();
  expect(await counts(NOW)).toEqual([1, 1]);
  await add();
  expect(await counts(NOW)).toEqual([2, 1]);
  expect(await counts(NOW + 6 * MINUTE)).toEqual([2, 2]);

  await database.write(async (db) => {
    await db.deleteFrom('billing_blocks').where('namespace', '=', 'late').execute();
    await db.insertInto('billing_purges').values({ namespace: 'late', at: NOW }).execute();
  });
  expect(await counts(NOW + 6 * MINUTE)).toEqual([0, 0]);
});

test("a user gets no other namespace's series, however the parameter is spelled", async () => {
  await write([groupOf([callAt(context.clock.now())], { namespace: 'theirs' })]);
  const gate = createGate(async (token, { namespace }) => (namespace === token ? 'allowed' : 'forbidden'));
  const app = createApp([createHistory({ ...context, gate }, 45)], context);
  async function callsFor(token, query) {
    const response = await app.request(`/v1/series?${query}`, { headers: { 'x-isomer-token': token } });
    return (await response.json()).total?.calls ?? response.status;
  }
  expect(await callsFor('theirs', 'namespace=theirs')).toBe(1);
  expect(await callsFor('mine', 'namespace=mine&namespace=theirs')).toBe(0);
  for (const query of ['', 'namespace=theirs', 'n%61mespace=theirs&namespace=mine']) {
    expect(await callsFor('mine', query)).toBe(403);
  }
});

test("one namespace's many series push out only its own", async () => {
  const reader = new SeriesReader(database, 1000);
  const add = () => write(['calm', 'eager'].map((namespace) => groupOf([callAt(NOW - 5 * MINUTE)], { namespace })));
  const count = async (namespace, steps) =>
    (await reader.read({ namespace, stepMs: MINUTE, steps, byFunction: false }, NOW)).total.calls;
  await add();
  await count('calm', 10);
  for (let steps = 10; steps < 80; steps++) await count('eager', steps);
  // What is kept does not see these.
  await add();
  expect([await count('calm', 10), await count('eager', 79), await count('eager', 10)]).toEqual([1, 1, 2]);
});
