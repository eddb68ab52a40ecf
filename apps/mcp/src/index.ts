import {
  configMaps,
  type FunctionAlias,
  type FunctionVersion,
  functionAliases,
  functions,
  functionVersions,
  namespaceOf,
  objectKey,
} from '@isomer/api';
import { type ChangeListener, type KubeClient, Tenancy, WatchCache } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import { ApiKeys } from '@isomer/protocol/api-key-table';
import { API_KEY_SELECTOR } from '@isomer/protocol/api-keys';
import { MCP_PATH } from '@isomer/protocol/tools';
import { RouterClient } from '@isomer/router-client';
import { type RunningService, type ServiceContext, serve } from '@isomer/service';
import { createApi } from './http/api.ts';
import { Exchanges } from './http/exchanges.ts';
import type { FindPeers } from './http/peers.ts';
import { createMetrics } from './metrics.ts';
import { ArgumentChecker } from './schema/checker.ts';
import type { McpSettings } from './settings.ts';
import { Shares } from './shares.ts';
import { Catalog } from './tools/catalog.ts';
import { Invoker } from './tools/invoker.ts';
import { writeStatuses } from './tools/statuses.ts';

export { type McpSettings, mcpSettings } from './settings.ts';

/** So that a namespace whose call slots are all taken can still list and cancel. */
const REQUESTS_PER_CALL = 3;
/** For sending a request and reading its answer, on top of the call itself. */
const TRANSFER_MS = 30_000;

export interface McpDependencies extends ServiceContext {
  client: KubeClient;
  masters: Masters | undefined;
  settings: McpSettings;
  /** Without it, this is the only replica. */
  findPeers?: FindPeers | undefined;
}

export interface RunningMcp extends RunningService {
  /** With the path. */
  url: string;
}

async function watchTools({ client, settings, log, clock }: McpDependencies, tenancy: Tenancy, signal: AbortSignal) {
  const watch = { log, clock, tenancy };
  const live = new WatchCache(client, functions, watch);
  const aliases = new WatchCache(client, functionAliases, watch);
  const versions = new WatchCache(client, functionVersions, watch);
  const catalog = new Catalog({ aliases, versions }, settings.MCP_MAX_TOOLS);
  const onRelease: ChangeListener<FunctionAlias | FunctionVersion> = (_key, ...both) => {
    const keys = both.flatMap((one) => (one ? objectKey({ ...one.metadata, name: one.spec.functionName }) : []));
    for (const key of new Set(keys)) catalog.set(key, live.get(key), true);
  };
  live.onChange((key, current) => catalog.set(key, current));
  aliases.onChange(onRelease);
  versions.onChange(onRelease);
  await Promise.all([live, aliases, versions].map((cache) => cache.start(signal)));
  return { live, catalog };
}

export async function start(deps: McpDependencies): Promise<RunningMcp> {
  const { client, masters, settings, findPeers, log, clock, registry, tracer } = deps;
  await using started = new AsyncDisposableStack();
  const watching = started.adopt(new AbortController(), (controller) => controller.abort()).signal;
  const tenancy = new Tenancy({ client, settings, log, clock });
  await tenancy.start(watching);
  const keys = new ApiKeys(clock);
  const storedKeys = new WatchCache(client, configMaps, { log, clock, tenancy, labelSelector: API_KEY_SELECTOR });
  storedKeys.onChange((key, current) => keys.set(key, current));
  const [{ live, catalog }] = await Promise.all([watchTools(deps, tenancy, watching), storedKeys.start(watching)]);
  started.adopt(writeStatuses(deps, live, catalog), (statuses) => statuses.stop());

  const shares = {
    calls: new Shares(settings.MCP_MAX_CALLS),
    requests: new Shares(REQUESTS_PER_CALL * settings.MCP_MAX_CALLS),
    streams: new Shares(settings.MCP_MAX_STREAMS),
  };
  const metrics = createMetrics(registry, shares, (namespace) => tenancy.serves(namespace));
  const limitMs = settings.MCP_CALL_SECONDS * 1000;
  const exchanges = new Exchanges({ ...shares, catalog, limitMs: limitMs + TRANSFER_MS, clock });
  storedKeys.onChange((key) => exchanges.reviewCredentials(namespaceOf(key)));
  const checker = new ArgumentChecker(clock);
  tenancy.onChange((namespace) => tenancy.serves(namespace) || checker.forget(namespace));
  const router = new RouterClient({ url: settings.ROUTER_INTERNAL_URL, masters, clock });
  started.defer(() => router.close());
  const invoker = new Invoker({ router, checker, slots: shares.calls, limitMs, metrics, tracer, clock, log });

  const api = createApi({ settings, keys, catalog, invoker, exchanges, findPeers, metrics, clock, log });
  const listener = await serve(api, { host: settings.MCP_HOST, port: settings.MCP_PORT });
  started.defer(() => {
    exchanges.endStreams();
    return listener.close(settings.MCP_DRAIN_SECONDS * 1000);
  });
  if (settings.MCP_ALLOW_INSECURE && !settings.JWT_SIGNING_KEY) {
    log.warn('MCP_ALLOW_INSECURE is set: anyone who reaches this port may call every tool');
  }
  const running = started.move();
  return { url: listener.url + MCP_PATH, stop: () => running.disposeAsync() };
}
