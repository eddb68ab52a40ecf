import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { CLIENT, type Usage } from '../metering/usage.ts';
import type { InstanceSocket } from '../upstream/instance-socket.ts';
import { freeChunk } from './free-chunk.ts';

/** A body up to this size is read before the call takes a slot, and can be sent again. A larger one is streamed. */
export const MAX_HELD_BODY_BYTES = 64 * 1024;

export interface StreamedBody {
  /** Undefined when the caller did not say. */
  length: number | undefined;
  /** Whether `open` may be called more than once. */
  repeatable: boolean;
  open(): Readable;
}

export type RequestBody = Buffer | StreamedBody | undefined;

/** A body that the listener has already taken from the request. */
export interface ReadBody {
  body: RequestBody;
}

export function readHeldBody(request: IncomingMessage, done: (body: Buffer) => void): void {
  const chunks: Buffer[] = [];
  request.on('data', (chunk: Buffer) => chunks.push(chunk));
  request.on('end', () => done(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)));
}

/** The header line that frames the body. */
export function framingHeader(body: RequestBody, method: string): string {
  if (body) return body.length === undefined ? 'Transfer-Encoding: chunked\r\n' : `Content-Length: ${body.length}\r\n`;
  return method === 'POST' || method === 'PUT' || method === 'PATCH' ? 'Content-Length: 0\r\n' : '';
}

/** Copies a body to an instance, no faster than it reads. Returns the function that stops the copying. */
export function upload(
  body: StreamedBody,
  socket: InstanceSocket,
  events: { onSent(): void; onError(error: Error): void },
  usage: Usage | undefined,
): () => void {
  const source = body.open();
  const chunked = body.length === undefined;
  // Only the caller's own stream can be slow. It is waited for whenever the instance is not.
  const fromClient = body.repeatable ? undefined : usage;
  const awaitClient = (isWaiting: boolean) => fromClient?.waitForClient(CLIENT.upload, isWaiting);
  const resume = () => {
    awaitClient(!source.readableEnded);
    source.resume();
  };
  const write = (chunk: Buffer) => {
    if (fromClient) fromClient.bytesIn += chunk.length;
    socket.cork();
    if (chunked) socket.write(`${chunk.length.toString(16)}\r\n`, 'latin1');
    socket.write(chunk, body.repeatable ? undefined : () => freeChunk(chunk));
    if (chunked) socket.write('\r\n', 'latin1');
    socket.uncork();
    if (!socket.writableNeedDrain) return;
    awaitClient(false);
    source.pause();
  };
  const end = () => {
    if (chunked) socket.write('0\r\n\r\n', 'latin1');
    awaitClient(false);
    events.onSent();
  };
  socket.uploading = true;
  awaitClient(true);
  socket.on('drain', resume);
  source.on('data', write).on('end', end);
  // The caller's own stream fails only by hanging up, which the call hears of anyway.
  if (body.repeatable) source.on('error', events.onError);
  return () => {
    socket.uploading = false;
    awaitClient(false);
    socket.off('drain', resume);
    source.off('data', write).off('end', end);
    if (body.repeatable) source.destroy();
    else source.pause();
  };
}
