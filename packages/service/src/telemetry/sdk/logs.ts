import { type Attributes, SeverityNumber, TraceFlags } from '@opentelemetry/api';
import { JsonLogsSerializer, ProtobufLogsSerializer } from '@opentelemetry/otlp-transformer';
import type { ReadableLogRecord } from '@opentelemetry/sdk-logs';
import { tapLog } from '../../logs/logger.ts';
import type { ErrorFacts, LogRecord } from '../../logs/record.ts';
import type { RunningSignal, SignalContext } from './context.ts';
import { ExportQueue } from './export-queue.ts';
import { hrTimeOf, SCOPE } from './records.ts';

const SEVERITIES: Record<string, SeverityNumber> = {
  debug: SeverityNumber.DEBUG,
  info: SeverityNumber.INFO,
  warn: SeverityNumber.WARN,
  error: SeverityNumber.ERROR,
};

/** Of lines at their longest, this many stay under the 4 MiB that a collector's gRPC port takes. */
const MAX_BATCH = 200;

function exceptionAttributes({ type, message, stack, code, cause }: ErrorFacts): object {
  const facts = { type, message, stacktrace: stack, code, cause: cause?.message };
  return Object.fromEntries(
    Object.entries(facts).flatMap(([key, value]) => (value ? [[`exception.${key}`, value]] : [])),
  );
}

function otlpRecord(record: LogRecord, resourceOf: SignalContext['resourceOf']): ReadableLogRecord {
  const { level, time, msg = '', service, traceId, spanId, err, ...fields } = record;
  const hrTime = hrTimeOf(Date.parse(time));
  return {
    hrTime,
    hrTimeObserved: hrTime,
    severityText: level,
    severityNumber: SEVERITIES[level] ?? SeverityNumber.UNSPECIFIED,
    body: msg,
    attributes: { ...fields, ...(err ? exceptionAttributes(err as ErrorFacts) : {}) } as Attributes,
    droppedAttributesCount: 0,
    ...(traceId && { spanContext: { traceId, spanId: spanId ?? '', traceFlags: TraceFlags.NONE } }),
    resource: resourceOf(service),
    instrumentationScope: SCOPE,
  };
}

/** Sends a copy of each line of the log, as it was written: without secrets, and from `LOG_LEVEL` up. */
export async function startLogs(context: SignalContext): Promise<RunningSignal> {
  const { settings, log, clock, resourceOf } = context;
  const exporter = await context.openExporter({ protobuf: ProtobufLogsSerializer, json: JsonLogsSerializer });
  const batching = { ...settings.logBatching, maxBatch: Math.min(settings.logBatching.maxBatch, MAX_BATCH) };
  const queue = new ExportQueue<ReadableLogRecord>(exporter, batching, clock);
  const tap = tapLog(log, (record) => queue.add(otlpRecord(record, resourceOf)));
  return {
    stop() {
      tap[Symbol.dispose]();
      return queue.stop();
    },
  };
}
