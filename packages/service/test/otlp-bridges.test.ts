import { describe, expect, test } from '@jest/globals';
import { attributesOf, Collector, hex } from '../../../e2e/support/collector.ts';
import {
  Counter,
  collect,
  createLogger,
  Distribution,
  Gauge,
  Histogram,
  Registry,
  startTelemetry,
} from '../src/index.ts';
import { eventually, ManualClock } from '../src/testing.ts';

const [traceId, spanId] = ['ab'.repeat(16), 'cd'.repeat(8)];

async function exporting(protocol, signal) {
  const collector = await Collector.start(protocol);
  const off = ['TRACES', signal === 'logs' ? 'METRICS' : 'LOGS'].map((name) => [`OTEL_${name}_EXPORTER`, 'none']);
  const variables = { ...collector.variables, ...Object.fromEntries(off), AUTH_PASSWORD: 'hunter2-hunter2' };
  const parts = {
    log: createLogger({ variables, output: { write() {} } }),
    registry: new Registry(),
    clock: new ManualClock(),
  };
  const telemetry = await startTelemetry({ ...parts, variables });
  const metrics = () =>
    collector.exports.flatMap(({ request }) =>
      request.resourceMetrics[0].scopeMetrics.flatMap((scope) => scope.metrics),
    );
  return {
    ...{ ...parts, collector, metrics, stop: () => telemetry.stop() },
    [Symbol.asyncDispose]: () => telemetry.stop().then(() => collector[Symbol.asyncDispose]()),
  };
}

describe.each(['http/protobuf', 'http/json', 'grpc'])('over %s', (protocol) => {
  test('lines arrive under their service, in their trace, without secrets', async () => {
    await using rig = await exporting(protocol, 'logs');
    const err = new RangeError('postgres://u:in-a-url@db');
    rig.log
      .child({ service: 'router' })
      .error({ traceId, spanId, requestId: 'r1', status: 500, err }, 'no hunter2-hunter2');
    rig.log.debug('below the level');
    await rig.stop();
    const records = rig.collector.exports
      .flatMap(({ request }) => request.resourceLogs)
      .flatMap(({ resource, scopeLogs }) => scopeLogs[0].logRecords.map((record) => ({ ...record, resource })));
    expect(records.map(({ body }) => body.stringValue)).toEqual(['exporting logs', 'no [redacted]']);
    const [, record] = records;
    expect([hex(record.traceId), hex(record.spanId), record.severityNumber]).toEqual([traceId, spanId, 17]);
    expect(Math.abs(Number(record.timeUnixNano) / 1e6 - Date.now())).toBeLessThan(600_000);
    expect(attributesOf(record.resource)['service.name']).toBe('isomer-router');
    expect(attributesOf(record)).toEqual({
      requestId: 'r1',
      status: 500,
      'exception.type': 'RangeError',
      'exception.message': 'postgres://[redacted]@db',
      'exception.stacktrace': expect.stringContaining('otlp-bridges.test'),
    });
    expect(JSON.stringify(rig.collector.exports)).not.toContain('in-a-url');
  });

  test('counters, gauges and both kinds of histogram arrive with their values', async () => {
    await using rig = await exporting(protocol, 'metrics');
    const own = { help: 'Some help', labelNames: ['code'], registers: [rig.registry] };
    new Counter({ name: 'calls_total', ...own }).inc({ code: 200 }, 3);
    new Gauge({ name: 'waiting', ...own }).set({ code: 200 }, -1.5);
    const histogram = new Histogram({ name: 'library_seconds', buckets: [1, 2], ...own });
    const distribution = new Distribution([1, 2]);
    for (const seconds of [0.5, 1, 1.5, 7, 8, 9]) {
      histogram.observe({ code: 200 }, seconds);
      distribution.observe(seconds);
    }
    collect(rig.registry, { name: 'own_seconds', help: '', type: 'histogram' }, () =>
      distribution.samples({ code: '200' }),
    );
    const startedAt = rig.clock.now();
    await rig.clock.advance(1000);
    await rig.stop();

    const times = { startTimeUnixNano: `${startedAt}000000`, timeUnixNano: `${startedAt + 1000}000000` };
    const point = { ...times, attributes: [{ key: 'code', value: { stringValue: '200' } }] };
    const spread = { ...point, explicitBounds: [1, 2], bucketCounts: ['2', '1', '3'], count: '6', sum: 27 };
    expect(rig.metrics()).toMatchObject([
      {
        name: 'calls_total',
        sum: { isMonotonic: true, aggregationTemporality: 2, dataPoints: [{ ...point, asDouble: 3 }] },
      },
      { name: 'waiting', description: 'Some help', gauge: { dataPoints: [{ ...point, asDouble: -1.5 }] } },
      { name: 'library_seconds', histogram: { aggregationTemporality: 2, dataPoints: [spread] } },
      { name: 'own_seconds', histogram: { dataPoints: [spread] } },
    ]);
  });
});

test('metrics go at each interval, in bounded requests, and whole again after the collector refused', async () => {
  await using rig = await exporting('http/protobuf', 'metrics');
  const samples = Array.from({ length: 1200 }, (_, n) => ({ labels: { n: String(n) }, value: n }));
  let rounds = 0;
  collect(rig.registry, { name: 'many', help: '', type: 'gauge' }, () => (rounds++ === 0 ? [] : samples));
  await rig.clock.advance(59_999);
  expect(rounds).toBe(0);
  await rig.clock.advance(1);
  expect(rounds).toBe(1);
  rig.collector.answer = 400;
  await rig.clock.advanceUntil(() => expect(rounds).toBeGreaterThan(2), 5000);
  rig.collector.answer = 'ok';
  const sizes = () => rig.metrics().map(({ gauge }) => gauge.dataPoints.length);
  const seen = rounds;
  await rig.clock.advanceUntil(() => expect(rounds).toBeGreaterThan(seen), 1000);
  await eventually(() => expect(sizes().join()).toContain('500,500,200'));
});

test('a large histogram is read only as its requests go out, each series apart', async () => {
  await using rig = await exporting('http/protobuf', 'metrics');
  const sentBefore = [];
  collect(rig.registry, { name: 'seconds', help: '', type: 'histogram' }, function* () {
    for (let n = 0; n < 1001; n++) {
      sentBefore.push(rig.collector.exports.length);
      const distribution = new Distribution([1]);
      distribution.observe(n);
      yield* distribution.samples({ n: String(n) });
    }
  });
  await rig.stop();
  expect([0, 499, 500, 1000].map((n) => sentBefore[n])).toEqual([0, 0, 1, 2]);
  const points = rig.metrics().flatMap(({ histogram }) => histogram.dataPoints);
  expect(points).toHaveLength(1001);
  expect(points[2]).toMatchObject({ explicitBounds: [1], bucketCounts: ['0', '1'], count: '1', sum: 2 });
});
