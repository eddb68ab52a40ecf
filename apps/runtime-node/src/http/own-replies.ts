import type { Duplex } from 'node:stream';
import { LINGERS_HEADER, REFUSED_HEADER, type Refusal } from '@isomer/protocol/runtime';
import { http } from '../builtins.ts';
import type { FunctionResponse } from './response.ts';

const TEXT = 'text/plain; charset=utf-8';
const REFUSALS: Record<Refusal, string> = {
  busy: 'This instance is running as many calls as it may.',
  gone: 'This instance takes no calls for this function.',
};

export function refuse(response: FunctionResponse, refusal: Refusal): void {
  replyText(response, 503, REFUSALS[refusal], { [REFUSED_HEADER]: refusal });
}

export function refuseUpgrade(socket: Duplex, refusal: Refusal): void {
  const head = ['HTTP/1.1 503 Service Unavailable', `${REFUSED_HEADER}: ${refusal}`, 'Connection: close'];
  socket.on('error', () => socket.destroy());
  socket.end(`${head.join('\r\n')}\r\nContent-Length: 0\r\n\r\n`, () => socket.destroy());
}

/** An answer from the runtime itself, which may come while the caller is still sending. */
export function replyText(
  response: FunctionResponse,
  status: number,
  text: string,
  extra?: Record<string, string>,
): void {
  const headers = { 'Content-Type': TEXT, 'Content-Length': Buffer.byteLength(text), ...extra };
  if (response.call?.beginAnswer()) response.setHeader(LINGERS_HEADER, '1');
  // Not `response.writeHead`, which keeps functions from sending a refusal.
  http.ServerResponse.prototype.writeHead.call(response, status, headers);
  const request = response.req;
  if (request.complete || request.awaitsContinue || !request.hasBody) {
    response.end(text);
    return;
  }
  // Ending may close the connection, and closing it with input unread would reset it and lose the reply.
  response.write(text);
  request.on('end', () => response.end()).resume();
}

/** A 500 in place of whatever the function had prepared. Once the head is out, only a cut connection says "failed". */
export function replyFailure(response: FunctionResponse, text: string): void {
  if (response.writableEnded) return;
  if (response.headersSent) {
    // What was written in this turn is still corked, and should arrive first.
    setImmediate(() => response.destroy());
    return;
  }
  for (const name of response.getHeaderNames()) response.removeHeader(name);
  response.statusMessage = '';
  replyText(response, 500, text);
}
