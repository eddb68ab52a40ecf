/**
 * Most spans are outside the sample, and the SDK's would cost a call half as much again. So a span is a note of what it
 * was told, and goes through the SDK only when it ends and is to be sent.
 */
import {
  type Attributes,
  type HrTime,
  ROOT_CONTEXT,
  SamplingDecision,
  SpanKind,
  SpanStatusCode,
} from '@opentelemetry/api';
import type { Resource } from '@opentelemetry/resources';
import {
  AlwaysOnSampler,
  RandomIdGenerator,
  type ReadableSpan,
  type Sampler,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from '@opentelemetry/sdk-trace';
import type { TelemetrySettings } from '../settings.ts';
import {
  isSampled,
  type Span,
  type SpanAttributes,
  type SpanOptions,
  spanIdOf,
  type TraceContext,
  type Tracer,
  traceIdOf,
} from '../tracing.ts';
import { createPropagation, toSdk } from './propagation.ts';

const KINDS = {
  server: SpanKind.SERVER,
  client: SpanKind.CLIENT,
  producer: SpanKind.PRODUCER,
  consumer: SpanKind.CONSUMER,
};
/** With the queue's bound, this bounds its memory. A Kubernetes name fits. */
const MAX_ATTRIBUTE_LENGTH = 256;
const MAX_DRIFT_MS = 20;

const ids = new RandomIdGenerator();
let origin = performance.timeOrigin;

/** Of a `performance.now()`. `Date` has only whole milliseconds, which is longer than many calls, so this follows it loosely. */
function wallTime(at: number): HrTime {
  const [before, date, after] = [performance.now(), Date.now(), performance.now()];
  // A pause between the readings is no drift.
  if (date < origin + before - MAX_DRIFT_MS || date > origin + after + MAX_DRIFT_MS) origin = date - after;
  const ms = origin + at;
  return [Math.floor(ms / 1000), Math.floor((ms % 1000) * 1e6)];
}

/** Outside the sample, it only hands its parent on. */
class SilentSpan implements Span {
  readonly context: TraceContext;

  constructor(parent: TraceContext) {
    this.context = parent;
  }

  set(): void {}
  fail(): void {}
  end(): void {}
}

class NotedSpan implements Span {
  readonly name: string;
  readonly options: SpanOptions;
  readonly context: TraceContext;
  readonly startedAt: number;
  readonly attributes: (SpanAttributes | undefined)[];
  failure: string | undefined;
  #onEnd: ((span: NotedSpan, endedAt: number) => void) | undefined;

  constructor(
    name: string,
    options: SpanOptions,
    context: TraceContext,
    onEnd: (span: NotedSpan, endedAt: number) => void,
  ) {
    this.name = name;
    this.options = options;
    this.context = context;
    this.startedAt = options.startedAt ?? performance.now();
    this.attributes = [options.attributes];
    this.#onEnd = onEnd;
  }

  set(attributes: SpanAttributes): void {
    this.attributes.push(attributes);
  }

  fail(type: string): void {
    this.failure = type;
  }

  end(at = performance.now()): void {
    this.#onEnd?.(this, at);
    this.#onEnd = undefined;
  }
}

function merged({ attributes, failure }: NotedSpan): Attributes {
  const all: Attributes = failure ? { 'error.type': failure } : {};
  for (const some of attributes) for (const name in some) if (some[name] !== undefined) all[name] = some[name];
  return all;
}

function recorderFor(
  resource: Resource,
  onSpan: (span: ReadableSpan) => void,
): (span: NotedSpan, endedAt: number) => void {
  let current: TraceContext;
  const tracer = new TracerProvider({
    resource,
    sampler: new AlwaysOnSampler(),
    idGenerator: { generateTraceId: () => traceIdOf(current), generateSpanId: () => spanIdOf(current) },
    spanLimits: { attributeValueLengthLimit: MAX_ATTRIBUTE_LENGTH },
    spanProcessors: [{ onStart() {}, onEnd: onSpan, async forceFlush() {}, async shutdown() {} }],
  }).getTracer('isomer');
  return (noted, endedAt) => {
    const { kind, parent } = noted.options;
    const options = {
      kind: kind ? KINDS[kind] : SpanKind.INTERNAL,
      attributes: merged(noted),
      startTime: wallTime(noted.startedAt),
    };
    current = noted.context;
    const span = tracer.startSpan(noted.name, options, parent ? toSdk(parent) : ROOT_CONTEXT);
    if (noted.failure) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(wallTime(endedAt));
  };
}

function samplingOf({
  sampler,
  samplingRatio,
}: TelemetrySettings): (traceId: string, parent?: TraceContext) => boolean {
  const byId: Sampler = new TraceIdRatioBasedSampler(
    sampler.endsWith('ratio') ? samplingRatio : Number(sampler.endsWith('_on')),
  );
  const followsParent = sampler.startsWith('parentbased_');
  return (traceId, parent) =>
    parent && followsParent
      ? isSampled(parent)
      : byId.shouldSample(ROOT_CONTEXT, traceId, '', SpanKind.INTERNAL, {}, []).decision ===
        SamplingDecision.RECORD_AND_SAMPLED;
}

/** Parents are always named, so no context manager is installed and no promise pays for one. */
export function createTracer(
  settings: TelemetrySettings,
  resource: Resource,
  onSpan: (span: ReadableSpan) => void,
): Tracer {
  const record = recorderFor(resource, onSpan);
  const recordIfFailed: typeof record = (span, endedAt) => void (span.failure && record(span, endedAt));
  const samples = samplingOf(settings);
  const keepsFailures = settings.sampler !== 'always_off';
  return {
    ...createPropagation(settings.propagators),
    start(name, options = {}) {
      const { parent, kind } = options;
      const traceId = parent ? traceIdOf(parent) : ids.generateTraceId();
      const isKept = samples(traceId, parent);
      // The span in which a service takes work in is sent if it fails, even outside the sample.
      const mayBeSent = isKept || (keepsFailures && (kind === 'server' || kind === 'consumer'));
      if (!mayBeSent && parent && !isSampled(parent)) return new SilentSpan(parent);
      const traceparent = `00-${traceId}-${ids.generateSpanId()}-0${Number(isKept)}`;
      const context = parent?.tracestate ? { traceparent, tracestate: parent.tracestate } : { traceparent };
      return mayBeSent
        ? new NotedSpan(name, options, context, isKept ? record : recordIfFailed)
        : new SilentSpan(context);
    },
  };
}
