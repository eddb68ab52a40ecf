// What an API server does with a schema, besides checking types.
import type { OpenApiSchema } from './openapi.ts';
import { fieldName, type Problems, problem, quote } from './problem.ts';

type Path = readonly (string | number)[];

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function fieldSchema({ properties, additionalProperties }: OpenApiSchema, key: string): OpenApiSchema | undefined {
  return properties && Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
}

/** A copy without unknown fields, whose names go to `onUnknown`, and without nulls in fields that are not nullable. */
export function prune(
  schema: OpenApiSchema,
  value: unknown,
  onUnknown: (field: string) => void,
  path: Path = [],
): unknown {
  const { items } = schema;
  if (items && Array.isArray(value)) return value.map((item, index) => prune(items, item, onUnknown, [...path, index]));
  if (schema.type !== 'object' || !isRecord(value)) return value;
  const kept: [string, unknown][] = [];
  for (const [key, child] of Object.entries(value)) {
    if (child === undefined) continue;
    const field = fieldSchema(schema, key);
    if (field) {
      if (child !== null || field.nullable) kept.push([key, prune(field, child, onUnknown, [...path, key])]);
    } else if (!schema['x-kubernetes-preserve-unknown-fields']) {
      onUnknown(fieldName([...path, key]));
    } else if (child !== null) {
      kept.push([key, child]);
    }
  }
  return Object.fromEntries(kept);
}

/** Repeats in the lists that the schema marks as sets or as keyed. */
export function* repeatedItems(schema: OpenApiSchema, value: unknown, path: Path = []): Problems {
  if (isRecord(value)) {
    for (const [key, child] of Object.entries(value)) {
      const field = fieldSchema(schema, key);
      if (field) yield* repeatedItems(field, child, [...path, key]);
    }
  }
  if (!schema.items || !Array.isArray(value)) return;
  const [key] = schema['x-kubernetes-list-map-keys'] ?? [];
  const seen = new Set<string>();
  for (const [index, item] of value.entries()) {
    yield* repeatedItems(schema.items, item, [...path, index]);
    if (!key && schema['x-kubernetes-list-type'] !== 'set') continue;
    const identity = String(key && isRecord(item) ? item[key] : item);
    if (seen.has(identity)) yield problem(fieldName([...path, index]), `repeats ${quote(identity)}; list it once`);
    seen.add(identity);
  }
}

/** Without recursion, so that it can guard the code that recurses. */
export function isDeeperThan(value: unknown, limit: number): boolean {
  let level = [value];
  for (let depth = 0; depth <= limit && level.length > 0; depth++) {
    level = level.flatMap((item) => (typeof item === 'object' && item !== null ? Object.values(item) : []));
  }
  return level.length > 0;
}
