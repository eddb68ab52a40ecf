import { isDeepStrictEqual } from 'node:util';
import { type OpenApiSchema, openApiSchema, type Resource } from '../src/index.ts';

export interface Crd {
  spec: {
    group: string;
    scope: string;
    names: { kind: string; plural: string; singular?: string; shortNames?: string[] };
    versions: { name: string; subresources?: { status?: object }; schema: { openAPIV3Schema: OpenApiSchema } }[];
  };
}

export interface Difference {
  /** The kind and the field, as in `Function.spec.secrets[].name`. `{}` stands for any key of a map. */
  path: string;
  /** A schema keyword; or `kind`, `field`, or `untyped field` for one that we keep without checking it. */
  aspect: string;
  ours: unknown;
  theirs: unknown;
}

const KEYWORDS = [
  'type',
  'enum',
  'required',
  'default',
  'nullable',
  'minimum',
  'maximum',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'minProperties',
  'maxProperties',
  'x-kubernetes-int-or-string',
];

function* compare(path: string, aspect: string, ours: unknown, theirs: unknown): Iterable<Difference> {
  const unordered = (value: unknown) => (Array.isArray(value) ? [...value].sort().map(String).join() : value);
  if (!isDeepStrictEqual(unordered(ours), unordered(theirs))) yield { path, aspect, ours, theirs };
}

/** `int32` is a range, which we write out as one. */
function comparable(schema: OpenApiSchema): OpenApiSchema {
  const { minimum, maximum } = schema;
  return {
    ...schema,
    minimum: minimum === -(2 ** 31) ? undefined : minimum,
    maximum: maximum === 2 ** 31 - 1 ? undefined : maximum,
  };
}

function childrenOf({ properties = {}, items, additionalProperties }: OpenApiSchema): Map<string, OpenApiSchema> {
  const children = new Map(Object.entries(properties).map(([name, child]) => [`.${name}`, child]));
  if (items) children.set('[]', items);
  if (additionalProperties) children.set('{}', additionalProperties);
  return children;
}

function* compareSchemas(path: string, ours: OpenApiSchema, theirs: OpenApiSchema): Iterable<Difference> {
  for (const keyword of KEYWORDS) yield* compare(path, keyword, comparable(ours)[keyword], comparable(theirs)[keyword]);
  const [ourChildren, theirChildren] = [childrenOf(ours), childrenOf(theirs)];
  for (const name of new Set([...theirChildren.keys(), ...ourChildren.keys()])) {
    const [our, their] = [ourChildren.get(name), theirChildren.get(name)];
    if (our && their) {
      yield* compareSchemas(path + name, our, their);
    } else {
      const aspect = their && ours['x-kubernetes-preserve-unknown-fields'] ? 'untyped field' : 'field';
      yield { path: path + name, aspect, ours: our ? 'present' : undefined, theirs: their ? 'present' : undefined };
    }
  }
}

/** The API server checks these three itself, whatever a CRD says of them. */
function withoutEnvelope({ properties = {}, ...schema }: OpenApiSchema): OpenApiSchema {
  const own = Object.entries(properties).filter(([name]) => !['apiVersion', 'kind', 'metadata'].includes(name));
  return { ...schema, properties: Object.fromEntries(own) };
}

function* compareKind(resource: Resource, { spec }: Crd): Iterable<Difference> {
  const { kind } = resource;
  yield* compare(kind, 'group', resource.group, spec.group);
  yield* compare(kind, 'plural', resource.plural, spec.names.plural);
  yield* compare(kind, 'singular', resource.singular, spec.names.singular);
  yield* compare(kind, 'short names', resource.shortNames, spec.names.shortNames ?? []);
  yield* compare(kind, 'scope', resource.namespaced ? 'Namespaced' : 'Cluster', spec.scope);
  const versionNames = spec.versions.map(({ name }) => name);
  yield* compare(kind, 'versions', [resource.version], versionNames);
  const version = spec.versions.find(({ name }) => name === resource.version);
  if (!version) return;
  yield* compare(kind, 'status subresource', resource.hasStatus, Boolean(version.subresources?.status));
  yield* compareSchemas(
    kind,
    withoutEnvelope(openApiSchema(resource)),
    withoutEnvelope(version.schema.openAPIV3Schema),
  );
}

/** Every way in which our kinds differ from these CRDs, apart from descriptions, patterns and CEL rules. */
export function crdDifferences(resources: readonly Resource[], crds: readonly Crd[]): Difference[] {
  const kinds = new Set([...resources.map(({ kind }) => kind), ...crds.map(({ spec }) => spec.names.kind)]);
  return [...kinds].flatMap((kind) => {
    const resource = resources.find((candidate) => candidate.kind === kind);
    const crd = crds.find(({ spec }) => spec.names.kind === kind);
    if (resource && crd) return [...compareKind(resource, crd)];
    return [{ path: kind, aspect: 'kind', ours: resource && 'present', theirs: crd && 'present' }];
  });
}
