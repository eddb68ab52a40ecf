// Turns the arguments of `context.invoke` into a request.
import type { IncomingHttpHeaders } from 'node:http';
import {
  CALL_DEPTH_HEADER,
  DEDUP_KEY_HEADER,
  INVOKE_MODE_HEADER,
  INVOKE_PREFIX,
  PARENT_CALL_HEADER,
} from '@isomer/protocol/function-calls';
import { CALL_ID_HEADER } from '@isomer/protocol/runtime';
import type { Outgoing } from './connections.ts';
import { checkOptions, invalid } from './errors.ts';
import type { InvokeOptions } from './types.ts';
import { bytesIn, toJson } from './values.ts';

type Headers = Record<string, string[]>;

const OPTIONS = ['method', 'path', 'query', 'headers', 'body', 'async', 'dedupKey', 'signal'];
const FUNCTION_NAME = /^[a-z0-9][-a-z0-9.:]{0,320}$/;
/** Those of the connection and of the platform, which a function that passes on its own caller's headers would send. */
const DROPPED =
  /^(host|connection|keep-alive|te|trailer|upgrade|expect|transfer-encoding|content-length|accept-encoding|x-(isomer|fission)-.*)$/;
/** The web's `Response` knows how to send these. */
const WEB_BODIES = ['Blob', 'File', 'FormData', 'URLSearchParams'];

/** Leaves escapes as they are, and makes one of whatever a request line cannot hold. */
const escaped = (text: string) => text.toWellFormed().replace(/[^!-~]|#|%(?![0-9a-f]{2})/giu, encodeURIComponent);

function parameterOf(name: string, value: unknown): string {
  const text = `${value}`;
  if (typeof value !== 'object' || text !== '[object Object]') return text;
  throw invalid(`The query parameter "${name}" cannot hold an object. Make it text, or send it in the body.`);
}

function queryOf(query: InvokeOptions['query']): string {
  if (typeof query === 'string') return escaped(query.replace(/^\?/, ''));
  if (query instanceof URLSearchParams) return query.toString();
  const pairs = Object.entries(query ?? {}).flatMap(([name, value]) =>
    [value ?? []].flat().map((each) => [name, parameterOf(name, each)]),
  );
  return new URLSearchParams(pairs as [string, string][]).toString();
}

function targetOf(name: unknown, { path = '', query }: InvokeOptions): string {
  if (typeof name !== 'string' || !FUNCTION_NAME.test(name)) {
    const given = typeof name === 'string' ? JSON.stringify(name) : typeof name;
    throw invalid(`invoke takes the name of a function in this namespace, not ${given}. Give a path as { path }.`);
  }
  if (typeof path !== 'string') throw invalid('"path" is a string, such as "/orders/7".');
  // A path that came from a caller must not lead to another function.
  if (/(^|[/\\])(\.|%2e){2}([/\\?]|$)/i.test(path.replace(/\?.*/s, '')))
    throw invalid('"path" cannot have a ".." segment.');
  const search = queryOf(query);
  const below = escaped(/^([/?]|$)/.test(path) ? path : `/${path}`);
  return `${INVOKE_PREFIX}${name}${below}${search && (below.includes('?') ? '&' : '?')}${search}`;
}

function headersOf(given: InvokeOptions['headers']): Headers {
  const headers: Headers = Object.create(null);
  if (given === undefined || given === null) return headers;
  if (typeof given !== 'object') throw invalid('"headers" is an object, a Map or a Headers.');
  for (const [spelled, value] of Symbol.iterator in given ? given : Object.entries(given)) {
    const name = spelled.toLowerCase();
    if (value === undefined || DROPPED.test(name)) continue;
    headers[name] = [...(headers[name] ?? []), ...[value].flat().map(String)];
  }
  return headers;
}

async function bodyOf(body: unknown): Promise<[bytes: Uint8Array, type: string]> {
  if (typeof body === 'string') return [Buffer.from(body), 'text/plain; charset=utf-8'];
  const bytes = bytesIn(body);
  if (bytes) return [bytes, 'application/octet-stream'];
  if (WEB_BODIES.includes(Object(body)[Symbol.toStringTag])) {
    const encoded = new Response(body as Blob);
    const type = encoded.headers.get('content-type') ?? 'application/octet-stream';
    return [new Uint8Array(await encoded.arrayBuffer()), type];
  }
  if (Symbol.asyncIterator in Object(body))
    throw invalid('"body" cannot be a stream. Read it first, or pass request.rawBody.');
  return [toJson(body, 'The body'), 'application/json'];
}

/** `parent` has the headers of the call that is making this one. */
export async function callRequest(
  parent: IncomingHttpHeaders,
  name: string,
  options: InvokeOptions,
): Promise<Omit<Outgoing, 'timeoutMs'>> {
  checkOptions(options, OPTIONS);
  const body = options.body ?? undefined;
  const { async, dedupKey, signal, method = body === undefined ? 'GET' : 'POST' } = options;
  if (dedupKey !== undefined && !async) throw invalid('"dedupKey" needs async: true.');
  if (signal !== undefined && !(signal instanceof AbortSignal)) throw invalid('"signal" is an AbortSignal.');
  const path = targetOf(name, options);
  const headers = headersOf(options.headers);
  const add = (header: string, value: string | string[] | undefined) => {
    if (value) headers[header] ??= [value].flat();
  };
  add(PARENT_CALL_HEADER, parent[CALL_ID_HEADER]);
  add(CALL_DEPTH_HEADER, parent[CALL_DEPTH_HEADER]);
  if (!headers.traceparent) for (const header of ['traceparent', 'tracestate']) add(header, parent[header]);
  if (async) add(INVOKE_MODE_HEADER, 'async');
  // Escaping `%` too keeps two keys from becoming one.
  if (dedupKey !== undefined)
    add(DEDUP_KEY_HEADER, `${dedupKey}`.toWellFormed().replace(/[^!-~]|%/gu, encodeURIComponent));
  const [bytes, type] = body === undefined ? [] : await bodyOf(body);
  add('content-type', type);
  return { method, path, headers, body: bytes, signal };
}
