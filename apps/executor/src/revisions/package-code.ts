import { createHash } from 'node:crypto';
import { ANNOTATIONS, objectKey, type Package, type Stored } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { hasPayload } from '@isomer/protocol/builds';
import {
  archiveIdOf,
  archiveUrl,
  refreshKeyOf,
  type StorageClient,
  type StoredArchive,
} from '@isomer/protocol/storage';
import { backoffDelay } from '@isomer/retry-transport';
import { type Clock, errorCode } from '@isomer/service';
import { asProblem, Problem } from '../problem.ts';
import { readPullSecrets } from './pull-secrets.ts';
import type { Code } from './revision.ts';

const IMPORT_BACKOFF = { baseMs: 2000, capMs: 300_000 };
/** Storage gives these while a replica is replaced, or has yet to hear of a tenant, so they are not reported at first. */
const PASSING = ['STORAGE_BUSY', 'STORAGE_UNREACHABLE', 'NAMESPACE_NOT_SERVED'];
const QUIET_RETRIES = 3;
const QUIET_RETRY_MS = 500;
const AUDIT_EVERY_MS = 60_000;

interface Import {
  pkg: Stored<Package>;
  outcome: StoredArchive | Problem | undefined;
  cancel: AbortController;
}

export interface HeldArchive {
  namespace: string;
  id: string;
}

export interface PackageCodeDeps {
  storage: StorageClient;
  client: KubeClient;
  clock: Clock;
  onImported(packageKey: string): void;
  /** The archives of the revisions from which an instance may yet be started. */
  heldArchives(): Iterable<HeldArchive>;
}

type Archive = Package['spec']['deployment'];

function whyUnbuilt({ metadata: { name }, spec, status }: Stored<Package>): Problem {
  if (!hasPayload(spec.source))
    return new Problem('PackageNotBuilt', `Package "${name}" has no code. Give it a source or a deployment archive.`);
  const look = `See "isomer pkg logs ${name}".`;
  return status?.buildstatus === 'failed'
    ? new Problem('PackageBuildFailed', `The build of Package "${name}" failed. ${look}`)
    : new Problem('PackageNotBuilt', `Package "${name}" has not been built yet. ${look}`);
}

/** Whether the code comes by way of storage. An image counts before a literal, and that before a URL. */
function isImported(archive: Archive): boolean {
  return Boolean(archive?.oci?.image || (archive?.url && !archive.literal));
}

/** The id of storage's copy, if that could be made again from its origin. */
function copyOf({ pkg, outcome }: Import): string | undefined {
  if (!outcome || outcome instanceof Problem || archiveIdOf(pkg.spec.deployment?.url ?? '')) return undefined;
  return outcome.id.startsWith(`${pkg.metadata.namespace}/`) ? outcome.id : undefined;
}

/** Finds the code that a Package deploys. A URL or an image goes to storage first, in the background. */
export class PackageCode {
  readonly #storage: StorageClient;
  readonly #clock: Clock;
  readonly #onImported: (packageKey: string) => void;
  readonly #client: KubeClient;
  readonly #heldArchives: () => Iterable<HeldArchive>;
  readonly #imports = new Map<string, Import>();
  readonly #closing = new AbortController();
  #auditing: Promise<void> | undefined;

  constructor({ storage, client, clock, onImported, heldArchives }: PackageCodeDeps) {
    this.#storage = storage;
    this.#clock = clock;
    this.#onImported = onImported;
    this.#client = client;
    this.#heldArchives = heldArchives;
  }

  /** Undefined while storage is still fetching it. */
  codeOf(pkg: Stored<Package>): Code | undefined {
    const { deployment } = pkg.spec;
    const { annotations } = pkg.metadata;
    // The last build's result serves, whatever becomes of the next build.
    if (!deployment || !hasPayload(deployment)) throw whyUnbuilt(pkg);
    const filename = annotations?.[ANNOTATIONS.filename];
    if (deployment.literal && !isImported(deployment)) {
      const sha256 = createHash('sha256').update(deployment.literal, 'base64').digest('hex');
      return { sha256, filename, source: { literal: deployment.literal } };
    }
    const { outcome } = this.#importOf(pkg);
    if (outcome instanceof Problem) throw outcome;
    if (!outcome) return undefined;
    const code = { sha256: outcome.sha256, source: { archiveId: outcome.id } };
    return deployment.oci?.image ? { ...code, filename: undefined, isImage: true } : { ...code, filename };
  }

  /** A pull that has not succeeded starts again at once when one of its Secrets changes. */
  secretChanged(secretKey: string): void {
    for (const { pkg, outcome } of [...this.#imports.values()]) {
      if (outcome && !(outcome instanceof Problem)) continue;
      const names = pkg.spec.deployment?.oci?.imagePullSecrets ?? [];
      if (names.some(({ name }) => `${pkg.metadata.namespace}/${name}` === secretKey)) this.#start(pkg, outcome);
    }
  }

  /** Drops an import that was made for another spec, so that those that remain are the ones that Packages name. */
  packageChanged(packageKey: string, current: Stored<Package> | undefined): void {
    const known = this.#imports.get(packageKey);
    if (known && (!current || refreshKeyOf(known.pkg) !== refreshKeyOf(current))) this.#forget(packageKey);
  }

  #forget(packageKey: string): void {
    this.#imports.get(packageKey)?.cancel.abort();
    this.#imports.delete(packageKey);
  }

