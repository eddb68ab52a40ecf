import { type FissionFunction, functionSettings, type Stored } from '@isomer/api';
import { currentCondition, type WithConditions } from '@isomer/platform-client/conditions';
import type { InstanceSummary } from '@isomer/protocol/executor-api';
import type { Condition, FunctionRow } from '../contract/index.ts';

/** `instances` is undefined if the executor cannot say. */
function stateOf(
  fn: FissionFunction,
  instances: number | undefined,
): Pick<FunctionRow, 'state' | 'reason' | 'message'> {
  const ready = currentCondition(fn, 'Ready');
  if (!ready) return { state: 'pending', message: 'The platform has not finished with its latest change.' };
  const { status, reason, message } = ready;
  if (status === 'True') return { state: instances === undefined ? 'ready' : instances > 0 ? 'running' : 'idle' };
  return { state: reason === 'PackageNotBuilt' ? 'building' : 'failed', reason, message };
}

export function summaryOf(fn: Stored<FissionFunction>, instances: readonly InstanceSummary[] | undefined) {
  return {
    name: fn.metadata.name,
    ...stateOf(fn, instances?.length),
    environment: fn.spec.environment.name ?? '',
    executor: functionSettings(fn).executorType,
    createdAt: fn.metadata.creationTimestamp,
  };
}

export function conditionsOf({ status }: WithConditions): Condition[] {
  return (status?.conditions ?? []).map(({ type, status, reason, message, lastTransitionTime }) => ({
    type,
    status,
    reason,
    message,
    since: lastTransitionTime,
  }));
}
