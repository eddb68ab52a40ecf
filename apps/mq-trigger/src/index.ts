import { functions, messageQueueTriggers } from '@isomer/api';
import { type KubeClient, Tenancy, WatchCache } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import { RouterClient } from '@isomer/router-client';
import type { RunningService, ServiceContext } from '@isomer/service';
import type { Store } from '@isomer/statestore';
import { StatestoreBroker } from './brokers/statestore/broker.ts';
import { Janitor } from './brokers/statestore/janitor.ts';
import { DeadLetters } from './delivery/dead-letters.ts';
import { drainEgress } from './delivery/egress.ts';
import { heedingPauses } from './delivery/tenant-refusals.ts';
import { createMetrics } from './metrics.ts';
import type { MqTriggerSettings } from './settings.ts';
import { TriggerController } from './triggers/controller.ts';
import { Pauses } from './triggers/pauses.ts';

export { type MqTriggerSettings, mqTriggerSettings } from './settings.ts';

export interface MqTriggerDependencies extends ServiceContext {
  client: KubeClient;
  /** It may be down, and stays the caller's to close. */
  store: Store;
  masters: Masters | undefined;
  settings: MqTriggerSettings;
}

export async function start(deps: MqTriggerDependencies): Promise<RunningService> {
  const { client, store, masters, settings, log, clock, registry } = deps;
  const watching = new AbortController();
  const tenancy = new Tenancy({ client, settings, log, clock });
  await tenancy.start(watching.signal);
  const pauses = new Pauses(tenancy, store.kv, settings);
  // Not the cache's `tenancy`: to that a namespace which leaves is a deletion, and would cost its triggers their cursors.
  const watch = { log, clock, servesNamespace: pauses.watches };
  const triggers = new WatchCache(client, messageQueueTriggers, watch);
  const targets = new WatchCache(client, functions, { ...watch, metadataOnly: true });
  await Promise.all([triggers.start(watching.signal), targets.start(watching.signal)]);

  const shared = { log, clock, metrics: createMetrics(registry) };
  const drainMs = settings.MQ_DRAIN_SECONDS * 1000;
  const router = new RouterClient({ url: settings.ROUTER_INTERNAL_URL, masters, functions: targets, clock });
  const deadLetters = new DeadLetters(store, { maxPerTrigger: settings.MQ_MAX_DEAD_LETTERS, clock });
  const delivering = { ...shared, router: heedingPauses(router, pauses), deadLetters, pauses };
  const brokers = [new StatestoreBroker({ ...shared, store, leaseMs: settings.MQ_LEASE_SECONDS * 1000 })];
  const controller = new TriggerController({ ...delivering, client, triggers, brokers, registry, drainMs });
  const keepMs = settings.MQ_DEAD_LETTER_SECONDS * 1000;
  const egress = brokers.map((broker) => drainEgress({ ...delivering, store, broker, triggers, keepMs }));
  const janitor = new Janitor({ ...shared, client, store, settings, pauses }).run(watching.signal);

  return {
    async stop() {
      const drained = Promise.all([controller.stop(), ...egress.map((consumer) => consumer.stop(drainMs))]);
      watching.abort();
      await Promise.all([drained, janitor]);
      for (const broker of brokers) broker.close();
      await router.close();
    },
  };
}
