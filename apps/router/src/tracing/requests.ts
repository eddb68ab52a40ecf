/** The span of a request that has found its function or workflow. It names the route's pattern, and never the URL. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Span, SpanAttributes, Tracer } from '@isomer/service/tracing';
import { CLIENT_DISCONNECT } from '../failures.ts';
import type { Origin } from '../metering/usage.ts';
import type { CallPlan } from '../proxy/plan.ts';
import type { Target } from '../routes/function-table.ts';

export interface Served {
  /** The route's pattern, or what stands in for one. */
  label: string;
  origin: Origin;
  isOutsider?: boolean | undefined;
  attributes: SpanAttributes;
}

export function attributesOf({ resource: { metadata, version } }: Target): SpanAttributes {
  return { 'isomer.namespace': metadata.namespace, 'faas.name': metadata.name, 'faas.version': version?.name };
}

export function servedBy({ target, pattern, origin, isOutsider }: CallPlan): Served {
  const attributes = { ...attributesOf(target), 'http.route': pattern || undefined };
  return { label: pattern || target.resource.metadata.name, origin, isOutsider, attributes };
}

export function startRequestSpan(tracer: Tracer, { method, headers }: IncomingMessage, served: Served): Span {
  const { label, origin, isOutsider, attributes } = served;
  const span = tracer.start(`${method} ${label}`, {
    kind: 'server',
    parent: tracer.extract((name) => headers[name]?.toString(), isOutsider ? 'outsider' : 'platform'),
    attributes: {
      ...attributes,
      'http.request.method': method,
      'isomer.trigger.kind': origin.trigger,
      'isomer.trigger.name': origin.triggerName || undefined,
    },
  });
  // Error bodies and log lines take their trace id from here.
  headers.traceparent = span.context.traceparent;
  return span;
}

/** `reason` is the platform's, if it gave the answer. As in HTTP's conventions, a 4xx is no error of the server's. */
export function endWithStatus(span: Span, status: number, reason?: string): void {
  span.set({ 'http.response.status_code': status, 'isomer.reason': reason });
  if (status >= 500 || (reason && status < 400)) span.fail(reason ?? String(status));
  span.end();
}

/** For a request that the router answers itself. The span ends with the response. */
export function traceAnswer(tracer: Tracer, response: ServerResponse, served: Served): Span {
  const span = startRequestSpan(tracer, response.req, served);
  const end = () => endWithStatus(span, response.headersSent ? response.statusCode : CLIENT_DISCONNECT);
  // The caller may have left during a wait for Redis.
  if (response.closed) end();
  else response.once('close', end);
  return span;
}
