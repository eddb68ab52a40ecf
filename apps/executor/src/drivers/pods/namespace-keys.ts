import { secrets } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { deriveKey, type Masters, serviceKeys } from '@isomer/hmac-auth';
import { KEY_VARIABLES, NAMESPACE_KEYS_SECRET } from '@isomer/protocol/fetcher';
import { FIELD_MANAGER } from './marks.ts';

/** Fetchers check signatures even when internal authentication is off. Then anyone can make them. */
const OPEN_MASTERS: Masters = { current: 'internal authentication is off' };

const stored = (key: Buffer) => Buffer.from(key.toString('hex')).toString('base64');

/** The keys that each namespace's fetchers hold. The master itself goes to no function namespace. */
export class NamespaceKeys {
  /** Known to no tenant. It changes with the master, and so every pod is then replaced by one with the new keys. */
  readonly salt: string;
  readonly #client: KubeClient;
  readonly #masters: Masters;
  readonly #writing = new Map<string, Promise<unknown>>();

  constructor(client: KubeClient, masters = OPEN_MASTERS) {
    this.#client = client;
    this.#masters = masters;
    this.salt = deriveKey(masters.current, 'revisions').toString('hex');
  }

  /** The current key first. A pod from before a rotation knows only the second. */
  fetcherKeys(namespace: string): Buffer[] {
    return serviceKeys(this.#masters, 'fetcher', namespace);
  }

  /** Before anything that makes pods. Callers at the same moment share one write. */
  async write(namespace: string): Promise<void> {
    const writing =
      this.#writing.get(namespace) ?? this.#apply(namespace).finally(() => this.#writing.delete(namespace));
    this.#writing.set(namespace, writing);
    await writing;
  }

  #apply(namespace: string): Promise<unknown> {
    const [fetcher, oldFetcher] = this.fetcherKeys(namespace).map(stored);
    const [storage, oldStorage] = serviceKeys(this.#masters, 'storagesvc', namespace).map(stored);
    const data = {
      [KEY_VARIABLES.FISSION_FETCHER_KEY]: fetcher ?? '',
      [KEY_VARIABLES.FISSION_FETCHER_KEY_OLD]: oldFetcher ?? '',
      [KEY_VARIABLES.FISSION_STORAGE_KEY]: storage ?? '',
      [KEY_VARIABLES.FISSION_STORAGE_KEY_OLD]: oldStorage ?? '',
    };
    const metadata = { name: NAMESPACE_KEYS_SECRET, namespace };
    return this.#client.apply(secrets, { metadata, data }, { manager: FIELD_MANAGER });
  }
}
