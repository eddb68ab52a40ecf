// The objects that a deployment has on the platform.

import { type KubeObject, type Stored, secrets } from '@isomer/api';
import { errorCode } from '@isomer/service/errors';
import { inBatches } from '../target/batches.ts';
import { noneIfUnserved, unlessForbidden } from '../target/refusals.ts';
import type { Target } from '../target/target.ts';
import { SPEC_KINDS, type SpecKind } from './kinds.ts';
import { identityOf, type Specs } from './model.ts';
import { belongsTo, lastApplied } from './ownership.ts';
import { deploymentOf } from './read.ts';

export interface Owned {
  kind: SpecKind;
  object: Stored<KubeObject>;
}

export interface Search {
  uid: string;
  namespaces: ReadonlySet<string>;
  /** Other namespaces too, for a user who may list them all. */
  everywhere: boolean;
  /** More than metadata. Never for a Secret. */
  whole?: boolean;
}

async function listKind({ client }: Target, kind: SpecKind, search: Search) {
  const metadataOnly = !search.whole || kind.resource === secrets;
  const list = (namespace?: string) => client.list(kind.resource, { namespace, metadataOnly }).catch(noneIfUnserved);
  const all = search.everywhere ? await list().catch(unlessForbidden) : undefined;
  if (all) return all;
  const listed = [...search.namespaces].map((namespace) =>
    list(namespace).catch((error: unknown) => {
      // Fission's specs never needed these, so a user of them may lack the right.
      if (kind.isExtra && errorCode(error) === 'FORBIDDEN') return [];
      throw error;
    }),
  );
  return (await Promise.all(listed)).flat();
}

/** In the order of applying. */
export async function findOwned(target: Target, search: Search): Promise<Owned[]> {
  const found = await inBatches(SPEC_KINDS, async (kind) => {
    const objects = await listKind(target, kind, search);
    return objects.filter((object) => belongsTo(search.uid, kind, object)).map((object) => ({ kind, object }));
  });
  return found.flat();
}

/** Those that the specs put objects in. With none, the target's. */
export function namespacesOf(specs: Specs | undefined, target: Target): Set<string> {
  const named = [...(specs?.declared.values() ?? [])].map(({ object }) => object.metadata.namespace);
  return new Set(named.length > 0 ? named : [target.namespace]);
}

/**
 * What a run may delete. One directory is often applied to several namespaces with -n, and a run for one of them must
 * not touch the others: so elsewhere it takes only the objects whose namespace is known to have been in their file.
 */
export async function findDeletable(
  target: Target,
  specs: Specs,
  { everywhere }: Pick<Search, 'everywhere'>,
): Promise<Owned[]> {
  const namespaces = namespacesOf(specs, target);
  // A namespace that one object names may hold the others too, from a run with -n.
  const floats = [...specs.declared.values()].some(({ isFloating }) => isFloating);
  const homes = floats ? new Set([target.namespace]) : namespaces;
  const inReach = (owned: Owned) =>
    homes.has(owned.object.metadata.namespace ?? '') ||
    specs.declared.has(identityOf(owned)) ||
    lastApplied(owned.object).floating === false;
  const found = await findOwned(target, { uid: deploymentOf(specs).uid, namespaces, everywhere });
  return found.filter((owned) => inReach(owned) && !owned.object.metadata.deletionTimestamp);
}

/** Triggers first, so that nothing is left pointing at what is gone. */
export async function deleteAll({ client, terminal }: Target, doomed: readonly Owned[]): Promise<void> {
  for (const owned of doomed.toReversed()) {
    const { metadata } = owned.object;
    // Someone may have made another of that name since it was listed.
    const deleted = await client.delete(owned.kind.resource, metadata, { preconditions: { uid: metadata.uid } });
    if (deleted) terminal.result(`${identityOf(owned)} deleted`);
  }
}
