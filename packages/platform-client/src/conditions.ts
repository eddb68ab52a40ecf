import type { KubeObject } from '@isomer/api';
import { type Condition, findCondition } from '@isomer/k8s-conditions';

export type WithConditions = KubeObject & { status?: { conditions?: Condition[] | null } | null };

/** The condition, provided that it speaks of the object's current spec. */
export function currentCondition(object: WithConditions, type: string): Condition | undefined {
  const condition = findCondition(object.status?.conditions, type);
  const stale = condition?.observedGeneration && condition.observedGeneration !== object.metadata.generation;
  return stale ? undefined : condition;
}
