import type { IncomingMessage, ServerResponse } from 'node:http';
import { ANNOTATIONS, type KubeObject } from '@isomer/api';
import type { Tenancy } from '@isomer/controller';
import type { ApiKeys } from '@isomer/protocol/api-key-table';
import { CALLBACK_PREFIX } from '@isomer/protocol/workflow-api';
import { type Clock, requestListenerFor } from '@isomer/service';
import { ORIGINS } from '../metering/origins.ts';
import { type RequestTarget, withoutPrefix } from '../proxy/paths.ts';
import type { CallPlan } from '../proxy/plan.ts';
import { type Refusal, replyRefusal, replyText, replyToPreflight, routerHeaders } from '../proxy/replies.ts';
import { CorsPolicy, isPreflight } from '../routes/cors.ts';
import type { FunctionTable } from '../routes/function-table.ts';
import { isRestricted } from '../routes/restrictions.ts';
import type { Route } from '../routes/route.ts';
import type { RouteTable } from '../routes/route-table.ts';
import type { WorkflowTable } from '../routes/workflow-table.ts';
import type { RouterSettings } from '../settings.ts';
import { NOT_FOUND, readTarget } from './admission.ts';
import { KEY_CHALLENGE, replyToOpenPreflight, takeApiKey } from './api-key.ts';
import { dispatch, type ListenerContext } from './dispatch.ts';
import { FUNCTION_PREFIX, type FunctionUrl } from './function-url.ts';
import { publicFunctionAt } from './gateway-url.ts';
import { JwtAuth } from './jwt.ts';
import { recordOwnAnswer } from './own-answers.ts';
import { createOwnPaths, PROBE_PATHS, VERSION_PATH } from './own-paths.ts';
import type { Handler } from './server.ts';

const GATEWAY_LABEL = `${FUNCTION_PREFIX}*`;
const CALLBACK_LABEL = `${CALLBACK_PREFIX}*`;
const NOT_FOUND_LABEL = '<not found>';

export interface PublicListenerDeps {
  settings: RouterSettings;
  functions: FunctionTable;
  workflows: WorkflowTable;
  routes: RouteTable;
  tenancy: Pick<Tenancy, 'tenantOf'>;
  apiKeys: ApiKeys;
  calls: ListenerContext;
  clock: Clock;
  ready(): boolean;
}

interface Incoming {
  request: IncomingMessage;
  response: ServerResponse;
  requested: RequestTarget;
  isUpgrade: boolean;
}

function pathFor(route: Route, requested: RequestTarget): string {
  if (route.prepended) return route.prepended + requested.rawPath;
  if (route.kind === 'exact') return '/';
  return route.keepPrefix ? requested.rawPath : withoutPrefix(requested, route.pattern);
}

function refuseKey(response: ServerResponse, refusal: Refusal, headers: string[]): void {
  replyRefusal(response, refusal, false, refusal.status === 401 ? [...KEY_CHALLENGE, ...headers] : headers);
}

