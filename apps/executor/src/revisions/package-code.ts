import { createHash } from 'node:crypto';
import { ANNOTATIONS, objectKey, type Package, type Stored } from '@isomer/api';
import { refreshKeyOf, type StorageClient } from '@isomer/protocol/storage';
import { backoffDelay } from '@isomer/retry-transport';
import type { Clock } from '@isomer/service';
import { asProblem, Problem } from '../problem.ts';
import type { Code } from './revision.ts';

const IMPORT_BACKOFF = { baseMs: 2000, capMs: 300_000 };

interface Import {
  /** The Package's UID and generation. */
  version: string;
  outcome: { id: string; sha256: string } | Problem | undefined;
  cancel: AbortController;
}

export function hasPayload(archive: Package['spec']['deployment']): boolean {
  return Boolean(archive?.literal || archive?.url || archive?.oci?.image);
}

/** Finds the code that a Package deploys. A URL goes to storage first, in the background, as it may be slow. */
export class PackageCode {
  readonly #storage: StorageClient;
  readonly #clock: Clock;
  readonly #onImported: (packageKey: string) => void;
  readonly #imports = new Map<string, Import>();

  constructor(storage: StorageClient, clock: Clock, onImported: (packageKey: string) => void) {
    this.#storage = storage;
    this.#clock = clock;
    this.#onImported = onImported;
  }

  /** Undefined while storage is still fetching it. */
  codeOf(pkg: Stored<Package>): Code | undefined {
    const { deployment, source } = pkg.spec;
    const { name, annotations } = pkg.metadata;
    const awaitsBuild = hasPayload(source) && ['pending', 'running', 'failed'].includes(pkg.status?.buildstatus ?? '');
    if (!deployment || !hasPayload(deployment) || awaitsBuild) {
      throw new Problem(
        'PackageNotBuilt',
        `Package "${name}" has no built code, and there is no builder. Install its dependencies yourself and deploy the folder.`,
      );
    }
    if (deployment.oci?.image) {
      throw new Problem(
        'PackageUnavailable',
        `Package "${name}" is an OCI image, which cannot be read. Use a zip or a URL.`,
      );
    }
    const filename = annotations?.[ANNOTATIONS.filename];
    if (deployment.literal) {
      const sha256 = createHash('sha256').update(deployment.literal, 'base64').digest('hex');
      return { sha256, filename, source: { literal: deployment.literal } };
    }
    const { outcome } = this.#importOf(pkg);
    if (outcome instanceof Problem) throw outcome;
    return outcome && { sha256: outcome.sha256, filename, source: { archiveId: outcome.id } };
  }

  forget(packageKey: string): void {
    this.#imports.get(packageKey)?.cancel.abort();
    this.#imports.delete(packageKey);
  }

  close(): void {
    for (const key of this.#imports.keys()) this.forget(key);
  }

  #importOf(pkg: Stored<Package>): Import {
    const key = objectKey(pkg);
    const version = refreshKeyOf(pkg);
    const known = this.#imports.get(key);
    if (known?.version === version) return known;
    this.forget(key);
    const started: Import = { version, outcome: undefined, cancel: new AbortController() };
    this.#imports.set(key, started);
    this.#run(pkg, started).catch(() => {}); // It rejects only when cancelled.
    return started;
  }

  /** Tries until it works or the Package changes: the origin may come back, or be given the right file. */
  async #run(pkg: Stored<Package>, entry: Import): Promise<void> {
    const { signal } = entry.cancel;
    const { name, namespace } = pkg.metadata;
    const { url = '', checksum } = pkg.spec.deployment ?? {};
    const request = { url, sha256: checksum?.sum || undefined, namespace, refreshKey: entry.version };
    for (let attempt = 1; ; attempt++) {
      entry.outcome = await this.#storage.importUrl(request, signal).catch((error: unknown) => {
        const { code, message } = asProblem(error, 'PackageUnavailable');
        return new Problem(code, `Package "${name}": ${message}`);
      });
      signal.throwIfAborted();
      this.#onImported(objectKey(pkg));
      if (!(entry.outcome instanceof Problem)) return;
      await this.#clock.sleep(IMPORT_BACKOFF.baseMs + backoffDelay(attempt, IMPORT_BACKOFF), signal);
    }
  }
}
