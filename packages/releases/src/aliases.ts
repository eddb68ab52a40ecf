import type { FunctionAlias, FunctionVersion } from '@isomer/api';

/** The version that takes the alias's calls, or its primary share of them. */
export function aliasTarget({ spec, status }: FunctionAlias): string | undefined {
  return spec.version || status?.resolvedVersion;
}

const sequenceOf = (version: string) => Number(/\d+$/.exec(version)?.[0]);

/** Where a rollback goes unless it is told. */
export function rollbackTarget(alias: FunctionAlias): string | undefined {
  const { spec, status } = alias;
  const [current, other] = [aliasTarget(alias), spec.secondaryVersion];
  // A split is itself the change to undo, and its older side is the one to keep.
  if (spec.weight !== undefined && current && other) return sequenceOf(other) < sequenceOf(current) ? other : current;
  // If these differ, the controller has not seen the last move, and it is not in the history yet.
  return status?.resolvedVersion === current ? status?.history?.at(-1)?.version : status?.resolvedVersion;
}

/** The alias with all of its calls on one version. */
export function withTarget<T extends FunctionAlias>(alias: T, { metadata }: FunctionVersion): T {
  return { ...alias, spec: { functionName: alias.spec.functionName, version: metadata.name } };
}
