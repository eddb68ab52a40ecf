import type { KubeClient, WatchCache } from '@isomer/controller';
import type { Deployment } from '@isomer/controller/cluster-kinds';
import type { Clock, Logger } from '@isomer/service';
import type { NamespaceKeys } from './namespace-keys.ts';
import type { PodRegistry } from './pod-registry.ts';

/** What the parts of the pod driver share. */
export interface ClusterContext {
  client: KubeClient;
  keys: NamespaceKeys;
  pods: PodRegistry;
  deployments: WatchCache<Deployment>;
  clock: Clock;
  log: Logger;
}
