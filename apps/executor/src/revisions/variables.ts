import { posix } from 'node:path';
import type { FissionFunction } from '@isomer/api';
import type { DataKind, ReadData, VariableSources } from '@isomer/pod-spec';
import { Problem } from '../problem.ts';
import type { MountedFile } from './revision.ts';

export { type DataKind, type ReadData, resolveVariables, type VariableSources } from '@isomer/pod-spec';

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
