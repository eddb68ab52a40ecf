import type { IncomingMessage } from 'node:http';
import { Agent } from 'node:https';
import { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { PlatformError } from '@isomer/service/errors';
import { WebSocket } from 'ws';
import type { KubeClient } from './client.ts';
import { pods } from './cluster-kinds.ts';
import { parseStatus, refusal, unreachable } from './failures.ts';
import { objectPath, withQuery } from './paths.ts';

export interface PodPort {
  namespace: string;
  name: string;
  port: number;
}

/** Each message starts with its channel's number, and each channel starts with the port, in two bytes. */
const PROTOCOL = 'v4.channel.k8s.io';
const DATA_CHANNEL = 0;
const PORT_BYTES = 2;
const HANDSHAKE_MS = 30_000;
const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;

/** One connection to a pod's port. HTTP clients take it for a socket. It cannot be half closed. */
export class Tunnel extends Duplex {
  readonly #webSocket: WebSocket;
  readonly #started = new Set<number>();
  #idle: NodeJS.Timeout | undefined;
  #problem = '';

  constructor(webSocket: WebSocket) {
    super({ allowHalfOpen: false });
    this.#webSocket = webSocket;
    webSocket.on('message', (message: Buffer) => this.#receive(message));
    webSocket.on('error', (error) => this.destroy(error));
    webSocket.on('close', () => {
      // What did arrive comes first: a server that refuses an upload hangs up, which the kubelet reports as an error.
      if (this.#problem && !this.readableDidRead && this.readableLength === 0) this.destroy(new Error(this.#problem));
      else this.push(null);
    });
  }

  /** As on a socket: emits `timeout` after so long a silence, or never for 0. */
  setTimeout(ms: number): this {
    clearTimeout(this.#idle);
    this.#idle = ms > 0 ? setTimeout(() => this.emit('timeout'), ms).unref() : undefined;
    return this;
  }

  #receive(message: Buffer): void {
    const [channel = DATA_CHANNEL] = message;
    const bytes = message.subarray(this.#started.has(channel) ? 1 : 1 + PORT_BYTES);
    this.#started.add(channel);
    this.#idle?.refresh();
    if (channel !== DATA_CHANNEL) this.#problem ||= bytes.toString();
    else if (bytes.length > 0 && !this.push(bytes)) this.#webSocket.pause();
  }

  override _read(): void {
    this.#webSocket.resume();
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.#idle?.refresh();
    // A write fails only on a closed connection, which the reader is told of after the last byte.
    this.#webSocket.send(Buffer.concat([Buffer.of(DATA_CHANNEL), chunk]), (error) => void (error || done()));
  }

  override _final(done: () => void): void {
    this.#webSocket.close();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    clearTimeout(this.#idle);
    this.#webSocket.terminate();
    done(error);
  }
}

async function refusalIn(server: string, response: IncomingMessage): Promise<PlatformError> {
  const status = parseStatus(await text(response).catch(() => ''));
  return refusal(server, pods, response.statusCode ?? 500, status);
}

/** What `kubectl port-forward` does, for one connection and with no listening port that others could use. */
export async function forwardPort(client: KubeClient, pod: PodPort, signal?: AbortSignal): Promise<Tunnel> {
  const { server } = client;
  const { tls, proxyUrl, headers, certificate } = await client.connection();
  signal?.throwIfAborted();
  const path = withQuery(`${objectPath(pods, pod.namespace, pod.name)}/portforward`, { ports: pod.port });
  const webSocket = new WebSocket(server + path, PROTOCOL, {
    ...tls,
    ...certificate,
    ...(proxyUrl && server.startsWith('https:') && { agent: new Agent({ proxyEnv: { HTTPS_PROXY: proxyUrl } }) }),
    headers: { 'user-agent': 'isomer', ...headers },
    handshakeTimeout: HANDSHAKE_MS,
    maxPayload: MAX_MESSAGE_BYTES,
    perMessageDeflate: false,
  });
  const { promise, resolve, reject } = Promise.withResolvers<Tunnel>();
  const giveUp = (reason: unknown) => {
    reject(reason);
    webSocket.terminate();
  };
  const abort = () => giveUp(signal?.reason);
  signal?.addEventListener('abort', abort);
  webSocket.on('open', () => resolve(new Tunnel(webSocket)));
  webSocket.on('error', (error) => reject(unreachable(server, error)));
  webSocket.on('unexpected-response', (_request, response) => void refusalIn(server, response).then(giveUp));
  return promise.finally(() => signal?.removeEventListener('abort', abort));
}
