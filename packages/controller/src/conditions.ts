import { isDeepStrictEqual } from 'node:util';
import type { KubeObject, Resource, Stored } from '@isomer/api';
import { type Condition, findCondition, removeCondition, setCondition } from '@isomer/k8s-conditions';
import type { KubeClient } from './client.ts';
import { unlessNotFound } from './failures.ts';

/** A write costs a cluster milliseconds of CPU. A new function's first call, which often follows at once, goes first. */
export const CLUSTER_STATUS_DELAY_MS = 250;

export type ConditionUpdate = Pick<Condition, 'type' | 'status' | 'reason'> & { message?: string };

type WithStatus = KubeObject & { status?: ({ conditions?: Condition[] | null } & Record<string, unknown>) | null };

/**
 * Sets conditions, and any other status fields (`null` removes one), as of the object's generation. Writes nothing if
 * they already hold. Fails with CONFLICT if `object` is stale, so another controller's conditions are never lost.
 */
export async function writeConditions<T extends KubeObject>(
  client: KubeClient,
  resource: Resource<T>,
  object: NoInfer<Stored<T>>,
  updates: readonly ConditionUpdate[],
  extraStatus: Readonly<Record<string, unknown>> = {},
): Promise<void> {
  const { metadata, status } = object as WithStatus;
  const before = status?.conditions ?? [];
  const conditions = updates.reduce(
    (list, update) => setCondition(list, { ...update, observedGeneration: metadata.generation }),
    before,
  );
  const changedFields = Object.entries(extraStatus).filter(
    ([field, value]) => value !== undefined && !isDeepStrictEqual(status?.[field] ?? null, value),
  );
  if (conditions === before && changedFields.length === 0) return;
  const patch = {
    metadata: { resourceVersion: metadata.resourceVersion },
    status: { ...Object.fromEntries(changedFields), ...(conditions !== before && { conditions }) },
  };
  await client.patchStatus(resource, metadata, patch).catch(unlessNotFound);
}

/** Writes nothing if the object has no such condition. Fails with CONFLICT if `object` is stale. */
export async function withdrawCondition<T extends KubeObject>(
  client: KubeClient,
  resource: Resource<T>,
  object: NoInfer<Stored<T>>,
  type: string,
): Promise<void> {
  const conditions = (object as WithStatus).status?.conditions;
  if (!findCondition(conditions, type)) return;
  await writeConditions(client, resource, object, [], { conditions: removeCondition(conditions, type) });
}
