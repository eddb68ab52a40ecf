import type { ConditionUpdate } from '@isomer/controller';
import type { Obstacle } from '../brokers/broker.ts';
import { MAX_REPORTED_CHARACTERS } from '../connector/wire.ts';

/** `BindingReady` and `Ready`, saying the same. */
export const both = (status: ConditionUpdate['status'], { reason, message }: Obstacle): ConditionUpdate[] =>
  ['BindingReady', 'Ready'].map((type) => ({
    type,
    status,
    reason,
    message: message.slice(0, MAX_REPORTED_CHARACTERS),
  }));
