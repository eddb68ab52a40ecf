import { functions, messageQueueTriggers } from '@isomer/api';
import { type KubeClient, Tenancy, WatchCache } from '@isomer/controller';
import type { Masters } from '@isomer/hmac-auth';
import { RouterClient } from '@isomer/router-client';
import type { RunningService, ServiceContext } from '@isomer/service';
import type { Store } from '@isomer/statestore';
import type { OpenBroker } from './brokers/driver.ts';
import { BROKER_TYPES, loadDriver } from './brokers/drivers.ts';
import { StatestoreBroker } from './brokers/statestore/broker.ts';
import { Janitor } from './brokers/statestore/janitor.ts';
import { type AddressOptions, BrokerAddresses } from './connections/addresses.ts';
import { Brokers } from './connections/brokers.ts';
import { TriggerSecrets } from './connections/secrets.ts';
import { budgetsOf } from './delivery/budget.ts';
import { DeadLetters } from './delivery/dead-letters.ts';
import { drainEgress } from './delivery/egress.ts';
import { createMetrics } from './metrics.ts';
import type { MqTriggerSettings } from './settings.ts';
import type { Connectors, ConnectorsContext } from './triggers/connectors.ts';
import { TriggerController } from './triggers/controller.ts';
import { heedingPauses, Pauses } from './triggers/pauses.ts';

export { type MqTriggerSettings, mqTriggerSettings } from './settings.ts';

const MIB = 2 ** 20;

export interface MqTriggerDependencies
  extends ServiceContext,
    Pick<AddressOptions, 'platformNamespace' | 'platformUrls'> {
  client: KubeClient;
  /** It may be down, and stays the caller's to close. */
  store: Store;
  masters: Masters | undefined;
  settings: MqTriggerSettings;
  /** Without it, the shared consumer also serves triggers of `mqtkind: keda`. */
  connectors?: ((context: ConnectorsContext) => Promise<Connectors>) | undefined;
  loadDriver?: ((type: string) => Promise<OpenBroker>) | undefined;
}

export async function start(deps: MqTriggerDependencies): Promise<RunningService> {
  const { client, store, masters, settings, log, clock, registry, tracer } = deps;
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
  const deadLetters = new DeadLetters(store, {
    maxPerTrigger: settings.MQ_MAX_DEAD_LETTERS,
    maxNamespaceBytes: settings.MQ_MAX_DEAD_LETTERS_MIB * MIB,
    isStorageFull: (namespace) => tenancy.tenantOf(namespace)?.isStorageFull === true,
    clock,
  });
  const budgets = budgetsOf(settings.MQ_HELD_MIB * MIB);
  const delivering = { ...shared, tracer, router: heedingPauses(router, pauses), deadLetters, budgets, pauses };
  const secrets = new TriggerSecrets(client, watch, watching.signal);
  const brokers = new Brokers({
    ...{ tenancy, settings, log, clock },
    builtIn: new StatestoreBroker({ ...shared, store, leaseMs: settings.MQ_LEASE_SECONDS * 1000 }),
    loadDriver: deps.loadDriver ?? loadDriver,
    secrets,
    addresses: new BrokerAddresses(deps),
  });
  const connectors = await deps.connectors?.({ triggers, tenancy, secrets, deadLetters });
  const controller = new TriggerController({ ...delivering, client, triggers, brokers, connectors, registry, drainMs });
  const draining = { ...delivering, store, triggers: controller, keepMs: settings.MQ_DEAD_LETTER_SECONDS * 1000 };
  const egress = BROKER_TYPES.map((type) =>
    drainEgress({ ...draining, brokerType: type, outlet: brokers.outletFor(type) }),
  );
  const janitor = new Janitor({ ...shared, client, store, settings, pauses }).run(watching.signal);

  return {
    async stop() {
      const drained = Promise.all([controller.stop(), ...egress.map((consumer) => consumer.stop(drainMs))]);
      watching.abort();
      await Promise.all([drained, janitor, connectors?.stop()]);
      await Promise.all([brokers.close(), router.close()]);
    },
  };
}
