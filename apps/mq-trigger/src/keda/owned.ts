import { hash } from 'node:crypto';
import { type KubeObject, objectKey, type Resource, type Stored } from '@isomer/api';
import { type KubeClient, WatchCache } from '@isomer/controller';
import { CONNECTOR_LABEL } from '@isomer/protocol/connector';
import { type Clock, errorCode, type Logger } from '@isomer/service';

const MANAGER = 'isomer-mq-trigger';

type Ref = { namespace: string; name: string };

export interface OwnedOptions {
  client: KubeClient;
  log: Logger;
  clock: Clock;
  /** Gets the `objectKey` of the object's trigger. `isEdit` is false if only a status has changed. */
  onChange(triggerKey: string, isEdit: boolean): void;
}

/** Changes with all but the status. A Secret has no generation. */
function versionOf({ metadata }: KubeObject): string {
  const { uid, generation, resourceVersion, labels, annotations, ownerReferences } = metadata;
  return JSON.stringify([uid, generation ?? resourceVersion, labels, annotations, ownerReferences]);
}

/** It has our label, or Fission made it for this very trigger. */
const isPlatforms = ({ metadata }: KubeObject, triggerUid: string) =>
  metadata.labels?.[CONNECTOR_LABEL] !== undefined || metadata.ownerReferences?.some(({ uid }) => uid === triggerUid);

/** The objects of one kind that were made for connectors. */
export class Owned<T extends KubeObject> {
  readonly #kind: Resource<T>;
  readonly #client: KubeClient;
  readonly #cache: WatchCache<T>;
  /** By key: what was last applied, and what became of it. While both are the same, there is nothing to repair. */
  readonly #applied = new Map<string, string>();

  constructor(kind: Resource<T>, { client, log, clock, onChange }: OwnedOptions, { metadataOnly = false } = {}) {
    this.#kind = kind;
    this.#client = client;
    this.#cache = new WatchCache(client, kind, { log, clock, labelSelector: CONNECTOR_LABEL, metadataOnly });
    this.#cache.onChange((key, current, previous) => {
      if (!current) this.#applied.delete(key);
      const { namespace, labels } = (previous ?? current)?.metadata ?? {};
      const isEdit = !current || !previous || versionOf(current) !== versionOf(previous);
      onChange(objectKey({ namespace, name: labels?.app ?? '' }), isEdit);
    });
  }

  start(signal: AbortSignal): Promise<void> {
    return this.#cache.start(signal);
  }

  get(ref: Ref): Stored<T> | undefined {
    return this.#cache.get(objectKey(ref));
  }

  /** Whether somebody else has made an object of this name. */
  async isTaken(ref: Ref, triggerUid: string, signal: AbortSignal): Promise<boolean> {
    const stored = await this.#find(ref, signal);
    return stored !== undefined && !isPlatforms(stored, triggerUid);
  }

  async apply(wanted: T, triggerUid: string, signal: AbortSignal): Promise<void> {
    const { namespace = '', name } = wanted.metadata;
    const key = objectKey(wanted.metadata);
    const outcome = (stored: Stored<T>) => hash('sha256', JSON.stringify(wanted) + versionOf(stored));
    let stored = await this.#find({ namespace, name }, signal);
    if (stored && this.#applied.get(key) === outcome(stored)) return;
    if (stored && !isPlatforms(stored, triggerUid)) throw new Error(`${this.#kind.kind} ${key} is somebody else's.`);
    // Fission's, or an earlier trigger's. Applying would keep the fields that we do not set, and no selector can change.
    if (stored && stored.metadata.labels?.[CONNECTOR_LABEL] !== triggerUid) {
      await this.#delete(stored, signal);
      stored = undefined;
    }
    // With the UID, an object that has replaced ours meanwhile is not written to.
    const object = { ...wanted, metadata: { ...wanted.metadata, uid: stored?.metadata.uid } };
    this.#applied.set(key, outcome(await this.#client.apply(this.#kind, object, { manager: MANAGER, signal })));
  }

  /** With `triggerUid`, also one that Fission has left, which takes a request to find. */
  async remove(ref: Ref, signal: AbortSignal, triggerUid?: string): Promise<void> {
    const stored = triggerUid ? await this.#find(ref, signal) : this.get(ref);
    if (stored && isPlatforms(stored, triggerUid ?? '')) await this.#delete(stored, signal);
  }

  async #find(ref: Ref, signal: AbortSignal): Promise<Stored<T> | undefined> {
    return this.get(ref) ?? (await this.#client.get(this.#kind, ref, { signal }));
  }

  async #delete({ metadata }: Stored<T>, signal: AbortSignal): Promise<void> {
    try {
      await this.#client.delete(this.#kind, metadata, { preconditions: { uid: metadata.uid }, signal });
    } catch (error) {
      if (errorCode(error) !== 'NOT_SERVED') throw error;
    }
  }
}
