// Retention, and the finalizer that keeps a deleted version for as long as anything refers to it.
import { type FunctionVersion, functionVersions, isVersionOf, type Stored } from '@isomer/api';
import { unlessNotFound } from '@isomer/controller';
import { prune, readUses, retainOf, surplusOf } from '@isomer/releases';
import { keyBeside } from '../catalog.ts';
import type { Context } from '../context.ts';

type Version = Stored<FunctionVersion>;

/** On every version, used or not: one that got it only once it was used could be deleted in between. */
const FINALIZER = 'isomer.dev/in-use';
/** Triggers are not watched, so what only they keep is looked at again. */
export const HELD_RECHECK_MS = 15_000;
const KEPT_RECHECK_MS = 300_000;

const isGuarded = ({ metadata }: Version) => metadata.finalizers?.includes(FINALIZER) === true;

async function setGuard({ client }: Context, { metadata }: Version, guarded: boolean, signal: AbortSignal) {
  const others = (metadata.finalizers ?? []).filter((name) => name !== FINALIZER);
  const change = { resourceVersion: metadata.resourceVersion, finalizers: guarded ? [...others, FINALIZER] : others };
  await client.patch(functionVersions, metadata, { metadata: change }, { signal }).catch(unlessNotFound);
}

/** Nothing if the function is gone or going, or its namespace is not served. */
function functionOf({ catalog }: Context, version: Version) {
  const fn = catalog.functions.get(keyBeside(version, version.spec.functionName));
  return fn && !fn.metadata.deletionTimestamp && isVersionOf(version, fn) ? fn : undefined;
}

/** Resolves to whether a deleted version is still held. */
async function guard(context: Context, namespace: string, signal: AbortSignal): Promise<boolean> {
  const deleted: Version[] = [];
  for (const version of context.catalog.versions.valuesIn(namespace)) {
    const hasFunction = functionOf(context, version) !== undefined;
    if (!version.metadata.deletionTimestamp) {
      if (hasFunction && !isGuarded(version)) await setGuard(context, version, true, signal);
    } else if (isGuarded(version)) {
      if (hasFunction) deleted.push(version);
      else await setGuard(context, version, false, signal);
    }
  }
  const uses = deleted.length > 0 ? await readUses(context.client, namespace, signal) : undefined;
  const unused = deleted.flatMap(({ metadata }) => (uses?.get(metadata.name).size === 0 ? metadata.uid : []));
  const drained = await context.drains.drained(namespace, unused, signal);
  for (const version of deleted) if (drained.has(version.metadata.uid)) await setGuard(context, version, false, signal);
  return drained.size < deleted.length;
}

export async function sweepNamespace(context: Context, namespace: string, signal: AbortSignal) {
  const { client, catalog, counts, log } = context;
  const isHolding = await guard(context, namespace, signal);
  const owners = new Set(catalog.versions.valuesIn(namespace).flatMap((version) => functionOf(context, version) ?? []));
  const surplus = [...owners].flatMap((fn) => {
    const retain = retainOf(fn);
    return retain === undefined ? [] : surplusOf(catalog.versionsOf(fn), retain);
  });
  const { deleted, kept } = await prune(client, surplus, signal);
  counts.deleted += deleted.length;
  counts.referenced += kept.length;
  if (deleted.length > 0) log.info({ namespace, versions: deleted }, 'deleted old versions');
  if (isHolding) return { againInMs: HELD_RECHECK_MS };
  return kept.length > 0 ? { againInMs: KEPT_RECHECK_MS } : undefined;
}
