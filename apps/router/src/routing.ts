import {
  configMaps,
  endpointSlices,
  functionAliases,
  functions as functionResource,
  functionVersions,
  httpTriggers,
  messageQueueTriggers,
  workflows as workflowResource,
} from '@isomer/api';
import { CLUSTER_STATUS_DELAY_MS, type KubeClient, Tenancy, WatchCache, WorkQueue } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import { ApiKeys } from '@isomer/protocol/api-key-table';
import { API_KEY_LABEL, API_KEY_SELECTOR } from '@isomer/protocol/api-keys';
import { OWN_SLICES_SELECTOR } from '@isomer/protocol/endpoint-slices';
import { describeError, type ServiceContext } from '@isomer/service';
import { RouterMetrics } from './metrics.ts';
import type { ExecutorLink } from './queue/executor-link.ts';
import { InstanceDirectory } from './queue/instance-directory.ts';
import { ConnectorTable } from './routes/connector-table.ts';
import { FunctionTable, type TargetChange } from './routes/function-table.ts';
import { ReleaseTable } from './routes/release-table.ts';
import { workflowKey } from './routes/route.ts';
import { writeRouteStatus } from './routes/route-status.ts';
import { RouteTable } from './routes/route-table.ts';
import { WorkflowTable } from './routes/workflow-table.ts';
import type { RouterSettings } from './settings.ts';

export interface RoutingDeps extends ServiceContext {
  client: KubeClient;
  link: ExecutorLink;
  settings: RouterSettings;
  masters?: Masters | undefined;
}

/** All that the router knows, kept current from the API server and the executor. Calls only ever read it. */
export class Routing {
  readonly tenancy: Tenancy;
  readonly functions: FunctionTable;
  readonly workflows: WorkflowTable;
  readonly routes: RouteTable;
  readonly apiKeys: ApiKeys;
  readonly connectors: ConnectorTable;
  readonly metrics: RouterMetrics;
  readonly #deps: RoutingDeps;
  readonly #directory: InstanceDirectory;
  readonly #releases: ReleaseTable;
  readonly #statusQueue: WorkQueue;
  readonly #watching = new AbortController();

