import { type Attributes, type HrTime, ValueType } from '@opentelemetry/api';
import { JsonMetricsSerializer, ProtobufMetricsSerializer } from '@opentelemetry/otlp-transformer';
import { AggregationTemporality, DataPointType, type MetricData } from '@opentelemetry/sdk-metrics';
import { describeError } from '../../errors.ts';
import type { Registry } from '../../metrics.ts';
import type { RunningSignal, SignalContext } from './context.ts';
import { hrTimeOf, SCOPE } from './records.ts';

/** Encoding a request holds the event loop, and a collector's gRPC port takes 4 MiB. */
const MAX_POINTS_PER_REQUEST = 500;

interface Row {
  metricName?: string;
  labels: Record<string, string | number | undefined>;
  value: number;
}

interface Family {
  name: string;
  help: string;
  type: string;
  values: Row[];
}

interface Times {
  startTime: HrTime;
  endTime: HrTime;
}

const attributesOf = (labels: Row['labels']): Attributes =>
  Object.fromEntries(Object.entries(labels).map(([name, value]) => [name, String(value)]));

/** Prometheus has a row for each bucket, which counts the lower ones too. OTLP has one point, and separate counts. */
function histogramPoints({ name, values }: Family, times: Times) {
  const series = new Map<string, { labels: Row['labels']; bounds: number[]; below: number[]; sum: number }>();
  for (const { metricName, labels: all, value } of values) {
    const { le, ...labels } = all;
    const key = JSON.stringify(labels);
    const one = series.get(key) ?? { labels, bounds: [], below: [], sum: 0 };
    series.set(key, one);
    if (metricName === `${name}_sum`) one.sum += value;
    if (le === undefined) continue;
    one.below.push(value);
    if (le !== '+Inf') one.bounds.push(Number(le));
  }
  return Array.from(series.values(), ({ labels, bounds, below, sum }) => {
    const counts = below.map((total, index) => total - (below[index - 1] ?? 0));
    const value = { buckets: { boundaries: bounds, counts }, count: below.at(-1) ?? 0, sum };
    return { ...times, attributes: attributesOf(labels), value };
  });
}

/** Names stay as they are, so that dashboards and alerts work whichever way the numbers come. */
function metricOf(family: Family, times: Times): MetricData {
  const shared = {
    descriptor: { name: family.name, description: family.help, unit: '', valueType: ValueType.DOUBLE },
    aggregationTemporality: AggregationTemporality.CUMULATIVE,
  };
  if (family.type === 'histogram') {
    return { ...shared, dataPointType: DataPointType.HISTOGRAM, dataPoints: histogramPoints(family, times) };
  }
  const dataPoints = family.values
    // JSON has no way to write the others.
    .filter(({ value }) => Number.isFinite(value))
    .map(({ labels, value }) => ({ ...times, attributes: attributesOf(labels), value }));
  return family.type === 'counter'
    ? { ...shared, dataPointType: DataPointType.SUM, isMonotonic: true, dataPoints }
    : { ...shared, dataPointType: DataPointType.GAUGE, dataPoints };
}

/** One family is read at a time, and a large one is spread over several requests. */
async function* requestsOf(registry: Registry, timesNow: () => Times) {
  let metrics: MetricData[] = [];
  let size = 0;
  for (const { name } of registry.getMetricsAsArray()) {
    const family = await registry.getSingleMetric(name)?.get();
    if (!family) continue;
    const metric = metricOf(family as unknown as Family, timesNow());
    for (let at = 0; at < metric.dataPoints.length; ) {
      const dataPoints = metric.dataPoints.slice(at, at + MAX_POINTS_PER_REQUEST - size);
      metrics.push({ ...metric, dataPoints } as MetricData);
      at += dataPoints.length;
      size += dataPoints.length;
      if (size < MAX_POINTS_PER_REQUEST) continue;
      yield { metrics, size };
      [metrics, size] = [[], 0];
    }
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
