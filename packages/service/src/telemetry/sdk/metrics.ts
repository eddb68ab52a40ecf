import { type Attributes, type HrTime, ValueType } from '@opentelemetry/api';
import { JsonMetricsSerializer, ProtobufMetricsSerializer } from '@opentelemetry/otlp-transformer';
import { AggregationTemporality, DataPointType, type MetricData } from '@opentelemetry/sdk-metrics';
import { describeError } from '../../errors.ts';
import { type Family, type Registry, type Sample, samplesOf } from '../../metrics.ts';
import type { RunningSignal, SignalContext } from './context.ts';
import { hrTimeOf, SCOPE } from './records.ts';

/** Encoding a request holds the event loop, and a collector's gRPC port takes 4 MiB. */
const MAX_POINTS_PER_REQUEST = 500;

interface Times {
  startTime: HrTime;
  endTime: HrTime;
}

interface Point {
  attributes: Attributes;
  value: unknown;
}

/** prom-client's own metrics are small, and are read whole. */
async function librarySamples(registry: Registry, name: string): Promise<Sample[]> {
  const { values = [] } = (await registry.getSingleMetric(name)?.get()) ?? {};
  return values.map((row) => {
    const texts = Object.entries(row.labels).map(([label, value]) => [label, String(value)]);
    const { le, ...labels } = Object.fromEntries(texts);
    return {
      labels,
      le,
      value: row.value,
      suffix: 'metricName' in row ? String(row.metricName).slice(name.length) : '',
    };
  });
}

/** Prometheus has a row for each bucket, which counts the lower ones too, then a sum and a count. OTLP has one point. */
function* histogramPoints(samples: Iterable<Sample>): Iterable<Point> {
  let buckets = { boundaries: [] as number[], counts: [] as number[] };
  let [below, sum] = [0, 0];
  for (const { labels, le, suffix, value } of samples) {
    if (le) {
      if (le !== '+Inf') buckets.boundaries.push(Number(le));
      buckets.counts.push(value - below);
      below = value;
    } else if (suffix === '_sum') {
      sum = value;
    } else {
      yield { attributes: labels, value: { buckets, count: value, sum } };
      buckets = { boundaries: [], counts: [] };
      below = 0;
    }
  }
}

function* numberPoints(samples: Iterable<Sample>): Iterable<Point> {
  // JSON has no way to write the others.
  for (const { labels, value } of samples) if (Number.isFinite(value)) yield { attributes: labels, value };
}

const POINT_TYPES = { counter: DataPointType.SUM, gauge: DataPointType.GAUGE, histogram: DataPointType.HISTOGRAM };

/** Names stay as they are, so that dashboards and alerts work whichever way the numbers come. */
function metricOf({ name, help, type }: Family, points: Point[], times: Times): MetricData {
  return {
    descriptor: { name, description: help, unit: '', valueType: ValueType.DOUBLE },
    aggregationTemporality: AggregationTemporality.CUMULATIVE,
    dataPointType: POINT_TYPES[type],
    isMonotonic: type === 'counter',
    dataPoints: points.map((point) => ({ ...times, ...point })),
  } as MetricData;
}

/** Samples are read only as requests take them, so a router with thousands of functions serves calls in between. */
async function* requestsOf(registry: Registry, timesNow: () => Times) {
  let metrics: MetricData[] = [];
  let size = 0;
  for (const metric of registry.getMetricsAsArray()) {
    const family = metric as unknown as Family;
    const samples = samplesOf(metric) ?? (await librarySamples(registry, family.name));
    let points: Point[] = [];
    for (const point of family.type === 'histogram' ? histogramPoints(samples) : numberPoints(samples)) {
      points.push(point);
      if (++size < MAX_POINTS_PER_REQUEST) continue;
      yield { metrics: [...metrics, metricOf(family, points, timesNow())], size };
      [metrics, points, size] = [[], [], 0];
    }
    if (points.length > 0) metrics.push(metricOf(family, points, timesNow()));
  }
  if (size > 0) yield { metrics, size };
}

/** Sends what `/metrics` shows, at each interval and when stopping. The sums are totals, so a lost round loses no count. */
export async function startMetrics(context: SignalContext): Promise<RunningSignal> {
  const { settings, registry, clock, log } = context;
  const exporter = await context.openExporter({ protobuf: ProtobufMetricsSerializer, json: JsonMetricsSerializer });
  const resource = context.resourceOf();
  const startTime = hrTimeOf(clock.now());

  async function sendRound(): Promise<void> {
    try {
      for await (const { metrics, size } of requestsOf(registry, () => ({
        startTime,
        endTime: hrTimeOf(clock.now()),
      }))) {
        // A collector that is away would cost each of the other requests its timeout too.
        if ((await exporter.send({ resource, scopeMetrics: [{ scope: SCOPE, metrics }] }, size)) === size) return;
      }
    } catch (error) {
      log.warn({ cause: describeError(error) }, 'cannot read the metrics for the collector');
    }
  }

  const stopping = new AbortController();
  const rounds = (async () => {
    for (let isLast = false; !isLast; ) {
      await clock.sleep(settings.metricIntervalMs, stopping.signal).catch(() => {});
      isLast = stopping.signal.aborted;
      await sendRound();
    }
  })();
  return {
    stop() {
      stopping.abort();
      return rounds;
    },
  };
}
