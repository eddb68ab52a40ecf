/** What services see of tracing. Nothing here loads OpenTelemetry: when tracing is off, there is no `Tracer`. */
import { z } from 'zod';
import { TRACEPARENT } from '../logs/request-ids.ts';

const TRACEPARENT_LENGTH = 55;
/** W3C asks that this much be passed on. */
const MAX_TRACESTATE_LENGTH = 512;
const PRINTABLE = /^[ -~]+$/;

/** A place in a trace, as W3C's headers have it. It is also what is stored with work that is done later. */
export interface TraceContext {
  traceparent: string;
  tracestate?: string;
}

/** A long one loses whole entries from its end, where the oldest are. */
function usableState(tracestate: string): string | undefined {
  const isLong = tracestate.length > MAX_TRACESTATE_LENGTH;
  const end = isLong ? Math.max(0, tracestate.lastIndexOf(',', MAX_TRACESTATE_LENGTH)) : undefined;
  const kept = tracestate.slice(0, end).replaceAll('\t', ' ').trim();
  return PRINTABLE.test(kept) ? kept : undefined;
}

/** Undefined unless `traceparent` is valid. The result is safe to write into headers. */
export function traceContextOf(traceparent: unknown, tracestate?: unknown): TraceContext | undefined {
  if (typeof traceparent !== 'string' || !TRACEPARENT.test(traceparent)) return undefined;
  // A later version may add fields, but begins as this one does.
  const context = { traceparent: `00${traceparent.slice(2, TRACEPARENT_LENGTH)}` };
  const state = typeof tracestate === 'string' && usableState(tracestate);
  return state ? { ...context, tracestate: state } : context;
}

/** An optional field of a message. One that cannot be read is left out, so that it never costs the message. */
export const traceField = z
  .object({ traceparent: z.string(), tracestate: z.string().optional() })
  .transform(({ traceparent, tracestate }) => traceContextOf(traceparent, tracestate))
  .optional()
  .catch(undefined);

export const traceIdOf = ({ traceparent }: TraceContext): string => traceparent.slice(3, 35);
export const spanIdOf = ({ traceparent }: TraceContext): string => traceparent.slice(36, 52);
export const isSampled = ({ traceparent }: TraceContext): boolean =>
  Number.parseInt(traceparent.slice(53), 16) % 2 === 1;

/** Names and numbers that the platform chose or checked. Never a path, query, header, body or error's text. */
export type SpanAttributes = Record<string, string | number | boolean | undefined>;

export interface SpanOptions {
  /** A span without one begins a trace. */
  parent?: TraceContext | undefined;
  /** `internal` unless given. */
  kind?: 'server' | 'client' | 'producer' | 'consumer';
  attributes?: SpanAttributes | undefined;
  /** For a span that is made after the fact: when it began, by `performance.now()`. */
  startedAt?: number | undefined;
}

export interface Span {
  /** The parent of whatever this span causes. */
  readonly context: TraceContext;
  set(attributes: SpanAttributes): void;
  /** `type` is a reason for programs, such as `function_timeout` or `503`. */
  fail(type: string): void;
  /** Only the first call counts. `at` is by `performance.now()`. */
  end(at?: number): void;
}

/** Takes a header's name in lower case. */
export type HeaderReader = (name: string) => string | undefined;

export interface Tracer {
  start(name: string, options?: SpanOptions): Span;
  /** The platform's own hops always speak W3C. An outsider is heard only in the formats of OTEL_PROPAGATORS. */
  extract(header: HeaderReader, sender: 'outsider' | 'platform'): TraceContext | undefined;
  /** What tells a function of `context`: W3C's headers, and those of OTEL_PROPAGATORS. */
  headersFor(context: TraceContext): Record<string, string>;
  /** Every name that `headersFor` may use. */
  readonly headerNames: readonly string[];
}

/**
 * Ends `span` with `work`, however that ends. `failureIn` gives the reason for which a result counts as a failure.
 * Without a span, this is `work` itself.
 */
export function endingWith<Result>(
  span: Span | undefined,
  work: Promise<Result>,
  failureIn: (result: Result) => string | undefined,
): Promise<Result> {
  if (!span) return work;
  const end = (failure: string | undefined) => {
    if (failure) span.fail(failure);
    span.end();
  };
  work.then(
    (result) => end(failureIn(result)),
    () => end('aborted'),
  );
  return work;
}

/** The span of one message on its way to a topic. */
export function startPublishing(
  tracer: Tracer,
  parent: TraceContext | undefined,
  { namespace, brokerType, topic }: { namespace: string; brokerType: string; topic: string },
): Span {
  const attributes = {
    'isomer.namespace': namespace,
    'messaging.system': brokerType,
    'messaging.operation.type': 'send',
    'messaging.destination.name': topic,
  };
  return tracer.start(`publish ${topic}`, { kind: 'producer', parent, attributes });
}
