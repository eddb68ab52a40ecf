import { namespaces, type OwnerReference } from '@isomer/api';
import { type Clock, describeError, type Logger } from '@isomer/service';
import { type ApiObject, withMetadata } from '../kinds.ts';
import type { Found, Store, Write } from '../storage/store.ts';
import {
  FOREGROUND_FINALIZER,
  isHeldByContent,
  isPermanent,
  markedForDeletion,
  ORPHAN_FINALIZER,
  type PropagationPolicy,
  save,
  withFinalizers,
} from './deletion.ts';

/** Requests are served between batches. */
const BATCH = 100;
const RETRY_MS = 5000;

function isDeletingWith({ metadata }: ApiObject, finalizer: string): boolean {
  return metadata.deletionTimestamp !== undefined && metadata.finalizers?.includes(finalizer) === true;
}

/**
 * Finishes what a deletion starts: it empties namespaces, and deletes or orphans dependents.
 * All that is left to do can be read from the stored objects, so after a crash it carries on.
 */
export class Collector {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #log: Logger;
  /** The uids to look at; at most one entry for each object. */
  readonly #queue: Set<string>;
  #cancelRun: (() => void) | undefined;

  constructor(store: Store, clock: Clock, log: Logger) {
    this.#store = store;
    this.#clock = clock;
    this.#log = log;
    this.#queue = new Set(store.unsettled());
    store.onCommit((write) => this.#notice(write));
    this.#schedule();
  }

  stop(): void {
    this.#cancelRun?.();
  }

  #notice({ object, removed, formerOwners }: Write): void {
    const { uid, namespace, deletionTimestamp, ownerReferences } = object.metadata;
    const affected = [...formerOwners];
    if (!removed && (deletionTimestamp || ownerReferences?.length)) affected.push(uid);
    if (namespace && (removed || deletionTimestamp)) {
      const home = this.#store.get(namespaces, { name: namespace });
      if (home?.metadata.deletionTimestamp) affected.push(home.metadata.uid);
    }
    const dependents = removed || isDeletingWith(object, FOREGROUND_FINALIZER) ? this.#store.dependentsOf(uid) : [];
    for (const other of [...dependents, ...affected]) this.#queue.add(other);
    this.#schedule();
  }

  #schedule(): void {
    if (this.#cancelRun || this.#queue.size === 0) return;
    const immediate = setImmediate(() => this.#run());
    this.#cancelRun = () => clearImmediate(immediate);
  }

  #run(): void {
    const batch = this.#queue.values().take(BATCH).toArray();
    for (const uid of batch) this.#queue.delete(uid);
    try {
      this.#store.transaction(() => {
        for (const uid of batch) this.#examine(uid);
      });
      this.#cancelRun = undefined;
      this.#schedule();
    } catch (error) {
      this.#log.error({ error: describeError(error) }, 'cannot finish a deletion; trying again shortly');
      for (const uid of batch) this.#queue.add(uid);
      this.#cancelRun = this.#clock.after(RETRY_MS, () => this.#run());
    }
  }

  #examine(uid: string): void {
    const found = this.#store.byUid(uid);
    if (!found) return;
    if (!found.object.metadata.deletionTimestamp) this.#followOwners(found);
    else if (isDeletingWith(found.object, ORPHAN_FINALIZER)) this.#orphanDependents(found);
    else if (isDeletingWith(found.object, FOREGROUND_FINALIZER)) this.#awaitDependents(found);
    else if (found.kind === namespaces) this.#emptyNamespace(found.object);
  }

  #stateOf(reference: OwnerReference, { kind, object }: Found): 'present' | 'waiting' | 'absent' {
    const ownerKind = this.#store.kinds.find(
      (known) => known.kind === reference.kind && known.apiVersion === reference.apiVersion,
    );
    // An owner that cannot be looked up is not known to be gone.
    if (!ownerKind || (ownerKind.namespaced && !kind.namespaced)) return 'present';
    const namespace = ownerKind.namespaced ? object.metadata.namespace : undefined;
    const owner = this.#store.get(ownerKind, { namespace, name: reference.name });
    if (owner?.metadata.uid !== reference.uid) return 'absent';
    return isDeletingWith(owner, FOREGROUND_FINALIZER) ? 'waiting' : 'present';
  }

  #followOwners(found: Found): void {
    const { ownerReferences = [] } = found.object.metadata;
    const { present = [], waiting } = Object.groupBy(ownerReferences, (owner) => this.#stateOf(owner, found));
    if (present.length === ownerReferences.length) return;
    if (present.length > 0) this.#setOwners(found, present);
    else if (waiting) this.#deleteForWaitingOwner(found);
    else this.#delete(found);
  }

  #deleteForWaitingOwner({ kind, object }: Found): void {
    const dependents = this.#store.dependentsOf(object.metadata.uid).flatMap((uid) => this.#store.byUid(uid) ?? []);
    // In a cycle of owners, each would wait for the next for ever.
    const mayBeCycle = dependents.some((dependent) => isDeletingWith(dependent.object, FOREGROUND_FINALIZER));
    const ownerReferences = object.metadata.ownerReferences?.map((owner) =>
      mayBeCycle ? { ...owner, blockOwnerDeletion: false } : owner,
    );
    const policy = dependents.length > 0 ? 'Foreground' : undefined;
    this.#delete({ kind, object: withMetadata(object, { ownerReferences }) }, policy);
  }

  #orphanDependents(owner: Found): void {
    const { uid } = owner.object.metadata;
    const dependents = this.#store.dependentsOf(uid, BATCH).flatMap((dependent) => this.#store.byUid(dependent) ?? []);
    for (const dependent of dependents) {
      const others = dependent.object.metadata.ownerReferences?.filter((reference) => reference.uid !== uid);
      this.#setOwners(dependent, others ?? []);
    }
    if (dependents.length === 0) this.#dropFinalizer(owner, ORPHAN_FINALIZER);
  }

  #awaitDependents(owner: Found): void {
    if (!this.#store.hasBlockingDependents(owner.object.metadata.uid)) this.#dropFinalizer(owner, FOREGROUND_FINALIZER);
  }

  #emptyNamespace(namespace: ApiObject): void {
    const { name } = namespace.metadata;
    const content = this.#store.liveContentOf(name, BATCH);
    for (const found of content) this.#delete(found, 'Background');
    if (isHeldByContent(namespaces, namespace) && !this.#store.hasContent(name)) {
      save(this.#store, namespaces, { ...namespace, spec: {} });
    }
  }

  #setOwners({ kind, object }: Found, owners: OwnerReference[]): void {
    this.#store.put(kind, withMetadata(object, { ownerReferences: owners.length > 0 ? owners : undefined }));
  }

  #dropFinalizer({ kind, object }: Found, finalizer: string): void {
    const others = object.metadata.finalizers?.filter((name) => name !== finalizer);
    save(this.#store, kind, withFinalizers(object, others ?? []));
  }

  #delete({ kind, object }: Found, policy?: PropagationPolicy): void {
    if (isPermanent(kind, object)) return;
    save(this.#store, kind, markedForDeletion(kind, object, this.#clock, policy));
  }
}
