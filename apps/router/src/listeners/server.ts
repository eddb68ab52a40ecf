import { createServer, type IncomingMessage, type Server, type ServerOptions, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { isWebSocketUpgrade } from '@isomer/http-mux';
import { declaredLength, type Logger } from '@isomer/service';
import { currentResponse } from '@isomer/service/connection-limits';
import { requestIdsIn } from '@isomer/service/request-ids';
import { replyBare, replyText } from '../proxy/replies.ts';
import type { AccessLog } from './access-log.ts';
import { awaitTurn } from './pipelining.ts';

/** A handler that has to wait for something returns a promise; the path of an ordinary call does not. */
export type Handler = (request: IncomingMessage, response: ServerResponse, isUpgrade: boolean) => Promise<void> | void;

/**
 * Closes connections that have had their answer and then gone quiet. Node's own keep-alive timeout sets and clears a timer
 * for each request, and does not cover a caller that never reads the end of its answer.
 */
export const IDLE_LIMITS = {
  silenceMs: 120_000,
  // An answer that is still to come has its function's own limits. A WebSocket's ends with the socket.
  awaitsClient: (socket: Socket) => socket.writableEnded || currentResponse(socket)?.writableEnded !== false,
};

/** Node ignores headers past the thousandth, here and in a runtime, where they would be the router's own. */
const MAX_HEADERS = 500;

const OPTIONS: ServerOptions = {
  // Leaves room under a runtime's 64 KiB for the headers that the router adds, the URL among them.
  maxHeaderSize: 30 * 1024,
  // `IDLE_LIMITS` see to the first, and each call has its function's own limits.
  keepAliveTimeout: 0,
  requestTimeout: 0,
  // Nothing here waits for the stream events of a request that has no body.
  optimizeEmptyRequests: true,
  // Any other offer to upgrade, such as curl's to HTTP/2, is declined by answering as usual.
  // So is one that would have to share its socket with the answer to an earlier request.
  shouldUpgradeCallback: ({ headers, socket }) => isWebSocketUpgrade(headers) && !currentResponse(socket),
};

/** Lets an upgrade request be answered like any other, until the function accepts it. */
function responseFor(request: IncomingMessage, socket: Socket, alreadyRead: Buffer): ServerResponse {
  const response = new ServerResponse(request);
  if (alreadyRead.length > 0) socket.unshift(alreadyRead);
  socket.on('error', () => socket.destroy());
  socket.on('end', () => socket.destroySoon());
  socket.on('drain', () => response.emit('drain'));
  response.shouldKeepAlive = false;
  response.assignSocket(socket);
  return response.on('finish', () => socket.destroySoon());
}

export function createRouterServer(
  handler: Handler,
  options: { log: Logger; accessLog?: AccessLog | undefined },
): Server {
  const crashed = (response: ServerResponse, error: unknown) => {
    if (response.req.socket.destroyed) return;
    options.log.error({ ...requestIdsIn(response.req.headers), err: error }, 'a request could not be handled');
    if (response.headersSent) response.destroy();
    else replyBare(response, 502);
  };
  const handle = (request: IncomingMessage, response: ServerResponse, isUpgrade = false): void => {
    if (!response.socket) return awaitTurn(response, () => handle(request, response));
    options.accessLog?.watch(response);
    if (request.rawHeaders.length > 2 * MAX_HEADERS) {
      return replyText(response, 431, `431 too many headers: the limit is ${MAX_HEADERS}`);
    }
    try {
      handler(request, response, isUpgrade)?.catch((error) => crashed(response, error));
    } catch (error) {
      crashed(response, error);
    }
  };
  const server = createServer(OPTIONS, handle);
  return server.on('upgrade', (request, duplex, alreadyRead) => {
    const response = responseFor(request, duplex as Socket, alreadyRead);
    if (declaredLength(request) !== 0) return replyText(response, 400, 'an upgrade request cannot have a body');
    handle(request, response, isWebSocketUpgrade(request.headers));
  });
}
