// How a tenant stands, as its operator is shown it.
import type { FissionFunction } from './shapes/function.ts';
import type { Tenant } from './shapes/tenant.ts';
import { type TenantSettings, tenantSettings } from './tenant-settings.ts';
import { parseQuantity } from './units.ts';

export type TenantState = 'leaving' | 'suspended (budget)' | 'suspended' | 'storage full' | 'enabled';

export function tenantState(tenant: Tenant): TenantState {
  const { isSuspended, isStorageFull } = tenantSettings(tenant);
  if (tenant.metadata.deletionTimestamp) return 'leaving';
  if (isSuspended && !tenant.spec.suspended) return 'suspended (budget)';
  return isSuspended ? 'suspended' : isStorageFull ? 'storage full' : 'enabled';
}

type QuotaName = keyof TenantSettings['quotas'];

/** `null` is no limit, or a use that is not known. */
export interface QuotaUse {
  name: QuotaName;
  limit: number | null;
  used: number | null;
}

/** Leave out the functions or the instances if they are not known. */
export function quotaUse(
  tenant: Tenant,
  fns?: readonly FissionFunction[],
  instances?: readonly { memoryLimitBytes?: number; runningCalls: number }[],
): QuotaUse[] {
  const { quotas, defaultMemoryBytes = 0 } = tenantSettings(tenant);
  const memory = [
    ...(fns ?? []).map(({ spec }) => parseQuantity(spec.resources?.limits?.memory ?? 0) || defaultMemoryBytes),
    ...(instances ?? []).map(({ memoryLimitBytes = 0 }) => memoryLimitBytes),
  ];
  const use: Record<QuotaName, number | undefined> = {
    callsPerMinute: undefined,
    concurrentCalls: instances?.reduce((sum, { runningCalls }) => sum + runningCalls, 0),
    instances: instances?.length,
    functions: fns?.length,
    memoryPerFunction: memory.reduce((most, bytes) => Math.max(most, bytes), 0) || undefined,
    storedBytes: tenant.status?.usage?.storedBytes,
  };
  return (Object.keys(use) as QuotaName[]).map((name) => ({
    name,
    limit: quotas[name] ?? null,
    used: use[name] ?? null,
  }));
}
