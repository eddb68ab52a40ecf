import { openApiSchema } from './openapi.ts';
import { fieldName, type Problem, problem } from './problem.ts';
import type { KubeObject, Resource } from './resource.ts';
import { metadataRules } from './rules/metadata.ts';
import { shapeMessage } from './shape-messages.ts';
import { isDeeperThan, prune, repeatedItems } from './structure.ts';

const MAX_DEPTH = 200;
const MAX_PROBLEMS = 50;

export type Admission<T> = { ok: true; object: T; unknownFields: string[] } | { ok: false; problems: Problem[] };

function refuse(problems: Problem[]): Admission<never> {
  const more = problems.length - MAX_PROBLEMS;
  return {
    ok: false,
    problems: more > 0 ? [...problems.slice(0, MAX_PROBLEMS), problem('', `and ${more} more`)] : problems,
  };
}

/**
 * Does what an API server does before it stores an object: drops unknown fields and nulls, applies defaults, and checks
 * the shape and the rules. Give `previous`, the stored object, on an update. Neither argument is changed.
 */
export function admit<T extends KubeObject>(resource: Resource<T>, candidate: unknown, previous?: T): Admission<T> {
  if (isDeeperThan(candidate, MAX_DEPTH)) return refuse([problem('', `is nested more than ${MAX_DEPTH} levels deep`)]);
  const structure = openApiSchema(resource);
  const unknownFields: string[] = [];
  const pruned = prune(structure, candidate, (field) => unknownFields.push(field));
  const parsed = resource.schema.safeParse(pruned, { error: shapeMessage });
  if (!parsed.success) return refuse(parsed.error.issues.map(({ path, message }) => problem(fieldName(path), message)));

  const shaped = { apiVersion: resource.apiVersion, kind: resource.kind, ...parsed.data };
  const object = resource.normalize?.(shaped) ?? shaped;
  const problems = [
    ...metadataRules(object.metadata),
    ...repeatedItems(structure, object),
    ...(resource.rules?.(object, previous) ?? []),
  ];
  return problems.length > 0 ? refuse(problems) : { ok: true, object, unknownFields };
}
