import { type ConfigMap, configMaps, type KubeObject, objectKey, type Secret, secrets } from '@isomer/api';
import type { KubeClient, WatchCache } from '@isomer/controller';
import { LRUCache } from 'lru-cache';
import type { DataKind } from './variables.ts';

const MAX_BYTES = 32 * 1024 * 1024;
const ENTRY_BYTES = 500;

export interface StoredData {
  uid: string;
  resourceVersion: string;
  /** In base64. */
  values: ReadonlyMap<string, string>;
}

type Ref = { namespace: string; name: string };

function valuesOf(secret: Secret | undefined, configMap: ConfigMap | undefined): Map<string, string> {
  const values = new Map(Object.entries(secret?.data ?? configMap?.binaryData ?? {}));
  for (const [key, text] of Object.entries(configMap?.data ?? {}))
    values.set(key, Buffer.from(text).toString('base64'));
  return values;
}

/** The Secrets and ConfigMaps that functions have named lately, each for as long as its watch shows the same version. */
export class DataCache {
  readonly #client: KubeClient;
  readonly #names: Record<DataKind, WatchCache<KubeObject>>;
  readonly #entries = new LRUCache<string, StoredData>({
    maxSize: MAX_BYTES,
    sizeCalculation: ({ values }) =>
      values.entries().reduce((sum, [key, value]) => sum + key.length + value.length, ENTRY_BYTES),
  });

  /** `names` watch metadata only. */
  constructor(client: KubeClient, names: Record<DataKind, WatchCache<KubeObject>>) {
    this.#client = client;
    this.#names = names;
    for (const [kind, watched] of Object.entries(names))
      watched.onChange((key) => this.#entries.delete(`${kind} ${key}`));
  }

  async read(kind: DataKind, ref: Ref): Promise<StoredData | undefined> {
    const key = objectKey(ref);
    const known = this.#entries.get(`${kind} ${key}`);
    if (known) return known;
    const secret = kind === 'Secret' ? await this.#client.get(secrets, ref) : undefined;
    const configMap = kind === 'ConfigMap' ? await this.#client.get(configMaps, ref) : undefined;
    const found = secret ?? configMap;
    if (!found) return undefined;
    const { uid, resourceVersion } = found.metadata;
    const data = { uid, resourceVersion, values: valuesOf(secret, configMap) };
    // Otherwise the watch may already have told of the change that outdates it.
    if (this.#names[kind].get(key)?.metadata.resourceVersion === resourceVersion)
      this.#entries.set(`${kind} ${key}`, data);
    return data;
  }
}
