import type { KubeClient } from '@isomer/controller';
import type { RouterClient } from '@isomer/router-client';
import type { ServiceContext } from '@isomer/service';
import type { Queues } from '@isomer/statestore';
import type { Metrics } from './metrics.ts';
import type { EventTriggerSettings } from './settings.ts';

/** What the parts of the service share. */
export interface Context extends ServiceContext {
  client: KubeClient;
  queues: Queues;
  router: RouterClient;
  metrics: Metrics;
  settings: EventTriggerSettings;
  /** Whether the namespace's tenant has reached `quotas.storedBytes`. */
  isStorageFull?(namespace: string): boolean;
}

/** Why a trigger is held up, as the reason and message of a condition. */
export interface Trouble {
  reason: string;
  message: string;
}

export const isTrouble = <T extends object>(value: T | Trouble): value is Trouble => 'reason' in value;

/** The driver's own words are for the log: they name the operator's hosts. */
export const STORE_TROUBLE: Trouble = {
  reason: 'StoreUnavailable',
  message: 'The state store does not answer. The trigger goes on when it does; run `isomer check`.',
};
