import {
  ENABLED_LABEL,
  isOptedOut,
  KEY_GENERATION_ANNOTATION,
  MANAGED_BY_ANNOTATION,
  type Namespace,
  namespaces,
  ownedBy,
  type Stored,
  type Tenant,
  tenants,
} from '@isomer/api';
import { errorCode } from '@isomer/service';
import { isSystemNamespace, type Site } from '../site.ts';
import type { World } from './world.ts';

export const isMadeByLabel = ({ metadata }: Tenant) => metadata.annotations?.[MANAGED_BY_ANNOTATION] === 'label';

/** Whether the tenant was made for an earlier Namespace of this name. */
export function hasOutlived(tenant: Tenant | undefined, namespace: Stored<Namespace> | undefined): boolean {
  const owner = tenant?.metadata.ownerReferences?.find(({ kind }) => kind === namespaces.kind);
  return owner !== undefined && owner.uid !== namespace?.metadata.uid;
}

/** Writes only what differs, and never lowers the generation. `enabled: null` removes the label. */
export async function markNamespace(
  { client }: World,
  namespace: Stored<Namespace>,
  { enabled, keyGeneration = 0 }: { enabled?: 'false' | null | undefined; keyGeneration?: number },
  signal: AbortSignal,
): Promise<Stored<Namespace>> {
  const { labels, annotations, resourceVersion } = namespace.metadata;
  const isLabelled = enabled === undefined || (labels?.[ENABLED_LABEL] ?? null) === enabled;
  const isAnnotated = keyGeneration === 0 || Number(annotations?.[KEY_GENERATION_ANNOTATION]) >= keyGeneration;
  if (isLabelled && isAnnotated) return namespace;
  const metadata = {
    resourceVersion,
    ...(!isLabelled && { labels: { [ENABLED_LABEL]: enabled } }),
    ...(!isAnnotated && { annotations: { [KEY_GENERATION_ANNOTATION]: String(keyGeneration) } }),
  };
  return client.patch(namespaces, namespace.metadata, { metadata }, { signal });
}

/** The tenant that a Namespace asks for, by its label or by the mode. */
function automaticTenantFor(namespace: Stored<Namespace> | undefined, site: Site): Tenant | undefined {
  if (!namespace || namespace.metadata.deletionTimestamp || isOptedOut(namespace)) return undefined;
  const { name, uid, labels } = namespace.metadata;
  const isEveryNamespace = site.mode === 'cluster' && site.cluster !== undefined;
  if (isSystemNamespace(site, name) || !(isEveryNamespace || labels?.[ENABLED_LABEL] === 'true')) return undefined;
  return {
    metadata: {
      name,
      annotations: { [MANAGED_BY_ANNOTATION]: 'label' },
      ownerReferences: ownedBy(namespaces, { name, uid }),
    },
    spec: { namespace: name, ...(isEveryNamespace && { trusted: true }) },
  };
}

export async function makeAutomaticTenant(world: World, name: string, signal: AbortSignal): Promise<void> {
  const { client, site } = world;
  if (!automaticTenantFor(world.namespaces.get(name), site)) return;
  // The watch may not yet show the label that the last tenant left.
  const namespace = await client.get(namespaces, { name }, { signal });
  const tenant = automaticTenantFor(namespace, site);
  if (!namespace || !tenant) return;
  // Another namespace's tenant may have this one's name.
  for (const candidate of [name, `${name.slice(0, 54)}-${namespace.metadata.uid.slice(0, 8)}`]) {
    try {
      await client.create(tenants, { ...tenant, metadata: { ...tenant.metadata, name: candidate } }, { signal });
      return;
    } catch (error) {
      if (errorCode(error) !== 'ALREADY_EXISTS') throw error;
      if ((await client.get(tenants, { name: candidate }, { signal }))?.spec.namespace === name) return;
    }
  }
}
