import type { IncomingMessage, ServerResponse } from 'node:http';
import { ANNOTATIONS } from '@isomer/api';
import { INVOCATION_ID_HEADER, INVOKE_MODE_HEADER } from '@isomer/protocol/function-calls';
import type { TraceContext } from '@isomer/service/tracing';
import type { Acceptor } from '../async/acceptor.ts';
import { CLIENT_DISCONNECT, SPOOL_FULL } from '../failures.ts';
import type { RequestTarget } from '../proxy/paths.ts';
import type { CallPlan } from '../proxy/plan.ts';
import { ProxiedCall, type ProxyContext } from '../proxy/proxied-call.ts';
import { type Refusal, replyRefusal, routerHeaders, send } from '../proxy/replies.ts';
import type { ReadBody } from '../proxy/request-body.ts';
import type { Quotas } from '../quotas/quotas.ts';
import type { TenantGate } from '../quotas/tenant-gate.ts';
import { CorsPolicy, isPreflight } from '../routes/cors.ts';
import { isRestricted } from '../routes/restrictions.ts';
import { TracedCall } from '../tracing/calls.ts';
import { servedBy, traceAnswer } from '../tracing/requests.ts';
import type { WorkflowCalls } from '../workflows/workflow-calls.ts';
import type { AccessLog } from './access-log.ts';
import { refusalOf } from './admission.ts';
import type { FunctionUrl } from './function-url.ts';
import { recordOwnAnswer } from './own-answers.ts';

export interface ListenerContext extends ProxyContext {
  /** Undefined without a state store. */
  acceptor: Acceptor | undefined;
  accessLog?: AccessLog | undefined;
  quotas: Quotas;
  workflows: WorkflowCalls;
}

export const NO_STORE: Refusal = {
  status: 501,
  reason: 'no_store',
  text: 'async invocation is not available without a state store: call the function synchronously',
};

const CALLER_LEFT: Refusal = { status: CLIENT_DISCONNECT, reason: 'client_disconnect', text: '' };

const NO_ROOM_IN_SPOOL: Refusal = {
  status: SPOOL_FULL.status,
  reason: SPOOL_FULL.reason,
  text: SPOOL_FULL.message,
  isJson: true,
  retryAfterSeconds: 10,
};

/** For a call that names its function, on a listener that browsers have no business with. */
export function directPlan(
  { target, release, path }: FunctionUrl,
  requested: RequestTarget,
  { origin, isUpgrade, isSigned = false, lineage }: Pick<CallPlan, 'origin' | 'isUpgrade'> & Partial<CallPlan>,
): CallPlan {
  return {
    target,
    release,
    tally: undefined,
    origin,
    requested,
    path,
    pattern: '',
    params: undefined,
    cors: CorsPolicy.denyAll,
    isUpgrade,
    isSigned,
    mode: undefined,
    isOutsider: false,
    lineage,
    httpSeries: undefined,
  };
}

function isAsync(request: IncomingMessage, plan: CallPlan): boolean {
  const asked = request.headers[INVOKE_MODE_HEADER];
  if (plan.mode !== 'async' && (asked === undefined || String(asked).toLowerCase() !== 'async')) return false;
  // A preflight is only a question, and a service that names an invocation is delivering it.
  return !isPreflight(request) && !(plan.isSigned && INVOCATION_ID_HEADER in request.headers);
}

function asyncRefusalOf({ target, mode, isOutsider, isUpgrade }: CallPlan): Refusal | undefined {
  if (isUpgrade) return { status: 400, reason: 'async_refused', text: 'a WebSocket cannot be asynchronous' };
  if (mode === 'async' || !isOutsider) return undefined;
  if (mode !== 'sync' && !isRestricted(target.resource, ANNOTATIONS.syncOnly)) return undefined;
  const text = 'this function takes only synchronous calls here: leave out X-Fission-Invoke-Mode';
  return { status: 403, reason: 'async_refused', text };
}

