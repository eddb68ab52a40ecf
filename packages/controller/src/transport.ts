import { createRetryingFetch } from '@isomer/retry-transport';
import { unlessAborted } from '@isomer/service/abort';
import { countApiRequest } from '@isomer/service/api-requests';
import { systemClock } from '@isomer/service/clock';
import { PlatformError } from '@isomer/service/errors';
import { fetch as undiciFetch } from 'undici';
import { Connections, type Credentials, type Endpoint } from './endpoint.ts';
import { badResponse, parseStatus, refusal, unreachable } from './failures.ts';
import type { Kind } from './paths.ts';

export interface ApiRequest {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  kind: Kind;
  path: string;
  body?: unknown;
  /** JSON by default; for a PATCH, a merge patch. */
  contentType?: string | undefined;
  accept?: string | undefined;
  /** Sent instead of the client's own credentials. */
  asToken?: string;
  signal?: AbortSignal | undefined;
}

const DEFAULT_TIMEOUT_MS = 30_000;

// A POST or PATCH is repeated only if the server cannot have applied it.
const retryingFetch = createRetryingFetch({
  // The global fetch is another copy of undici, which does not take this one's pools.
  fetch: undiciFetch as unknown as typeof fetch,
  attempts: 4,
  baseMs: 50,
  capMs: 1000,
  maxRetryAfterMs: 5000,
  nonIdempotent: 'when-refused',
});

/** Sends requests to one API server, each within a deadline that covers its retries. */
export class Transport {
  readonly server: string;
  readonly #endpoint: Endpoint;
  readonly connections: Connections;
  readonly #timeoutMs: number;
  readonly #running = new Set<AbortController>();
  #closed: PlatformError | undefined;

  constructor(endpoint: Endpoint, timeoutMs = DEFAULT_TIMEOUT_MS) {
    this.server = endpoint.server.replace(/\/+$/, '');
    this.#endpoint = endpoint;
    this.connections = endpoint.borrowed ?? new Connections(endpoint);
    this.#timeoutMs = timeoutMs;
  }

  async credentials(): Promise<Credentials> {
    const call = this.#begin(undefined);
    return unlessAborted(this.#endpoint.credentials(), call.signal).catch(call.fail).finally(call.end);
  }

  async json<T>(request: ApiRequest): Promise<T> {
    const call = this.#begin(request.signal);
    const text = await this.#send(request, call.signal)
      .then((response) => response.text())
      .catch(call.fail)
      .finally(call.end);
    try {
      return JSON.parse(text);
    } catch {
      throw badResponse(this.server, 'an answer that is not JSON');
    }
  }

  /** The deadline covers only the start of the response. */
  async *stream(request: ApiRequest): AsyncGenerator<Uint8Array> {
    const call = this.#begin(request.signal);
    try {
      const response = await this.#send(request, call.signal);
      call.cancelDeadline();
      yield* response.body ?? [];
    } catch (error) {
      call.fail(error);
    } finally {
      call.end();
    }
  }

  close(): Promise<void> {
    this.#closed ??= new PlatformError('CLIENT_CLOSED', `The connection to ${this.server} was closed.`);
    for (const controller of this.#running) controller.abort(this.#closed);
    return this.#endpoint.borrowed ? Promise.resolve() : this.connections.close();
  }

  /** A call ends early at its deadline, on its caller's signal, or when the transport closes. */
  #begin(caller: AbortSignal | undefined) {
    if (this.#closed) throw this.#closed;
    caller?.throwIfAborted();
    const controller = new AbortController();
    const signal = caller ? AbortSignal.any([controller.signal, caller]) : controller.signal;
    const cancelDeadline = systemClock.after(this.#timeoutMs, () =>
      controller.abort(unreachable(this.server, new Error(`no answer within ${this.#timeoutMs / 1000} s`))),
    );
    this.#running.add(controller);
    return {
      signal,
      cancelDeadline,
      fail: (error: unknown): never => {
        signal.throwIfAborted();
        throw error instanceof PlatformError ? error : unreachable(this.server, error);
      },
      end: () => {
        cancelDeadline();
        this.#running.delete(controller);
      },
    };
  }

  async #send(request: ApiRequest, signal: AbortSignal): Promise<Response> {
    const { method, kind, path, body, accept, asToken } = request;
    const credentials: Credentials =
      asToken === undefined
        ? await unlessAborted(this.#endpoint.credentials(), signal)
        : { headers: { authorization: `Bearer ${asToken}` } };
    const contentType =
      request.contentType ?? (method === 'PATCH' ? 'application/merge-patch+json' : 'application/json');
    const response = await retryingFetch(this.server + path, {
      method,
      headers: {
        'user-agent': 'isomer',
        accept: accept ?? 'application/json',
        ...(body !== undefined && { 'content-type': contentType }),
        ...credentials.headers,
      },
      body: body === undefined ? null : JSON.stringify(body),
      redirect: 'manual',
      dispatcher: this.connections.presenting(credentials.certificate) as unknown as RequestInit['dispatcher'],
      signal,
    }).catch((error: unknown) => {
      // A watch that we ended ourselves is no fault of the server's.
      if (!request.signal?.aborted) countApiRequest(method, undefined);
      throw error;
    });
    countApiRequest(method, response.status);
    if (!response.ok) throw refusal(this.server, kind, response.status, parseStatus(await response.text()));
    return response;
  }
}
