import type { KubeObject } from './resource.ts';
import type { FunctionVersion } from './shapes/releases.ts';

export const RELEASE_LABELS = {
  /** FunctionVersion and FunctionAlias. */
  functionName: 'fission.io/function-name',
  functionUid: 'fission.io/function-uid',
  /** Package: it is the copy that a version of this Function runs. */
  copyOf: 'isomer.dev/version-of',
} as const;

export const RELEASE_ANNOTATIONS = {
  description: 'fission.io/description',
  /** FunctionVersion: the Package that its copy was made from. */
  sourcePackage: 'fission.io/source-package',
  /** A Package copy: the number of the version that it was made for. */
  sequence: 'isomer.dev/version-sequence',
  /** CanaryConfig: how many calls the new side must have answered before a step passes. */
  minCalls: 'isomer.dev/min-calls',
  /** CanaryConfig: how long after its end a step waits for those calls. */
  maxWait: 'isomer.dev/max-wait',
} as const;

/** A restore from a backup gives the Function a new uid, which only the owner reference follows. */
export function isVersionOf({ metadata, spec }: FunctionVersion, { metadata: fn }: KubeObject): boolean {
  if (spec.functionName !== fn.name || metadata.namespace !== fn.namespace) return false;
  return spec.functionUID === fn.uid || (metadata.ownerReferences ?? []).some(({ uid }) => uid === fn.uid);
}
