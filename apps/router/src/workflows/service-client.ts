import { deriveKey, type Masters, signRequest } from '@isomer/hmac-auth';
import { type Clock, errorCode, type Logger, Totals } from '@isomer/service';
import type { Refusal } from '../proxy/replies.ts';
import { BUSY, UNAVAILABLE } from './refusals.ts';

/** A service that hangs must not hang the caller. */
export const ANSWER_MS = 15_000;
/** Each has a connection. A lane may have as many as it leaves free. */
const MAX_REQUESTS = 1024;

export interface ServiceRequest {
  /** Whose share of the requests it counts in. */
  lane: string;
  path: string;
  body: Buffer;
  headers?: Record<string, string>;
  isSigned: boolean;
}

export interface ServiceReply {
  status: number;
  body: string;
}

export interface ServiceClientDeps {
  url: string;
  masters: Masters | undefined;
  clock: Clock;
  log: Logger;
}

/** Posts to the workflow service. A path may hold a token, so none is ever logged. */
export class ServiceClient {
  readonly #deps: ServiceClientDeps;
  readonly #origin: string;
  readonly #key: Uint8Array | undefined;
  readonly #open = new Totals();
  #trouble: string | undefined;

  constructor(deps: ServiceClientDeps) {
    this.#deps = deps;
    this.#origin = new URL(deps.url).origin;
    this.#key = deps.masters && deriveKey(deps.masters.current, 'workflow');
  }

  async post({ lane, path, body, headers, isSigned }: ServiceRequest): Promise<ServiceReply | Refusal> {
    if (this.#open.of(lane) >= MAX_REQUESTS - this.#open.sum) return BUSY;
    const { clock } = this.#deps;
    const key = isSigned ? this.#key : undefined;
    const signature = key && signRequest(key, { method: 'POST', uri: path, body, now: clock.now() });
    const late = new AbortController();
    const cancelLimit = clock.after(ANSWER_MS, () => late.abort());
    this.#open.add(lane, 1);
    try {
      const options = { method: 'POST', body, redirect: 'error', signal: late.signal } as const;
      const response = await fetch(this.#origin + path, { ...options, headers: { ...headers, ...signature } });
      const reply = { status: response.status, body: await response.text() };
      if (reply.status >= 500) return this.#failed(`it answers ${reply.status}`);
      if (reply.status === 401) return this.#failed('it answers 401: give both the same FISSION_INTERNAL_AUTH_SECRET');
      this.#trouble = undefined;
      return reply;
    } catch (error) {
      const code = errorCode(error instanceof Error ? error.cause : undefined) ?? 'the connection failed';
      return this.#failed(late.signal.aborted ? `no answer within ${ANSWER_MS / 1000} s` : code);
    } finally {
      cancelLimit();
      this.#open.add(lane, -1);
    }
  }

  #failed(cause: string): Refusal {
    if (cause !== this.#trouble)
      this.#deps.log.warn({ url: this.#origin, cause }, 'the workflow service is unavailable');
    this.#trouble = cause;
    return UNAVAILABLE;
  }
}
