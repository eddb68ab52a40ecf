// Which namespaces the platform serves, as far as an administrator can tell from outside.
import { ENABLED_LABEL, namespaces } from '@isomer/api';
import type { servedNamespaces } from '@isomer/controller';
import { type Deployment, deployments } from '@isomer/controller/cluster-kinds';
import type { Target } from '../target/target.ts';
import { isAdmitted, tenantOf } from './find.ts';

export type NamespaceSettings = Parameters<typeof servedNamespaces>[0];

const STANDALONE: NamespaceSettings = { FISSION_TENANCY_MODE: 'cluster', FISSION_RESOURCE_NAMESPACES: [] };

export function settingOf({ spec }: Deployment, variable: string): string | undefined {
  return spec?.template.spec?.containers[0]?.env?.find(({ name }) => name === variable)?.value;
}

export function servingBy(executor: Deployment): NamespaceSettings {
  const mode = settingOf(executor, 'FISSION_TENANCY_MODE');
  return {
    FISSION_TENANCY_MODE: mode === 'dynamic' || mode === 'cluster' ? mode : 'static',
    FISSION_RESOURCE_NAMESPACES: settingOf(executor, 'FISSION_RESOURCE_NAMESPACES')?.match(/[^,\s]+/g) ?? [],
    POD_NAMESPACE: executor.metadata.namespace,
  };
}

export async function servingOf({ kind, client, platformNamespace }: Target): Promise<NamespaceSettings | undefined> {
  if (kind === 'standalone') return STANDALONE;
  const executor = await client.get(deployments, { namespace: platformNamespace, name: 'executor' });
  return executor && servingBy(executor);
}

/** Why the namespace is not served, where that is for want of a tenant. */
export async function whyUnserved(target: Target, known?: NamespaceSettings) {
  const { client, namespace } = target;
  const serving = known ?? (await servingOf(target));
  if (!serving || serving.FISSION_TENANCY_MODE === 'static') return undefined;
  if (serving.FISSION_RESOURCE_NAMESPACES.includes(namespace)) return undefined;
  const tenant = await tenantOf(target);
  const because = (reason: string, fix: string) => ({ message: `"${namespace}" is not served: ${reason}.`, fix });
  const enable = `Run \`isomer tenant enable ${namespace}\`.`;
  if (tenant?.metadata.deletionTimestamp) return because('its tenant is being deleted', enable);
  if (tenant && isAdmitted(tenant)) return undefined;
  const isDynamic = serving.FISSION_TENANCY_MODE === 'dynamic';
  if (tenant && (isDynamic || serving.POD_NAMESPACE)) {
    return because('its tenant has not been admitted', `See why with \`isomer tenant status ${namespace}\`.`);
  }
  if (isDynamic) return because('it has no tenant', `${enable} If it is your own, add --trusted.`);
  const labels = (await client.get(namespaces, { name: namespace }))?.metadata.labels;
  return labels?.[ENABLED_LABEL] === 'false' ? because(`it is labelled ${ENABLED_LABEL}=false`, enable) : undefined;
}
