import { type FissionFunction, type FunctionVersion, functionVersions, type Stored } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { readUses, type Uses } from './references.ts';

export const DEFAULT_RETAIN = 10;

/** So many are deleted on one reading of what refers to them. */
const DELETIONS_PER_READING = 10;

export interface Pruned {
  deleted: string[];
  kept: { name: string; usedBy: string[] }[];
}

/** Nothing for a function that asks for no clean-up. */
export function retainOf({ spec: { versioning } }: FissionFunction): number | undefined {
  return versioning && (versioning.retain ?? DEFAULT_RETAIN);
}

/** All but the newest `retain` of one function's versions, which are oldest first. */
export function surplusOf<T extends FunctionVersion>(versions: readonly T[], retain: number): T[] {
  return versions.filter(({ metadata }) => !metadata.deletionTimestamp).slice(0, -Math.max(retain, 1));
}

/** Deletes those of one namespace's versions that nothing refers to. */
export async function prune(
  client: KubeClient,
  surplus: readonly Stored<FunctionVersion>[],
  signal?: AbortSignal,
): Promise<Pruned> {
  const pruned: Pruned = { deleted: [], kept: [] };
  let uses: Uses | undefined;
  for (const { metadata } of surplus) {
    const { name, namespace, uid } = metadata;
    uses ??= await readUses(client, namespace, signal);
    if (uses.get(name).size > 0) {
      pruned.kept.push({ name, usedBy: [...uses.get(name)] });
      continue;
    }
    await client.delete(functionVersions, metadata, { preconditions: { uid }, signal });
    if (pruned.deleted.push(name) % DELETIONS_PER_READING === 0) uses = undefined;
  }
  return pruned;
}
