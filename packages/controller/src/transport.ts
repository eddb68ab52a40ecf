import { backoffDelay, parseRetryAfter } from '@isomer/retry-transport';
import { systemClock } from '@isomer/service/clock';
import { errorCode, PlatformError } from '@isomer/service/errors';
import type { Dispatcher } from 'undici';
import { Connections, type Credentials, type Endpoint } from './endpoint.ts';
import { badResponse, isCertificateProblem, parseStatus, refusal, unreachable } from './failures.ts';
import type { Kind } from './paths.ts';

export interface ApiRequest {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  kind: Kind;
  path: string;
  body?: unknown;
  accept?: string | undefined;
  /** Sent instead of the client's own credentials. */
  asToken?: string;
  signal?: AbortSignal | undefined;
}

type Body = Dispatcher.ResponseData['body'];

const DEFAULT_TIMEOUT_MS = 30_000;
const ATTEMPTS = 4;
const BACKOFF = { baseMs: 50, capMs: 1000 };
const MAX_RETRY_AFTER_MS = 5000;
const NEVER_SENT = new Set(['ECONNREFUSED', 'EHOSTUNREACH', 'ENETUNREACH', 'EAI_AGAIN']);

/** A write is repeated only when the server cannot have applied it. */
function mayRepeat({ method }: ApiRequest, outcome: { status: number } | { error: unknown }): boolean {
  if ('status' in outcome) return outcome.status === 429 || (method === 'GET' && outcome.status >= 500);
  if (NEVER_SENT.has(errorCode(outcome.error) ?? '')) return true;
  return method === 'GET' && !isCertificateProblem(outcome.error);
}

/** undici heeds a signal only once a request has a connection, and a credential plugin never does. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    signal.addEventListener('abort', abort, { once: true });
    if (signal.aborted) abort();
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Sends requests to one API server, each within a deadline that covers its retries. */
export class Transport {
  readonly server: string;
  readonly #endpoint: Endpoint;
  readonly #connections: Connections;
  readonly #timeoutMs: number;
  readonly #closed = new AbortController();

  constructor(endpoint: Endpoint, timeoutMs = DEFAULT_TIMEOUT_MS) {
    this.server = endpoint.server.replace(/\/+$/, '');
    this.#endpoint = endpoint;
    this.#connections = new Connections(endpoint);
    this.#timeoutMs = timeoutMs;
  }

  credentials(): Promise<Credentials> {
    return this.#withDeadline(undefined, () => this.#endpoint.credentials());
  }

  async json<T>(request: ApiRequest): Promise<T> {
    const text = await this.#withDeadline(request.signal, (signal) =>
      this.#send(request, signal, (body) => body.text()),
    );
    try {
      return JSON.parse(text);
    } catch {
      throw badResponse(this.server, 'an answer that is not JSON');
    }
  }

  /** The deadline covers only the start of the response. */
  async *stream(request: ApiRequest): AsyncGenerator<Buffer> {
    const body = await this.#withDeadline(request.signal, (signal) => this.#send(request, signal, (body) => body));
    const abort = () => body.destroy();
    request.signal?.addEventListener('abort', abort, { once: true });
    try {
      yield* body;
    } catch (error) {
      throw this.#explain(error, request.signal);
    } finally {
      request.signal?.removeEventListener('abort', abort);
    }
  }

  close(): Promise<void> {
    this.#closed.abort(new PlatformError('CLIENT_CLOSED', `The connection to ${this.server} was closed.`));
    return this.#connections.close();
  }

  async #withDeadline<T>(caller: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const deadline = new AbortController();
    const cancel = systemClock.after(this.#timeoutMs, () =>
      deadline.abort(new Error(`no answer within ${this.#timeoutMs / 1000} s`)),
    );
    const signal = AbortSignal.any([deadline.signal, this.#closed.signal, ...(caller ? [caller] : [])]);
    try {
      signal.throwIfAborted();
      return await unlessAborted(work(signal), signal);
    } catch (error) {
      throw this.#explain(error, caller);
    } finally {
      cancel();
    }
  }

  #explain(error: unknown, caller: AbortSignal | undefined): unknown {
    if (caller?.aborted) return caller.reason;
    if (this.#closed.signal.aborted) return this.#closed.signal.reason;
    return error instanceof PlatformError ? error : unreachable(this.server, error);
  }

  async #send<T>(request: ApiRequest, signal: AbortSignal, read: (body: Body) => T | Promise<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      let delayMs = backoffDelay(attempt, BACKOFF);
      try {
        const { statusCode: status, headers, body } = await this.#sendOnce(request, signal);
        if (status < 300) return await read(body);
        const failure = refusal(this.server, request.kind, status, parseStatus(await body.text()));
        if (attempt === ATTEMPTS || failure.code === 'EXPIRED' || !mayRepeat(request, { status })) throw failure;
        const askedMs = parseRetryAfter(String(headers['retry-after'] ?? ''), Date.now()) ?? 0;
        delayMs = Math.max(delayMs, Math.min(askedMs, MAX_RETRY_AFTER_MS));
      } catch (error) {
        if (error instanceof PlatformError || attempt === ATTEMPTS || !mayRepeat(request, { error })) throw error;
      }
      await systemClock.sleep(delayMs, signal);
    }
  }

  async #sendOnce({ method, path, body, accept, asToken }: ApiRequest, signal: AbortSignal) {
    const credentials: Credentials =
      asToken === undefined ? await this.#endpoint.credentials() : { headers: { authorization: `Bearer ${asToken}` } };
    signal.throwIfAborted();
    const { origin, pathname, search } = new URL(this.server + path);
    const contentType = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    return this.#connections.presenting(credentials.certificate).request({
      origin,
      path: pathname + search,
      method,
      headers: {
        'user-agent': 'isomer',
        accept: accept ?? 'application/json',
        ...(body !== undefined && { 'content-type': contentType }),
        ...credentials.headers,
      },
      body: body === undefined ? null : JSON.stringify(body),
      signal,
    });
  }
}