/** The listener that outsiders reach: HTTPTriggers, callbacks, the router's own paths and, behind a gateway, function URLs. */
export function createPublicHandler(deps: PublicListenerDeps): Handler {
  const { settings, workflows, routes, tenancy, apiKeys, calls, clock, ready } = deps;
  const { http } = calls.metrics;
  const auth = settings.AUTHENTICATION_ENABLED ? new JwtAuth(settings, clock) : undefined;
  const login = auth && { path: settings.AUTH_URI_PATH, auth };
  const ownPaths = requestListenerFor(createOwnPaths({ login, ready, clock, metrics: http }));
  const openPaths = new Set([...PROBE_PATHS, ...(login ? [login.path] : [])]);

  function count({ request, response }: Incoming, label: string): void {
    const series = http.series(label, request.method ?? '');
    series.begin();
    series.end(response.statusCode, 0);
  }

  function refuse(incoming: Incoming, label: string, status: number, text: string): void {
    replyText(incoming.response, status, text);
    count(incoming, label);
  }

  function serveOwn({ request, response }: Incoming): Promise<void> | void {
    if (isPreflight(request)) return replyToPreflight(response, CorsPolicy.denyAll);
    const headers = routerHeaders(request);
    for (let at = 0; at < headers.length; at += 2) response.setHeader(headers[at] as string, headers[at + 1] as string);
    // Hono needs a host to make a URL of, and a load balancer's HTTP/1.0 probe sends none.
    request.headers.host = 'localhost';
    return ownPaths(request, response);
  }

  function needsApiKey(namespace: string, callee: KubeObject | undefined, route: Route | undefined): boolean {
    if (route?.requiresApiKey || (callee && isRestricted(callee, ANNOTATIONS.requireApiKey))) return true;
    return tenancy.tenantOf(namespace)?.requiresApiKey ?? false;
  }

  async function timed({ request, response }: Incoming, label: string, serve: () => Promise<void> | void) {
    const series = http.series(label, request.method ?? '');
    const startedAt = performance.now();
    series.begin();
    try {
      await serve();
    } finally {
      series.end(response.statusCode, (performance.now() - startedAt) / 1000);
    }
  }

  function startRun({ request, response, isUpgrade }: Incoming, route: Route, name: string): Promise<void> | void {
    const { namespace, origin, cors, methods } = route;
    const needsKey = needsApiKey(namespace, workflows.get(namespace, name), route);
    if (isPreflight(request)) {
      if (needsKey) return replyToOpenPreflight(response);
      return replyToPreflight(response, CorsPolicy.denyAll);
    }
    // With `corsConfig`, a route also matches an OPTIONS that is no preflight.
    if (!methods.includes(request.method ?? '')) return replyText(response, 405, '405 method not allowed');
    const headers = cors?.responseHeaders(request.headers.origin) ?? [];
    const apiKey = takeApiKey(request, apiKeys, namespace, needsKey);
    if (typeof apiKey === 'object') return refuseKey(response, apiKey, headers);
    if (isUpgrade) return replyText(response, 400, 'a WebSocket cannot start a workflow', headers);
    return calls.workflows.start(response, { namespace, name, origin, headers, isOutsider: true });
  }

  // Functions of their own, or every call would allocate what these closures hold.
  const serveWorkflow = (incoming: Incoming, route: Route, name: string) =>
    timed(incoming, route.pattern, () => startRun(incoming, route, name));
  const serveCallback = (incoming: Incoming) =>
    timed(incoming, CALLBACK_LABEL, () => calls.workflows.passCallback(incoming.response, incoming.requested.rawPath));

  function call(
    incoming: Incoming,
    { target, release, path }: FunctionUrl,
    route?: Route,
    params?: Record<string, string>,
  ): Promise<void> | void {
    const { request, response, requested, isUpgrade } = incoming;
    const label = route?.pattern ?? GATEWAY_LABEL;
    const origin = route?.origin ?? ORIGINS.functionUrl;
    // Before `dispatch`, so that a caller without a key uses up no quota.
    const needsKey = needsApiKey(target.resource.metadata.namespace, target.resource, route);
    if (needsKey && isPreflight(request)) {
      replyToOpenPreflight(response);
      return count(incoming, label);
    }
    const apiKey = takeApiKey(request, apiKeys, target.resource.metadata.namespace, needsKey);
    if (typeof apiKey === 'object') {
      const shared = recordOwnAnswer(request, { target, origin }, apiKey, calls);
      if (route?.cors) shared.push(...route.cors.responseHeaders(request.headers.origin));
      refuseKey(response, apiKey, shared);
      return count(incoming, label);
    }
    const httpSeries = http.series(label, request.method ?? '');
    const pattern = route?.pattern ?? '';
    const plan: CallPlan = {
      target,
      release,
      tally: route?.tally,
      origin,
      requested,
      path,
      pattern,
      params,
      cors: route?.cors,
      isUpgrade,
      isSigned: false,
      mode: route?.mode,
      isOutsider: true,
      lineage: undefined,
      apiKeyName: apiKey,
      httpSeries,
    };
    return dispatch(response, plan, calls);
  }

  /** Triggers may share a path, each with its own methods and its own CORS rules. */
  function corsOfAnnouncedCall({ request: { headers }, requested }: Incoming): CorsPolicy | undefined {
    const match = routes.match(headers['access-control-request-method'] ?? '', headers.host ?? '', requested.path);
    return match.status === 'matched' ? match.value.cors : undefined;
  }

  // The platform's paths go before triggers, so that no template can take them over. Only `/` gives way.
  function route(incoming: Incoming): Promise<void> | void {
    const { request, response, requested } = incoming;
    if (requested.path === VERSION_PATH) return serveOwn(incoming);
    const method = request.method ?? '';
    const host = request.headers.host ?? '';
    const direct = settings.ROUTER_GATEWAY_MODE ? publicFunctionAt(requested, method, host, deps) : undefined;
    if (direct) return call(incoming, direct);
    if (requested.path.startsWith(FUNCTION_PREFIX)) return refuse(incoming, NOT_FOUND_LABEL, 404, NOT_FOUND);

    const match = routes.match(method, host, requested.path);
    if (match.status !== 'matched') {
      if (requested.path === '/') return serveOwn(incoming);
      if (match.status === 'not-found') return refuse(incoming, NOT_FOUND_LABEL, 404, NOT_FOUND);
      return refuse(incoming, '<method not allowed>', 405, '405 method not allowed');
    }
    const { value: matched, params } = match;
    if (matched.cors && isPreflight(request)) {
      replyToPreflight(response, corsOfAnnouncedCall(incoming) ?? matched.cors);
      return count(incoming, matched.pattern);
    }
    if (matched.workflow !== undefined) return serveWorkflow(incoming, matched, matched.workflow);
    const callee = { target: matched.pickTarget(), release: matched.release, path: pathFor(matched, requested) };
    return call(incoming, callee, matched, params);
  }

  async function authenticateAndRoute(incoming: Incoming, jwt: JwtAuth): Promise<void> {
    const problem = await jwt.problemWith(incoming.request.headers.authorization);
    if (problem) return refuse(incoming, '<unauthorized>', 401, problem);
    if (!incoming.request.socket.destroyed) await route(incoming);
  }

  return (request, response, isUpgrade) => {
    const requested = readTarget(response, settings.USE_ENCODED_PATH);
    if (!requested) return;
    const incoming = { request, response, requested, isUpgrade };
    if (openPaths.has(requested.path)) return serveOwn(incoming);
    // Its token is all the proof that it needs.
    if (requested.path.startsWith(CALLBACK_PREFIX)) return serveCallback(incoming);
    if (auth && !auth.isKnown(request.headers.authorization)) return authenticateAndRoute(incoming, auth);
    return route(incoming);
  };
}
