import type { OutgoingHttpHeader, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { LINGERS_HEADER, REFUSED_HEADER } from '@isomer/protocol/runtime';
import { http } from '../builtins.ts';
import type { Call } from '../calls/call.ts';
import type { FunctionRequest } from './request.ts';

type HeadHeaders = OutgoingHttpHeaders | OutgoingHttpHeader[];

const plain = http.ServerResponse.prototype;

/**
 * Frees its slot in the same turn that writes the end of the answer, and never sends a refusal. The overrides are own
 * properties because Express, given this object by a function that wraps an app, replaces its prototype.
 */
export class WatchedResponse<Request extends FunctionRequest = FunctionRequest> extends http.ServerResponse<Request> {
  call: Call | undefined;
  bodyBytes = 0;
  override writeHead: (status: number, second?: string | HeadHeaders, third?: HeadHeaders) => this = writeHead;
  override write: ServerResponse['write'] = write;
  override flushHeaders = flushHeaders;
  override end: (...args: unknown[]) => this = end;
}

function writeHead<T extends WatchedResponse>(
  this: T,
  status: number,
  second?: string | HeadHeaders,
  third?: HeadHeaders,
): T {
  const headers = typeof second === 'string' ? third : (second ?? third);
  if (headers) setHeaders(this, headers);
  if (this.hasHeader(REFUSED_HEADER)) this.removeHeader(REFUSED_HEADER);
  if (this.call?.beginAnswer()) this.setHeader(LINGERS_HEADER, '1');
  if (typeof second === 'string') this.statusMessage = second;
  plain.writeHead.call(this, status);
  return this;
}

/** Node does not keep the headers given to `writeHead` where they can be read back. */
function setHeaders(response: WatchedResponse, headers: HeadHeaders): void {
  if (!Array.isArray(headers)) {
    for (const [name, value] of Object.entries(headers)) if (value !== undefined) response.setHeader(name, value);
    return;
  }
  const flat = Array.isArray(headers[0]) ? headers.flat() : headers;
  const pairs = flat.flatMap((name, index) =>
    index % 2 === 0 ? [[String(name), flat[index + 1] ?? ''] as const] : [],
  );
  for (const [name] of pairs) response.removeHeader(name);
  for (const [name, value] of pairs) response.appendHeader(name, Array.isArray(value) ? value : String(value));
}

function write(this: WatchedResponse, chunk: string | Uint8Array, ...rest: unknown[]): boolean {
  const more: boolean = Reflect.apply(plain.write, this, [chunk, ...rest]);
  const [encoding] = rest;
  this.bodyBytes += Buffer.byteLength(
    chunk,
    typeof encoding === 'string' && Buffer.isEncoding(encoding) ? encoding : 'utf8',
  );
  releaseIfComplete(this);
  return more;
}

function flushHeaders(this: WatchedResponse): void {
  plain.flushHeaders.call(this);
  releaseIfComplete(this);
}

function end<T extends WatchedResponse>(this: T, ...args: unknown[]): T {
  const [text] = args;
  const { socket } = this;
  if (args.length === 1 && typeof text === 'string' && socket && canWriteAlone(this)) {
    // `end(text)` follows the text with an empty chunk, which turns a plain write into a dearer vectored one.
    socket.cork();
    plain.write.call(this, text, 'utf8');
    socket.uncork();
    Reflect.apply(plain.end, this, []);
  } else Reflect.apply(plain.end, this, args);
  this.call?.answered();
  return this;
}

/** Once the head is settled and has a length, writing the body and ending apart sends the same bytes. */
function canWriteAlone(response: WatchedResponse): boolean {
  return response.headersSent && !response.chunkedEncoding && !response.writableEnded && !response.destroyed;
}

/** With a declared length, or no body at all, the caller has everything before `end` is called. */
function releaseIfComplete(response: WatchedResponse): void {
  const complete = isBodiless(response) || response.bodyBytes >= Number(response.getHeader('content-length'));
  if (complete) response.call?.releaseSlot();
}

export function isBodiless({ req, statusCode }: WatchedResponse): boolean {
  return req.method === 'HEAD' || statusCode === 204 || statusCode === 304;
}
