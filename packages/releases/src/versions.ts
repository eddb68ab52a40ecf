import {
  type FissionFunction,
  type FunctionVersion,
  functionVersions,
  isVersionOf,
  type KubeObject,
  type Stored,
} from '@isomer/api';
import type { KubeClient } from '@isomer/controller';

export function isAutomatic({ spec: { versioning } }: FissionFunction): boolean {
  return versioning !== undefined && versioning.mode !== 'manual';
}

/** The function's own, oldest first. */
export function versionsAmong<T extends FunctionVersion>(all: Iterable<T>, fn: KubeObject): T[] {
  return [...all].filter((version) => isVersionOf(version, fn)).sort((a, b) => a.spec.sequence - b.spec.sequence);
}

/** Not by label, which a version that was written by hand may lack. */
export async function listVersions(client: KubeClient, fn: Stored<FissionFunction>, signal?: AbortSignal) {
  return versionsAmong(await client.list(functionVersions, { namespace: fn.metadata.namespace, signal }), fn);
}
