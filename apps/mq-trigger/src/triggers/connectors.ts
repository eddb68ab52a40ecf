import type { MessageQueueTrigger, Stored } from '@isomer/api';
import type { ConditionUpdate, Tenancy, WatchCache } from '@isomer/controller';
import type { TriggerSecrets } from '../connections/secrets.ts';
import type { DeadLetters } from '../delivery/dead-letters.ts';

export type Placement =
  /** These are the trigger's conditions, `BindingReady` and `Ready` among them. */
  | { by: 'connector'; conditions: readonly ConditionUpdate[] }
  /** `why` is a sentence for the status, such as "KEDA is not installed." */
  | { by: 'shared'; why: string };

/** Whoever runs connectors for triggers of `mqtkind: keda`. It does not write their status. */
export interface Connectors {
  /** Asked only about triggers of that kind. While it is undefined, the shared consumer waits and writes nothing. */
  placementOf(trigger: Stored<MessageQueueTrigger>): Placement | undefined;
  /** The listener gets the `objectKey` of a trigger whose placement may have changed. */
  onChange(listener: (key: string) => void): void;
  stop(): Promise<void>;
}

export interface ConnectorsContext {
  /** Already started. */
  triggers: WatchCache<MessageQueueTrigger>;
  tenancy: Tenancy;
  secrets: TriggerSecrets;
  deadLetters: Pick<DeadLetters, 'add'>;
}
