import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { Server as TlsServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { type ConnectionLimits, limitConnections } from './connection-limits.ts';
import { errorCode, PlatformError } from './errors.ts';
import { inRequestScope } from './logs/request-scope.ts';

export interface Address {
  host: string;
  /** 0 picks a free one. */
  port: number;
}

export interface Listener {
  readonly url: string;
  readonly port: number;
  /** Tells each client with its next answer to leave, which a close cannot do safely for one that is about to send. */
  dismissClients(): void;
  /** Stops accepting, lets running requests finish, and cuts whatever is left after `graceMs`. */
  close(graceMs?: number): Promise<void>;
}

const BACKLOG = 4096;
const IDLE_SWEEP_MS = 25;

const LISTEN_PROBLEMS: Record<string, { problem: string; hint: string }> = {
  EADDRINUSE: { problem: 'another program is using it', hint: 'Stop that program, or choose another port.' },
  EACCES: { problem: 'this user may not use that port', hint: 'Choose a port above 1023.' },
  EADDRNOTAVAIL: { problem: 'this machine has no such address', hint: 'Choose one of its own addresses.' },
  ENOTFOUND: { problem: 'that name does not resolve', hint: "Choose one of this machine's addresses." },
};

const openListeners = new Set<Listener>();

/** For a process that is about to stop: `dismissClients` on every listener that it has open. */
export function dismissAllClients(): void {
  for (const listener of openListeners) listener.dismissClients();
}

/** The address at which a client on this machine reaches a listener. */
function reachableHost({ address, family }: AddressInfo): string {
  if (address === '0.0.0.0' || address === '::') return '127.0.0.1';
  return family === 'IPv6' ? `[${address}]` : address;
}

export async function listen(
  server: Server,
  { host, port }: Address,
  limits?: Partial<ConnectionLimits>,
): Promise<Listener> {
  limitConnections(server, limits);
  // `closeAllConnections` misses upgraded sockets, so we keep our own list.
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
  });
  try {
    await once(server.listen({ host, port, backlog: BACKLOG }), 'listening');
  } catch (cause) {
    const code = errorCode(cause) ?? '';
    const known = LISTEN_PROBLEMS[code];
    if (!known) throw cause;
    throw new PlatformError(code, `Cannot listen on ${host}:${port}: ${known.problem}.`, { hint: known.hint, cause });
  }
  const bound = server.address() as AddressInfo;
  const dismiss = (_: unknown, response: ServerResponse) => {
    response.shouldKeepAlive = false;
  };
  const dismissClients = () => void server.off('request', dismiss).prependListener('request', dismiss);
  const listener: Listener = {
    dismissClients,
    url: `${server instanceof TlsServer ? 'https' : 'http'}://${reachableHost(bound)}:${bound.port}`,
    port: bound.port,
    async close(graceMs = 5000) {
      openListeners.delete(listener);
      // A client that is never idle is told to leave with its next answer, rather than being cut at the deadline.
      dismissClients();
      const sweep = setInterval(() => server.closeIdleConnections(), IDLE_SWEEP_MS);
      const deadline = setTimeout(() => {
        for (const socket of sockets) socket.destroy();
      }, graceMs);
      await new Promise((resolve) => server.close(resolve));
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
  openListeners.add(listener);
  return listener;
}

type FetchApp = { fetch: Parameters<typeof getRequestListener>[0] };

/** A `node:http` request listener for a Hono app. */
export function requestListenerFor(
  app: FetchApp,
): (request: IncomingMessage, response: ServerResponse) => Promise<void> {
  // Services share a process in standalone, so none may replace the global Request and Response.
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  return (request, response) => inRequestScope(response, () => listener(request, response));
}

export function serve(app: FetchApp, address: Address): Promise<Listener> {
  return listen(createServer(requestListenerFor(app)), address);
}
