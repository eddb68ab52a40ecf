import {
  type KubeObject,
  ownedBy,
  type Resource,
  secrets,
  TENANT_LABEL,
  type TenantSettings,
  tenants,
} from '@isomer/api';
import {
  limitRanges,
  networkPolicies,
  resourceQuotas,
  roleBindings,
  serviceAccounts,
} from '@isomer/controller/cluster-kinds';
import type { Site } from '../site.ts';
import { accountsFor, developerBindingsFor, serviceBindingsFor } from './access.ts';
import { keysSecretFor } from './keys.ts';
import { limitRangesFor, quotasFor } from './limits.ts';
import { networkPoliciesFor } from './network.ts';

export const MANAGER_LABEL = 'app.kubernetes.io/managed-by';
const MANAGER = 'isomer-tenant-controller';

export interface Wanted {
  kind: Resource;
  object: KubeObject;
}

const wanted = <T extends KubeObject>(kind: Resource<T>, objects: T[]): Wanted[] =>
  objects.map((object) => ({ kind: kind as unknown as Resource, object }));

/** What a tenant's namespace should hold. */
export function desiredState(tenant: TenantSettings, keyGeneration: number, site: Site): Wanted[] {
  const { namespace } = tenant;
  const { home, cluster } = site;
  const labels = { [MANAGER_LABEL]: MANAGER, [TENANT_LABEL]: namespace };
  const ownerReferences = ownedBy(tenants, tenant);
  const marked = (list: Wanted[], marks: object = {}) =>
    list.map(({ kind, object }) => {
      const metadata = { ...object.metadata, labels: { ...object.metadata.labels, ...labels }, ...marks };
      return { kind, object: { ...object, metadata } };
    });

  const keys = wanted(secrets, [keysSecretFor(namespace, site.masters, keyGeneration)]);
  if (!cluster) return marked(keys);
  // In the `cluster` mode the chart binds the services everywhere.
  const services = site.mode === 'cluster' ? [] : cluster.TENANT_BOUND_SERVICES;
  // Pods need these until they have ended, so they have no owner, whose deletion could take them sooner.
  const lasting = [
    ...keys,
    ...wanted(roleBindings, serviceBindingsFor(namespace, home, services)),
    ...wanted(networkPolicies, networkPoliciesFor(tenant, home, cluster)),
  ];
  const owned = [
    ...wanted(serviceAccounts, accountsFor(namespace)),
    ...wanted(roleBindings, developerBindingsFor(namespace, home)),
    ...wanted(limitRanges, limitRangesFor(tenant, cluster)),
    ...wanted(resourceQuotas, quotasFor(tenant, cluster)),
  ];
  return [...marked(lasting), ...marked(owned, { ownerReferences })];
}
