import { objectKey } from '@isomer/api';
import { deriveKey, type Masters, signRequest } from '@isomer/hmac-auth';
import { FUNCTION_NAMESPACE_HEADER, functionPath } from '@isomer/protocol/discovery';
import { COMPONENT_HEADER } from '@isomer/protocol/function-calls';
import { TRIGGER_HEADER } from '@isomer/protocol/usage';
import { type Clock, describeError, errorCode } from '@isomer/service';
import { type Dispatcher, Pool } from 'undici';
import type { Obstacle } from '../brokers/broker.ts';
import type { Binding } from '../triggers/binding.ts';
import { type Refusal, tenantRefusal } from './tenant-refusals.ts';

/** Enough to tell whose a failure is, and to show it in a dead letter. */
export const FAILURE_REPLY_BYTES = 4096;
/** The router's reasons for a call that no instance started. */
const NOT_STARTED = new Set([
  'capacity_exceeded',
  'specialization_failed',
  'executor_unavailable',
  'connection_refused',
  'dial_error',
  'request_timeout',
]);
/** When the router refuses a request with one of these, the message itself is at fault. */
const UNFIT = new Set([400, 413, 431]);

export interface Reply {
  status: number;
  callId: string | undefined;
  contentType: string | undefined;
  retryAfter: string | undefined;
  body: Buffer;
  isTruncated: boolean;
  /** It began but did not end: the function died, or the router did. */
  isBroken: boolean;
}

export interface RouterClientOptions {
  url: string;
  masters: Masters | undefined;
  functions: { get(key: string): object | undefined };
  clock: Clock;
}

export interface FunctionCall {
  headers: Record<string, string>;
  body: Uint8Array;
  /** How much of a successful reply to keep. */
  keepBytes: number;
  signal: AbortSignal;
}

export const isSuccess = ({ status }: { status: number }) => status >= 200 && status < 300;

function headerOf({ headers }: Dispatcher.ResponseData, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value[0] : value;
}

/** All of it is read, since the router would end a call whose caller leaves. */
async function readReply(response: Dispatcher.ResponseData, keepBytes: number): Promise<Reply> {
  const status = response.statusCode;
  const limit = isSuccess({ status }) ? keepBytes : FAILURE_REPLY_BYTES;
  const chunks: Buffer[] = [];
  let size = 0;
  let isBroken = false;
  try {
    for await (const chunk of response.body as AsyncIterable<Buffer>) {
      if (size < limit) chunks.push(chunk);
      size += chunk.length;
    }
  } catch {
    isBroken = true;
  }
  return {
    status,
    callId: headerOf(response, 'x-isomer-call-id'),
    contentType: headerOf(response, 'content-type'),
    retryAfter: headerOf(response, 'retry-after'),
    body: Buffer.concat(chunks, Math.min(size, limit)),
    isTruncated: size > limit,
    isBroken,
  };
}

/** With ROUTER_STRUCTURED_ERRORS off, the router's reason is the whole body. */
function routersReason(reply: Reply, component: string | undefined): string | undefined {
  const [, structured, plain] = /"reason":"(\w+)"|^(\w+)\n$/.exec(reply.body.toString()) ?? [];
  return component && (structured ?? plain);
}

/** Calls functions on the router's internal listener, and tells their answers from the platform's. */
export class RouterClient {
  readonly #options: RouterClientOptions;
  readonly #pool: Pool;
  readonly #key: Uint8Array | undefined;

  constructor(options: RouterClientOptions) {
    this.#options = options;
    // The router holds each call to its function's timeout, and TCP keep-alive finds a router that has vanished.
    this.#pool = new Pool(new URL(options.url).origin, { headersTimeout: 0, bodyTimeout: 0 });
    this.#key = options.masters && deriveKey(options.masters.current, 'router-internal');
  }

  /** An `Obstacle` is no fault of the message. It rejects only if `signal` aborts. */
  async call(binding: Binding, { headers, body, keepBytes, signal }: FunctionCall): Promise<Reply | Refusal> {
    const { namespace, functionName } = binding;
    const missing = {
      reason: 'FunctionNotFound',
      message: `The router has no function "${functionName}" in namespace "${namespace}". Messages wait until it is created.`,
    };
    if (!this.#options.functions.get(objectKey({ namespace, name: functionName }))) return missing;
    const path = functionPath(namespace, functionName);
    const now = this.#options.clock.now();
    const signature = this.#key && signRequest(this.#key, { method: 'POST', uri: path, body, now });
    let response: Dispatcher.ResponseData;
    try {
      response = await this.#pool.request({
        method: 'POST',
        path,
        headers: {
          ...headers,
          ...signature,
          [FUNCTION_NAMESPACE_HEADER]: namespace,
          [TRIGGER_HEADER]: `queue/${binding.name}`,
        },
        body,
        signal,
      });
    } catch (error) {
      signal.throwIfAborted();
      return this.#routerObstacle(`cannot be reached (${errorCode(error) ?? describeError(error)})`);
    }
    const reply = await readReply(response, keepBytes);
    if (reply.isBroken) signal.throwIfAborted();
    if (isSuccess(reply)) return reply;
    if (headerOf(response, 'x-fission-route-miss')) return missing;
    const refusal = tenantRefusal(namespace, reply, {
      reason: routersReason(reply, headerOf(response, COMPONENT_HEADER)),
      limit: headerOf(response, 'x-isomer-limit'),
      now: this.#options.clock.now(),
    });
    if (refusal) return refusal;

    // Every answer to a call that has found its function has a call id, which no function can set or remove.
    if (!reply.callId && !UNFIT.has(reply.status)) {
      const hint = reply.status === 401 ? ': give both services the same FISSION_INTERNAL_AUTH_SECRET' : '';
      return this.#routerObstacle(`answers ${reply.status}${hint}`);
    }
    const reason = routersReason(reply, headerOf(response, COMPONENT_HEADER));
    if (reason === 'spool_full') return this.#routerObstacle('has no room to record usage: check billing-ingest');
    if (!reason || !NOT_STARTED.has(reason)) return reply;
    return {
      reason: 'FunctionUnavailable',
      message: `Function "${functionName}" cannot take a call (${reason}). Messages wait; see its conditions and log.`,
    };
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  #routerObstacle(trouble: string): Obstacle {
    return { reason: 'RouterUnavailable', message: `The router at ${this.#options.url} ${trouble}. Messages wait.` };
  }
}
