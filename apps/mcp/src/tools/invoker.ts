import { COMPONENT_HEADER } from '@isomer/protocol/function-calls';
import { isSuccess, type Refusal, type Reply, type RouterClient } from '@isomer/router-client';
import type { Clock, Logger } from '@isomer/service';
import { traceIdsIn } from '@isomer/service/request-ids';
import { endingWith, type HeaderReader, type TraceContext, type Tracer } from '@isomer/service/tracing';
import type { Metrics } from '../metrics.ts';
import type { ArgumentChecker } from '../schema/checker.ts';
import type { Shares } from '../shares.ts';
import type { Tool } from './tool.ts';

/** Each way. */
export const MAX_BYTES = 1024 * 1024;
const MAX_ERROR_BYTES = 512;

/** The outcome labels the metric. The texts are Fission's, and some go on to say what to do. */
export interface Result {
  outcome: string;
  text: string;
}

export const SUCCEEDED = 'succeeded';
const FAILED: Result = { outcome: 'failed', text: 'function invocation failed' };
const BUSY: Result = { outcome: 'busy', text: `${FAILED.text}: server busy` };
const TIMED_OUT: Result = { outcome: 'timeout', text: 'function invocation timed out' };
const CANCELLED: Result = { outcome: 'cancelled', text: 'function invocation cancelled' };
const TOO_LARGE: Result = { outcome: 'too_large', text: `function response exceeded ${MAX_BYTES} bytes` };

export interface InvokerOptions {
  router: RouterClient;
  checker: ArgumentChecker;
  slots: Shares;
  limitMs: number;
  metrics: Metrics;
  tracer?: Tracer | undefined;
  clock: Clock;
  log: Logger;
}

function resultOf(reply: Reply): Result {
  const { status, body, headers } = reply;
  if (isSuccess(reply)) return reply.isBroken ? FAILED : { outcome: SUCCEEDED, text: body.toString() };
  if (status === 504 && headers[COMPONENT_HEADER]) return TIMED_OUT;
  if (status < 400 || status >= 500) return FAILED;
  // As a stream, so that a character which the limit cuts is left out.
  const start = new TextDecoder().decode(body.subarray(0, MAX_ERROR_BYTES), { stream: true });
  return { outcome: 'rejected', text: `function returned ${status}: ${start}` };
}

/** A refusal's own message names the platform's insides, and is for the log. */
function resultOfRefusal({ reason, waitMs = 0 }: Refusal): Result {
  const refused = (why: string) => ({ outcome: 'refused', text: `${FAILED.text}: ${why}` });
  if (reason === 'TenantSuspended') return refused('the tenant is suspended, and only the operator can resume it');
  if (reason !== 'QuotaExceeded') return FAILED;
  return refused(`the tenant has used up a quota; try again in ${Math.max(1, Math.ceil(waitMs / 1000))} s`);
}

function bodyOf(args: unknown): Buffer | Result {
  try {
    const body = Buffer.from(JSON.stringify(args));
    return body.length <= MAX_BYTES ? body : { outcome: 'invalid', text: `arguments exceeded ${MAX_BYTES} bytes` };
  } catch {
    return { outcome: 'invalid', text: 'arguments are nested too deeply' };
  }
}

/** Calls tools, once each: whether to try again is the client's decision. */
export class Invoker {
  readonly #options: InvokerOptions;

  constructor(options: InvokerOptions) {
    this.#options = options;
  }

  /** `exact` is the same arguments, in the form that is sent on. `header` reads what may name the caller's trace. */
  async call(
    tool: Tool,
    args: unknown,
    exact: unknown,
    signal: AbortSignal,
    header: HeaderReader = () => undefined,
  ): Promise<Result> {
    const { slots, metrics, tracer } = this.#options;
    const span = tracer?.start(`tools/call ${tool.name}`, {
      kind: 'server',
      parent: tracer.extract(header, 'outsider'),
      attributes: {
        'isomer.namespace': tool.namespace,
        'mcp.method.name': 'tools/call',
        'gen_ai.tool.name': tool.name,
      },
    });
    const release = slots.take(tool.namespace);
    const attempt = release
      ? this.#attempt(tool, args, exact, signal, span?.context).finally(release)
      : Promise.resolve(BUSY);
    const result = await endingWith(span, attempt, ({ outcome }) => (outcome === SUCCEEDED ? undefined : outcome));
    metrics.calls.inc({ namespace: tool.namespace, function_namespace: tool.namespace, outcome: result.outcome });
    return result;
  }

  async #attempt(
    tool: Tool,
    args: unknown,
    exact: unknown,
    cancelled: AbortSignal,
    trace?: TraceContext,
  ): Promise<Result> {
    const { router, checker, limitMs, clock, log } = this.#options;
    const { namespace, functionName, alias: release, name } = tool;
    const body = bodyOf(exact);
    if ('outcome' in body) return body;
    const objection = checker.objectionTo(args, tool.schemaText, namespace);
    if (objection) return objection;

    const limits = new AbortController();
    let ending = CANCELLED;
    const end = (result: Result) => {
      ending = result;
      limits.abort();
    };
    let received = 0;
    const onKept = (bytes: number) => {
      received += bytes;
      if (received > MAX_BYTES) end(TOO_LARGE);
      return undefined;
    };
    const signal = AbortSignal.any([cancelled, limits.signal]);
    const stopTimer = clock.after(limitMs, () => end(TIMED_OUT));
    try {
      const answer = await router.call(
        { namespace, functionName, release, trigger: `mcp/${name}` },
        { headers: ['content-type', 'application/json'], body, keepBytes: MAX_BYTES + 1, onKept, trace, signal },
      );
      if ('status' in answer) return resultOf(answer);
      const result = resultOfRefusal(answer);
      if (result === FAILED)
        log.warn(
          { namespace, tool: name, reason: answer.reason, ...traceIdsIn(trace?.traceparent) },
          'the router did not call a tool',
        );
      return result;
    } catch (error) {
      if (signal.aborted) return ending;
      throw error;
    } finally {
      stopTimer();
    }
  }
}
