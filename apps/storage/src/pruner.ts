import type { Package, Stored } from '@isomer/api';
import { refreshKeyOf } from '@isomer/protocol/storage';
import { type Clock, describeError, type Logger } from '@isomer/service';
import type { ArchiveRecord, Backend } from './backend.ts';
import { familyOf, importFamily, importId } from './ids.ts';

/**
 * The archives that no Package names. A Package names an upload by the `id` in its URL. It names the import of its
 * URL that was made for its present spec and, until there is one, every import of that URL.
 */
export function unnamedArchives(
  archives: readonly ArchiveRecord[],
  packages: readonly Stored<Package>[],
): ArchiveRecord[] {
  const stored = new Set(archives.map(({ id }) => id));
  const named = new Set<string | null | undefined>();
  for (const pkg of packages) {
    const { namespace } = pkg.metadata;
    for (const { url, checksum } of [pkg.spec.source ?? {}, pkg.spec.deployment ?? {}]) {
      if (!url) continue;
      const imported = importId({ namespace, url, sha256: checksum?.sum, refreshKey: refreshKeyOf(pkg) });
      named.add(stored.has(imported) ? imported : importFamily(namespace, url));
      named.add(URL.parse(url)?.searchParams.get('id'));
    }
  }
  return archives.filter(({ id }) => !named.has(id) && !named.has(familyOf(id)));
}

export interface PrunerOptions {
  backend: Backend;
  listPackages(signal: AbortSignal): Promise<Stored<Package>[]>;
  intervalMs: number;
  graceMs: number;
  clock: Clock;
  log: Logger;
}

/**
 * Deletes an archive that is older than the grace period once two passes in a row find it unnamed. The second pass
 * is for a Package that is deleted and then created again.
 */
export class Pruner {
  readonly #options: PrunerOptions;
  #suspects = new Set<string>();

  constructor(options: PrunerOptions) {
    this.#options = options;
  }

  /** Someone has just asked for this archive, perhaps for a Package too new to be in the list. */
  spare(id: string): void {
    this.#suspects.delete(id);
  }

  /** Resolves once `signal` has aborted. */
  async run(signal: AbortSignal): Promise<void> {
    const { clock, intervalMs, log } = this.#options;
    while (!signal.aborted) {
      try {
        await clock.sleep(intervalMs, signal);
        await this.#pass(signal);
      } catch (error) {
        if (!signal.aborted) log.warn({ reason: describeError(error) }, 'could not prune archives');
      }
    }
  }

  async #pass(signal: AbortSignal): Promise<void> {
    const { backend, listPackages, graceMs, clock, log } = this.#options;
    // Archives first: one that is stored after the Packages were read must not be judged by them.
    const archives = await backend.list();
    const unnamed = unnamedArchives(archives, await listPackages(signal));
    for (const { id, storedAt, size } of unnamed) {
      if (!this.#suspects.has(id) || clock.now() - storedAt < graceMs) continue;
      if (await backend.remove(id)) log.info({ id, size }, 'deleted an archive that no Package names');
    }
    this.#suspects = new Set(unnamed.map(({ id }) => id));
  }
}
