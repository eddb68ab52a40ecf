// What a client may cost a listener by being slow, silent or many. The fetcher loads this file, so it stays light.
import type { Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { type Clock, systemClock } from './clock.ts';

export interface ConnectionLimits {
  maxConnections: number;
  /** For all of a request's headers. */
  headersMs: number;
  /** How long a connection may move no byte while `awaitsClient` holds. */
  silenceMs: number;
  awaitsClient(socket: Socket): boolean;
  clock: Clock;
}

/** The response that has the connection, until its last byte is written. Node has no public name for it. */
export function currentResponse(socket: Socket): ServerResponse | undefined {
  return Reflect.get(socket, '_httpMessage') ?? undefined;
}

/** A body that piles up unread waits for the server, and not for the client. */
function awaitsBody(socket: Socket): boolean {
  const request = currentResponse(socket)?.req;
  return request?.complete === false && request.readableLength === 0;
}

const DEFAULTS: ConnectionLimits = {
  maxConnections: 20_000,
  headersMs: 10_000,
  silenceMs: 60_000,
  awaitsClient: (socket) => socket.writableLength > 0 || awaitsBody(socket),
  clock: systemClock,
};

const CHECKS_PER_LIMIT = 4;
/** A client that means to ask has done so by then. */
const FIRST_REQUEST_MS = 1000;
/** Bounds the work that one arrival at a full listener causes. */
const MAX_CANDIDATES = 64;

/** An upgraded connection has no parser, and is in use for as long as it is open. */
const isInUse = (socket: Socket) => Boolean(currentResponse(socket)) || !Reflect.get(socket, 'parser');

/** Changes when the client does what is waited for: one that sends, but does not read, makes no progress. */
function progressOf(socket: Socket): number {
  if (socket.writableLength === 0) return socket.bytesRead + socket.bytesWritten;
  // Of a large write, only the handle knows how much has left.
  const unsent: number = Reflect.get(socket, '_handle')?.writeQueueSize ?? 0;
  return socket.bytesWritten - socket.writableLength - unsent;
}

/** Closes at once, as Node does for its own refusals, so that no request can start after it. */
function cutOff(socket: Socket, status: string, reason: string): void {
  if (socket.writable && !currentResponse(socket)?.headersSent) {
    const headers = `content-type: text/plain\r\ncontent-length: ${reason.length + 1}\r\nconnection: close`;
    socket.write(`HTTP/1.1 ${status}\r\n${headers}\r\n\r\n${reason}\n`);
  }
  socket.destroy();
}

class Connections {
  readonly #limits: ConnectionLimits;
  readonly #all = new Map<Socket, { progress: number; quietChecks: number }>();
  /** When each arrived that is not known to have asked anything. */
  readonly #arrivals = new Map<Socket, number>();

  constructor(limits: ConnectionLimits) {
    this.#limits = limits;
  }

  admit(socket: Socket): void {
    const { maxConnections } = this.#limits;
    if (this.#all.size >= maxConnections) {
      // Refusing the newest would let idle connections keep everyone else out.
      const loser = this.#silentArrival() ?? this.#unused() ?? socket;
      cutOff(loser, '503 Service Unavailable', `503 too many connections: the limit is ${maxConnections}`);
      if (loser === socket) return;
      this.#forget(loser);
    }
    this.#all.set(socket, { progress: 0, quietChecks: 0 });
    this.#arrivals.set(socket, this.#limits.clock.now());
    socket.once('close', () => this.#forget(socket));
  }

  /** Counts checks and not time, so that a pause of this process is not held against its clients. */
  check(): void {
    const { awaitsClient, silenceMs } = this.#limits;
    for (const [socket, activity] of this.#all) {
      const progress = progressOf(socket);
      activity.quietChecks = awaitsClient(socket) && progress === activity.progress ? activity.quietChecks + 1 : 0;
      activity.progress = progress;
      if (activity.quietChecks < CHECKS_PER_LIMIT) continue;
      const reason = `408 request timeout: the body stopped arriving for ${silenceMs / 1000} s`;
      if (awaitsBody(socket)) cutOff(socket, '408 Request Timeout', reason);
      else socket.destroy();
    }
  }

  #forget(socket: Socket): void {
    this.#all.delete(socket);
    this.#arrivals.delete(socket);
  }

  #silentArrival(): Socket | undefined {
    for (const [socket, arrivedAt] of this.#arrivals) {
      if (this.#limits.clock.now() - arrivedAt < FIRST_REQUEST_MS) break;
      if (socket.bytesWritten === 0 && !isInUse(socket)) return socket;
      this.#arrivals.delete(socket);
    }
    return undefined;
  }

  #unused(): Socket | undefined {
    let left = Math.min(MAX_CANDIDATES, this.#all.size);
    for (const [socket, activity] of this.#all) {
      if (left-- === 0) break;
      if (!isInUse(socket)) return socket;
      // To the back, so that the next search sees others.
      this.#all.delete(socket);
      this.#all.set(socket, activity);
    }
    return undefined;
  }
}

/** Call it before the server listens. It adds no work to a request. */
export function limitConnections(server: Server, given: Partial<ConnectionLimits> = {}): void {
  const limits = { ...DEFAULTS, ...given };
  const connections = new Connections(limits);
  const isTls = 'setSecureContext' in server;
  server.headersTimeout = limits.headersMs;
  Object.assign(server, { connectionsCheckingInterval: Math.ceil(limits.headersMs / CHECKS_PER_LIMIT) });
  // Those that are still shaking hands cannot be told anything.
  if (isTls) server.maxConnections = 2 * limits.maxConnections;
  server.on(isTls ? 'secureConnection' : 'connection', (socket: Socket) => connections.admit(socket));
  let cancel = () => {};
  const check = () => {
    connections.check();
    cancel = limits.clock.after(limits.silenceMs / CHECKS_PER_LIMIT, check);
  };
  server.once('listening', check).once('close', () => cancel());
}
