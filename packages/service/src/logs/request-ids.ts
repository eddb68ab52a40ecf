/** The ids by which a request's lines are found. Runtimes import this file, so it must import nothing. */

export const REQUEST_ID_HEADER = 'x-fission-request-id';

export interface RequestIds {
  requestId?: string | undefined;
  traceId?: string | undefined;
  spanId?: string | undefined;
}

const USABLE_REQUEST_ID = /^[!-~]{1,192}$/;
/** Only a version after 00 may have more fields. */
export const TRACEPARENT =
  /^(?!ff)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-[0-9a-f]{2}(?:$|(?<!^00.{53})-)/;

/** The caller's label for a request, if it is a usable one. */
export function usableRequestId(header: unknown): string | undefined {
  return typeof header === 'string' && USABLE_REQUEST_ID.test(header) ? header : undefined;
}

/** Nothing, unless it is a valid W3C `traceparent`. */
export function traceIdsIn(traceparent: unknown): RequestIds {
  const [, traceId, spanId] = (typeof traceparent === 'string' && TRACEPARENT.exec(traceparent)) || [];
  return traceId ? { traceId, spanId } : {};
}

export function requestIdsIn(headers: Readonly<Record<string, unknown>>): RequestIds {
  return { requestId: usableRequestId(headers[REQUEST_ID_HEADER]), ...traceIdsIn(headers.traceparent) };
}
