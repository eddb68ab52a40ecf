import { namespaces } from '@isomer/api';
import { Hono } from 'hono';
import type { Kind, Ref } from '../kinds.ts';
import { ApiError } from '../status.ts';
import type { Backend, Call, NodeEnv } from './context.ts';
import { getObject, listOrWatch } from './reads.ts';
import { createObject, deleteCollection, deleteObject, patchObject, replaceObject } from './writes.ts';

export function groupPath(apiVersion: string): string {
  return apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
}

function refOf(c: Call): Ref {
  return { namespace: c.req.param('namespace'), name: c.req.param('name') ?? '' };
}

function refuseMethod(c: Call): never {
  throw new ApiError('MethodNotAllowed', `${c.req.method} is not allowed on ${c.req.path}`);
}

function addObjectRoutes(app: Hono<NodeEnv>, backend: Backend, kind: Kind, path: string, status: boolean): void {
  app.get(path, (c) => getObject(c, backend, kind, refOf(c)));
  app.put(path, (c) => replaceObject(c, backend, kind, refOf(c), status));
  app.patch(path, (c) => patchObject(c, backend, kind, refOf(c), status));
  if (!status) app.delete(path, (c) => deleteObject(c, backend, kind, refOf(c)));
  app.all(path, refuseMethod);
}

function addRoutes(app: Hono<NodeEnv>, backend: Backend, kind: Kind): void {
  const everywhere = `${groupPath(kind.apiVersion)}/${kind.plural}`;
  const collection = kind.namespaced
    ? `${groupPath(kind.apiVersion)}/namespaces/:namespace/${kind.plural}`
    : everywhere;
  app.post(collection, (c) => createObject(c, backend, kind, refOf(c).namespace));
  if (kind !== namespaces) app.delete(collection, (c) => deleteCollection(c, backend, kind, refOf(c).namespace));
  for (const path of new Set([everywhere, collection])) {
    app.get(path, (c) => listOrWatch(c, backend, kind, refOf(c).namespace));
    app.all(path, refuseMethod);
  }
  addObjectRoutes(app, backend, kind, `${collection}/:name`, false);
  if (kind.hasStatus) addObjectRoutes(app, backend, kind, `${collection}/:name/status`, true);
}

export function resourceRoutes(backend: Backend): Hono<NodeEnv> {
  const app = new Hono<NodeEnv>();
  for (const kind of backend.store.kinds) addRoutes(app, backend, kind);
  return app;
}
