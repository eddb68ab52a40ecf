import { createAuthorizer, type KubeClient, Tenancy } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import { RouterClient } from '@isomer/router-client';
import { type RunningService, type ServiceContext, serve } from '@isomer/service';
import type { Store } from '@isomer/statestore';
import { createApi } from './api/routes.ts';
import { Engine } from './engine/engine.ts';
import { createMetrics } from './metrics.ts';
import type { ResourceContext } from './resources/context.ts';
import { Definitions } from './resources/definitions.ts';
import { Dispatcher } from './resources/dispatcher.ts';
import { startFinalizer } from './resources/finalizer.ts';
import { Room } from './resources/room.ts';
import { RunCache } from './resources/run-cache.ts';
import { runsFor } from './resources/runs.ts';
import { RunStatuses } from './resources/statuses.ts';
import { Sweeper } from './resources/sweeper.ts';
import type { WorkflowSettings } from './settings.ts';

export { type WorkflowSettings, workflowSettings } from './settings.ts';

export interface WorkflowDependencies extends ServiceContext {
  client: KubeClient;
  /** It may be down, and stays the caller's to close. */
  store: Pick<Store, 'log' | 'kv'>;
  masters: Masters | undefined;
  settings: WorkflowSettings;
  /** In place of the setting, where the router starts after this service. Runs wait for it. */
  routerInternalUrl?: Promise<string> | undefined;
}

export interface WorkflowService extends RunningService {
  url: string;
}

function resourcesOf({ client, store, settings, log, clock, registry, tracer }: WorkflowDependencies): ResourceContext {
  const tenancy = new Tenancy({ client, settings, log, clock });
  // With tenants, a run whose namespace is not served is paused. Without, it may be another installation's.
  const servesNamespace = (namespace: string) => tenancy.hasTenants || tenancy.serves(namespace);
  const cache = new RunCache(client, { log, clock, servesNamespace }, settings.WORKFLOW_MAX_UNFINISHED_RUNS);
  const definitions = new Definitions(client, tenancy, { log, clock, registry }, settings.WORKFLOW_MAX_FINISHED_RUNS);
  const room = new Room(settings, tenancy);
  return { client, events: store.log, settings, log, clock, registry, tracer, tenancy, cache, definitions, room };
}

export async function start(deps: WorkflowDependencies): Promise<WorkflowService> {
  const { client, store, masters, settings, log, clock, registry, tracer } = deps;
  const resources = resourcesOf(deps);
  const { tenancy, cache, definitions } = resources;
  const statuses = new RunStatuses(resources);
  const routerUrl = deps.routerInternalUrl ?? Promise.resolve(settings.ROUTER_INTERNAL_URL);
  let router: RouterClient | undefined;
  const connected = routerUrl.then((url) => (router = new RouterClient({ url, masters, waiting: 'Steps', clock })));
  const engine: Engine = new Engine({
    ...{ store, settings, log, clock, registry, tracer, random: Math.random },
    router: { call: async (target, call) => (router ?? (await connected)).call(target, call) },
    runs: runsFor(resources, statuses),
    metrics: createMetrics(
      registry,
      () => dispatcher.countRunning(),
      (namespace, name) => definitions.cached(namespace, name) !== undefined,
    ),
    onHomesChanged() {
      dispatcher.wakeUnfinished();
      sweeper.sweepAll();
    },
  });
  const dispatcher = new Dispatcher(resources, engine);
  const sweeper = new Sweeper(resources, dispatcher);
  const finalizer = startFinalizer(resources);
  const api = createApi({ ...resources, masters, engine, statuses, authorize: createAuthorizer(client, { clock }) });

  const watching = new AbortController();
  const stopResources = async () => {
    watching.abort();
    await Promise.all([statuses, definitions, sweeper, finalizer].map((part) => part.stop()));
  };
  await tenancy.start(watching.signal);
  await Promise.all([definitions.start(watching.signal), cache.start(watching.signal)]);
  const listener = await serve(api, { host: settings.WORKFLOW_HOST, port: settings.WORKFLOW_PORT }).catch(
    async (error: unknown) => {
      await stopResources();
      throw error;
    },
  );
  engine.start();
  dispatcher.start();
  sweeper.sweepAll();

  async function stop(): Promise<void> {
    // A function that is still running may post its callback.
    await engine.stop(settings.WORKFLOW_DRAIN_SECONDS * 1000);
    await listener.close();
    await Promise.all([stopResources(), router?.close()]);
  }
  let stopped: Promise<void> | undefined;
  return { url: listener.url, stop: () => (stopped ??= stop()) };
}