/** Gives the router's own answer: a refusal, or the id of the invocation that it has stored. */
async function answer(
  response: ServerResponse,
  plan: CallPlan,
  context: ListenerContext,
  pending: Refusal | ((trace: TraceContext | undefined) => Promise<Refusal | string>),
): Promise<void> {
  const { cors, httpSeries } = plan;
  const { failureStyle, tracer } = context;
  const span = tracer && traceAnswer(tracer, response, servedBy(plan));
  const startedAt = performance.now();
  httpSeries?.begin();
  try {
    const outcome = typeof pending === 'function' ? await pending(span?.context) : pending;
    span?.set(typeof outcome === 'string' ? { 'messaging.message.id': outcome } : { 'isomer.reason': outcome.reason });
    const shared = recordOwnAnswer(response.req, plan, outcome, context);
    if (cors) shared.push(...cors.responseHeaders(response.req.headers.origin));
    if (typeof outcome !== 'string') return replyRefusal(response, outcome, failureStyle.refusalsAsJson, shared);
    const headers = ['Content-Type', 'application/json', 'X-Fission-Invocation-Id', outcome, ...shared];
    send(response, 202, routerHeaders(response.req, headers), JSON.stringify({ invocationId: outcome }));
  } finally {
    httpSeries?.end(response.statusCode, (performance.now() - startedAt) / 1000);
  }
}

async function accept(
  request: IncomingMessage,
  plan: CallPlan,
  { acceptor, quotas }: ListenerContext,
  read: ReadBody | undefined,
  trace: TraceContext | undefined,
): Promise<Refusal | string> {
  if (!acceptor) return NO_STORE;
  const gate = quotas.gateOf(plan.target.resource.metadata.namespace);
  if (gate) {
    const refusal = await gate.intakeRefusal();
    if (refusal) return gate.counted(refusal);
    if (request.socket.destroyed) return CALLER_LEFT;
  }
  return acceptor.accept(request, plan, read, trace);
}

function store(response: ServerResponse, plan: CallPlan, context: ListenerContext, read: ReadBody | undefined) {
  return answer(
    response,
    plan,
    context,
    asyncRefusalOf(plan) ?? ((trace) => accept(response.req, plan, context, read, trace)),
  );
}

function proxy(response: ServerResponse, plan: CallPlan, context: ListenerContext, read?: ReadBody, gate?: TenantGate) {
  const { tracer } = context;
  const call = tracer ? new TracedCall(tracer, response, plan, context) : new ProxiedCall(response, plan, context);
  context.accessLog?.becameCall(response, call);
  gate?.hold(call);
  if (read) call.startWith(read.body);
  else call.start();
}

/** Where every listener brings a request that has found its function: it is refused, queued or proxied. */
export function dispatch(
  response: ServerResponse,
  plan: CallPlan,
  context: ListenerContext,
  read?: ReadBody,
): Promise<void> | void {
  const request = response.req;
  const { release } = plan;
  if (release?.secondary) plan.target = release.pick(release.lotFor(request.headers, plan.requested.query));
  const refusal = refusalOf(request, plan.path);
  if (refusal) return answer(response, plan, context, refusal);
  if (isAsync(request, plan)) return store(response, plan, context, read);
  if (context.meter?.isRefusing) return answer(response, plan, context, NO_ROOM_IN_SPOOL);
  const gate = context.quotas.gateOf(plan.target.resource.metadata.namespace);
  if (!gate) return proxy(response, plan, context, read);
  const proceed = (overQuota: Refusal | undefined) => {
    if (overQuota) return answer(response, plan, context, gate.counted(overQuota));
    // The caller may have left during a wait for Redis, and a call would never hear of that.
    return request.socket.destroyed ? gate.leave() : proxy(response, plan, context, read, gate);
  };
  const entry = gate.enter();
  return entry instanceof Promise ? entry.then(proceed) : proceed(entry);
}
