import { secrets } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { deriveKey, type Masters, serviceKeys } from '@isomer/hmac-auth';
import { KEY_DIGEST_LABEL, KEY_VARIABLES, keyDigest, NAMESPACE_KEYS_SECRET } from '@isomer/protocol/fetcher';
import { KEYS_LABEL, keyFingerprint, OPEN_MASTERS } from '@isomer/protocol/pod-keys';
import { mastersOf } from '@isomer/protocol/tenancy';
import { PlatformError } from '@isomer/service';
import { fixedStandings, type Standings } from '../../tenants/namespaces.ts';
import { FIELD_MANAGER } from './marks.ts';

const stored = (key: Buffer) => Buffer.from(key.toString('hex')).toString('base64');

/** The keys that each namespace's fetchers hold. The master itself goes to no function namespace. */
export class NamespaceKeys {
  /** Known to no tenant. It changes with the master, and so every pod is then replaced by one with the new keys. */
  readonly salt: string;
  readonly #client: KubeClient;
  readonly #masters: Masters;
  readonly #standings: Standings;
  readonly #providing = new Map<string, Promise<unknown>>();
  readonly #written = new Set<string>();

  constructor(client: KubeClient, masters = OPEN_MASTERS, standings = fixedStandings()) {
    this.#client = client;
    this.#masters = masters;
    this.#standings = standings;
    this.salt = deriveKey(masters.current, 'revisions').toString('hex');
    standings.onChange((namespace) => this.#written.delete(namespace));
  }

  /** The current key first. A pod from before a rotation knows only the second. */
  fetcherKeys(namespace: string): Buffer[] {
    return this.#keysOf('fetcher', namespace);
  }

  /** For every pod that has a fetcher. */
  labelsFor(namespace: string): Record<string, string> {
    const [digest = ''] = this.fetcherKeys(namespace).map(keyDigest);
    return { [KEYS_LABEL]: keyFingerprint(this.#masters.current), [KEY_DIGEST_LABEL]: digest };
  }

  /** Whether its Secret is ours to write, and may be as an executor with other masters left it. */
  mayBeOutdated(namespace: string): boolean {
    return !this.#standings.tenantOf(namespace) && !this.#written.has(namespace);
  }

  /** Before anything that makes pods. Callers at the same moment share one request. */
  async provide(namespace: string): Promise<void> {
    const begin = () => (this.#standings.tenantOf(namespace) ? this.#check(namespace) : this.#write(namespace));
    const providing = this.#providing.get(namespace) ?? begin().finally(() => this.#providing.delete(namespace));
    this.#providing.set(namespace, providing);
    await providing;
  }

  #keysOf(service: 'fetcher' | 'storagesvc', namespace: string): Buffer[] {
    return serviceKeys(mastersOf(this.#masters, this.#standings.keyGenerationOf(namespace)), service, namespace);
  }

  /**
   * A tenant's Secret is the tenant controller's, which may be a step of a rotation ahead or behind. A fetcher takes
   * either of its two keys. But a pod with neither would carry the new master's label, and fail once the old one went.
   */
  async #check(namespace: string): Promise<void> {
    const { data } = (await this.#client.get(secrets, { namespace, name: NAMESPACE_KEYS_SECRET })) ?? {};
    const held = [data?.[KEY_VARIABLES.FISSION_FETCHER_KEY], data?.[KEY_VARIABLES.FISSION_FETCHER_KEY_OLD]];
    const [current = ''] = this.fetcherKeys(namespace).map(stored);
    if (held.includes(current)) return;
    throw new PlatformError(
      'KEYS_MISSING',
      `Secret "${NAMESPACE_KEYS_SECRET}" of "${namespace}" lacks the current keys.`,
      {
        hint: 'Check that the tenant controller is running, with the same master secret as the executor.',
      },
    );
  }

  async #write(namespace: string): Promise<void> {
    const [fetcher, oldFetcher] = this.fetcherKeys(namespace).map(stored);
    const [storage, oldStorage] = this.#keysOf('storagesvc', namespace).map(stored);
    const data = {
      [KEY_VARIABLES.FISSION_FETCHER_KEY]: fetcher ?? '',
      [KEY_VARIABLES.FISSION_FETCHER_KEY_OLD]: oldFetcher ?? '',
      [KEY_VARIABLES.FISSION_STORAGE_KEY]: storage ?? '',
      [KEY_VARIABLES.FISSION_STORAGE_KEY_OLD]: oldStorage ?? '',
    };
    const metadata = { name: NAMESPACE_KEYS_SECRET, namespace };
    await this.#client.apply(secrets, { metadata, data }, { manager: FIELD_MANAGER });
    this.#written.add(namespace);
  }
}
