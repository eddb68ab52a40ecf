/** What the platform does to a call is no fault of its message, and uses up no try. */
import { COMPONENT_HEADER } from '@isomer/protocol/function-calls';
import { calleeName } from '@isomer/protocol/versions';
import { parseRetryAfter } from '@isomer/retry-transport';
import type { Callee } from './callee.ts';
import { headerOf, type Reply } from './reply.ts';

/** The router asks for a little over a minute at most. */
const MAX_WAIT_MS = 90_000;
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

/** Why no function ran, as the reason and message of a condition. */
export interface Refusal {
  reason: string;
  message: string;
  /** The least time to wait before the next call. */
  waitMs?: number | undefined;
}

type Called = Callee & { namespace: string };

/** What a refusal holds up, as its message says. */
export type Waiting = 'Messages' | 'Steps' | 'Runs';

/** Whose call was refused: the router that it called, and what waits for the call. */
export interface Caller {
  url: string;
  waiting: Waiting;
}

export const suspended = (namespace: string, waiting: Waiting): Refusal => ({
  reason: 'TenantSuspended',
  message: `The tenant of namespace "${namespace}" is suspended. ${waiting} wait until the operator resumes it.`,
});

export const missing = ({ namespace, functionName, release }: Called, waiting: Waiting): Refusal => ({
  reason: 'FunctionNotFound',
  message: `The router has no function "${calleeName(functionName, release)}" in namespace "${namespace}". ${waiting} wait until it is created.`,
});

export const routerTrouble = ({ url, waiting }: Caller, trouble: string): Refusal => ({
  reason: 'RouterUnavailable',
  message: `The router at ${url} ${trouble}. ${waiting} wait.`,
});

/** With ROUTER_STRUCTURED_ERRORS off, the router's reason is the whole body. */
export function routersReason({ body, headers }: Reply): string | undefined {
  const [, structured, plain] = /"reason":"(\w+)"|^(\w+)\n$/.exec(body.toString()) ?? [];
  return headerOf(headers, COMPONENT_HEADER) && (structured ?? plain);
}

export function unexpectedAnswer(caller: Caller, status: number): Refusal {
  const hint = status === 401 ? ': give both services the same FISSION_INTERNAL_AUTH_SECRET' : '';
  return routerTrouble(caller, `answers ${status}${hint}`);
}

export function tenantRefusalIn(reply: Reply, namespace: string, waiting: Waiting, now: number): Refusal | undefined {
  const { status, headers } = reply;
  const reason = routersReason(reply);
  if (status === 403 && reason === 'tenant_suspended') return suspended(namespace, waiting);
  // Only the router names a limit. Without one, a function is passing on what a call of its own was told.
  const limit = headerOf(headers, 'x-isomer-limit');
  if (status === 429 && reason === 'quota_exceeded' && limit) {
    return {
      reason: 'QuotaExceeded',
      message: `Namespace "${namespace}" has used up its quota ${limit}. ${waiting} wait; to get through them faster, have it raised.`,
      waitMs: Math.min(parseRetryAfter(reply.retryAfter, now) ?? 0, MAX_WAIT_MS),
    };
  }
  return undefined;
}

/** For a reply that is no success. Undefined if the failure is the function's or the message's. */
export function refusalIn(reply: Reply, callee: Called, caller: Caller, now: number): Refusal | undefined {
  const { status, headers } = reply;
  const { namespace, functionName } = callee;
  const { waiting } = caller;
  if (headers['x-fission-route-miss']) return missing(callee, waiting);
  const reason = routersReason(reply);
  const ofTenant = tenantRefusalIn(reply, namespace, waiting, now);
  if (ofTenant) return ofTenant;
  // Every answer to a call that has found its function has a call id, which no function can set or remove.
  if (!reply.callId && !UNFIT.has(status)) return unexpectedAnswer(caller, status);
  if (reason === 'spool_full') return routerTrouble(caller, 'has no room to record usage: check billing-ingest');
  if (!reason || !NOT_STARTED.has(reason)) return undefined;
  return {
    reason: 'FunctionUnavailable',
    message: `Function "${calleeName(functionName, callee.release)}" cannot take a call (${reason}). ${waiting} wait; see its conditions and log.`,
  };
}
