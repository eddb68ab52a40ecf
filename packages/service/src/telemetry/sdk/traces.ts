import { JsonTraceSerializer, ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import type { ReadableSpan } from '@opentelemetry/sdk-trace';
import { collect, single } from '../../metrics.ts';
import type { Tracer } from '../tracing.ts';
import type { RunningSignal, SignalContext } from './context.ts';
import { ExportQueue } from './export-queue.ts';
import { createTracer } from './tracer.ts';

export async function startTraces(
  context: SignalContext,
): Promise<RunningSignal & { tracerFor(service: string): Tracer }> {
  const { settings, registry, clock } = context;
  const exporter = await context.openExporter({ protobuf: ProtobufTraceSerializer, json: JsonTraceSerializer });
  const queue = new ExportQueue<ReadableSpan>(exporter, settings.spanBatching, clock);
  const count = (name: string, help: string, read: () => number) =>
    collect(registry, { name, help, type: 'counter' }, () => single(read()));
  count('fission_error_span_export_drops_total', 'Spans that never reached the collector', () => queue.drops);
  count('fission_error_span_export_failures_total', 'Batches of spans that failed', () => exporter.failures);

  return {
    tracerFor: (service) => createTracer(settings, context.resourceOf(service), (span) => queue.add(span)),
    stop: () => queue.stop(),
  };
}
