import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Hono } from 'hono';
import { collect, createHealthApi, Distribution, Histogram, HttpMetrics, Registry } from '../src/index.ts';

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
