import { createHash } from 'node:crypto';
import type { Environment, FissionFunction, Stored } from '@isomer/api';
import { functionSettings, parseQuantity } from '@isomer/api';

/** What an instance is before it has a function. Instances of one template are interchangeable, and form a pool. */
export interface Template {
  key: string;
  environment: Stored<Environment>;
  memoryLimitBytes: number | undefined;
}

export interface Code {
  sha256: string;
  source: { literal: string } | { archiveId: string };
  /** What to call the code if it is a single file. */
  filename: string | undefined;
}

/** A key of a Secret or ConfigMap, at a path below `/secrets` or `/configs`. */
export interface MountedFile {
  root: 'secrets' | 'configs';
  path: string;
  base64: string;
}

/** All that an instance is given when it is specialized. It never changes: any change makes another revision. */
export interface Revision {
  id: string;
  function: { name: string; namespace: string; uid: string };
  template: Template;
  code: Code;
  entryPoint: string;
  variables: Record<string, string>;
  files: MountedFile[];
  slots: number;
  onceOnly: boolean;
  timeoutSeconds: number;
  streaming: boolean;
  /** The UIDs of the objects that it was made from. */
  madeFrom: string[];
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

/** The Function's own limit comes before its Environment's. None is imposed unasked. */
function memoryLimit(environment: Environment, fn: FissionFunction | undefined): number | undefined {
  const holders = [environment.spec, ...runtimeContainers(environment), fn?.spec];
  return holders.map((holder) => parseQuantity(holder?.resources?.limits?.memory ?? 0)).findLast(Boolean);
}

export function templateFor(environment: Stored<Environment>, fn?: FissionFunction): Template {
  const { runtime, version, keeparchive } = environment.spec;
  const memoryLimitBytes = memoryLimit(environment, fn);
  const key = fingerprint([environment.metadata.uid, runtime, version, Boolean(keeparchive), memoryLimitBytes]);
  return { key, environment, memoryLimitBytes };
}

/** Where the same code is stored, and which objects it came from, make no difference to an instance. */
export function withId(parts: Omit<Revision, 'id'>): Revision {
  const { template, code, madeFrom: _, ...rest } = parts;
  return { ...parts, id: fingerprint([template.key, code.sha256, code.filename, rest]) };
}

/** How long an instance may go on with its calls after it was replaced. */
export function drainSeconds(fn: FissionFunction, { environment }: Template): number {
  return Math.max(functionSettings(fn).timeoutSeconds, environment.spec.terminationGracePeriod ?? 0);
}
