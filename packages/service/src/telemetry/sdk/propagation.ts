import {
  type Context,
  createTraceState,
  defaultTextMapSetter,
  isSpanContextValid,
  ROOT_CONTEXT,
  type TextMapGetter,
  TraceFlags,
  trace,
} from '@opentelemetry/api';
import { B3InjectEncoding, B3Propagator } from '@opentelemetry/propagator-b3';
import type { TelemetrySettings } from '../settings.ts';
import {
  type HeaderReader,
  isSampled,
  spanIdOf,
  type TraceContext,
  type Tracer,
  traceContextOf,
  traceIdOf,
} from '../tracing.ts';

const B3_ENCODINGS = { b3: B3InjectEncoding.SINGLE_HEADER, b3multi: B3InjectEncoding.MULTI_HEADER };
const B3_HEADERS = ['b3', 'x-b3-traceid', 'x-b3-spanid', 'x-b3-parentspanid', 'x-b3-sampled', 'x-b3-flags'];
const reading: TextMapGetter<HeaderReader> = { get: (header, name) => header(name), keys: () => [] };

export type Propagation = Omit<Tracer, 'start'>;

/** As the SDK names a parent. */
export function toSdk(context: TraceContext): Context {
  return trace.setSpanContext(ROOT_CONTEXT, {
    traceId: traceIdOf(context),
    spanId: spanIdOf(context),
    traceFlags: isSampled(context) ? TraceFlags.SAMPLED : TraceFlags.NONE,
    traceState: context.tracestate ? createTraceState(context.tracestate) : undefined,
  });
}

export function createPropagation(propagators: TelemetrySettings['propagators']): Propagation {
  const formats = propagators.includes('none') ? [] : propagators;
  const hearsW3c = formats.includes('tracecontext');
  const b3 = formats.flatMap((name) =>
    name === 'b3' || name === 'b3multi' ? [new B3Propagator({ injectEncoding: B3_ENCODINGS[name] })] : [],
  );
  return {
    headerNames: ['traceparent', 'tracestate', ...(b3.length > 0 ? B3_HEADERS : [])],
    extract(header, sender) {
      const w3c = (hearsW3c || sender === 'platform') && traceContextOf(header('traceparent'), header('tracestate'));
      if (w3c) return w3c;
      // Either of the two reads both encodings.
      const found = b3[0] && trace.getSpanContext(b3[0].extract(ROOT_CONTEXT, header, reading));
      if (!found || !isSpanContextValid(found)) return undefined;
      return traceContextOf(
        `00-${found.traceId}-${found.spanId}-0${found.traceFlags & TraceFlags.SAMPLED}`.toLowerCase(),
      );
    },
    headersFor(context) {
      const headers = { ...context };
      for (const propagator of b3) propagator.inject(toSdk(context), headers, defaultTextMapSetter);
      return headers;
    },
  };
}
