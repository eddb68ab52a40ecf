import {
  type Attributes,
  createTraceState,
  defaultTextMapSetter,
  type HrTime,
  isSpanContextValid,
  ROOT_CONTEXT,
  type Span as SdkSpan,
  type Tracer as SdkTracer,
  type SpanContext,
  SpanKind,
  SpanStatusCode,
  type TextMapGetter,
  TraceFlags,
  trace,
} from '@opentelemetry/api';
import { B3InjectEncoding, B3Propagator } from '@opentelemetry/propagator-b3';
import type { TelemetrySettings } from '../settings.ts';
import {
  type HeaderReader,
  isSampled,
  type Span,
  type SpanAttributes,
  spanIdOf,
  type TraceContext,
  type Tracer,
  traceContextOf,
  traceIdOf,
} from '../tracing.ts';

const KINDS = {
  server: SpanKind.SERVER,
  client: SpanKind.CLIENT,
  producer: SpanKind.PRODUCER,
  consumer: SpanKind.CONSUMER,
};
const B3_ENCODINGS = { b3: B3InjectEncoding.SINGLE_HEADER, b3multi: B3InjectEncoding.MULTI_HEADER };
const B3_HEADERS = ['b3', 'x-b3-traceid', 'x-b3-spanid', 'x-b3-parentspanid', 'x-b3-sampled', 'x-b3-flags'];
const reading: TextMapGetter<HeaderReader> = { get: (header, name) => header(name), keys: () => [] };

const MAX_DRIFT_MS = 20;
let origin = performance.timeOrigin;

/** The SDK starts a span on a whole millisecond, which is longer than many calls. This follows the wall clock loosely. */
function timeAgo(agoMs = 0): HrTime {
  const elapsed = performance.now();
  if (Math.abs(Date.now() - origin - elapsed) > MAX_DRIFT_MS) origin = Date.now() - elapsed;
  const ms = origin + elapsed - Math.max(0, agoMs);
  return [Math.floor(ms / 1000), Math.floor((ms % 1000) * 1e6)];
}

function toSdk(context: TraceContext): SpanContext {
  return {
    traceId: traceIdOf(context),
    spanId: spanIdOf(context),
    traceFlags: isSampled(context) ? TraceFlags.SAMPLED : TraceFlags.NONE,
    traceState: context.tracestate ? createTraceState(context.tracestate) : undefined,
  };
}

function fromSdk({ traceId, spanId, traceFlags, traceState }: SpanContext): TraceContext {
  const traceparent = `00-${traceId}-${spanId}-0${traceFlags & TraceFlags.SAMPLED}`;
  const tracestate = traceState?.serialize();
  return tracestate ? { traceparent, tracestate } : { traceparent };
}

const under = (context: TraceContext) => trace.setSpanContext(ROOT_CONTEXT, toSdk(context));

function defined(attributes: SpanAttributes | undefined): Attributes {
  const kept: Attributes = {};
  for (const name in attributes) if (attributes[name] !== undefined) kept[name] = attributes[name];
  return kept;
}

class StartedSpan implements Span {
  readonly context: TraceContext;
  readonly #span: SdkSpan;

  constructor(span: SdkSpan) {
    this.#span = span;
    this.context = fromSdk(span.spanContext());
  }

  set(attributes: SpanAttributes): void {
    if (this.#span.isRecording()) this.#span.setAttributes(defined(attributes));
  }

  fail(type: string): void {
    if (this.#span.isRecording()) this.#span.setAttribute('error.type', type).setStatus({ code: SpanStatusCode.ERROR });
  }

  end(agoMs?: number): void {
    if (this.#span.isRecording()) this.#span.end(timeAgo(agoMs));
  }
}

/** Parents are always named, so no context manager is installed and no promise pays for one. */
export function createTracer(tracer: SdkTracer, propagators: TelemetrySettings['propagators']): Tracer {
  const formats = propagators.includes('none') ? [] : propagators;
  const hearsW3c = formats.includes('tracecontext');
  const b3 = formats.flatMap((name) =>
    name === 'b3' || name === 'b3multi' ? [new B3Propagator({ injectEncoding: B3_ENCODINGS[name] })] : [],
  );
  return {
    headerNames: ['traceparent', 'tracestate', ...(b3.length > 0 ? B3_HEADERS : [])],
    start(name, { parent, kind, attributes, agoMs } = {}) {
      const options = {
        kind: kind ? KINDS[kind] : SpanKind.INTERNAL,
        attributes: defined(attributes),
        startTime: timeAgo(agoMs),
      };
      return new StartedSpan(tracer.startSpan(name, options, parent ? under(parent) : ROOT_CONTEXT));
    },
    extract(header, sender) {
      const w3c = (hearsW3c || sender === 'platform') && traceContextOf(header('traceparent'), header('tracestate'));
      if (w3c) return w3c;
      // Either of the two reads both encodings.
      const found = b3[0] && trace.getSpanContext(b3[0].extract(ROOT_CONTEXT, header, reading));
      return found && isSpanContextValid(found) ? traceContextOf(fromSdk(found).traceparent.toLowerCase()) : undefined;
    },
    headersFor(context) {
      const headers = { ...context };
      for (const propagator of b3) propagator.inject(under(context), headers, defaultTextMapSetter);
      return headers;
    },
  };
}
