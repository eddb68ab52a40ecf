import { type OpenApiSchema, openApiSchema, type Resource } from '../src/index.ts';

/** The API server owns the schema of `metadata`, and allows only a plain string for `apiVersion` and `kind`. */
function rootSchema(resource: Resource): OpenApiSchema {
  const { properties, required, ...root } = openApiSchema(resource);
  const fixed = { apiVersion: { type: 'string' }, kind: { type: 'string' }, metadata: { type: 'object' } };
  return { ...root, required, properties: { ...properties, ...fixed } } as OpenApiSchema;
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
