import { namespaces } from '@isomer/api';
import { Hono } from 'hono';
import type { Kind } from '../kinds.ts';
import { groupPath } from './resource-routes.ts';

/** The Kubernetes release whose behaviour we follow. kubectl warns when it is more than one minor version away. */
export const VERSION = { major: '1', minor: '34', gitVersion: 'v1.34.0+isomer', platform: 'standalone' };

export const AUTHORIZATION = 'authorization.k8s.io/v1';

const VERBS = ['create', 'delete', 'deletecollection', 'get', 'list', 'patch', 'update', 'watch'];

const ACCESS_REVIEWS = {
  name: 'selfsubjectaccessreviews',
  singularName: 'selfsubjectaccessreview',
  namespaced: false,
  kind: 'SelfSubjectAccessReview',
  verbs: ['create'],
};

function describeKind(resource: Kind): object[] {
  const { plural: name, singular: singularName, namespaced, kind, shortNames } = resource;
  const verbs = VERBS.filter((verb) => verb !== 'deletecollection' || resource !== namespaces);
  const status = { name: `${name}/status`, singularName: '', namespaced, kind, verbs: ['get', 'patch', 'update'] };
  return [{ name, singularName, namespaced, kind, verbs, shortNames }, ...(resource.hasStatus ? [status] : [])];
}

function describeGroup(groupVersion: string) {
  const [name, version] = groupVersion.split('/');
  return { name, versions: [{ groupVersion, version }], preferredVersion: { groupVersion, version } };
}

export function discoveryRoutes(all: readonly Kind[]): Hono {
  const app = new Hono();
  const served = new Map<string, object[]>();
  for (const [apiVersion, kinds] of Map.groupBy(all, (kind) => kind.apiVersion)) {
    served.set(apiVersion, kinds.flatMap(describeKind));
  }
  served.set(AUTHORIZATION, [ACCESS_REVIEWS]);
  const groups = [...served.keys()].filter((apiVersion) => apiVersion !== 'v1').map(describeGroup);

  app.get('/api', (c) => c.json({ kind: 'APIVersions', versions: ['v1'], serverAddressByClientCIDRs: [] }));
  app.get('/apis', (c) => c.json({ kind: 'APIGroupList', apiVersion: 'v1', groups }));
  for (const group of groups) {
    app.get(`/apis/${group.name}`, (c) => c.json({ kind: 'APIGroup', apiVersion: 'v1', ...group }));
  }
  for (const [groupVersion, resources] of served) {
    app.get(groupPath(groupVersion), (c) =>
      c.json({ kind: 'APIResourceList', apiVersion: 'v1', groupVersion, resources }),
    );
  }
  return app;
}
