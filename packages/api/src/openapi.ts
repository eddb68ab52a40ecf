import { z } from 'zod';
import type { Resource } from './resource.ts';

/** The part of OpenAPI 3.0 that a CustomResourceDefinition uses. */
export interface OpenApiSchema {
  type?: string;
  format?: string;
  description?: string;
  nullable?: boolean;
  default?: unknown;
  enum?: unknown[];
  required?: string[];
  properties?: Record<string, OpenApiSchema>;
  additionalProperties?: OpenApiSchema;
  items?: OpenApiSchema;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
  'x-kubernetes-list-type'?: 'atomic' | 'set' | 'map';
  'x-kubernetes-list-map-keys'?: string[];
  [keyword: string]: unknown;
}

const converted = new WeakMap<z.ZodType, OpenApiSchema>();

/** A kind's shape, written the way Kubernetes writes schemas. The result is shared: do not change it. */
export function openApiSchema({ schema }: Pick<Resource<unknown>, 'schema'>): OpenApiSchema {
  const known = converted.get(schema);
  if (known) return known;
  const result = toKubernetesDialect(z.toJSONSchema(schema, { target: 'openapi-3.0', io: 'input' }) as OpenApiSchema);
  converted.set(schema, result);
  return result;
}

function toKubernetesDialect(source: OpenApiSchema): OpenApiSchema {
  const { properties, additionalProperties, items, ...schema } = source;
  if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
  if (schema.format === 'date-time') delete schema.pattern;
  if (schema['x-kubernetes-int-or-string']) schema.anyOf = [{ type: 'integer' }, { type: 'string' }];
  if (items) return { ...schema, items: toKubernetesDialect(items) };
  if (properties) {
    const fields = Object.entries(properties).map(([name, field]) => [name, toKubernetesDialect(field)]);
    const keepsUnknown = additionalProperties && { 'x-kubernetes-preserve-unknown-fields': true };
    return { ...schema, ...keepsUnknown, properties: Object.fromEntries(fields) };
  }
  return additionalProperties ? { ...schema, additionalProperties: toKubernetesDialect(additionalProperties) } : schema;
}
