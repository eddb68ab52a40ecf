import { createHash } from 'node:crypto';
import type { Environment, FissionFunction, Stored } from '@isomer/api';
import { functionSettings, parseQuantity } from '@isomer/api';
import type { PodTemplate } from '@isomer/pod-spec';
import { callLimits } from '@isomer/protocol/endpoint-slices';
import type { FetcherMode } from '@isomer/protocol/fetcher';
import type { Grants } from '@isomer/protocol/runtime';
import type { VersionMark } from '@isomer/protocol/versions';
import { z } from 'zod';

/** What a namespace's tenant adds to every template. Both are absent where there has never been one. */
export interface NamespaceTerms {
  defaultMemoryBytes?: number | undefined;
  keyGeneration?: number | undefined;
}

/** What an instance is before it has a function. Instances of one template are interchangeable, and form a pool. */
export interface Template {
  key: string;
  environment: Stored<Environment>;
  memoryLimitBytes: number | undefined;
  podMemoryBytes?: number | undefined;
  /** Mixed into revision ids that others can read, which would otherwise let them test guesses at a Secret. */
  salt?: string;
  /** No function can use it, because it lacks values that are read only on a function's behalf. */
  isIncomplete?: boolean;
  /** It serves every function of its Environment that asks for nothing special. */
  isCommon?: boolean;
  /** On a cluster. */
  pod?: PodTemplate & { mode: FetcherMode; isOwnRuntime: boolean };
}

/** The pod of a container function, which needs no code. */
export interface ContainerTemplate {
  key: string;
  salt: string;
  memoryLimitBytes: number | undefined;
  podMemoryBytes?: number | undefined;
  pod: PodTemplate & { port: number };
}

export interface Code {
  sha256: string;
  source: { literal: string } | { archiveId: string };
  /** What to call the code if it is a single file. */
  filename: string | undefined;
  /** It is the files of an OCI image, which are unpacked even where archives are kept. */
  isImage?: true;
}

/** A key of a Secret or ConfigMap, at a path below `/secrets` or `/configs`. */
export interface MountedFile {
  root: 'secrets' | 'configs';
  path: string;
  base64: string;
}

/** All that must be known of a revision to keep its running instances. Pods carry it for the next executor. */
export const revisionTerms = z.object({
  id: z.string(),
  executorType: z.enum(['poolmgr', 'newdeploy', 'container']),
  environmentName: z.string(),
  memoryLimitBytes: z.number().optional(),
  /** Of all the containers that a tenant controls, if that is more. */
  podMemoryBytes: z.number().optional(),
  /** Absent for the first. */
  keyGeneration: z.int().optional(),
  slots: z.int().min(1),
  onceOnly: z.boolean(),
  timeoutSeconds: z.number(),
  /** How long an instance may go on with its calls after it was replaced. */
  drainSeconds: z.number(),
});
export type Terms = z.output<typeof revisionTerms>;

/** What usage counts. A tenant's own sidecars are part of it, or they would be memory that nobody pays for. */
export function enforcedMemoryMb(limits: Pick<Terms, 'memoryLimitBytes' | 'podMemoryBytes'>): number | undefined {
  const bytes = limits.podMemoryBytes ?? limits.memoryLimitBytes;
  return bytes ? Math.ceil(bytes / 2 ** 20) : undefined;
}

interface Derived extends Terms {
  /** The UIDs of the objects that it was made from. */
  madeFrom: string[];
}

/** All that an instance is given when it is specialized. It never changes: any change makes another revision. */
export interface Revision extends Derived {
  /** A version has its own UID here. */
  function: { name: string; namespace: string; uid: string };
  version?: VersionMark | undefined;
  template: Template;
  code: Code;
  entryPoint: string;
  variables: Record<string, string>;
  files: MountedFile[];
  grants?: Grants | undefined;
  /** In base64, the values of the Secrets that it was made from. They are kept out of messages. */
  secretValues?: readonly string[];
  streaming: boolean;
}

export interface ContainerRevision extends Derived {
  template: ContainerTemplate;
}

export function hasCode(revision: Terms): revision is Revision {
  return 'code' in revision;
}

/** Who its runtime is told that it is, as calls' headers tell it too: always the live Function. */
export function identityOf({ function: fn, version }: Revision): Revision['function'] {
  return version ? { ...fn, uid: version.functionUid } : fn;
}

export function fingerprint(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 20);
}

type RuntimeContainer = NonNullable<Environment['spec']['runtime']['container']>;

/** The parts of an Environment that describe its runtime container, in the order in which they apply. */
export function runtimeContainers({ metadata, spec: { runtime } }: Environment): RuntimeContainer[] {
  const inPodSpec = runtime.podspec?.containers?.find(({ name }) => name === metadata.name);
  return [runtime.container, inPodSpec].flatMap((container) => container ?? []);
}

/** The Function's own limit comes before its Environment's. */
function memoryLimit(environment: Environment | undefined, fn: FissionFunction | undefined): number | undefined {
  const holders = [...(environment ? [environment.spec, ...runtimeContainers(environment)] : []), fn?.spec];
  return holders.map((holder) => parseQuantity(holder?.resources?.limits?.memory ?? 0)).findLast(Boolean);
}

export function templateFor(environment: Stored<Environment>, fn?: FissionFunction, terms?: NamespaceTerms): Template {
  const { runtime, version, keeparchive } = environment.spec;
  const memoryLimitBytes = memoryLimit(environment, fn) ?? terms?.defaultMemoryBytes;
  const key = fingerprint([environment.metadata.uid, runtime, version, Boolean(keeparchive), memoryLimitBytes]);
  return { key, environment, memoryLimitBytes };
}

/** Where the same code is stored, and which objects it came from, make no difference to an instance. */
export function withId(parts: Omit<Revision, 'id'>): Revision {
  const { template, code, madeFrom: _, secretValues: __, ...rest } = parts;
  return { ...parts, id: fingerprint([template.key, template.salt, code.sha256, code.filename, rest]) };
}

export function termsOf(fn: FissionFunction, environment?: Environment): Omit<Terms, 'id'> {
  const { executorType, timeoutSeconds } = functionSettings(fn);
  return {
    executorType,
    environmentName: environment?.metadata.name ?? '',
    memoryLimitBytes: memoryLimit(environment, fn),
    ...callLimits(fn),
    timeoutSeconds,
    drainSeconds: Math.max(timeoutSeconds, environment?.spec.terminationGracePeriod ?? 0),
  };
}
