import type { KubeClient } from '@isomer/controller';
import type { Clock, Logger } from '@isomer/service';
import type { Catalog } from './catalog.ts';
import type { ReadCounts } from './routers.ts';
import type { Drains } from './versions/drains.ts';
import type { VersionCounts } from './versions/metrics.ts';

/** What each reconciler of releases works with. */
export interface Context {
  client: KubeClient;
  catalog: Catalog;
  readCounts: ReadCounts;
  drains: Drains;
  counts: VersionCounts;
  log: Logger;
  clock: Clock;
}
