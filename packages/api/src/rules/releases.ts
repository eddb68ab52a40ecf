import { type Problems, problem, quote } from '../problem.ts';
import type { FunctionAlias, FunctionVersion } from '../shapes/releases.ts';
import { immutable, label } from './common.ts';
import { functionSpecRules } from './function.ts';

export function* functionVersionRules(
  { metadata, spec }: FunctionVersion,
  previous: FunctionVersion | undefined,
): Problems {
  if (previous) yield* immutable('spec', spec, previous.spec);
  yield* label('spec.functionName', spec.functionName);
  const name = `${spec.functionName}-v${spec.sequence}`;
  if (metadata.name !== name) yield problem('metadata.name', `must be ${quote(name)}, after functionName and sequence`);
  if (spec.functionGeneration < 1) yield problem('spec.functionGeneration', 'must be at least 1');
  for (const field of ['functionUID', 'packageDigest'] as const) {
    if (!spec[field]) yield problem(`spec.${field}`, 'must not be empty');
  }
  if (spec.snapshot.versioning) yield problem('spec.snapshot.versioning', 'is not part of a version; remove it');
  yield* functionSpecRules('spec.snapshot', spec.snapshot, metadata);
}

export function* functionAliasRules({ metadata, spec }: FunctionAlias): Problems {
  yield* label('metadata.name', metadata.name);
  yield* label('spec.functionName', spec.functionName);
  if (/^(.*)-v\d+$/.exec(metadata.name)?.[1] === spec.functionName) {
    yield problem('metadata.name', 'looks like the name of a version; choose another, such as "prod"');
  }
  if (Boolean(spec.version) === Boolean(spec.packageDigest)) {
    yield problem('spec', 'must have exactly one of version and packageDigest');
  }
  if (spec.weight !== undefined && !spec.secondaryVersion) {
    yield problem('spec.weight', 'needs a secondaryVersion to take the other calls; set one, or remove the weight');
  }
  if (spec.secondaryVersion && spec.secondaryVersion === spec.version) {
    yield problem('spec.secondaryVersion', 'must differ from version');
  }
}
