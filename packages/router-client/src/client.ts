import { objectKey } from '@isomer/api';
import { deriveKey, type Masters, signRequest } from '@isomer/hmac-auth';
import { FUNCTION_NAMESPACE_HEADER, functionPath } from '@isomer/protocol/discovery';
import { TRIGGER_HEADER } from '@isomer/protocol/usage';
import { calleeName } from '@isomer/protocol/versions';
import { workflowPath } from '@isomer/protocol/workflow-triggers';
import { type Clock, describeError, errorCode } from '@isomer/service';
import type { TraceContext } from '@isomer/service/tracing';
import { Pool } from 'undici';
import type { Callee } from './callee.ts';
import { type Caller, missing, type Refusal, refusalIn, routerTrouble, type Waiting } from './refusals.ts';
import { isSuccess, type Reply, ReplyReader } from './reply.ts';
import { startRefusalIn } from './workflow-refusals.ts';

export interface RouterClientOptions {
  url: string;
  masters: Masters | undefined;
  /** For a caller without the master: the headers that vouch for a call. */
  sign?: ((call: { method: string; uri: string; body: Uint8Array; now: number }) => Record<string, string>) | undefined;
  /** The functions that exist, by `objectKey`. Without it, only the router says that one does not. */
  functions?: { get(key: string): object | undefined } | undefined;
  /** `Messages` unless given. */
  waiting?: Waiting;
  clock: Clock;
}

export interface Target extends Callee {
  namespace: string;
  /** What usage records name as the cause of the call, such as `queue/NAME`. */
  trigger: string;
}

export interface FunctionCall {
  /** POST unless given. */
  method?: string | undefined;
  /** What follows the function's own path, already escaped. */
  subpath?: string | undefined;
  /** Names and values in turn. The list becomes the client's, which adds to it. */
  headers: string[];
  body: Uint8Array;
  /** How much of a successful reply to keep. */
  keepBytes: number;
  /** Hears the size of each piece of a successful reply that is kept. Reading pauses until what it returns settles. */
  onKept?: ((bytes: number) => Promise<void> | undefined) | undefined;
  /** The parent of the router's span, in place of any that `headers` name. */
  trace?: TraceContext | undefined;
  signal: AbortSignal;
}

function setTrace(headers: string[], trace: TraceContext): void {
  for (let at = headers.length - 2; at >= 0; at -= 2)
    if (/^trace(parent|state)$/i.test(headers[at] as string)) headers.splice(at, 2);
  headers.push(...Object.entries(trace).flat());
}

/** Calls functions and starts workflows on the router's internal listener, and tells their answers from the platform's. */
export class RouterClient {
  readonly #options: RouterClientOptions;
  readonly #caller: Caller;
  readonly #pool: Pool;
  readonly #sign: RouterClientOptions['sign'];

  constructor(options: RouterClientOptions) {
    this.#options = options;
    this.#caller = { url: options.url, waiting: options.waiting ?? 'Messages' };
    // The router holds each call to its function's timeout, and TCP keep-alive finds a router that has vanished.
    this.#pool = new Pool(new URL(options.url).origin, { headersTimeout: 0, bodyTimeout: 0 });
    const key = options.masters && deriveKey(options.masters.current, 'router-internal');
    this.#sign = options.sign ?? (key && ((call) => signRequest(key, call)));
  }

  /** A `Refusal` is no fault of the message. It rejects only if `signal` aborts. */
  async call(target: Target, call: FunctionCall): Promise<Reply | Refusal> {
    const { functions, clock } = this.#options;
    const caller = this.#caller;
    const { namespace, functionName, workflow } = target;
    const { method = 'POST', subpath = '', headers, body, signal } = call;
    signal.throwIfAborted();
    if (!workflow && functions && !functions.get(objectKey({ namespace, name: functionName })))
      return missing(target, caller.waiting);
    const path = workflow
      ? workflowPath(namespace, workflow)
      : functionPath(namespace, calleeName(functionName, target.release)) + subpath;
    if (call.trace) setTrace(headers, call.trace);
    const signature = this.#sign?.({ method, uri: path, body, now: clock.now() }) ?? {};
    for (const [name, value] of Object.entries(signature)) headers.push(name, value);
    headers.push(FUNCTION_NAMESPACE_HEADER, namespace, TRIGGER_HEADER, target.trigger);

    const reader = new ReplyReader(call.keepBytes, call.onKept);
    const abort = () => reader.abort(signal.reason);
    signal.addEventListener('abort', abort);
    let reply: Reply;
    try {
      this.#pool.dispatch({ method, path, headers, body }, reader);
      reply = await reader.reply;
    } catch (error) {
      signal.throwIfAborted();
      return routerTrouble(caller, `cannot be reached (${errorCode(error) ?? describeError(error)})`);
    } finally {
      signal.removeEventListener('abort', abort);
    }
    if (workflow) return startRefusalIn(reply, { namespace, workflow }, caller, clock.now()) ?? reply;
    return isSuccess(reply) ? reply : (refusalIn(reply, target, caller, clock.now()) ?? reply);
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }
}
