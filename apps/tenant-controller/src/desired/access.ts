import type { RoleBinding, ServiceAccount } from '@isomer/controller/cluster-kinds';
import { DEVELOPER_ACCOUNT } from '@isomer/protocol/tenant-api';

/** Manifests written for Fission may name these. They have no rights. */
const POD_ACCOUNTS = ['fission-fetcher', 'fission-builder'];

interface Ref {
  namespace: string;
  name: string;
}

function binding(metadata: Ref, kind: 'Role' | 'ClusterRole', role: string, account: Ref): RoleBinding {
  return {
    metadata,
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind, name: role },
    subjects: [{ kind: 'ServiceAccount', ...account }],
  };
}

export function accountsFor(namespace: string): ServiceAccount[] {
  return [...POD_ACCOUNTS, DEVELOPER_ACCOUNT].map((name) => ({
    metadata: { namespace, name },
    automountServiceAccountToken: false,
  }));
}

/** The second lets the developers' CLI reach the services. */
export function developerBindingsFor(namespace: string, home: string): RoleBinding[] {
  const account = { namespace, name: DEVELOPER_ACCOUNT };
  return [
    binding({ namespace, name: 'isomer-tenant-developer' }, 'ClusterRole', 'isomer-developer', account),
    binding({ namespace: home, name: `isomer-tenant-${namespace}` }, 'Role', 'isomer-tenant-cli', account),
  ];
}

/** Not named after their roles, as the chart's are, since a listed namespace may have both. */
export function serviceBindingsFor(namespace: string, home: string, services: readonly string[]): RoleBinding[] {
  return services.map((service) =>
    binding({ namespace, name: `isomer-tenant-${service}` }, 'ClusterRole', `isomer-${service}-functions`, {
      namespace: home,
      name: `isomer-${service}`,
    }),
  );
}
