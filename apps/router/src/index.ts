import { createAuthorizer, type KubeClient } from '@isomer/controller';
import { deriveKey, type Masters } from '@isomer/hmac-auth';
import { type Address, type Listener, listen, type RunningService, type ServiceContext } from '@isomer/service';
import { createInternalHandler } from './listeners/internal.ts';
import { createPublicHandler } from './listeners/public.ts';
import { createRouterServer, type Handler } from './listeners/server.ts';
import { TrustedProxies } from './proxy/trusted-proxies.ts';
import { ExecutorLink } from './queue/executor-link.ts';
import { Routing } from './routing.ts';
import type { RouterSettings } from './settings.ts';

export { type RouterSettings, routerSettings } from './settings.ts';

export interface RouterDeps extends ServiceContext {
  client: KubeClient;
  settings: RouterSettings;
  masters: Masters | undefined;
}

export interface Router extends RunningService {
  url: string;
  internalUrl: string;
}

/** The listeners open only once the routes are loaded, so that no caller is told 404 about a route that exists. */
export async function start(deps: RouterDeps): Promise<Router> {
  const { client, settings, masters, clock, log } = deps;
  const key = masters && deriveKey(masters.current, 'executor');
  const link = new ExecutorLink({ executorUrl: settings.EXECUTOR_URL, key, clock, log });
  const routing = new Routing({ ...deps, link });
  const { functions, routes, metrics } = routing;
  const calls = {
    proxies: new TrustedProxies(settings.ROUTER_TRUSTED_PROXIES),
    failureStyle: { structured: settings.ROUTER_STRUCTURED_ERRORS, debug: settings.DEBUG_ENV },
    metrics,
    log,
  };

  const listeners: Listener[] = [];
  let stopping = false;
  async function open(handler: Handler, address: Address): Promise<string> {
    const server = createRouterServer(handler, { maxConnections: settings.ROUTER_MAX_CONNECTIONS, log });
    const listener = await listen(server, address);
    listeners.push(listener);
    return listener.url;
  }
  async function stop(): Promise<void> {
    stopping = true;
    await Promise.all(listeners.map((listener) => listener.close(settings.ROUTER_DRAIN_SECONDS * 1000)));
    await routing.stop();
  }

  try {
    await routing.start();
    const url = await open(createPublicHandler({ settings, functions, routes, calls, clock, ready: () => !stopping }), {
      host: settings.ROUTER_HOST,
      port: settings.ROUTER_PORT,
    });
    const authorize = createAuthorizer(client);
    const internalUrl = await open(
      createInternalHandler({ functions, calls, masters, authorize, clock, matchEncoded: settings.USE_ENCODED_PATH }),
      { host: settings.ROUTER_INTERNAL_HOST, port: settings.ROUTER_INTERNAL_PORT },
    );
    return { url, internalUrl, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
