import type { KubeClient, WatchCache } from '@isomer/controller';
import type { Autoscaler, Deployment, Service } from '@isomer/controller/cluster-kinds';
import type { Clock, Logger } from '@isomer/service';
import type { Standings } from '../../tenants/namespaces.ts';
import type { NamespaceKeys } from './namespace-keys.ts';
import type { PodRegistry } from './pod-registry.ts';

/** What the parts of the pod driver share. The caches have every namespace, since one that is left must be cleared. */
export interface ClusterContext {
  client: KubeClient;
  standings: Standings;
  keys: NamespaceKeys;
  pods: PodRegistry;
  deployments: WatchCache<Deployment>;
  services: WatchCache<Service>;
  autoscalers: WatchCache<Autoscaler>;
  clock: Clock;
  log: Logger;
}
