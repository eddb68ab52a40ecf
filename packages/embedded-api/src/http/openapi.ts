import { openApiSchema } from '@isomer/api';
import { Hono } from 'hono';
import { PbfWriter } from 'pbf';
import type { Kind } from '../kinds.ts';
import { VERSION } from './discovery.ts';
import { groupPath } from './resource-routes.ts';

/** kubectl reads the PATCH operation of a kind to learn whether the server checks fields itself. */
function pathEntry({ apiVersion, group, version, kind, plural, namespaced }: Kind): [string, object] {
  const patch = {
    'x-kubernetes-action': 'patch',
    'x-kubernetes-group-version-kind': { group, version, kind },
    parameters: ['dryRun', 'fieldValidation'].map((name) => ({ name, in: 'query', schema: { type: 'string' } })),
    // Offering the strategic patch here would make kubectl look for merge keys in our schemas, not in its own.
    requestBody: { content: { 'application/json-patch+json': {}, 'application/merge-patch+json': {} } },
    responses: { 200: { description: 'OK' } },
  };
  return [`${groupPath(apiVersion)}${namespaced ? '/namespaces/{namespace}' : ''}/${plural}/{name}`, { patch }];
}

/** For `kubectl explain`. */
function schemaEntry(resource: Kind): [string, object] {
  const { group, version, kind } = resource;
  const schema = { ...openApiSchema(resource), 'x-kubernetes-group-version-kind': [{ group, version, kind }] };
  return [`${group || 'core'}.${version}.${kind}`, schema];
}

function documentFor(kinds: Kind[]): object {
  return {
    openapi: '3.0.0',
    info: { title: 'Isomer standalone', version: VERSION.gitVersion },
    paths: Object.fromEntries(kinds.map(pathEntry)),
    components: { schemas: Object.fromEntries(kinds.map(schemaEntry)) },
  };
}

/** kubectl checks a List on its own side, against version 2 in protobuf. With no definitions it leaves that to us. */
function emptyVersion2(): Response {
  const writer = new PbfWriter();
  writer.writeStringField(1, '2.0');
  const type = 'application/com.github.proto-openapi.spec.v2.v1.0+protobuf';
  return new Response(Buffer.from(writer.finish()), { headers: { 'content-type': type } });
}

export function openApiRoutes(served: readonly Kind[]): Hono {
  const app = new Hono();
  const paths: Record<string, { serverRelativeURL: string }> = {};
  for (const [path, kinds] of Map.groupBy(served, (kind) => groupPath(kind.apiVersion))) {
    paths[path.slice(1)] = { serverRelativeURL: `/openapi/v3${path}` };
    app.get(`/openapi/v3${path}`, (c) => c.json(documentFor(kinds)));
  }
  app.get('/openapi/v3', (c) => c.json({ paths }));
  app.get('/openapi/v2', emptyVersion2);
  return app;
}
