import { METHODS } from 'node:http';
import { ManualClock } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Hono } from 'hono';
import { IDLE_SERIES_MS, MAX_SERIES } from '../src/bounded-series.ts';
import { SAMPLES_PER_TURN } from '../src/exposition.ts';
import { MAX_PATHS, MAX_STATUSES } from '../src/http-metrics.ts';
import {
  BoundedCounter,
  collect,
  createHealthApi,
  Distribution,
  Histogram,
  HttpMetrics,
  Registry,
  single,
} from '../src/index.ts';

const samplesOf = async (registry: Registry) =>
  (await registry.metrics()).split('\n').filter((line) => /^\w/.test(line));

test('samples are read at scrape time, from every source of a family, with labels escaped', async () => {
  const registry = new Registry();
  const family = { name: 'calls_total', help: 'Calls', type: 'counter' } as const;
  let calls = 0;
  collect(registry, family, () => [{ labels: { by: 'a' }, value: calls }]);
  collect(registry, family, () => [{ labels: { by: '"b"\n' }, value: 1 }]);
  calls = 7;
  expect(await samplesOf(registry)).toEqual(['calls_total{by="a"} 7', 'calls_total{by="\\"b\\"\\n"} 1']);
  expect((await registry.metrics()).match(/# TYPE calls_total counter/g)).toHaveLength(1);
});

test("a distribution reads exactly as prom-client's histogram does", async () => {
  const values = fc.array(fc.oneof(fc.constantFrom(0.005, 1, 10), fc.double({ min: 0, max: 20, noNaN: true })));
  await fc.assert(
    fc.asyncProperty(values, async (values) => {
      const [ours, theirs] = [new Registry(), new Registry()];
      const distribution = new Distribution();
      collect(ours, { name: 'seconds', help: 'Time', type: 'histogram' }, () => distribution.samples({}));
      const histogram = new Histogram({ name: 'seconds', help: 'Time', registers: [theirs] });
      for (const value of values) for (const target of [distribution, histogram]) target.observe(value);
      expect(await ours.metrics()).toBe(await theirs.metrics());
    }),
  );
});

test('requests are counted by pattern, never by the path that was sent', async () => {
  const registry = new Registry();
  const metrics = new HttpMetrics(registry, 'storage');
  const app = new Hono()
    .use(metrics.middleware())
    .get('/items/:id', (c) => c.text('ok'))
    .get('/broken', () => Promise.reject(new Error('oops')))
    .get('/inside', async (c) => c.json(await samplesOf(registry)))
    .onError((_, c) => c.body(null, 500));
  for (const path of ['/items/1', '/items/2', '/broken', '/random-1', '/random-2']) await app.request(path);

  expect(await (await app.request('/inside')).json()).toEqual(
    expect.arrayContaining([
      'http_requests_total{path="/items/:id",method="GET",server="storage",code="200"} 2',
      'http_requests_total{path="/broken",method="GET",server="storage",code="500"} 1',
      'http_requests_total{path="<not found>",method="GET",server="storage",code="404"} 2',
      'http_requests_duration_seconds_count{path="/items/:id",method="GET",server="storage"} 2',
      'http_requests_in_flight{path="/broken",method="GET",server="storage"} 0',
      'http_requests_in_flight{path="/inside",method="GET",server="storage"} 1',
    ]),
  );
  metrics.forget('/items/:id');
  expect(await registry.metrics()).not.toContain('/items');
});

test('health does not depend on readiness', async () => {
  let ready = false;
  const api = createHealthApi({ registry: new Registry(), ready: () => ready });
  const statuses = () => Promise.all(['/healthz', '/readyz'].map(async (path) => (await api.request(path)).status));
  expect(await statuses()).toEqual([200, 503]);
  ready = true;
  expect(await statuses()).toEqual([200, 200]);
  expect((await api.request('/metrics')).headers.get('content-type')).toMatch(/^text\/plain; version=0\.0\.4/);
});

const scrape = (registry) => createHealthApi({ registry, ready: () => true }).request('/metrics');
const linesIn = (text) => text.split('\n').filter(Boolean).sort();

test("a scrape has exactly the lines of prom-client's own text", async () => {
  const value = fc.oneof(fc.double(), fc.integer());
  const samples = fc.array(
    fc.record({
      labels: fc.record({ a: fc.string({ unit: fc.constantFrom('\\', '"', '\n', 'é', 'n') }) }, { requiredKeys: [] }),
      value,
    }),
  );
  await fc.assert(
    fc.asyncProperty(samples, async (samples) => {
      const registry = new Registry();
      collect(registry, { name: 'level', help: 'Level', type: 'gauge' }, () => samples);
      collect(registry, { name: 'seconds', help: 'Time', type: 'histogram' }, () =>
        samples.flatMap(({ labels }) => new Distribution([1]).samples(labels)),
      );
      new Histogram({ name: 'theirs', help: 'Time', registers: [registry] }).observe(1);
      // Its "Nan" is not how the format spells it.
      expect(linesIn(await (await scrape(registry)).text())).toEqual(
        linesIn((await registry.metrics()).replaceAll(' Nan', ' NaN')),
      );
    }),
  );
});

test('a scrape of a large family lets the event loop turn', async () => {
  const registry = new Registry();
  const readInTurn = [0];
  collect(registry, { name: 'level', help: 'Level', type: 'gauge' }, function* () {
    for (let value = 0; value < 10 * SAMPLES_PER_TURN; value++) {
      if (readInTurn[readInTurn.length - 1]++ === 0) setImmediate(() => readInTurn.push(0));
      yield { labels: { value: String(value) }, value };
    }
  });
  await (await scrape(registry)).text();
  expect(readInTurn.length).toBeGreaterThanOrEqual(10);
  expect(Math.max(...readInTurn)).toBeLessThanOrEqual(SAMPLES_PER_TURN);
});

test("a leader's samples end with its term", async () => {
  const registry = new Registry();
  const family = { name: 'level', help: 'Level', type: 'gauge' };
  const first = new AbortController();
  collect(registry, family, () => single(1), first.signal);
  first.abort();
  collect(registry, family, () => single(2), new AbortController().signal);
  collect(registry, family, () => single(3), first.signal);
  expect(await samplesOf(registry)).toEqual(['level 2']);
});

test('methods, statuses and paths are bounded, and no request goes uncounted', async () => {
  const registry = new Registry();
  const metrics = new HttpMetrics(registry, 'router');
  for (const method of METHODS) metrics.series('/a', method).end(200, 0);
  for (let status = 200; status < 1000; status++) metrics.series('/b', 'GET').end(status, 0);
  for (let index = 0; index < MAX_PATHS; index++) metrics.series(`/c${index}`, 'GET').end(200, 0);
  const { values } = await registry.getSingleMetric('http_requests_total').get();
  const on = (path) => values.filter(({ labels }) => labels.path === path);
  expect([on('/a').length, on('/b').length]).toEqual([10, MAX_STATUSES + 4]);
  expect(on('(other)')).toMatchObject([{ value: 2 }]);
  expect(values.reduce((sum, { value }) => sum + value, 0)).toBe(METHODS.length + 800 + MAX_PATHS);
});

test('a bounded family shares a series when it is full, and drops those that are orphaned', async () => {
  const [registry, clock] = [new Registry(), new ManualClock()];
  let exists = () => true;
  const counter = new BoundedCounter({
    registry,
    clock,
    name: 'n',
    help: 'N',
    chosen: ['who'],
    exists: ({ who }) => exists(who),
  });
  for (let index = 0; index < MAX_SERIES + 2; index++) counter.inc({ who: `u${index}`, how: 'well' });
  counter.inc({ who: 'u0', how: 'well' });
  expect(await samplesOf(registry)).toHaveLength(MAX_SERIES + 1);
  exists = (who) => who === 'u0' || who === 'new';
  expect(await samplesOf(registry)).toEqual(['n{who="u0",how="well"} 2', 'n{who="(other)",how="well"} 2']);
});

test("a nightly job's counter goes on rising, and idle series go only for room or for want of a known owner", async () => {
  const [registry, clock] = [new Registry(), new ManualClock()];
  const family = { registry, clock, help: 'N', chosen: ['who'] };
  const owned = new BoundedCounter({ ...family, name: 'owned', exists: () => true });
  new BoundedCounter({ ...family, name: 'unowned' }).inc({ who: 'gone' });
  owned.inc({ who: 'nightly' });
  await clock.advance(IDLE_SERIES_MS + 1);
  expect(await samplesOf(registry)).toEqual(['owned{who="nightly"} 1']);
  for (let index = 1; index < MAX_SERIES; index++) owned.inc({ who: `u${index}` });
  expect(await samplesOf(registry)).not.toContain('owned{who="nightly"} 1');
});
