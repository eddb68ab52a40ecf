import type { KubeClient } from '@isomer/controller';
import type { Clock, Logger } from '@isomer/service';
import type { ReadCounts } from './canaries/routers.ts';
import type { Catalog } from './catalog.ts';

/** What each reconciler of releases works with. */
export interface Context {
  client: KubeClient;
  catalog: Catalog;
  readCounts: ReadCounts;
  log: Logger;
  clock: Clock;
}
