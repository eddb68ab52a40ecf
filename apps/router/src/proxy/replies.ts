import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Socket } from 'node:net';
import { declaredLength } from '@isomer/service';
import { traceIdsIn } from '@isomer/service/request-ids';
import type { Failure } from '../failures.ts';
import type { CorsPolicy } from '../routes/cors.ts';
import { addDefaultHeaders, givenRequestId } from './headers.ts';

/** How long the rest of an unwanted request body is read, so that its sender can finish and see the reply. */
const DISCARD_MS = 30_000;
const RETRY_AFTER_SECONDS = 2;

export function discardBody(request: IncomingMessage): void {
  const { socket } = request;
  request.resume();
  if (request.complete || socket.destroyed || declaredLength(request) === 0) return;
  const deadline = setTimeout(() => socket.destroy(), DISCARD_MS).unref();
  // Node closes a connection right after its last response, and a close with bytes unread resets it, reply and all.
  socket.destroySoon = () => socket.end();
  request.once('end', () => {
    clearTimeout(deadline);
    socket.destroySoon = Socket.prototype.destroySoon;
    if (socket.writableEnded) socket.destroySoon();
  });
}

/** Tells the caller that the answer which has begun is not whole. */
export function cutOff({ httpVersion, socket }: IncomingMessage): void {
  // HTTP/1.0 has no chunks, so to its callers an orderly close is how an answer ends.
  if (httpVersion === '1.0' && !socket.destroyed && !socket.writableEnded) socket.resetAndDestroy();
  else socket.destroy();
}

export function send(response: ServerResponse, status: number, headers: string[], body: string): void {
  if (status !== 204) headers.push('Content-Length', String(Buffer.byteLength(body)));
  response.writeHead(status, headers).end(body);
  discardBody(response.req);
}

/** The headers of every response that the router makes without calling a function. */
export function routerHeaders(request: IncomingMessage, more: string[] = []): string[] {
  return addDefaultHeaders(['X-Fission-Request-Id', givenRequestId(request) ?? randomUUID(), ...more]);
}

export function replyText(response: ServerResponse, status: number, text: string, headers: string[] = []): void {
  send(
    response,
    status,
    routerHeaders(response.req, ['Content-Type', 'text/plain; charset=utf-8', ...headers]),
    `${text}\n`,
  );
}

/** Why the router did not take a call. */
export interface Refusal {
  status: number;
  /** For programs. */
  reason: string;
  text: string;
  /** Sent as JSON to every caller. */
  isJson?: boolean;
  /** The quota that it is over. */
  limit?: string;
  retryAfterSeconds?: number;
}

export const LIMIT_HEADER = 'X-Isomer-Limit';

/** As text or, with `asJson`, in the form of a failure. */
export function replyRefusal(response: ServerResponse, refusal: Refusal, asJson = false, more: string[] = []): void {
  const { status, reason, text, isJson, limit, retryAfterSeconds = RETRY_AFTER_SECONDS } = refusal;
  const headers = status === 429 || status === 503 ? [...more, 'Retry-After', String(retryAfterSeconds)] : more;
  // It has a call's id, so only this tells a gateway that the function did not give it.
  if (!asJson && !isJson) return replyText(response, status, text, ['X-Fission-Component', 'router', ...headers]);
  const own = ['Content-Type', 'application/json', 'X-Fission-Component', 'router', ...headers];
  if (limit) own.push(LIMIT_HEADER, limit);
  const { traceId } = traceIdsIn(response.req.headers.traceparent);
  send(
    response,
    status,
    routerHeaders(response.req, own),
    JSON.stringify({ component: 'router', reason, limit, traceId, message: text }),
  );
}

/** An answer to a caller that has not shown who it is, and so is told nothing. */
export function replyBare(response: ServerResponse, status: number, text = ''): void {
  send(response, status, addDefaultHeaders([]), text && `${text}\n`);
}

export const CROSS_ORIGIN_REFUSAL = 'cross-origin requests not permitted';

export function replyToPreflight(response: ServerResponse, policy: CorsPolicy): void {
  const headers = policy.preflightHeaders(response.req.headers.origin);
  if (headers) send(response, 204, routerHeaders(response.req, headers), '');
  else replyText(response, 403, CROSS_ORIGIN_REFUSAL);
}

export interface FailureStyle {
  /** JSON is always marked, with `X-Fission-Component`. */
  form: 'json' | 'marked-text' | 'text';
  /** Whether the caller is told the message. It asks with `X-Fission-Debug: true`. */
  message: 'always' | 'if-asked' | 'never';
  refusalsAsJson: boolean;
}

/** Each listener's style. */
export function failureStyles({ structured, debug }: { structured: boolean; debug: boolean }) {
  const message = debug ? 'if-asked' : 'never';
  return {
    public: { form: structured ? 'json' : 'text', message, refusalsAsJson: false },
    // A trigger must tell a failure from a function's answer that reads the same.
    internal: { form: structured ? 'json' : 'marked-text', message, refusalsAsJson: false },
    // The caller is of the function's own namespace.
    functions: { form: 'json', message: 'always', refusalsAsJson: true },
  } satisfies Record<string, FailureStyle>;
}

export function replyFailure(
  response: ServerResponse,
  failure: Failure,
  call: { requestId: string; headers: string[] },
  style: FailureStyle,
): void {
  const { status, component, reason, limit } = failure;
  const { headers: asked } = response.req;
  const isTold =
    style.message === 'always' ||
    (style.message === 'if-asked' && String(asked['x-fission-debug']).toLowerCase() === 'true');
  const message = isTold ? failure.message : undefined;
  const headers = addDefaultHeaders([...call.headers, ...(status === 429 ? ['Retry-After', '1'] : [])]);
  if (limit) headers.push(LIMIT_HEADER, limit);
  if (style.form !== 'json') {
    if (style.form === 'marked-text') headers.push('X-Fission-Component', component);
    return send(response, status, [...headers, 'Content-Type', 'text/plain; charset=utf-8'], `${message ?? reason}\n`);
  }
  const { traceId } = traceIdsIn(asked.traceparent);
  const body = JSON.stringify({ component, reason, limit, requestId: call.requestId, traceId, message });
  send(response, status, [...headers, 'Content-Type', 'application/json', 'X-Fission-Component', component], body);
}
