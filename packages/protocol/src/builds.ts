/** What a Package's status says of its build. The builder and the executor write it, and the CLI waits on it. */
import { createHash } from 'node:crypto';
import type { Archive, Environment, Package } from '@isomer/api';
import { findCondition } from '@isomer/k8s-conditions';

export type BuildStatus = 'pending' | 'running' | 'succeeded' | 'failed' | 'none';

/** On a Package. Each new value asks for a build that reuses no other. */
export const BUILD_REQUEST_ANNOTATION = 'isomer.dev/build-request';

export const BUILD_SUCCEEDED = 'BuildSucceeded';

const CONDITIONS = {
  none: { built: 'True', reason: 'NoBuildRequired' },
  pending: { built: 'Unknown', reason: 'BuildPending' },
  running: { built: 'Unknown', reason: 'BuildRunning' },
  succeeded: { built: 'True', reason: 'BuildSucceeded' },
  failed: { built: 'False', reason: 'BuildFailed' },
} as const;

/** The reasons of a pending build that waits for something other than its turn. */
export const BUILD_OBSTACLES = ['EnvironmentNotFound', 'NoBuilder', 'TenantSuspended', 'QueueFull'] as const;
export type BuildObstacle = (typeof BUILD_OBSTACLES)[number];

export function buildConditions(status: BuildStatus, message: string, obstacle?: BuildObstacle) {
  const { built, reason } = CONDITIONS[status];
  const shared = { reason: obstacle ?? reason, message };
  return [
    { type: BUILD_SUCCEEDED, status: built, ...shared },
    { type: 'Ready', status: built === 'True' ? 'True' : 'False', ...shared },
  ] as const;
}

export function hasPayload(archive: Archive | null | undefined): boolean {
  return Boolean(archive?.literal || archive?.url || archive?.oci?.image);
}

export function hasBuilder(environment: Environment | undefined): boolean {
  return Boolean(environment?.spec.builder?.image && environment.spec.version > 1);
}

/** The parts of an Environment that describe its builder container, in the order in which they apply. */
export function builderContainers({ spec: { builder } }: Environment) {
  const inPodSpec = builder?.podspec?.containers?.find(({ name }) => name === 'builder');
  return [builder?.container, inPodSpec].flatMap((container) => container ?? []);
}

export function commandLineOf({ spec }: Package, environment: Environment | undefined): string {
  return spec.buildcmd?.trim() || environment?.spec.builder?.command?.trim() || 'build';
}

/** The order of keys is the writer's choice, and Go clients write empty values for absent ones. */
function canonical(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value || undefined;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** These are stored. A change to how any is made would have every Package built again. */
export function fingerprint(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts, canonical)).digest('hex').slice(0, 32);
}

export function archiveFingerprint(archive: Archive | null | undefined): string {
  return fingerprint(archive?.literal, archive?.url, archive?.checksum?.sum, archive?.oci);
}

/** Of all that the Package itself asks of a build. */
export function sourceFingerprint({ metadata, spec }: Package): string {
  return fingerprint(archiveFingerprint(spec.source), spec.buildcmd, metadata.annotations?.[BUILD_REQUEST_ANNOTATION]);
}

/** Of all that the Environment adds. Its name, its runtime and its builder's resources make no difference. */
export function builderFingerprint(pkg: Package, environment: Environment): string {
  const { builder, keeparchive } = environment.spec;
  const containers = builderContainers(environment);
  return fingerprint(
    containers.findLast(({ image }) => image)?.image ?? builder?.image,
    commandLineOf(pkg, environment),
    containers.flatMap(({ env }) => env ?? []),
    containers.flatMap(({ envFrom }) => envFrom ?? []),
    keeparchive,
  );
}

/** A condition whose message is the builder's memory: `source=… builder=…`. Fission's status has no field for it. */
export const BUILD_RECORDED = 'BuildRecorded';

export interface BuildRecord {
  /** What `buildstatus` is about. `builder` is absent while there has been none. */
  source?: string | undefined;
  builder?: string | undefined;
  /** The `archiveFingerprint` of `spec.deployment`, and, if a build made that, of all that the build was given. */
  deployment?: string | undefined;
  madeFrom?: string | undefined;
  /** How often this build has been started. */
  starts?: string | undefined;
  /** Present if it may reuse no other. */
  fresh?: string | undefined;
}

export function formatRecord(record: BuildRecord): string {
  return Object.entries(record)
    .flatMap(([name, value]) => (value ? `${name}=${value}` : []))
    .sort()
    .join(' ');
}

/** Absent too if somebody else has written the status since, as the executor does while there is no source. */
export function recordOf({ status }: Package): BuildRecord | undefined {
  const record = findCondition(status?.conditions, BUILD_RECORDED);
  const outcome = findCondition(status?.conditions, BUILD_SUCCEEDED);
  if (!record || record.observedGeneration !== outcome?.observedGeneration) return undefined;
  return Object.fromEntries(record.message.split(' ').map((entry) => entry.split('=')));
}

/** Whether the status is about this source and this builder. A deployment that the user gave owes nothing to either. */
export function isRecordCurrent(pkg: Package, environment: Environment | undefined): boolean {
  const record = recordOf(pkg);
  if (record?.source !== sourceFingerprint(pkg)) return false;
  if (pkg.status?.buildstatus === 'none' || !environment || !hasBuilder(environment)) return true;
  return record.builder === builderFingerprint(pkg, environment);
}
