import { posix } from 'node:path';
import { type EnvFromSource, type EnvVar, type FissionFunction, isReservedVariable } from '@isomer/api';
import { Problem } from '../problem.ts';
import type { MountedFile } from './revision.ts';

export type DataKind = 'Secret' | 'ConfigMap';

/** The keys of a Secret or ConfigMap, with values in base64. It throws a Problem for a missing one unless `optional`. */
export type ReadData = (
  kind: DataKind,
  name: string,
  optional?: boolean | null,
) => Promise<ReadonlyMap<string, string>>;

export interface VariableSources {
  env?: readonly EnvVar[] | null;
  envFrom?: readonly EnvFromSource[] | null;
}

const asText = (base64: string) => Buffer.from(base64, 'base64').toString();

/** The Secrets and ConfigMaps that `resolveVariables` and `resolveFiles` will read. */
export function referencesOf(
  sources: VariableSources[],
  { spec }: FissionFunction,
): { kind: DataKind; name: string }[] {
  const wholes = sources.flatMap(({ envFrom }) => envFrom ?? []);
  const keys = sources.flatMap(({ env }) => env ?? []).map(({ valueFrom }) => valueFrom);
  const named = (kind: DataKind, references: ({ name?: string | null } | null | undefined)[]) =>
    references.flatMap((reference) => (reference?.name ? { kind, name: reference.name } : []));
  return [
    ...named('Secret', [
      ...wholes.map((each) => each.secretRef),
      ...keys.map((each) => each?.secretKeyRef),
      ...(spec.secrets ?? []),
    ]),
    ...named('ConfigMap', [
      ...wholes.map((each) => each.configMapRef),
      ...keys.map((each) => each?.configMapKeyRef),
      ...(spec.configmaps ?? []),
    ]),
  ];
}

async function variableValue({ name, value, valueFrom }: EnvVar, read: ReadData): Promise<string | undefined> {
  const reference = valueFrom?.secretKeyRef ?? valueFrom?.configMapKeyRef;
  // The other sources are fields of a pod.
  if (!reference) return valueFrom ? undefined : (value ?? '');
  const kind = valueFrom?.secretKeyRef ? 'Secret' : 'ConfigMap';
  const found = (await read(kind, reference.name ?? '', reference.optional)).get(reference.key);
  if (found !== undefined) return asText(found);
  if (reference.optional) return undefined;
  throw new Problem(
    'KeyNotFound',
    `${kind} "${reference.name}" has no key "${reference.key}", which the variable ${name} needs. Add the key, or correct the reference.`,
  );
}

/** Later sources win, and within one `env` wins over `envFrom`, as in a container. */
export async function resolveVariables(sources: VariableSources[], read: ReadData): Promise<Record<string, string>> {
  const variables = new Map<string, string>();
  for (const { env, envFrom } of sources) {
    for (const { prefix, secretRef, configMapRef } of envFrom ?? []) {
      const reference = secretRef ?? configMapRef;
      if (!reference) continue;
      for (const [key, value] of await read(
        secretRef ? 'Secret' : 'ConfigMap',
        reference.name ?? '',
        reference.optional,
      )) {
        // Admission cannot see these names, so the reserved ones are dropped here.
        const name = (prefix ?? '') + key;
        if (!isReservedVariable(name)) variables.set(name, asText(value));
      }
    }
    for (const variable of env ?? []) {
      const value = await variableValue(variable, read);
      if (value !== undefined) variables.set(variable.name, value);
    }
  }
  for (const [name, value] of variables) {
    if (!value.includes('\0')) continue;
    const message = `The value of ${name} has a NUL byte, which no variable can hold. Encode it, or mount it as a file.`;
    throw new Problem('InvalidVariable', message);
  }
  return Object.fromEntries([...variables].sort(([a], [b]) => (a < b ? -1 : 1)));
}

function checkNoFileIsAFolder(files: ReadonlyMap<string, MountedFile>): void {
  for (const path of files.keys()) {
    for (let folder = posix.dirname(path); folder !== '/'; folder = posix.dirname(folder)) {
      if (files.has(folder))
        throw new Problem('MountConflict', `${folder} would be both a key's file and a folder. Change a mountPath.`);
    }
  }
}

export async function resolveFiles({ metadata, spec }: FissionFunction, read: ReadData): Promise<MountedFile[]> {
  const files = new Map<string, MountedFile>();
  const mounts = [
    ...(spec.secrets ?? []).map((mount) => ({ ...mount, kind: 'Secret', root: 'secrets' }) as const),
    ...(spec.configmaps ?? []).map((mount) => ({ ...mount, kind: 'ConfigMap', root: 'configs' }) as const),
  ];
  for (const { kind, root, name, mountPath } of mounts) {
    const directory = mountPath || `${metadata.namespace}/${name}`;
    for (const [key, base64] of await read(kind, name)) {
      const path = posix.join(directory, key);
      files.set(`/${root}/${path}`, { root, path, base64 });
    }
  }
  checkNoFileIsAFolder(files);
  return [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}
