import { dereference, type Schema, type SchemaDraft } from '@cfworker/json-schema';
import { z } from 'zod';

const MAX_BYTES = 64 * 1024;
const MAX_DEPTH = 32;
const MAX_VALUES = 5000;
/** The validator indexes each subschema by its whole path, so long names above many values cost their product. */
const MAX_PATH_CHARACTERS = 512 * 1024;
/** Of all patterns together. Compiling one cannot be interrupted, as matching can. */
const MAX_PATTERN_CHARACTERS = 4096;

const DRAFTS: [RegExp, SchemaDraft][] = [
  [/draft-04/, '4'],
  [/draft-0[67]/, '7'],
  [/2019-09/, '2019-09'],
];

export const draftOf = ({ $schema = '' }: Schema): SchemaDraft =>
  DRAFTS.find(([name]) => name.test($schema))?.[1] ?? '2020-12';

const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'] as const;
const each = (names: string, type: z.ZodType) =>
  Object.fromEntries(names.split(' ').map((name) => [name, type.optional()]));

/** One level: the validator takes every keyword's type on trust. */
function shapeOfKeywords() {
  const schema = z.union([z.boolean(), z.record(z.string(), z.unknown())], 'expected a schema');
  const names = z.array(z.string());
  return z.object({
    ...each('type', z.union([z.enum(TYPES), z.array(z.enum(TYPES))], `expected one of ${TYPES.join(', ')}`)),
    ...each('$schema $id $ref $anchor pattern format', z.string()),
    ...each('$dynamicRef', z.never('not supported: use $ref')),
    ...each('required', names),
    ...each('enum', z.array(z.unknown())),
    ...each('minimum maximum', z.number()),
    ...each('multipleOf', z.number().positive()),
    ...each('exclusiveMinimum exclusiveMaximum', z.union([z.number(), z.boolean()], 'expected a number')),
    ...each(
      'minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties',
      z.int().min(0),
    ),
    ...each('uniqueItems', z.boolean()),
    ...each('not if then else contains propertyNames additionalItems additionalProperties', schema),
    ...each('unevaluatedItems unevaluatedProperties', schema),
    ...each('items', z.union([schema, z.array(schema)], 'expected a schema')),
    ...each('allOf anyOf oneOf prefixItems', z.array(schema)),
    ...each('properties patternProperties dependentSchemas $defs definitions', z.record(z.string(), schema)),
    ...each('dependentRequired', z.record(z.string(), names)),
    ...each('dependencies', z.record(z.string(), z.union([names, schema], 'expected a schema or a list of names'))),
  });
}
let keywords: ReturnType<typeof shapeOfKeywords> | undefined;

const HOLDS_ONE = /^(not|if|then|else|contains|propertyNames|items|(additional|unevaluated)(Items|Properties))$/;
const HOLDS_MANY = /^((all|any|one)Of|prefixItems|(patternP|p)roperties|dependen(tSchemas|cies)|\$defs|definitions)$/;

const isObject = (value: unknown): value is Schema =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Parents first, so that a caller may stop before it goes into what is no schema. */
function* subschemasOf(schema: unknown, place = '#'): Generator<[string, Schema]> {
  if (!isObject(schema)) return;
  yield [place, schema];
  for (const [keyword, value] of Object.entries(schema)) {
    if (HOLDS_MANY.test(keyword) || (keyword === 'items' && Array.isArray(value))) {
      for (const [name, inner] of Object.entries(value)) yield* subschemasOf(inner, `${place}/${keyword}/${name}`);
    } else if (HOLDS_ONE.test(keyword)) yield* subschemasOf(value, `${place}/${keyword}`);
  }
}

function sizeProblem(root: unknown): string | undefined {
  const pending = [{ value: root, depth: 0, pathLength: 0 }];
  let [values, characters] = [0, 0];
  for (const { value, depth, pathLength } of pending) {
    characters += pathLength;
    if (depth > MAX_DEPTH) return `it is nested more than ${MAX_DEPTH} deep`;
    if (characters > MAX_PATH_CHARACTERS) return 'its names are too long for so many parts';
    if (typeof value !== 'object' || value === null) continue;
    const { $id, id } = value as Schema;
    const base = [$id, id].reduce(
      (sum: number, text) => sum + (typeof text === 'string' ? text.length : 0),
      pathLength,
    );
    for (const [key, inner] of Object.entries(value)) {
      if (++values > MAX_VALUES) return `it has more than ${MAX_VALUES} values`;
      pending.push({ value: inner, depth: depth + 1, pathLength: base + key.length + 1 });
    }
  }
  return Buffer.byteLength(JSON.stringify(root)) > MAX_BYTES ? `it is larger than ${MAX_BYTES} bytes` : undefined;
}

function keywordProblem(root: Schema): string | undefined {
  keywords ??= shapeOfKeywords();
  for (const [place, schema] of subschemasOf(root)) {
    const [issue] = keywords.safeParse(schema).error?.issues ?? [];
    if (issue) return `${place}/${issue.path.join('/')}: ${issue.message.replace('Invalid input: ', '')}`;
  }
  // Clients refuse a whole list of tools for one of these.
  const [flag] = Object.entries(root.properties ?? {}).find(([, property]) => !isObject(property)) ?? [];
  return flag && `#/properties/${flag}: expected an object, such as {}`;
}

function linkProblem(root: Schema): string | undefined {
  const known = dereference(root);
  const schemas = new Set([...subschemasOf(root)].map(([, schema]) => schema));
  let patternCharacters = 0;
  for (const [place, { $ref, __absolute_ref__: address, pattern, patternProperties }] of subschemasOf(root)) {
    const target = known[address ?? ''];
    // Anything else has escaped these checks.
    if ($ref && typeof target !== 'boolean' && !schemas.has(target as Schema)) {
      return `${place}/$ref: "${$ref}" is no schema in this document, and nothing is fetched: put it under $defs`;
    }
    for (const source of [pattern ?? '', ...Object.keys(patternProperties ?? {})]) {
      patternCharacters += source.length;
      if (patternCharacters > MAX_PATTERN_CHARACTERS) {
        return `its patterns have more than ${MAX_PATTERN_CHARACTERS} characters together`;
      }
      new RegExp(source, 'u');
    }
  }
  return undefined;
}

/** Why a tenant's `inputSchema` cannot be offered. The work that this takes is bounded. */
export function schemaProblem(schema: unknown): string | undefined {
  if (!isObject(schema) || schema.type !== 'object') return 'it needs "type": "object"';
  try {
    // Following references leaves marks on the schema.
    return sizeProblem(schema) ?? keywordProblem(schema) ?? linkProblem(JSON.parse(JSON.stringify(schema)));
  } catch (error) {
    return (error as Error).message;
  }
}
