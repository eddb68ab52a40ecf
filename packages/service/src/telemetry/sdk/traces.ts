import { SpanKind, SpanStatusCode, TraceFlags } from '@opentelemetry/api';
import { JsonTraceSerializer, ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import {
  AlwaysOffSampler,
  AlwaysOnSampler,
  createAlwaysRecordSampler,
  ParentBasedSampler,
  type ReadableSpan,
  type Sampler,
  type SpanProcessor,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from '@opentelemetry/sdk-trace';
import { collect } from '../../metrics.ts';
import type { TelemetrySettings } from '../settings.ts';
import type { Tracer } from '../tracing.ts';
import type { RunningSignal, SignalContext } from './context.ts';
import { ExportQueue } from './export-queue.ts';
import { createTracer } from './tracer.ts';

/** With the queue's bound, this bounds its memory. A Kubernetes name fits. */
const MAX_ATTRIBUTE_LENGTH = 256;

/** The span in which a service takes work in is recorded even outside the sample, so that it can be sent if it fails. */
function samplerOf({ sampler: name, samplingRatio }: TelemetrySettings): Sampler {
  if (name === 'always_off') return new AlwaysOffSampler();
  const always = name.endsWith('always_on') ? new AlwaysOnSampler() : new AlwaysOffSampler();
  const root = name.endsWith('traceidratio') ? new TraceIdRatioBasedSampler(samplingRatio) : always;
  const sampler: Sampler = name.startsWith('parentbased_') ? new ParentBasedSampler({ root }) : root;
  const recording = createAlwaysRecordSampler(sampler);
  return {
    shouldSample: (context, traceId, spanName, kind, attributes, links) =>
      (kind === SpanKind.SERVER || kind === SpanKind.CONSUMER ? recording : sampler).shouldSample(
        context,
        traceId,
        spanName,
        kind,
        attributes,
        links,
      ),
  };
}

export async function startTraces(
  context: SignalContext,
): Promise<RunningSignal & { tracerFor(service: string): Tracer }> {
  const { settings, registry, clock } = context;
  const exporter = await context.openExporter({ protobuf: ProtobufTraceSerializer, json: JsonTraceSerializer });
  const queue = new ExportQueue<ReadableSpan>(exporter, settings.spanBatching, clock);
  const count = (name: string, help: string, read: () => number) =>
    collect(registry, { name, help, type: 'counter' }, () => [{ labels: {}, value: read() }]);
  count('fission_error_span_export_drops_total', 'Spans that never reached the collector', () => queue.drops);
  count('fission_error_span_export_failures_total', 'Batches of spans that failed', () => exporter.failures);

  const processor: SpanProcessor = {
    onStart() {},
    onEnd(span) {
      if (span.spanContext().traceFlags & TraceFlags.SAMPLED || span.status.code === SpanStatusCode.ERROR)
        queue.add(span);
    },
    async forceFlush() {},
    async shutdown() {},
  };
  const shared = {
    sampler: samplerOf(settings),
    spanProcessors: [processor],
    spanLimits: { attributeValueLengthLimit: MAX_ATTRIBUTE_LENGTH },
  };
  return {
    tracerFor(service) {
      const provider = new TracerProvider({ ...shared, resource: context.resourceOf(service) });
      return createTracer(provider.getTracer('isomer'), settings.propagators);
    },
    stop: () => queue.stop(),
  };
}
