// How routers and the executor read FunctionVersions and FunctionAliases, so that they agree on what runs.
import { hash } from 'node:crypto';
import {
  type Archive,
  type FissionFunction,
  type FunctionAlias,
  type FunctionReference,
  type FunctionVersion,
  isVersionOf,
  type Stored,
  type Workflow,
} from '@isomer/api';
import { normalizeChecksum } from './storage.ts';

/** On a version's pods, Deployment, Service, autoscaler and EndpointSlices: the FunctionVersion's name. */
export const VERSION_LABEL = 'fission.io/function-version';

export interface VersionMark {
  name: string;
  sequence: number;
  /** Of the live Function. */
  functionUid: string;
  /** Of the code that was published. A version that was written by hand may have any text here. */
  digest: string;
}

/** A Function, or one of its versions. No stored object can pose as a version: the API server drops that field. */
export type Runnable = Stored<FissionFunction> & { version?: VersionMark };

/**
 * The version as a function of its own: it has the FunctionVersion's UID and the snapshot's spec, and the live Function's
 * name, annotations and state. Undefined unless it was published from that very Function.
 */
export function asRunnable(
  version: Stored<FunctionVersion>,
  live: Stored<FissionFunction> | undefined,
): Runnable | undefined {
  const { name, uid } = version.metadata;
  const { functionName, functionGeneration, sequence, snapshot, packageDigest: digest } = version.spec;
  if (!live || !isVersionOf(version, live) || name !== `${functionName}-v${sequence}`) return undefined;
  const { provisionedConcurrency: _, ...spec } = snapshot;
  const { status: __, ...identity } = live;
  return {
    ...identity,
    metadata: { ...live.metadata, uid, generation: functionGeneration },
    spec: { ...spec, state: live.spec.state },
    version: { name, sequence, functionUid: live.metadata.uid, digest },
  };
}

/** The UID by which a function's code, and its tokens, know it. */
export function liveUidOf({ metadata, version }: Runnable): string {
  return version?.functionUid ?? metadata.uid;
}

/** The names of the versions that take an alias's calls, the primary first. None while a digest is unresolved. */
export function versionsOf({ spec, status }: FunctionAlias): string[] {
  const primary = spec.version || status?.resolvedVersion;
  if (!primary) return [];
  return spec.weight !== undefined && spec.secondaryVersion ? [primary, spec.secondaryVersion] : [primary];
}

/** The alias or version that a trigger or a destination names, if any. */
export function releaseOf({ alias, version }: Pick<FunctionReference, 'alias' | 'version'>): string | undefined {
  return alias || version || undefined;
}

/** `NAME` or `NAME:RELEASE`, as a URL names what it calls. */
export function calleeName(functionName: string, release: string | undefined): string {
  return release ? `${functionName}:${release}` : functionName;
}

/** No alias may have such a name. */
export function isVersionName(functionName: string, release: string): boolean {
  return /^(.*)-v\d+$/.exec(release)?.[1] === functionName;
}

export const isDigest = (text: string): boolean => /^sha256:[a-f0-9]{64}$/.test(text);

/** In the order in which the executor picks the code. */
export function digestOf({ oci, literal, checksum }: Archive): string {
  if (oci?.image) return oci.digest || (oci.image.split('@')[1] ?? '');
  if (literal) return `sha256:${hash('sha256', Buffer.from(literal, 'base64'))}`;
  return `sha256:${normalizeChecksum(checksum?.sum)}`;
}

/** The versions that a workflow's Tasks call by name. */
export function versionsNamedBy({ states }: Pick<Workflow['spec'], 'states'>): string[] {
  const named = Object.values(states).flatMap(
    (state) => state.function?.version || (state.branches ?? []).flatMap(versionsNamedBy),
  );
  return [...new Set(named)];
}
