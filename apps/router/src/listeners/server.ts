import { createServer, type IncomingMessage, type Server, type ServerOptions, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { isWebSocketUpgrade } from '@isomer/http-mux';
import { describeError, type Logger } from '@isomer/service';
import { replyBare } from '../proxy/replies.ts';
import { declaredLength } from '../proxy/request-body.ts';
import { IdleConnections } from './idle-connections.ts';

/** A handler that has to wait for something returns a promise; the path of an ordinary call does not. */
export type Handler = (request: IncomingMessage, response: ServerResponse, isUpgrade: boolean) => Promise<void> | void;

const IDLE_CONNECTION_MS = 120_000;

const OPTIONS: ServerOptions = {
  // Leaves room under a runtime's 64 KiB for the headers that the router adds, the URL among them.
  maxHeaderSize: 30 * 1024,
  headersTimeout: 10_000,
  connectionsCheckingInterval: 2000,
  // `IdleConnections` sees to the first, and each call has its function's own limits.
  keepAliveTimeout: 0,
  requestTimeout: 0,
  // Any other offer to upgrade, such as curl's to HTTP/2, is declined by answering as usual.
  shouldUpgradeCallback: ({ headers }) => isWebSocketUpgrade(headers),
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

export function createRouterServer(handler: Handler, options: { maxConnections: number; log: Logger }): Server {
  const crashed = (response: ServerResponse, error: unknown) => {
    if (response.req.socket.destroyed) return;
    options.log.error({ cause: describeError(error) }, 'a request could not be handled');
    if (response.headersSent) response.destroy();
    else replyBare(response, 502);
  };
  const handle = (request: IncomingMessage, response: ServerResponse, isUpgrade = false) => {
    idle.onRequest(request.socket, response);
    try {
      handler(request, response, isUpgrade)?.catch((error) => crashed(response, error));
    } catch (error) {
      crashed(response, error);
    }
  };
  const server = createServer(OPTIONS, handle);
  const idle = new IdleConnections(server, IDLE_CONNECTION_MS);
  server.maxConnections = options.maxConnections;
  return server.on('upgrade', (request, duplex, alreadyRead) => {
    const socket = duplex as Socket;
    // Sent behind a request that is still being answered, it would have to share the socket with that answer.
    if (Reflect.get(socket, '_httpMessage')) return void socket.destroy();
    const response = responseFor(request, socket, alreadyRead);
    if (declaredLength(request) !== 0) return replyBare(response, 400, 'an upgrade request cannot have a body');
    handle(request, response, isWebSocketUpgrade(request.headers));
  });
}
