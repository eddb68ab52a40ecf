import type { KubeClient, Tenancy } from '@isomer/controller';
import type { ServiceContext } from '@isomer/service';
import type { EventLog } from '@isomer/statestore';
import type { WorkflowSettings } from '../settings.ts';
import type { Definitions } from './definitions.ts';
import type { Room } from './room.ts';
import type { RunCache } from './run-cache.ts';

/** What the parts that deal with resources share. */
export interface ResourceContext extends ServiceContext {
  client: KubeClient;
  events: EventLog;
  tenancy: Tenancy;
  cache: RunCache;
  definitions: Definitions;
  room: Room;
  settings: WorkflowSettings;
}
