import { fissionResources, functions, type Resource, type TenantSettings } from '@isomer/api';
import type { LimitRange, ResourceQuota } from '@isomer/controller/cluster-kinds';
import type { ClusterSettings } from '../settings.ts';

const NAME = 'isomer-tenant';
/** Kinds of which one function leaves many behind. */
const PLENTIFUL = ['packages', 'functionversions', 'workflowruns'];
const PLENTIFUL_FACTOR = 10;
const SPARE_PODS = 5;
/** Two builds at once, and two pods that wait for the next. */
const BUILDER_PODS = 4;
/** Without it, a container that is given the default limit would also request all of that. */
const DEFAULT_REQUEST_BYTES = 16 * 2 ** 20;

const countOf = ({ plural, group }: Pick<Resource, 'plural' | 'group'>) => `count/${plural}${group && `.${group}`}`;

/** Everything that a developer can create takes room in the cluster's database. */
function objectCounts(most: number): Record<string, number> {
  const counts = fissionResources
    .filter(({ namespaced }) => namespaced)
    .map((kind) => [countOf(kind), PLENTIFUL.includes(kind.plural) ? most * PLENTIFUL_FACTOR : most]);
  return { ...Object.fromEntries(counts), 'count/secrets': most, 'count/configmaps': most };
}

export function quotasFor({ namespace, isTrusted, quotas }: TenantSettings, cluster: ClusterSettings): ResourceQuota[] {
  const hard = {
    ...(!isTrusted && objectCounts(Math.max(cluster.TENANT_MAX_OBJECTS, quotas.functions ?? 0))),
    ...(quotas.functions && { [countOf(functions)]: quotas.functions }),
    // The executor keeps to `instances`. Kubernetes also counts the pods that are being replaced or are still ending.
    ...(quotas.instances && { pods: 2 * quotas.instances + SPARE_PODS + BUILDER_PODS }),
  };
  const amounts = Object.entries(hard).map(([name, amount]) => [name, String(amount)]);
  if (amounts.length === 0) return [];
  return [{ metadata: { namespace, name: NAME }, spec: { hard: Object.fromEntries(amounts) } }];
}

/** The executor limits a function's own container. This covers the others of its pod, of which one is the fetcher. */
export function limitRangesFor(tenant: TenantSettings, cluster: ClusterSettings): LimitRange[] {
  const { namespace, defaultMemoryBytes, quotas } = tenant;
  if (defaultMemoryBytes === undefined) return [];
  const bytes = Math.ceil(Math.max(quotas.memoryPerFunction ?? defaultMemoryBytes, cluster.TENANT_FETCHER_MEMORY));
  const limit = { memory: String(bytes) };
  const containers = {
    type: 'Container',
    default: limit,
    defaultRequest: { memory: String(Math.min(DEFAULT_REQUEST_BYTES, bytes)) },
    ...(quotas.memoryPerFunction !== undefined && { max: limit }),
  };
  return [{ metadata: { namespace, name: NAME }, spec: { limits: [containers] } }];
}
