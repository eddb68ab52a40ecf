import type { Agent, IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { Duplex } from 'node:stream';
import { http } from '../builtins.ts';
import { MAX_DELAY_MS } from '../settings.ts';
import { invalid, messageOf, ServiceError } from './errors.ts';

/** Well under any server's patience with an idle connection, so that none is closed just as it is used. */
const MAX_IDLE_MS = 2000;
const MAX_IDLE_SOCKETS = 64;
/** Running or waiting for a connection. */
const MAX_REQUESTS = 4096;
export const MAX_REPLY_BYTES = 32 * 2 ** 20;

export interface Outgoing {
  method: string;
  path: string;
  headers: OutgoingHttpHeaders;
  body?: Uint8Array | undefined;
  /** For the whole exchange. */
  timeoutMs: number;
  /** Sending it twice does no harm. */
  repeatable?: boolean;
  signal?: AbortSignal | undefined;
}

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface NoReply {
  trouble: 'unreachable' | 'timeout' | 'too-large';
  detail: string;
  /** The service may have had the request. */
  sent: boolean;
}

/** Nothing if the body is no JSON object, as when a proxy has answered. */
export function jsonIn<T extends object>({ body }: Reply): Partial<T> {
  try {
    return { ...JSON.parse(body.toString()) };
  } catch {
    return {};
  }
}

const nextTurn = () => new Promise((resolve) => setImmediate(resolve));

/** Keep-alive connections to one of the platform's services. */
export class Connections {
  readonly #url: URL;
  readonly #agent: Agent;
  readonly #idleSince = new WeakMap<Duplex, number>();
  #requests = 0;

  constructor(url: string, maxSockets: number) {
    this.#url = new URL(url);
    this.#agent = new http.Agent({
      keepAlive: true,
      maxSockets,
      maxFreeSockets: MAX_IDLE_SOCKETS,
      timeout: MAX_IDLE_MS,
    });
    this.#agent.on('free', (socket: Duplex) => this.#idleSince.set(socket, performance.now()));
  }

  /** Rejects only for the caller's own doing: a bad request, too many of them, or an abort. */
  async send(outgoing: Outgoing): Promise<Reply | NoReply> {
    if (this.#requests >= MAX_REQUESTS) {
      const message = `This instance already has ${MAX_REQUESTS} such requests under way. Await some before making more.`;
      throw new ServiceError('TOO_MANY_REQUESTS', message);
    }
    this.#requests++;
    try {
      // Two turns have a look at the sockets between them, which finds those that closed while the function was busy.
      await nextTurn();
      await nextTurn();
      this.#dropIdle(MAX_IDLE_MS);
      const outcome = await this.#exchange(outgoing);
      if (!outgoing.repeatable || !('trouble' in outcome) || outcome.trouble !== 'unreachable') return outcome;
      this.#dropIdle(0);
      return await this.#exchange(outgoing);
    } finally {
      this.#requests--;
    }
  }

  /** The agent's own timer is late if the function has kept the event loop busy. */
  #dropIdle(idleMs: number): void {
    const before = performance.now() - idleMs;
    for (const socket of Object.values(this.#agent.freeSockets).flatMap((sockets) => sockets ?? [])) {
      if (socket.writable && !socket.readableEnded && (this.#idleSince.get(socket) ?? 0) > before) continue;
      socket.destroy().emit('agentRemove');
    }
  }

  #exchange({ method, path, headers, body, timeoutMs, signal }: Outgoing): Promise<Reply | NoReply> {
    signal?.throwIfAborted();
    const request = this.#open({
      method,
      path,
      headers: body ? { ...headers, 'content-length': body.length } : headers,
    });
    const { promise, resolve, reject } = Promise.withResolvers<Reply | NoReply>();
    let connected = false;
    const giveUp = (trouble: NoReply['trouble'], detail: string) => {
      resolve({ trouble, detail, sent: connected });
      request.destroy();
    };
    const abort = () => {
      reject(signal?.reason);
      request.destroy();
    };
    const timer = setTimeout(
      giveUp,
      Math.min(timeoutMs, MAX_DELAY_MS),
      'timeout',
      `no answer in ${timeoutMs / 1000} s`,
    );
    signal?.addEventListener('abort', abort);
    request.on('socket', (socket) => {
      const onConnect = () => {
        connected = true;
      };
      if (socket.connecting) socket.once('connect', onConnect);
      else onConnect();
    });
    // With several addresses to try, the error has only a code.
    request.on('error', (error: NodeJS.ErrnoException) => giveUp('unreachable', error.message || `${error.code}`));
    request.on('response', (response) => {
      const chunks: Buffer[] = [];
      let size = 0;
      response.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size <= MAX_REPLY_BYTES) chunks.push(chunk);
        else giveUp('too-large', `an answer of over ${MAX_REPLY_BYTES / 2 ** 20} MiB`);
      });
      response.on('error', () => giveUp('unreachable', 'the answer was cut short'));
      response.on('end', () => {
        resolve({ status: response.statusCode ?? 0, headers: response.headers, body: Buffer.concat(chunks) });
      });
    });
    request.end(body);
    return promise.finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    });
  }

  #open({ method, path, headers }: Pick<Outgoing, 'method' | 'path' | 'headers'>) {
    const prefix = this.#url.pathname.replace(/\/$/, '');
    try {
      return http.request(this.#url, {
        agent: this.#agent,
        method,
        path: prefix + path,
        headers,
        maxHeaderSize: 2 ** 17,
      });
    } catch (error) {
      throw invalid(`The request cannot be sent: ${messageOf(error)}`, error);
    }
  }
}
