import type { ConfigMap, Stored } from '@isomer/api';
import { type ApiKeyRecord, hashApiKey, isApiKey, MAX_API_KEYS, readApiKey } from '@isomer/protocol/api-keys';
import type { Clock } from '@isomer/service';
import { OrderedGroups } from './ordered-groups.ts';
import { orderOf } from './route.ts';

interface Entry extends ApiKeyRecord {
  namespace: string;
  order: string;
}

export type KeyProblem = 'unknown' | 'expired' | 'over_limit';

/** The API keys of all namespaces. Checking one takes one hash and two look-ups. */
export class ApiKeys {
  /** Until then, no key can be told from a false one. */
  isLoaded = false;
  readonly #clock: Clock;
  readonly #entries = new Map<string, Entry>();
  readonly #byNamespace = new OrderedGroups<Entry>();
  /** By namespace and hash, so that a copy of another namespace's ConfigMap changes nothing there. */
  readonly #byHash = new OrderedGroups<Entry>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  set(key: string, configMap: Stored<ConfigMap> | undefined): void {
    const before = this.#entries.get(key);
    if (before) {
      this.#entries.delete(key);
      this.#byNamespace.delete(before.namespace, before);
      this.#byHash.delete(`${before.namespace} ${before.hash}`, before);
    }
    const record = configMap && !configMap.metadata.deletionTimestamp && readApiKey(configMap);
    if (!record) return;
    const entry = { ...record, namespace: configMap.metadata.namespace, order: orderOf(configMap) };
    this.#entries.set(key, entry);
    this.#byNamespace.add(entry.namespace, entry);
    this.#byHash.add(`${entry.namespace} ${entry.hash}`, entry);
  }

  /** Only hashes are compared, so the time that this takes says nothing of a key. */
  check(namespace: string, key: string): ApiKeyRecord | KeyProblem {
    const entry = isApiKey(key) ? this.#byHash.get(`${namespace} ${hashApiKey(key)}`)[0] : undefined;
    if (!entry) return 'unknown';
    if (entry.expiresAt !== undefined && entry.expiresAt <= this.#clock.now()) return 'expired';
    const firstTooMany = this.#byNamespace.get(namespace)[MAX_API_KEYS];
    return firstTooMany && firstTooMany.order <= entry.order ? 'over_limit' : entry;
  }
}
