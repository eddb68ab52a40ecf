import {
  hasTenantCondition,
  isSuspendedByBudget,
  type Stored,
  TENANT_CONDITIONS,
  type Tenant,
  tenantSettings,
  tenants,
} from '@isomer/api';
import { type ConditionUpdate, writeConditions } from '@isomer/controller';
import type { HostConflict } from './claims.ts';
import type { Usage, World } from './world.ts';

export const READY = 'Ready';
export const PROVISIONING_FAILED = 'ProvisioningFailed';
const MAX_NAMED_HOSTS = 5;

export const isAdmitted = (tenant: Tenant | undefined) =>
  tenant !== undefined && hasTenantCondition(tenant, TENANT_CONDITIONS.admitted);

export const holds = (type: string, reason: string, message = ''): ConditionUpdate => ({
  type,
  status: 'True',
  reason,
  message,
});

export const lacks = (type: string, reason: string, message = ''): ConditionUpdate => ({
  type,
  status: 'False',
  reason,
  message,
});

export const refused = (reason: string, message: string) => [
  lacks(READY, reason, message),
  lacks(TENANT_CONDITIONS.admitted, reason, message),
];

function storageCondition(quota: number | undefined, usage: Usage | undefined): ConditionUpdate {
  const type = TENANT_CONDITIONS.storageFull;
  if (quota === undefined) return lacks(type, 'NoQuota');
  if (!usage) return lacks(type, 'NotCounted');
  if (usage.storedBytes < quota) return lacks(type, 'WithinQuota');
  const advice = 'Delete packages, state or dead letters, or raise the quota.';
  return holds(type, 'QuotaReached', `It has stored quotas.storedBytes (${quota}) or more. ${advice}`);
}

function hostsCondition(conflicts: readonly HostConflict[]): ConditionUpdate {
  if (conflicts.length === 0) return holds('HostsGranted', 'NoConflict');
  const named = conflicts.slice(0, MAX_NAMED_HOSTS).map(({ host, holder }) => `${host} (tenant "${holder}")`);
  const more = conflicts.length > named.length ? ` and ${conflicts.length - named.length} more` : '';
  const message = `An older tenant holds ${named.join(', ')}${more}. Remove each from spec.hosts of one of the two.`;
  return lacks('HostsGranted', 'HostClaimed', message);
}

export function report({ client }: World, tenant: Stored<Tenant>, conditions: readonly ConditionUpdate[]) {
  return writeConditions(client, tenants, tenant, conditions, { observedGeneration: tenant.metadata.generation });
}

function suspendedCondition(tenant: Tenant): ConditionUpdate {
  const stopped = 'Its functions, triggers and queues are stopped';
  if (tenant.spec.suspended) return holds('Suspended', 'SuspendedBySpec', `${stopped} by spec.suspended.`);
  if (!isSuspendedByBudget(tenant)) return lacks('Suspended', 'Active');
  return holds('Suspended', 'BudgetExhausted', `${stopped} until the next period, or until its budget is raised.`);
}

/** For a tenant that has its namespace: adds the conditions that follow from its spec and its usage. */
export function reportInFull(
  world: World,
  tenant: Stored<Tenant>,
  conditions: readonly ConditionUpdate[],
  keyGeneration?: number,
) {
  const { quotas } = tenantSettings(tenant);
  const usage = world.usageOf(tenant);
  const all = [
    ...conditions,
    suspendedCondition(tenant),
    storageCondition(quotas.storedBytes, usage),
    hostsCondition(world.claims.hostConflictsOf(tenant)),
  ];
  return writeConditions(world.client, tenants, tenant, all, {
    observedGeneration: tenant.metadata.generation,
    usage,
    keyGeneration,
  });
}
