// Fission's CLI decodes specs into Go structs, which forgives things that an API server refuses. Existing spec
// directories rely on that, so the same things are forgiven here.
import { fieldName, isRecord, type OpenApiSchema } from '@isomer/api';
import type { SpecDocument } from './documents.ts';
import { type Findings, suggestion } from './findings.ts';
import type { Fields, Path } from './paths.ts';

interface Context {
  document: SpecDocument;
  findings: Findings;
  refusesUnknownFields: boolean;
}

function conformScalar(schema: OpenApiSchema, value: unknown, path: Path, { document }: Context): unknown {
  if (schema.type === 'boolean' && typeof value === 'string') {
    if (/^(y|yes|on)$/i.test(value)) return true;
    if (/^(n|no|off)$/i.test(value)) return false;
  }
  if (typeof value !== 'number' && typeof value !== 'boolean') return value;
  const wantsText = schema.type === 'string' || (schema['x-kubernetes-int-or-string'] && !Number.isInteger(value));
  return wantsText ? (document.typedAt(path) ?? String(value)) : value;
}

/** Go writes `null` and `""` for what was never set. */
function isUnset(schema: OpenApiSchema | undefined, value: unknown): boolean {
  return value === null || (value === '' && schema?.enum?.includes('') === false);
}

/** To YAML, `password: #abc` is a comment and `password: &abc` an anchor. A diff would not show it in a Secret. */
function warnIfSwallowed(path: Path, { document, findings }: Context): void {
  if (!/^(string)?data$/i.test(String(path[0]))) return;
  const advice = 'Put a value that starts with # or & in quotes, or write "" for none.';
  findings.warning(document.placeOf(path), `${fieldName(path)} has no value, so it is empty. ${advice}`);
}

function conformFields(schema: OpenApiSchema, value: Fields, path: Path, context: Context): Fields {
  const { properties = {}, additionalProperties } = schema;
  const names = Object.keys(properties);
  const fields = new Map<string, unknown>();
  for (const [key, child] of Object.entries(value)) {
    const name = names.find((known) => known.toLowerCase() === key.toLowerCase());
    const field = name === undefined ? additionalProperties : properties[name];
    if (child === null && name === undefined && field?.type === 'string') {
      warnIfSwallowed([...path, key], context);
      fields.set(key, '');
    } else if (isUnset(field, child)) continue;
    else if (field) fields.set(name ?? key, conformValue(field, child, [...path, key], context));
    else if (schema['x-kubernetes-preserve-unknown-fields']) fields.set(key, child);
    else {
      const [severity, effect] = context.refusesUnknownFields
        ? (['error', ''] as const)
        : (['warning', ', and is ignored'] as const);
      const message = `${fieldName([...path, key])} is not a known field${effect}.${suggestion(key, names)}`;
      context.findings[severity](context.document.placeOf([...path, key]), message);
    }
  }
  for (const name of schema.required ?? []) {
    const field = properties[name];
    if (fields.has(name) || !field) continue;
    if (field.type === 'object') fields.set(name, conformFields(field, {}, [...path, name], context));
    if (field.type === 'array') fields.set(name, []);
    // An Environment's container takes its name from the Environment.
    if (name === 'name' && String(path.at(-1)).toLowerCase() === 'container') fields.set(name, '');
  }
  return Object.fromEntries(fields);
}

function conformValue(schema: OpenApiSchema, value: unknown, path: Path, context: Context): unknown {
  const { items } = schema;
  if (items && Array.isArray(value)) {
    return value.map((item, index) => conformValue(items, item, [...path, index], context));
  }
  if (schema.type === 'object' && isRecord(value)) return conformFields(schema, value, path, context);
  return conformScalar(schema, value, path, context);
}

/**
 * A copy in which names have the schema's letter case, numbers are text where text is wanted, unset fields are gone
 * and required objects are there. Unknown fields are dropped with a warning.
 */
export function conform(
  schema: OpenApiSchema,
  value: Fields,
  document: SpecDocument,
  findings: Findings,
  { refusesUnknownFields = false } = {},
): Fields {
  return conformFields(schema, value, [], { document, findings, refusesUnknownFields });
}