  close(): void {
    this.#closing.abort();
    for (const key of this.#imports.keys()) this.#forget(key);
  }

  #importOf(pkg: Stored<Package>): Import {
    const known = this.#imports.get(objectKey(pkg));
    return known && refreshKeyOf(known.pkg) === refreshKeyOf(pkg) ? known : this.#start(pkg, undefined);
  }

  /** `outcome` stands until there is a new one. */
  #start(pkg: Stored<Package>, outcome: Import['outcome']): Import {
    this.#forget(objectKey(pkg));
    const started: Import = { pkg, outcome, cancel: new AbortController() };
    this.#imports.set(objectKey(pkg), started);
    // These reject only when cancelled.
    this.#run(started).catch(() => {});
    this.#auditing ??= this.#keepAuditing().catch(() => {});
    return started;
  }

  /** Tries until it works or the Package changes: the origin may come back, or be given the right file. */
  async #run(entry: Import): Promise<void> {
    const { pkg } = entry;
    const { signal } = entry.cancel;
    for (let attempt = 1; ; attempt++) {
      const remarks: string[] = [];
      entry.outcome = await this.#importPatiently(pkg, remarks, signal).catch((error: unknown) => {
        const { code, message } = asProblem(error, 'PackageUnavailable');
        return new Problem(code, [`Package "${pkg.metadata.name}": ${message}`, ...new Set(remarks)].join(' '));
      });
      signal.throwIfAborted();
      this.#onImported(objectKey(pkg));
      if (!(entry.outcome instanceof Problem)) return;
      await this.#clock.sleep(IMPORT_BACKOFF.baseMs + backoffDelay(attempt, IMPORT_BACKOFF), signal);
    }
  }

  async #importPatiently(pkg: Stored<Package>, remarks: string[], signal: AbortSignal): Promise<StoredArchive> {
    for (let retries = 0; ; retries++) {
      try {
        return await this.#import(pkg, remarks, signal);
      } catch (error) {
        if (retries === QUIET_RETRIES || !PASSING.includes(errorCode(error) ?? '')) throw error;
        await this.#clock.sleep(QUIET_RETRY_MS, signal);
      }
    }
  }

  async #import(pkg: Stored<Package>, remarks: string[], signal: AbortSignal): Promise<StoredArchive> {
    const { url = '', checksum, oci } = pkg.spec.deployment ?? {};
    const common = { namespace: pkg.metadata.namespace, refreshKey: refreshKeyOf(pkg) };
    if (!oci?.image) return this.#storage.importUrl({ ...common, url, sha256: checksum?.sum || undefined }, signal);
    const { logins, remarks: aboutSecrets } = await readPullSecrets(this.#client, common.namespace, oci, signal);
    remarks.push(...aboutSecrets);
    const { image, digest, subPath } = oci;
    return this.#storage.importImage({ ...common, oci: { image, digest, subPath, logins } }, signal);
  }

  async #keepAuditing(): Promise<void> {
    for (;;) {
      await this.#clock.sleep(AUDIT_EVERY_MS, this.#closing.signal);
      await this.#spareHeld();
      await this.#replaceLost();
    }
  }

  /** Storage prunes what no Package names, such as a fallback's archive, unless somebody goes on asking for it. */
  async #spareHeld(): Promise<void> {
    const outcomes = [...this.#imports.values()].map(({ outcome }) => outcome);
    const safe = new Set(outcomes.map((outcome) => (outcome instanceof Problem ? undefined : outcome?.id)));
    for (const { namespace, id } of [...this.#heldArchives()]) {
      if (safe.has(id)) continue;
      safe.add(id);
      // For an archive's own URL this is a HEAD. One that fails is sent again at the next audit.
      await this.#storage.importUrl({ namespace, url: archiveUrl(id) }, this.#closing.signal).catch(() => {});
    }
  }

  /** Storage without a lasting volume loses its copies when it moves. They are then made again. */
  async #replaceLost(): Promise<void> {
    const copied = [...this.#imports.values()].filter(copyOf);
    for (const [namespace, entries] of Map.groupBy(copied, ({ pkg }) => pkg.metadata.namespace)) {
      const stored = await this.#storage.list(namespace).catch(() => undefined);
      if (!stored) continue;
      const ids = new Set<string | undefined>(stored);
      for (const entry of entries) {
        if (!ids.has(copyOf(entry)) && !entry.cancel.signal.aborted) this.#start(entry.pkg, entry.outcome);
      }
    }
  }
}
