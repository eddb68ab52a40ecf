import type { Package, Stored } from '@isomer/api';
import { archiveFingerprint, recordOf } from '@isomer/protocol/builds';
import { archiveUrl, type StorageClient, type StoredArchive } from '@isomer/protocol/storage';
import { errorCode } from '@isomer/service';

/** Results that no Package names any more, as after an edit and its undoing. Storage keeps them for a while. */
const MAX_REMEMBERED = 5000;

/** Earlier builds' results, by namespace and by the fingerprint of all that they were made from. */
export class Results {
  readonly #storage: StorageClient;
  readonly #packages: () => IteratorObject<Stored<Package>>;
  readonly #recent = new Map<string, string>();

  constructor(storage: StorageClient, packages: () => IteratorObject<Stored<Package>>) {
    this.#storage = storage;
    this.#packages = packages;
  }

  remember(namespace: string, madeFrom: string, { id }: StoredArchive): void {
    const key = `${namespace}/${madeFrom}`;
    this.#recent.delete(key);
    this.#recent.set(key, archiveUrl(id));
    const [oldest = ''] = this.#recent.keys();
    if (this.#recent.size > MAX_REMEMBERED) this.#recent.delete(oldest);
  }

  /** Asking storage for the archive also keeps it from being pruned before a Package names it. */
  async find(namespace: string, madeFrom: string, signal: AbortSignal): Promise<StoredArchive | undefined> {
    const named = this.#packages()
      .filter((pkg) => pkg.metadata.namespace === namespace && recordOf(pkg)?.madeFrom === madeFrom)
      .filter((pkg) => recordOf(pkg)?.deployment === archiveFingerprint(pkg.spec.deployment))
      .map(({ spec }) => spec.deployment?.url);
    for (const url of new Set([this.#recent.get(`${namespace}/${madeFrom}`), ...named])) {
      try {
        if (url) return await this.#storage.importUrl({ namespace, url }, signal);
      } catch (error) {
        if (errorCode(error) !== 'ARCHIVE_NOT_FOUND') throw error;
      }
    }
    return undefined;
  }
}
