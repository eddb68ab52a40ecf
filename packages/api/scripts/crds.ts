import { type OpenApiSchema, openApiSchema, type Resource } from '../src/index.ts';
import { IMMUTABLE, IMMUTABLE_ADVICE } from './cel/kinds.ts';

function rootSchema(resource: Resource): OpenApiSchema {
  const root = structuredClone(openApiSchema(resource));
  // The API server owns these, and lets a CRD say no more about them.
  const fixed = { apiVersion: { type: 'string' }, kind: { type: 'string' }, metadata: { type: 'object' } };
  root.properties = { ...root.properties, ...fixed };
  const immutable = IMMUTABLE[resource.kind]
    ?.split('.')
    .reduce<OpenApiSchema | undefined>((schema, key) => schema?.properties?.[key], root);
  if (immutable) immutable['x-kubernetes-validations'] = [{ rule: 'self == oldSelf', message: IMMUTABLE_ADVICE }];
  return root;
}

export function customResourceDefinition(resource: Resource) {
  const { group, kind, plural, singular, shortNames, columns } = resource;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, listKind: `${kind}List`, plural, singular, ...(shortNames.length > 0 && { shortNames }) },
      scope: resource.namespaced ? 'Namespaced' : 'Cluster',
      versions: [
        {
          name: resource.version,
          served: true,
          storage: true,
          ...(resource.hasStatus && { subresources: { status: {} } }),
          ...(columns && { additionalPrinterColumns: columns }),
          schema: { openAPIV3Schema: rootSchema(resource) },
        },
      ],
    },
  };
}
