import { functions, timeTriggers, watchTriggers } from '@isomer/api';
import { type KubeClient, Tenancy, WatchCache } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import { RouterClient } from '@isomer/router-client';
import type { RunningService, ServiceContext } from '@isomer/service';
import type { Store } from '@isomer/statestore';
import { Catalog } from './catalog.ts';
import type { Context } from './context.ts';
import { sweepCursors } from './janitor.ts';
import { createMetrics } from './metrics.ts';
import type { EventTriggerSettings } from './settings.ts';
import { startTimers } from './timers/index.ts';
import { timerOf } from './timers/timer.ts';
import { type Cluster, startWatches } from './watches/index.ts';
import { watchOf } from './watches/watch.ts';

export { type EventTriggerSettings, eventTriggerSettings } from './settings.ts';

export interface EventTriggerDependencies extends ServiceContext {
  client: KubeClient;
  /** It may be down, and stays the caller's to close. */
  store: Pick<Store, 'queues'>;
  masters: Masters | undefined;
  settings: EventTriggerSettings;
  /** Without it, watch triggers only say that they need one. */
  cluster?: Cluster | undefined;
}

export async function start(deps: EventTriggerDependencies): Promise<RunningService> {
  const { client, store, masters, settings, cluster, log, clock, registry, tracer } = deps;
  const watching = new AbortController();
  const tenancy = new Tenancy({ client, settings, log, clock });
  await tenancy.start(watching.signal);
  // With tenants, a trigger whose namespace is not served is paused. Without, it may be another installation's.
  const watch = { log, clock, servesNamespace: (namespace: string) => tenancy.hasTenants || tenancy.serves(namespace) };
  const targets = new WatchCache(client, functions, { ...watch, metadataOnly: true });
  const shared = { client, watch, tenancy, functions: targets };
  const timers = new Catalog({
    ...shared,
    queue: 'timer',
    resource: timeTriggers,
    limit: settings.EVENT_MAX_TIMERS,
    bind: (trigger) => timerOf(trigger, settings.EVENT_TIME_ZONE),
  });
  const watches = new Catalog({
    ...shared,
    queue: 'watch',
    resource: watchTriggers,
    limit: settings.EVENT_MAX_WATCHES,
    bind: (trigger) => watchOf(trigger, cluster?.kinds),
  });
  await Promise.all([targets, timers, watches].map((cache) => cache.start(watching.signal)));

  const router = new RouterClient({ url: settings.ROUTER_INTERNAL_URL, masters, functions: targets, clock });
  const metrics = createMetrics(registry, (namespace) => tenancy.serves(namespace));
  const isStorageFull = (namespace: string) => tenancy.tenantOf(namespace)?.isStorageFull === true;
  const { queues } = store;
  const context: Context = { client, queues, router, metrics, settings, log, clock, registry, tracer, isStorageFull };
  const parts = [startTimers(context, timers), startWatches(context, watches, cluster)];
  const janitor = sweepCursors(context, [timers, watches], watching.signal);

  return {
    async stop() {
      await Promise.all(parts.map((part) => part.stop()));
      watching.abort();
      await Promise.all([janitor, router.close()]);
    },
  };
}
