// The labels, annotations and owners by which an executor knows its objects again.
import {
  type Environment,
  functions,
  functionVersions,
  type KubeObject,
  LABELS,
  ownedBy,
  type Stored,
} from '@isomer/api';
import { labelValue } from '@isomer/protocol/endpoint-slices';
import { VERSION_LABEL, type VersionMark } from '@isomer/protocol/versions';
import { z } from 'zod';
import { type Revision, revisionTerms } from '../../revisions/revision.ts';

export const FIELD_MANAGER = 'isomer-executor';

/** On every object that the driver makes: the name of its pool or Deployment. */
export const SET_LABEL = 'isomer.dev/set';
/** `"true"` on a pool's pod until a function has it. */
export const MANAGED_LABEL = 'managed';
/** On a pod that loads every function of its Environment, and so never leaves its pool. */
export const SHARED_LABEL = 'isomer.dev/shared';
export const SERVED_LABEL = 'fission.io/served';
export const PROVISIONED_LABEL = 'fission.io/provisioned';
const RECORD_ANNOTATION = 'isomer.dev/instance';

const instanceRecord = z.object({
  terms: revisionTerms,
  /** Where it takes calls. */
  port: z.int(),
  isOwnRuntime: z.boolean(),
  /** How often the runtime had restarted when it was given its code. */
  restarts: z.int().default(0),
});
export type InstanceRecord = z.output<typeof instanceRecord>;

export function recordAnnotation(record: InstanceRecord): Record<string, string> {
  // Parsing drops the rest of a revision, such as its Secrets.
  return { [RECORD_ANNOTATION]: JSON.stringify(instanceRecord.parse(record)) };
}

export function recordOn({ metadata }: KubeObject): InstanceRecord | undefined {
  try {
    return instanceRecord.parse(JSON.parse(metadata.annotations?.[RECORD_ANNOTATION] ?? ''));
  } catch {
    return undefined;
  }
}

export function environmentLabels({ metadata }: Stored<Environment>): Record<string, string> {
  return {
    [LABELS.environmentName]: labelValue(metadata.name),
    [LABELS.environmentNamespace]: metadata.namespace,
    [LABELS.environmentUid]: metadata.uid,
  };
}

export function functionLabels(
  { name, namespace, uid }: Revision['function'],
  version?: VersionMark,
): Record<string, string> {
  return {
    [LABELS.functionName]: labelValue(name),
    [LABELS.functionNamespace]: namespace,
    [LABELS.functionUid]: uid,
    ...(version && { [VERSION_LABEL]: labelValue(version.name) }),
  };
}

/** An object goes when its owner does, and its watch may be the first to say so. It is made again only after this. */
export const REPAIR_DELAY_MS = 1000;

export function ownedByFunction(fn: { name: string; uid: string }, version: VersionMark | undefined) {
  return version ? ownedBy(functionVersions, { name: version.name, uid: fn.uid }) : ownedBy(functions, fn);
}

/** A DNS label, of at most `length` characters, from the start of a name. */
export function namePart(name: string, length: number): string {
  return name.replaceAll('.', '-').slice(0, length).replace(/-+$/, '');
}
