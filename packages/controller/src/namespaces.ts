export interface NamespaceSettings {
  /** `dynamic` adds each tenant's namespace to those listed. `cluster` does too, and lets a namespace opt out. */
  FISSION_TENANCY_MODE?: 'static' | 'dynamic' | 'cluster' | undefined;
  /** The namespaces whose functions are served. If empty, all but Kubernetes' own and the platform's. */
  FISSION_RESOURCE_NAMESPACES: readonly string[];
  /** The platform's own. Absent in standalone, where every namespace is served. */
  POD_NAMESPACE?: string | undefined;
}

/** Those that need no tenant. */
export function servedNamespaces(settings: NamespaceSettings): (namespace: string) => boolean {
  const { FISSION_RESOURCE_NAMESPACES: listed, POD_NAMESPACE: own } = settings;
  if (listed.length > 0 || settings.FISSION_TENANCY_MODE === 'dynamic')
    return (namespace) => listed.includes(namespace);
  return (namespace) => own === undefined || (namespace !== own && !namespace.startsWith('kube-'));
}