  constructor(deps: RoutingDeps) {
    const { client, link, settings, registry, clock, log } = deps;
    this.#deps = deps;
    this.tenancy = new Tenancy({ client, settings, log, clock });
    const totals = { hits: 0, misses: 0, quarantines: 0 };
    const queues = { executor: link, room: { free: settings.ROUTER_MAX_WAITING }, totals };
    this.functions = new FunctionTable({
      ...queues,
      clock,
      maxWaitingPerFunction: settings.ROUTER_MAX_WAITING_PER_FUNCTION,
      executorPatienceMs: settings.ROUTER_EXECUTOR_PATIENCE_SECONDS * 1000,
      trunkUse: settings.ROUTER_TRUNKS,
    });
    this.workflows = new WorkflowTable(settings.WORKFLOW_URL !== undefined);
    this.routes = new RouteTable(
      this.functions,
      {
        onVerdict: (key) =>
          settings.POD_NAMESPACE
            ? this.#statusQueue.addAfter(key, CLUSTER_STATUS_DELAY_MS)
            : this.#statusQueue.add(key),
        onApplied: (result) => this.metrics.routeApplies.inc({ result }),
        onPatternGone: (pattern) => this.metrics.http.forget(pattern),
      },
      Math.random,
      settings.AUTH_URI_PATH,
      this.workflows,
    );
    this.#directory = new InstanceDirectory(this.functions, link);
    this.#releases = new ReleaseTable(
      this.functions,
      { onTargets: (change) => this.#onTargets(change), onRelease: (key) => this.routes.onFunction(key) },
      clock,
    );
    this.tenancy.onChange((namespace) => this.routes.setTenant(namespace, this.tenancy.tenantOf(namespace)));
    this.apiKeys = new ApiKeys(clock);
    this.connectors = new ConnectorTable(deps.masters, this.tenancy);
    this.metrics = new RouterMetrics(registry, {
      functions: this.functions,
      queues,
      publicRoutes: () => this.routes.size,
    });
    this.#statusQueue = new WorkQueue((key) => writeRouteStatus(client, this.routes, key, clock), {
      name: 'routes',
      log,
      clock,
    });
  }

  /** Resolves once routes and instances are loaded. */
  async start(): Promise<void> {
    const { client, link, clock, log } = this.#deps;
    const watching = { log, clock, tenancy: this.tenancy };
    const { signal } = this.#watching;
    const directory = this.#directory;
    const functions = new WatchCache(client, functionResource, watching);
    const versions = new WatchCache(client, functionVersions, watching);
    const aliases = new WatchCache(client, functionAliases, watching);
    const triggers = new WatchCache(client, httpTriggers, watching);
    const slices = new WatchCache(client, endpointSlices, { ...watching, labelSelector: OWN_SLICES_SELECTOR });
    functions.onChange((key, current) => {
      const { added, removed } = this.functions.set(key, current);
      this.#onTargets({ added, removed });
      this.#releases.onFunction(key);
      if (added || removed) this.routes.onFunction(key);
    });
    versions.onChange((_key, current, previous) => this.#releases.onVersion(current, previous));
    aliases.onChange((_key, current, previous) => this.#releases.onAlias(current, previous));
    triggers.onChange((key, current) => this.routes.set(key, current));
    slices.onChange((key, current, previous) => directory.onSlice(key, current, previous));

    await this.tenancy.start(signal);
    this.#followQueueTriggers(signal);
    // Functions come first, or every trigger would for a moment be reported as lacking one.
    await Promise.all([
      ...[functions, versions, aliases].map((cache) => cache.start(signal)),
      this.#loadWorkflows(signal),
    ]);
    await Promise.all([triggers.start(signal), slices.start(signal), link.open(directory), this.#loadApiKeys(signal)]);
  }

  #onTargets({ added, removed }: TargetChange): void {
    if (removed) this.#directory.forget(removed);
    if (added) this.#directory.introduce(added);
  }

  async #loadWorkflows(signal: AbortSignal): Promise<void> {
    const { client, settings, clock, log } = this.#deps;
    if (!settings.WORKFLOW_URL) return;
    const cache = new WatchCache(client, workflowResource, { log, clock, tenancy: this.tenancy, metadataOnly: true });
    cache.onChange((key, current, previous) => {
      this.workflows.set(key, current);
      const [namespace = '', name = ''] = key.split('/');
      if (!current || !previous) this.routes.onFunction(workflowKey(namespace, name));
    });
    await cache.start(signal);
  }

  /** Not awaited: only connectors' calls need them, and those get 503 meanwhile. */
  #followQueueTriggers(signal: AbortSignal): void {
    const { client, clock, log } = this.#deps;
    const cache = new WatchCache(client, messageQueueTriggers, {
      log,
      clock,
      tenancy: this.tenancy,
      metadataOnly: true,
    });
    cache.onChange((_key, current, previous) => this.connectors.set(current, previous));
    const onLoaded = () => {
      this.connectors.isLoaded = true;
    };
    // It rejects only when the router stops.
    cache.start(signal).then(onLoaded, () => undefined);
  }

  /** An older chart gives no right to ConfigMaps. The router then starts without keys, and goes on asking for them. */
  async #loadApiKeys(signal: AbortSignal): Promise<void> {
    const { client, clock, log } = this.#deps;
    const keys = new WatchCache(client, configMaps, {
      log,
      clock,
      tenancy: this.tenancy,
      labelSelector: API_KEY_SELECTOR,
    });
    keys.onChange((key, current) => this.apiKeys.set(key, current));
    const loaded = keys.start(signal).then(() => {
      this.apiKeys.isLoaded = true;
    });
    try {
      // The cache does not say why it waits, so this asks for an empty list.
      const mayList = client.list(configMaps, { labelSelector: `${API_KEY_LABEL}=none`, signal });
      await Promise.all([loaded, mayList]);
    } catch (error) {
      log.warn(
        { error: describeError(error) },
        'cannot list ConfigMaps: calls that need an API key get 503 until then',
      );
    }
  }

  async stop(): Promise<void> {
    this.#watching.abort();
    this.#deps.link.close();
    this.#releases.stop();
    await this.#statusQueue.stop();
    for (const { queue } of this.functions.values()) queue.slots.set([]);
  }
}
