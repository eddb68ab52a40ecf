/**
 * The way to the services for users who may not port-forward to the platform's own pods. RBAC can name a pod but not
 * a port, so these pods have fixed names and listen for nothing but the services that check their callers.
 */
import type { PlatformEndpoints } from './discovery.ts';

export const ACCESS_STATEFUL_SET = 'isomer-access';

/** A key of the ConfigMap `isomer-endpoints`: the names of the relay's pods, with commas between them. */
const ACCESS_PODS_KEY = 'accessPods';

/** The Role that may read that ConfigMap and port-forward to those pods, and nothing else. */
export const TENANT_CLI_ROLE = 'isomer-tenant-cli';

export const ACCESS_PORTS: Readonly<Record<keyof PlatformEndpoints, number>> = {
  routerUrl: 8901,
  routerInternalUrl: 8902,
  executorUrl: 8903,
  storageUrl: 8904,
  stateUrl: 8905,
  tenantsUrl: 8906,
  billingUrl: 8907,
  builderUrl: 8908,
  workflowUrl: 8909,
};

export function accessPodsIn(published: Readonly<Record<string, string>> | null | undefined): string[] {
  return published?.[ACCESS_PODS_KEY]?.match(/[^,\s]+/g) ?? [];
}
