import type { Package, Stored } from '@isomer/api';
import { type ImportRequest, refreshKeyOf } from '@isomer/protocol/storage';
import { type Clock, describeError, type Logger } from '@isomer/service';
import type { Backend, ListedArchive } from './backends/backend.ts';
import type { Store } from './backends/store.ts';
import { familyOf, importFamily, importId, innerId, ownerOf, SHARED } from './ids.ts';
import type { Tenants } from './tenants.ts';

/** An archive's use is written to the backend at most this often. */
const MARK_EVERY_MS = 60_000;

function importsOf(pkg: Stored<Package>): ImportRequest[] {
  const common = { namespace: pkg.metadata.namespace, refreshKey: refreshKeyOf(pkg) };
  return [pkg.spec.source ?? {}, pkg.spec.deployment ?? {}].flatMap(({ url, checksum, oci }) => [
    ...(url ? [{ ...common, url, sha256: checksum?.sum }] : []),
    ...(oci?.image ? [{ ...common, oci }] : []),
  ]);
}

/**
 * The archives that no Package names. A Package names an upload by the `id` in its URL. It names the import of its
 * URL or image that was made for its present spec and, until there is one, every import of that URL or image.
 */
export function unnamedArchives(
  archives: readonly ListedArchive[],
  packages: readonly Stored<Package>[],
  idInUrl: Store['idInUrl'],
  tenants?: Tenants,
): ListedArchive[] {
  const stored = new Set(archives.map(({ id }) => id));
  const named = new Set<string>();
  for (const request of packages.flatMap(importsOf)) {
    const imported = importId(request);
    named.add(stored.has(imported) ? imported : importFamily(request));
    if (!('url' in request)) continue;
    for (const written of [URL.parse(request.url)?.searchParams.get('id'), idInUrl(request.url)]) {
      const id = innerId(written ?? '');
      // Or one tenant could keep another's archives, and so its quota, from being freed.
      if (!tenants?.areEnabled || [request.namespace, SHARED].includes(ownerOf(id))) named.add(id);
    }
  }
  // While a namespace's functions are stopped, no executor asks for the older imports that they fall back on.
  const isStopped = (namespace: string) =>
    tenants && (!tenants.serves(namespace) || tenants.tenantOf(namespace)?.isSuspended);
  const spared = new Set(packages.map(({ metadata }) => metadata.namespace).filter(isStopped));
  return archives.filter(({ id, owner }) => !spared.has(owner) && !named.has(id) && !named.has(familyOf(id)));
}

export interface PrunerOptions {
  backend: Backend;
  idInUrl: Store['idInUrl'];
  tenants: Tenants;
  listPackages(signal: AbortSignal): Promise<Stored<Package>[]>;
  intervalMs: number;
  graceMs: number;
  clock: Clock;
  log: Logger;
}

/**
 * Deletes an archive that is older than the grace period once two passes in a row find it unnamed. The second pass
 * is for a Package that is deleted and then created again. Replicas may prune side by side: each goes by its own two
 * passes, and by the uses that any of them has written to the backend.
 */
export class Pruner {
  readonly #options: PrunerOptions;
  #suspects = new Set<string>();
  readonly #marked = new Set<string>();
  #markedSince = 0;

  constructor(options: PrunerOptions) {
    this.#options = options;
  }

  /** Someone has just asked for this archive, perhaps for a Package too new to be in the list. */
  async spare(id: string): Promise<void> {
    const { backend, clock, log } = this.#options;
    this.#suspects.delete(id);
    if (clock.now() - this.#markedSince >= MARK_EVERY_MS) {
      this.#marked.clear();
      this.#markedSince = clock.now();
    }
    if (this.#marked.has(id)) return;
    this.#marked.add(id);
    await backend.markUsed(id, clock.now()).catch((error: unknown) => {
      this.#marked.delete(id);
      log.warn({ id, reason: describeError(error) }, "could not note an archive's use");
    });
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
    const { backend, idInUrl, listPackages, intervalMs, graceMs, clock, log } = this.#options;
    // Archives first: one that is stored after the Packages were read must not be judged by them.
    const usedSince = clock.now() - intervalMs - MARK_EVERY_MS;
    const archives = await backend.list();
    const unnamed = unnamedArchives(archives, await listPackages(signal), idInUrl, this.#options.tenants);
    for (const { id, storedAt, size } of unnamed) {
      if (!this.#suspects.has(id) || clock.now() - storedAt < graceMs) continue;
      signal.throwIfAborted();
      if ((await backend.lastUsed(id)) > usedSince) continue;
      if (await backend.remove(id)) log.info({ id, size }, 'deleted an archive that no Package names');
    }
    this.#suspects = new Set(unnamed.map(({ id }) => id));
  }
}
