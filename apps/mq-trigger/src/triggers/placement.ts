/** Whether the shared consumer or a connector reads for a trigger. */
import type { MessageQueueTrigger, Stored } from '@isomer/api';
import type { ConditionUpdate } from '@isomer/controller';
import type { Connectors, Placement } from './connectors.ts';

const isBuiltIn = ({ spec }: MessageQueueTrigger) => spec.messageQueueType === 'statestore';

/** Undefined while that is not known. */
export function placementOf(trigger: Stored<MessageQueueTrigger>, connectors?: Connectors): Placement | undefined {
  if (trigger.spec.mqtkind !== 'keda' || isBuiltIn(trigger)) {
    return { by: 'shared', why: 'Only a trigger with mqtkind "keda" gets a connector.' };
  }
  return connectors ? connectors.placementOf(trigger) : { by: 'shared', why: 'This platform runs no KEDA connectors.' };
}

/** The built-in topics have no choice, so nothing is said of them. */
export function placementConditions(trigger: MessageQueueTrigger, placement: Placement): ConditionUpdate[] {
  if (isBuiltIn(trigger)) return [];
  const type = 'SharedConsumer';
  if (placement.by === 'connector') {
    return [{ type, status: 'False', reason: 'Connector', message: 'A connector of its own reads for the trigger.' }];
  }
  const reason = trigger.spec.mqtkind === 'keda' ? 'NoConnector' : 'Requested';
  return [{ type, status: 'True', reason, message: `The shared consumer reads for the trigger. ${placement.why}` }];
}
