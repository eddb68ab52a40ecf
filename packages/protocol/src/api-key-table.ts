import { type ConfigMap, objectKey, type Stored } from '@isomer/api';
import { type Clock, OrderedGroups } from '@isomer/service';
import { type ApiKeyRecord, hashApiKey, isApiKey, type KeyUse, MAX_API_KEYS, readApiKey } from './api-keys.ts';
import { ageOf } from './host-rules.ts';

interface Entry extends ApiKeyRecord {
  namespace: string;
  order: string;
}

export type KeyProblem = 'unknown' | 'expired' | 'over_limit' | 'other_use';

/** The API keys of all namespaces. Checking one takes one hash and two look-ups. */
export class ApiKeys {
  /** Until then, no key can be told from a false one. */
  isLoaded = false;
  readonly #clock: Clock;
  readonly #entries = new Map<string, Entry>();
  readonly #byNamespace = new OrderedGroups<Entry>();
  /** By namespace and hash, so that a copy of another namespace's ConfigMap changes nothing there. */
  readonly #byHash = new OrderedGroups<Entry>();
  /** By hash alone. */
  readonly #anywhere = new OrderedGroups<Entry>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  set(key: string, configMap: Stored<ConfigMap> | undefined): void {
    const before = this.#entries.get(key);
    if (before) {
      this.#entries.delete(key);
      this.#byNamespace.delete(before.namespace, before);
      this.#byHash.delete(`${before.namespace} ${before.hash}`, before);
      this.#anywhere.delete(before.hash, before);
    }
    const record = configMap && !configMap.metadata.deletionTimestamp && readApiKey(configMap);
    if (!record) return;
    const { namespace, creationTimestamp, uid } = configMap.metadata;
    const entry = { ...record, namespace, order: ageOf(creationTimestamp, uid, objectKey(configMap)) };
    this.#entries.set(key, entry);
    this.#byNamespace.add(entry.namespace, entry);
    this.#byHash.add(`${entry.namespace} ${entry.hash}`, entry);
    this.#anywhere.add(entry.hash, entry);
  }

  /** For a caller who names no namespace: the one that has had the key longest. */
  namespaceOf(key: string): string | undefined {
    return this.#anywhere.get(hashApiKey(key))[0]?.namespace;
  }

  /** Only hashes are compared, so the time that this takes says nothing of a key. */
  check(namespace: string, key: string, use: KeyUse): ApiKeyRecord | KeyProblem {
    const entry = isApiKey(key) ? this.#byHash.get(`${namespace} ${hashApiKey(key)}`)[0] : undefined;
    if (!entry) return 'unknown';
    if (entry.use !== use) return 'other_use';
    if (entry.expiresAt !== undefined && entry.expiresAt <= this.#clock.now()) return 'expired';
    const firstTooMany = this.#byNamespace.get(namespace)[MAX_API_KEYS];
    return firstTooMany && firstTooMany.order <= entry.order ? 'over_limit' : entry;
  }
}
