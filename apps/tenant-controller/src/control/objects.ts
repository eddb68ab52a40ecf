import { isDeepStrictEqual } from 'node:util';
import {
  type KubeObject,
  MASTER_LABELS,
  objectKey,
  type Resource,
  type Stored,
  secrets,
  TENANT_LABEL,
} from '@isomer/api';
import { type KubeClient, unlessNotFound, WatchCache } from '@isomer/controller';
import {
  limitRanges,
  networkPolicies,
  resourceQuotas,
  roleBindings,
  serviceAccounts,
} from '@isomer/controller/cluster-kinds';
import { NAMESPACE_KEYS_SECRET } from '@isomer/protocol/fetcher';
import { errorCode, MultiMap, type ServiceContext } from '@isomer/service';
import { MANAGER_LABEL, type Wanted } from '../desired/desired-state.ts';
import { isAsWanted, repaired } from '../desired/drift.ts';
import type { Site } from '../site.ts';

const CLUSTER_KINDS = [serviceAccounts, roleBindings, networkPolicies, limitRanges, resourceQuotas];

/** One kind of the objects that are kept for tenants: a single watch, and the writes that put them right. */
export class KeptObjects {
  readonly kind: Resource;
  readonly #client: KubeClient;
  readonly #cache: WatchCache<KubeObject>;
  readonly #isMetadataOnly: boolean;
  /** By the tenant's namespace. */
  readonly #keys = new MultiMap<string>();
  /** Where the watch shows only metadata: the version that was last read or written, and what it held. */
  readonly #verified = new Map<string, { resourceVersion: string; object: KubeObject }>();

  constructor(
    kind: Resource,
    { client, log, clock, site }: ServiceContext & { client: KubeClient; site: Site },
    onChange: (namespace: string) => void,
  ) {
    this.kind = kind;
    this.#client = client;
    this.#isMetadataOnly = kind.kind === secrets.kind;
    // Selecting by name lets RBAC keep every other Secret from us.
    const narrowed = this.#isMetadataOnly && {
      metadataOnly: true,
      fieldSelector: `metadata.name=${NAMESPACE_KEYS_SECRET}`,
    };
    this.#cache = new WatchCache(client, kind, { log, clock, labelSelector: TENANT_LABEL, ...narrowed });
    // A tenant can label its own Secret, so only in our namespace does the label say whose an object is.
    const ownerOf = ({ metadata: { namespace, labels } }: Stored<KubeObject>) =>
      (namespace === site.home ? labels?.[TENANT_LABEL] : namespace) ?? '';
    this.#cache.onChange((key, current, previous) => {
      if (previous) this.#keys.delete(ownerOf(previous), key);
      if (current) this.#keys.add(ownerOf(current), key);
      else this.#verified.delete(key);
      for (const object of [previous, current]) if (object) onChange(ownerOf(object));
    });
  }

  start(signal: AbortSignal): Promise<void> {
    return this.#cache.start(signal);
  }

  of(namespace: string): Stored<KubeObject>[] {
    return [...this.#keys.get(namespace)].flatMap((key) => this.#cache.get(key) ?? []);
  }

  /** Asks nothing of the server while the watch shows it to be right. */
  async ensure(wanted: Wanted, signal: AbortSignal): Promise<void> {
    const key = objectKey(wanted.object);
    if (this.#looksRight(key, wanted)) return;
    const { resourceVersion } = (await this.#write(wanted, signal)).metadata;
    if (this.#isMetadataOnly) this.#verified.set(key, { resourceVersion, object: wanted.object });
  }

  async remove({ metadata }: Stored<KubeObject>, signal: AbortSignal): Promise<void> {
    // A tenant could otherwise hold on to its keys' Secret.
    if (metadata.finalizers?.length) await this.#patchMetadata(metadata, { finalizers: null }, signal);
    await this.#client.delete(this.kind, metadata, { preconditions: { uid: metadata.uid }, signal });
  }

  /** Leaves it to someone else. */
  async disown({ metadata }: Stored<KubeObject>, signal: AbortSignal): Promise<void> {
    const ours = [TENANT_LABEL, MANAGER_LABEL, ...Object.values(MASTER_LABELS)];
    await this.#patchMetadata(metadata, { labels: Object.fromEntries(ours.map((name) => [name, null])) }, signal);
  }

  #looksRight(key: string, wanted: Wanted): boolean {
    const seen = this.#cache.get(key);
    if (!seen) return false;
    if (!this.#isMetadataOnly) return isAsWanted(seen, wanted);
    const { resourceVersion } = seen.metadata;
    return isDeepStrictEqual(this.#verified.get(key), { resourceVersion, object: wanted.object });
  }

  /** The watch may lag, and does not show an object that lacks our label, so this reads first. */
  async #write(wanted: Wanted, signal: AbortSignal): Promise<Stored<KubeObject>> {
    const stored = await this.#client.get(this.kind, wanted.object.metadata, { signal });
    if (stored && isAsWanted(stored, wanted)) return stored;
    if (stored && !stored.metadata.deletionTimestamp) {
      try {
        return await this.#client.replace(this.kind, repaired(stored, wanted), { signal });
      } catch (error) {
        // A Secret can be made immutable, and a binding's role always is. Any other refusal would meet a new one too.
        if (errorCode(error) !== 'INVALID' || !(this.#isMetadataOnly || 'roleRef' in stored)) throw error;
      }
    }
    if (stored) await this.remove(stored, signal);
    return this.#client.create(this.kind, wanted.object, { signal });
  }

  async #patchMetadata(ref: KubeObject['metadata'], metadata: object, signal: AbortSignal): Promise<void> {
    await this.#client.patch(this.kind, ref, { metadata }, { signal }).catch(unlessNotFound);
  }
}

export function keptKinds({ cluster }: Site): Resource[] {
  return [secrets, ...(cluster ? CLUSTER_KINDS : [])] as unknown as Resource[];
}
