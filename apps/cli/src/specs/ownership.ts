import type { KubeObject } from '@isomer/api';
import { APPLIED, DEPLOYMENT_NAME, DEPLOYMENT_UID } from '@isomer/platform-client/spec-marks';
import { z } from 'zod';
import type { SpecKind } from './kinds.ts';

const applied = z.object({
  /** The keys that the spec set, which go when it no longer does. All others are someone else's. */
  labels: z.array(z.string()).optional(),
  annotations: z.array(z.string()).optional(),
  /** A digest of the spec's values for the fields that a controller may move. */
  steered: z.string().optional(),
  /** Whether the run chose its namespace. Fission's CLI leaves no record, so then it may have. */
  floating: z.boolean().optional(),
});

/** What the last apply leaves for the next. It holds no values, so it gives away nothing of a Secret. */
export type Applied = z.infer<typeof applied>;

export function lastApplied(object: KubeObject | undefined): Applied {
  try {
    return applied.parse(JSON.parse(object?.metadata.annotations?.[APPLIED] ?? '{}'));
  } catch {
    // Edited by hand. The next apply writes it anew.
    return {};
  }
}

const deploymentUidOf = ({ metadata }: KubeObject) => metadata.annotations?.[DEPLOYMENT_UID];

/** The object that a controller made this one for. Such a copy may carry the original's annotations. */
function masterOf({ ownerKind }: SpecKind, { metadata }: KubeObject): string | undefined {
  const owner = metadata.ownerReferences?.find(({ kind }) => kind !== ownerKind);
  return owner && `${owner.kind} "${owner.name}"`;
}

export function belongsTo(uid: string, kind: SpecKind, object: KubeObject): boolean {
  return deploymentUidOf(object) === uid && !masterOf(kind, object);
}

export interface Claim {
  uid: string;
  allowConflicts?: boolean | undefined;
}

/** Why the stored object may not be written, and whether the rest of the apply can do without it. */
export function obstacleTo(kind: SpecKind, current: KubeObject, { uid, allowConflicts }: Claim) {
  const owner = deploymentUidOf(current);
  const master = masterOf(kind, current);
  if (owner === uid) return undefined;
  if (kind.isExtra && !owner) {
    return { isFatal: false, reason: 'was not made from specs, so it is left as it is. To have it made, delete it.' };
  }
  if (master) return { isFatal: true, reason: `belongs to ${master}. Choose another name.` };
  if (allowConflicts) return undefined;
  const name = current.metadata.annotations?.[DEPLOYMENT_NAME] ?? '';
  const origin = owner ? `belongs to deployment "${name}" (${owner})` : 'exists, and was not made from specs';
  return { isFatal: true, reason: `${origin}. Choose another name, or take it over with --allowconflicts.` };
}
