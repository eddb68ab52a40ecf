import { Readable } from 'node:stream';
import { LINGERS_HEADER } from '@isomer/protocol/runtime';
import { http } from '../builtins.ts';
import type { Result } from '../calls/invoke.ts';
import { HTML } from './content-type.ts';
import type { FunctionResponse } from './response.ts';
import { isBodiless } from './watched-response.ts';

export type ResultHeaders = Record<string, unknown> | Iterable<readonly [string, unknown]>;

/** They describe the connection that a fetched response came over, and bytes that `fetch` has since decoded. */
const FETCHED_FRAMING = ['connection', 'keep-alive', 'transfer-encoding', 'content-encoding', 'content-length'];

/** Sends `{ status, body, headers }` or a web Response, which has the same shape. Only a stream gives a promise. */
export function sendResult(response: FunctionResponse, result: Result): Promise<void> | undefined {
  const { status, body, headers } = result;
  response.status(status);
  if (status === 200 && typeof body === 'string' && !headers && response.getHeaderNames().length === 0) {
    // The commonest result needs none of `send`'s decisions, nor a table of headers.
    const head = ['Content-Type', HTML, 'Content-Length', Buffer.byteLength(body)];
    if (response.call?.beginAnswer()) head.push(LINGERS_HEADER, '1');
    http.ServerResponse.prototype.writeHead.call(response, 200, head);
    response.end(body);
    return undefined;
  }
  if (headers) setHeaders(response, isFetched(result) ? withoutFraming(result.headers) : headers);
  const stream = typeof body === 'object' && body !== null ? streamOf(body, response) : undefined;
  if (stream) return pump(stream, response);
  response.send(body);
  return undefined;
}

/** Naming the global `Response` would load it, at a cost to every function that never uses it. */
function tagOf(value: object): unknown {
  return Reflect.get(value, Symbol.toStringTag);
}

function isFetched(result: object): result is Response {
  return tagOf(result) === 'Response' && Reflect.get(result, 'url') !== '';
}

function withoutFraming(headers: Headers): ResultHeaders {
  return [...headers].filter(([name]) => !FETCHED_FRAMING.includes(name));
}

function setHeaders(response: FunctionResponse, headers: ResultHeaders): void {
  if (!(Symbol.iterator in headers)) {
    response.set(headers);
    return;
  }
  for (const [name, value] of headers) {
    if (name.toLowerCase() === 'set-cookie') response.append(name, value);
    else response.set(name, value);
  }
}

function streamOf(body: object, response: FunctionResponse): Readable | undefined {
  if (body instanceof Readable) return body;
  const tag = tagOf(body);
  // Unlike iterating it, this can cancel a web stream that is waiting for its next chunk.
  if (tag === 'ReadableStream') return Readable.fromWeb(body as ReadableStream);
  if (tag === 'Blob' || tag === 'File') {
    const blob = body as Blob;
    if (!response.hasHeader('content-type')) response.type(blob.type || 'application/octet-stream');
    return Readable.fromWeb(blob.stream());
  }
  return Symbol.asyncIterator in body ? Readable.from(body as AsyncIterable<unknown>) : undefined;
}

/** Not `pipeline`, which would cut the connection for a source that fails early enough to be answered with a 500. */
async function pump(source: Readable, response: FunctionResponse): Promise<void> {
  if (isBodiless(response) || response.closed) {
    source.on('error', () => {}).destroy();
    response.end();
    return;
  }
  let resume = () => {};
  response.on('drain', () => resume());
  response.on('close', () => {
    source.destroy();
    resume();
  });
  // A subscriber should know that it is connected before the first event.
  if (String(response.getHeader('content-type')).startsWith('text/event-stream')) response.flushHeaders();
  try {
    for await (const chunk of source) {
      if (response.write(chunk) || response.closed) continue;
      await new Promise<void>((resolve) => {
        resume = resolve;
      });
    }
    response.end();
  } catch (error) {
    if (!response.closed) throw error;
  }
}
