import { createAuthorizer, type KubeClient } from '@isomer/controller';
import { deriveKey, type Masters } from '@isomer/hmac-auth';
import {
  type Address,
  type Listener,
  listen,
  type RunningService,
  requestListenerFor,
  type ServiceContext,
} from '@isomer/service';
import { openSpool } from '@isomer/spool';
import type { Consumer, Store } from '@isomer/statestore';
import { createDurableApi } from './api/durable-api.ts';
import { routeCountRoutes } from './api/route-counts.ts';
import { createAsyncCalls } from './async/async-calls.ts';
import { AccessLog } from './listeners/access-log.ts';
import { createFunctionsHandler } from './listeners/functions.ts';
import { createInternalHandler } from './listeners/internal.ts';
import { createPublicHandler } from './listeners/public.ts';
import { createRouterServer, type Handler, IDLE_LIMITS } from './listeners/server.ts';
import { Meter } from './metering/meter.ts';
import { type FailureStyle, failureStyles } from './proxy/replies.ts';
import { TrustedProxies } from './proxy/trusted-proxies.ts';
import { ExecutorLink } from './queue/executor-link.ts';
import { Quotas } from './quotas/quotas.ts';
import { Routing } from './routing.ts';
import type { RouterSettings } from './settings.ts';
import { WorkflowCalls } from './workflows/workflow-calls.ts';

export { type RouterSettings, routerSettings } from './settings.ts';

/** How long a stopping router waits for work that has outlasted its answer. The least is for connections to close. */
const LINGER_PATIENCE_MS = { least: 100, most: 5000 };

export interface RouterDeps extends ServiceContext {
  client: KubeClient;
  settings: RouterSettings;
  masters: Masters | undefined;
  /** Without one, calls can only be synchronous. */
  store?: Store | undefined;
  /** For a spool other than the one on disk. */
  openSpool?: typeof openSpool;
}

export interface Router extends RunningService {
  url: string;
  internalUrl: string;
  /** Where functions call each other. */
  functionsUrl: string;
}

/** The listeners open only once the routes are loaded, so that no caller is told 404 about a route that exists. */
export async function start(deps: RouterDeps): Promise<Router> {
  const { client, settings, masters, store, registry, tracer, clock, log } = deps;
  const spool = await (deps.openSpool ?? openSpool)({ ...deps, name: 'router' });
  const key = masters && deriveKey(masters.current, 'executor');
  const link = new ExecutorLink({ executorUrl: settings.EXECUTOR_URL, key, clock, log });
  const routing = new Routing({ ...deps, link });
  const { apiKeys, connectors, functions, routes, metrics } = routing;
  const quotas = await Quotas.open({ ...deps, tenancy: routing.tenancy });
  const meter = spool && new Meter({ spool, whenFull: settings.SPOOL_WHEN_FULL, executor: link, registry, clock });
  const proxying = { proxies: new TrustedProxies(settings.ROUTER_TRUSTED_PROXIES), metrics, meter, tracer, clock, log };
  const asyncCalls = store && createAsyncCalls({ ...deps, store, functions, routes, quotas, calls: proxying });
  const workflows = new WorkflowCalls({ url: settings.WORKFLOW_URL, masters, quotas, tracer, clock, log });
  const styles = failureStyles({ structured: settings.ROUTER_STRUCTURED_ERRORS, debug: settings.DEBUG_ENV });
  const accessLog = settings.ROUTER_ACCESS_LOG ? new AccessLog(log) : undefined;
  const callsIn = (failureStyle: FailureStyle) => ({
    ...proxying,
    failureStyle,
    accessLog,
    quotas,
    acceptor: asyncCalls?.acceptor,
    workflows,
  });

  const listeners: Listener[] = [];
  let functionsListener: Listener | undefined;
  let deliveries: Consumer | undefined;
  let stopping = false;
  const limits = { ...IDLE_LIMITS, maxConnections: settings.ROUTER_MAX_CONNECTIONS };
  const listenWith = (handler: Handler, address: Address) =>
    listen(createRouterServer(handler, { log, accessLog }), address, limits);
  async function open(handler: Handler, address: Address): Promise<string> {
    const listener = await listenWith(handler, address);
    listeners.push(listener);
    return listener.url;
  }
  async function stop(): Promise<void> {
    stopping = true;
    const drainMs = settings.ROUTER_DRAIN_SECONDS * 1000;
    const deadline = clock.now() + drainMs;
    spool?.leave();
    meter?.cutsIn(drainMs);
    await Promise.all([...listeners.map((listener) => listener.close(drainMs)), deliveries?.stop(drainMs)]);
    // Last, because a call that is finishing may still need to make another.
    await functionsListener?.close(Math.max(0, deadline - clock.now()));
    const { least, most } = LINGER_PATIENCE_MS;
    await meter?.close(Math.max(least, Math.min(most, deadline - clock.now())));
    await Promise.all([quotas.stop(), routing.stop()]).finally(() => spool?.close());
  }

  try {
    await routing.start();
    const url = await open(
      createPublicHandler({
        settings,
        functions,
        workflows: routing.workflows,
        routes,
        tenancy: routing.tenancy,
        apiKeys,
        calls: callsIn(styles.public),
        clock,
        ready: () => !stopping,
      }),
      {
        host: settings.ROUTER_HOST,
        port: settings.ROUTER_PORT,
      },
    );
    const authorize = createAuthorizer(client);
    const api = requestListenerFor(
      createDurableApi({ ...deps, store, authorize, quotas, backlogs: asyncCalls?.backlogs }).route(
        '/',
        routeCountRoutes(routes),
      ),
    );
    const { ROUTER_INTERNAL_HOST: host, USE_ENCODED_PATH: matchEncoded } = settings;
    const internalUrl = await open(
      createInternalHandler({
        functions,
        calls: callsIn(styles.internal),
        api,
        spool,
        masters,
        authorize,
        clock,
        matchEncoded,
      }),
      { host, port: settings.ROUTER_INTERNAL_PORT },
    );
    functionsListener = await listenWith(
      createFunctionsHandler({
        functions,
        connectors,
        calls: callsIn(styles.functions),
        masters,
        queues: store?.queues,
        clock,
      }),
      { host, port: settings.ROUTER_FUNCTIONS_PORT },
    );
    deliveries = asyncCalls?.startDelivering();
    return { url, internalUrl, functionsUrl: functionsListener.url, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
