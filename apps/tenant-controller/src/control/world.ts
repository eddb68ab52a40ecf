import type { ConfigMap, Namespace, Stored, Tenant } from '@isomer/api';
import type { KubeClient, WatchCache } from '@isomer/controller';
import type { Clock, Logger } from '@isomer/service';
import type { Literals } from '../data/literals.ts';
import type { Ledger } from '../ledger.ts';
import type { Site } from '../site.ts';
import type { Claims } from './claims.ts';
import type { KeptObjects } from './objects.ts';

export type Usage = NonNullable<NonNullable<Tenant['status']>['usage']>;

/** What a leader knows. The caches say whether there is work; each step that cannot be undone reads the server. */
export interface World {
  client: KubeClient;
  site: Site;
  log: Logger;
  clock: Clock;
  ledger: Ledger;
  claims: Claims;
  namespaces: WatchCache<Namespace>;
  records: WatchCache<ConfigMap>;
  kept: readonly KeptObjects[];
  usageOf(tenant: Stored<Tenant>): Usage | undefined;
  literals: Literals;
  maxInlineBytes: number;
  leaveMs: number;
  /** By namespace: since when its instances have been waited for. */
  leavingSince: Map<string, number>;
  /** By namespace: since when Kubernetes has been waited for to count its quota. */
  uncountedSince: Map<string, number>;
}

export type Again = { againInMs: number } | undefined;
