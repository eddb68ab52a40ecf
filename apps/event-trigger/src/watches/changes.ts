/** What a watch remembers, and what follows from it. Nothing here reads a clock or a store. */
import type { ObjectChange } from '@isomer/protocol/event-triggers';
import type { Watch } from './watch.ts';

/** Each costs about 120 bytes in every write of the position. Others are ADDED again by a list, and never DELETED. */
export const MAX_KNOWN = 5000;

/** Fields may only ever be added. */
export interface Position {
  /** Counts the writes, so that a leader who has been replaced finds that out. */
  step: number;
  /** The kind and labels that `known` is complete for. */
  selection: string;
  /** Absent while only a list can bring it up to date. */
  resourceVersion?: string | undefined;
  /** By uid: the name, and the resource version that was last enqueued. */
  known: Record<string, [string, string]>;
}

type Listed = ObjectChange['object'];

export const FIRST_POSITION: Position = { step: 0, selection: '', known: {} };

export const selectionOf = ({ kind, labelSelector }: Watch) => `${kind.plural}?${labelSelector}`;

export function knownAfter(before: Position['known'], changes: readonly ObjectChange[]): Position['known'] {
  const known = new Map(Object.entries(before));
  for (const { type, object } of changes) {
    const { uid, name, resourceVersion } = object.metadata;
    if (type === 'DELETED') known.delete(uid);
    else if (known.has(uid) || known.size < MAX_KNOWN) known.set(uid, [name, resourceVersion]);
  }
  return Object.fromEntries(known);
}

/** Deletions come first, so that an object that was made again under its name ends as existing. */
export function differences({ kind, namespace }: Watch, known: Position['known'], items: readonly Listed[]) {
  const present = new Set(items.map(({ metadata }) => metadata.uid));
  const deleted = Object.entries(known).flatMap(([uid, [name, resourceVersion]]): ObjectChange[] => {
    const object = {
      apiVersion: kind.apiVersion,
      kind: kind.kind,
      metadata: { name, namespace, uid, resourceVersion },
    };
    return present.has(uid) ? [] : [{ type: 'DELETED', object, isListed: true }];
  });
  const written = items.flatMap((object): ObjectChange[] => {
    const [, version] = known[object.metadata.uid] ?? [];
    if (version === object.metadata.resourceVersion) return [];
    return [{ type: version === undefined ? 'ADDED' : 'MODIFIED', object, isListed: true }];
  });
  return { deleted, written };
}
