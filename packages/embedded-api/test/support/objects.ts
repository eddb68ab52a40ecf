export const NAMESPACES = '/api/v1/namespaces';

export function pathsIn(namespace: string) {
  return {
    namespace,
    environments: `/apis/fission.io/v1/namespaces/${namespace}/environments`,
    configMaps: `${NAMESPACES}/${namespace}/configmaps`,
    secrets: `${NAMESPACES}/${namespace}/secrets`,
    events: `${NAMESPACES}/${namespace}/events`,
    leases: `/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases`,
    slices: `/apis/discovery.k8s.io/v1/namespaces/${namespace}/endpointslices`,
  };
}

export function environment(name, metadata = {}, spec = {}) {
  return {
    apiVersion: 'fission.io/v1',
    kind: 'Environment',
    metadata: { name, ...metadata },
    spec: { version: 3, runtime: { image: 'example.com/node-env' }, ...spec },
  };
}

export function configMap(name, metadata = {}, data = { key: 'value' }) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, ...metadata }, data };
}

export function ownedBy(...owners) {
  return {
    ownerReferences: owners.map(({ apiVersion, kind, metadata: { name, uid } }) => ({
      apiVersion,
      kind,
      name,
      uid,
      blockOwnerDeletion: true,
    })),
  };
}

export const READY = {
  type: 'Ready',
  status: 'True',
  reason: 'Available',
  message: '',
  lastTransitionTime: '2026-01-01T00:00:00Z',
};

export const namesOf = (list) => list.items.map((item) => item.metadata.name);
export const summaryOf = (events) => events.map(({ type, object }) => `${type} ${object.metadata.name}`);
