import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Claim, ClaimSecrets } from '@isomer/protocol/fetcher';
import { SPECIALIZE_V1_PATH, SPECIALIZE_V2_PATH, type SpecializeRequest } from '@isomer/protocol/runtime';
import { describeError } from '@isomer/service/errors';
import { readStart } from '@isomer/service/reply';
import { http, net } from './builtins.ts';
import { Failure } from './failure.ts';
import { listenerFinder } from './listeners.ts';
import { explanationIn } from './reply.ts';

const HOST = '127.0.0.1';
const LISTEN_TIMEOUT_MS = 60_000;
/** A slow start is mostly one that lacks CPU, so the pause grows with the wait. */
const POLL = { leastMs: 10, mostMs: 100, shareOfWait: 0.05 };
/** Any HTTP server refuses this itself, from the loop that serves calls, and no function sees it. */
const MALFORMED_REQUEST = '?\r\n\r\n';
/** Fission's runtimes answer this themselves, or fail it for want of a function. Either runs their HTTP code. */
const GREETING = 'GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n';
const GREETING_TIMEOUT_MS = 1000;

function specialization(claim: Claim, filepath: string, { variables: env, grants }: ClaimSecrets) {
  const { envVersion, limits } = claim;
  if (envVersion < 2 && !limits) return { path: SPECIALIZE_V1_PATH, type: 'text/plain', body: '' };
  const request: SpecializeRequest = {
    filepath,
    functionName: envVersion < 2 ? '' : claim.entryPoint,
    url: '',
    FunctionMetadata: claim.function,
    envVersion,
    ...(limits && { isomer: { ...limits, env, grants } }),
  };
  return { path: SPECIALIZE_V2_PATH, type: 'application/json', body: JSON.stringify(request) };
}

function loadFailure(status: number, reply: string): Failure {
  const { message, text } = explanationIn(reply);
  const answered = `The runtime answered ${status} when asked to load the function${text ? `: ${text}` : '.'}`;
  return new Failure('LoadFailed', message ?? answered);
}

/** The pod's other container: one of our runtimes, or any that follows Fission's contract. */
export class Runtime {
  /** Names the process that listens now. */
  readonly listener: () => string;
  readonly #port: number;
  #greeted: Promise<boolean> | undefined;

  constructor(port: number) {
    this.#port = port;
    this.listener = listenerFinder(port);
  }

  async listensWithin(patienceMs: number): Promise<boolean> {
    const socket = await this.#connect(patienceMs);
    socket?.destroy();
    return socket !== undefined;
  }

  /** Resolves once the runtime has answered or dropped a request. False if it does not even listen. */
  reacts(signal: AbortSignal): Promise<boolean> {
    return this.#send(MALFORMED_REQUEST, signal);
  }

  /** A runtime's first request is its slowest, so it gets one as soon as it listens. Only before it has a function. */
  greet(): void {
    this.#greeted = this.#send(GREETING, AbortSignal.timeout(GREETING_TIMEOUT_MS)).catch(() => false);
  }

  /** Loading has no time limit here. The executor has the function's, and deletes the pod when that is up. */
  async specialize(claim: Claim, filepath: string, secrets: ClaimSecrets): Promise<void> {
    const { path, type, body } = specialization(claim, filepath, secrets);
    // Or the function could be called with it.
    await this.#greeted;
    const socket = await this.#connect(LISTEN_TIMEOUT_MS);
    if (!socket) {
      const problem = `The runtime did not listen on port ${this.#port} within ${LISTEN_TIMEOUT_MS / 1000} s.`;
      throw new Failure('RuntimeUnavailable', `${problem} Check the Environment's image, variables and memory.`);
    }
    const headers = { 'content-type': type, 'content-length': Buffer.byteLength(body) };
    const options = { host: HOST, port: this.#port, method: 'POST', path, headers, createConnection: () => socket };
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        http.request(options, resolve).on('error', reject).end(body);
      });
      const { statusCode: status = 0 } = response;
      if (status >= 300) throw loadFailure(status, await readStart(response));
      response.on('error', () => {}).resume();
    } catch (error) {
      socket.destroy();
      if (error instanceof Failure) throw error;
      const causes = 'The code may have ended the process, or needed more memory than its limit.';
      throw new Failure(
        'RuntimeUnavailable',
        `The runtime stopped while loading the code (${describeError(error)}). ${causes}`,
      );
    }
  }

  async #send(request: string, signal: AbortSignal): Promise<boolean> {
    const socket = await this.#connect(0);
    if (!socket) return false;
    try {
      socket.on('data', () => socket.destroy()).write(request);
      await once(socket, 'close', { signal });
    } catch {
      signal.throwIfAborted();
    } finally {
      socket.destroy();
    }
    return true;
  }

  async #connect(patienceMs: number): Promise<Socket | undefined> {
    const began = performance.now();
    while (true) {
      const socket = net.connect({ host: HOST, port: this.#port, noDelay: true }).on('error', () => {});
      try {
        await once(socket, 'connect');
        return socket;
      } catch {
        const waitedMs = performance.now() - began;
        if (waitedMs >= patienceMs) return undefined;
        await sleep(Math.min(POLL.leastMs + POLL.shareOfWait * waitedMs, POLL.mostMs));
      }
    }
  }
}
