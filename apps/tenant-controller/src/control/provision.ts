import { objectKey, type TenantSettings } from '@isomer/api';
import type { ConditionUpdate } from '@isomer/controller';
import { type ResourceQuota, resourceQuotas } from '@isomer/controller/cluster-kinds';
import { describeError, errorCode } from '@isomer/service';
import { desiredState, type Wanted } from '../desired/desired-state.ts';
import type { KeptObjects } from './objects.ts';
import { storedQuota } from './recount.ts';
import { holds, lacks, PROVISIONING_FAILED } from './status.ts';
import type { World } from './world.ts';

const ACCESS = [
  { type: 'ServiceAccountsReady', reason: 'ServiceAccountsReady', kinds: ['ServiceAccount'] },
  { type: 'RBACProvisioned', reason: 'RolesApplied', kinds: ['RoleBinding'] },
  { type: 'AuthKeyProvisioned', reason: 'KeysDerived', kinds: ['Secret'] },
  { type: 'NetworkPoliciesApplied', reason: 'PoliciesApplied', kinds: ['NetworkPolicy'] },
];
/** Last, because a namespace that is already over a quota would refuse the Secret. */
const LIMITS = { type: 'LimitsApplied', reason: 'LimitsApplied', kinds: ['LimitRange', 'ResourceQuota'] };

interface Outcome {
  conditions: ConditionUpdate[];
  errors: unknown[];
}

export interface Provisioned extends Outcome {
  /** Kubernetes refuses every object of a kind whose quota it has yet to count. The watch tells us when it has. */
  isQuotaCounted: boolean;
}

/** Whether someone else wrote at the same moment, which is not worth a condition. */
export const isRace = (error: unknown) => ['CONFLICT', 'ALREADY_EXISTS'].includes(errorCode(error) ?? '');

function converge(kept: KeptObjects, namespace: string, all: Wanted[], signal: AbortSignal): Promise<void>[] {
  const wanted = all.filter(({ kind }) => kind === kept.kind);
  const keys = new Set(wanted.map(({ object }) => objectKey(object)));
  const surplus = kept.of(namespace).filter((object) => !keys.has(objectKey(object)));
  return [...wanted.map((one) => kept.ensure(one, signal)), ...surplus.map((object) => kept.remove(object, signal))];
}

function isQuotaCounted(world: World, namespace: string, wanted: Wanted[]): boolean {
  const stored = storedQuota(world, namespace);
  const quota = wanted.find(({ kind }) => kind.kind === resourceQuotas.kind)?.object as ResourceQuota | undefined;
  return Object.keys(quota?.spec?.hard ?? {}).every((resource) => stored?.status?.used?.[resource] !== undefined);
}

/** Makes the namespace hold what it should. One kind's failure does not keep the others from being repaired. */
export async function provision(
  world: World,
  tenant: TenantSettings,
  keyGeneration: number,
  signal: AbortSignal,
): Promise<Provisioned> {
  const wanted = desiredState(tenant, keyGeneration, world.site);
  const run = async ({ type, reason, kinds }: typeof LIMITS): Promise<Outcome> => {
    const served = world.kept.filter(({ kind }) => kinds.includes(kind.kind));
    if (served.length === 0) return { conditions: [], errors: [] };
    const results = await Promise.allSettled(
      served.flatMap((kept) => converge(kept, tenant.namespace, wanted, signal)),
    );
    const errors = results.flatMap((result) => (result.status === 'rejected' ? [result.reason as unknown] : []));
    const failed = errors.length > 0 && lacks(type, PROVISIONING_FAILED, describeError(errors[0]));
    return { conditions: [failed || holds(type, reason)], errors };
  };
  const steps = [...(await Promise.all(ACCESS.map(run))), await run(LIMITS)];
  return {
    conditions: steps.flatMap((step) => step.conditions),
    errors: steps.flatMap((step) => step.errors),
    isQuotaCounted: isQuotaCounted(world, tenant.namespace, wanted),
  };
}
