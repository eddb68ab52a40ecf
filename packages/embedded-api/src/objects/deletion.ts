import { namespaces } from '@isomer/api';
import type { Clock } from '@isomer/service';
import { valueAt } from '../formats/json.ts';
import { type ApiObject, type Kind, withMetadata } from '../kinds.ts';
import type { Store } from '../storage/store.ts';

export const PERMANENT_NAMESPACES = ['default', 'fission'];
export const ORPHAN_FINALIZER = 'orphan';
export const FOREGROUND_FINALIZER = 'foregroundDeletion';

const POLICY_FINALIZERS = { Background: [], Orphan: [ORPHAN_FINALIZER], Foreground: [FOREGROUND_FINALIZER] };

export type PropagationPolicy = keyof typeof POLICY_FINALIZERS;

/** RFC 3339 in whole seconds, as Kubernetes writes its times. */
export function timestamp(clock: Clock): string {
  return `${new Date(clock.now()).toISOString().slice(0, 19)}Z`;
}

export function isPermanent(kind: Kind, { metadata }: ApiObject): boolean {
  return kind === namespaces && PERMANENT_NAMESPACES.includes(metadata.name);
}

/** A namespace keeps a finalizer in its spec until it has been emptied. */
export function isHeldByContent(kind: Kind, object: ApiObject): boolean {
  return kind === namespaces && valueAt(object, 'spec', 'finalizers') !== undefined;
}

/** Whether the object's deletion has begun and nothing holds it up any more. */
export function isReleased(kind: Kind, object: ApiObject): boolean {
  const { deletionTimestamp, finalizers = [] } = object.metadata;
  return deletionTimestamp !== undefined && finalizers.length === 0 && !isHeldByContent(kind, object);
}

export function withFinalizers(object: ApiObject, finalizers: string[]): ApiObject {
  return withMetadata(object, { finalizers: finalizers.length > 0 ? finalizers : undefined });
}

function withPolicy(object: ApiObject, policy: PropagationPolicy): ApiObject {
  const { finalizers = [] } = object.metadata;
  const others = finalizers.filter((name) => name !== ORPHAN_FINALIZER && name !== FOREGROUND_FINALIZER);
  return withFinalizers(object, [...others, ...POLICY_FINALIZERS[policy]]);
}

/** The object as it is once someone has asked for its deletion. */
export function markedForDeletion(kind: Kind, stored: ApiObject, clock: Clock, policy?: PropagationPolicy): ApiObject {
  const object = policy ? withPolicy(stored, policy) : stored;
  const { deletionTimestamp, generation } = object.metadata;
  if (deletionTimestamp) return object;
  return withMetadata(kind === namespaces ? { ...object, status: { phase: 'Terminating' } } : object, {
    deletionTimestamp: timestamp(clock),
    deletionGracePeriodSeconds: 0,
    generation: generation && generation + 1,
  });
}

/** Stores the object, or removes it if it is released. */
export function save(store: Store, kind: Kind, object: ApiObject): ApiObject {
  if (!isReleased(kind, object)) return store.put(kind, object);
  store.remove(kind, object);
  return object;
}
