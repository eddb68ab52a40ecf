import type { Namespace } from './shapes/core.ts';
import type { Tenant } from './shapes/tenant.ts';
import { parseQuantity } from './units.ts';

/** On a Namespace. `"true"` asks for a tenant. `"false"`, which deleting a tenant leaves, keeps it from being served. */
export const ENABLED_LABEL = 'fission.io/enabled';
/** On a Namespace: how many tenants had its name before. Each gets other keys. */
export const KEY_GENERATION_ANNOTATION = 'isomer.dev/key-generation';
/** On a tenant: `label` or `helm`, if it was not made by hand. */
export const MANAGED_BY_ANNOTATION = 'fission.io/managed-by';

export const TENANT_CONDITIONS = {
  /** True once it owns its namespace and the services may work there. It then stays so, whatever else goes wrong. */
  admitted: 'Admitted',
  /** True while it has stored `quotas.storedBytes` or more. */
  storageFull: 'StorageFull',
} as const;

const DEFAULT_MEMORY_BYTES = 256 * 2 ** 20;

export interface TenantSettings {
  name: string;
  uid: string;
  namespace: string;
  /** RFC 3339. */
  createdAt: string;
  isSuspended: boolean;
  isTrusted: boolean;
  isStorageFull: boolean;
  requiresApiKey: boolean;
  hosts: readonly string[];
  /** The limit of a function that names none. */
  defaultMemoryBytes: number | undefined;
  quotas: {
    callsPerMinute?: number | undefined;
    concurrentCalls?: number | undefined;
    instances?: number | undefined;
    functions?: number | undefined;
    memoryPerFunction?: number | undefined;
    storedBytes?: number | undefined;
  };
}

const bytesOf = (quantity: string | number | undefined) =>
  quantity === undefined ? undefined : parseQuantity(quantity);

export function hasTenantCondition({ status }: Tenant, type: string): boolean {
  return status?.conditions?.some((condition) => condition.type === type && condition.status === 'True') ?? false;
}

/** A verdict on another amount no longer counts, so raising the budget lifts it even while billing is down. */
export function isSuspendedByBudget({ spec, status }: Tenant): boolean {
  const budget = spec.billing?.budget;
  return budget?.suspend === true && status?.budget?.exhausted === true && status.budget.amount === budget.amount;
}

export function tenantSettings(tenant: Tenant): TenantSettings {
  const { metadata, spec } = tenant;
  const memoryPerFunction = bytesOf(spec.quotas?.memoryPerFunction);
  const storedBytes = bytesOf(spec.quotas?.storedBytes);
  // Fission's chart makes a tenant of each namespace that the operator has configured.
  const isTrusted = spec.trusted ?? metadata.annotations?.[MANAGED_BY_ANNOTATION] === 'helm';
  const defaultMemoryBytes = Math.min(DEFAULT_MEMORY_BYTES, memoryPerFunction ?? DEFAULT_MEMORY_BYTES);
  return {
    name: metadata.name ?? '',
    uid: metadata.uid ?? '',
    namespace: spec.namespace,
    createdAt: metadata.creationTimestamp ?? '',
    isSuspended: spec.suspended === true || isSuspendedByBudget(tenant),
    isTrusted,
    isStorageFull: storedBytes !== undefined && hasTenantCondition(tenant, TENANT_CONDITIONS.storageFull),
    requiresApiKey: spec.requireApiKey ?? false,
    hosts: spec.hosts ?? [],
    defaultMemoryBytes: isTrusted && memoryPerFunction === undefined ? undefined : defaultMemoryBytes,
    quotas: { ...spec.quotas, memoryPerFunction, storedBytes },
  };
}

export const isOptedOut = (namespace: Namespace | undefined) => namespace?.metadata.labels?.[ENABLED_LABEL] === 'false';

export const annotatedGeneration = (namespace: Namespace | undefined) =>
  Number(namespace?.metadata.annotations?.[KEY_GENERATION_ANNOTATION]) || 0;
