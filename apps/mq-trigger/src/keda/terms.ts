import type { MessageQueueTrigger, Stored, TenantSettings } from '@isomer/api';
import { ageOf } from '@isomer/protocol/host-rules';
import type { Terms } from './plan.ts';

type Trigger = Stored<MessageQueueTrigger>;

const age = ({ metadata }: Trigger) => ageOf(metadata.creationTimestamp, metadata.uid, metadata.name);

/** A tenant's pods are divided evenly among its triggers, and the oldest get what is left over. */
function shareOf(trigger: Trigger, siblings: readonly Trigger[], pods: number): number {
  const older = siblings.filter((other) => age(other) < age(trigger)).length;
  return Math.floor(pods / siblings.length) + (older < pods % siblings.length ? 1 : 0);
}

/** `siblings` are the namespace's triggers of `mqtkind: keda`, this one among them. */
export function termsOf(
  trigger: Trigger,
  siblings: readonly Trigger[],
  tenant: TenantSettings | undefined,
  { keyGeneration, maxTenantPods }: { keyGeneration: number; maxTenantPods: number },
): Terms {
  const isTrusted = tenant?.isTrusted !== false;
  const pods = Math.min(tenant?.quotas.instances ?? Infinity, isTrusted ? Infinity : maxTenantPods);
  return {
    isTrusted,
    isSuspended: tenant?.isSuspended === true,
    keyGeneration,
    maxPods: pods === Infinity ? pods : shareOf(trigger, siblings, pods),
    defaultMemoryBytes: tenant?.defaultMemoryBytes,
    maxMemoryBytes: tenant?.quotas.memoryPerFunction,
  };
}
