import { randomUUID } from 'node:crypto';
import type { AddressPolicy, Lookups } from '@isomer/address-policy';
import { archiveNotFound, type ImportRequest, verifyChecksum } from '@isomer/protocol/storage';
import { type Clock, describeError, errorCode, PlatformError } from '@isomer/service';
import { mayRead } from '../access.ts';
import type { ArchiveRecord } from '../backends/backend.ts';
import type { Store } from '../backends/store.ts';
import { bounded } from '../bounded.ts';
import { busy, isDiskFull, tooLarge } from '../failures.ts';
import { importId, pinOf } from '../ids.ts';
import type { ImagePuller } from '../images/puller.ts';
import type { Intake } from '../intake.ts';
import { guardedAgent } from './guard.ts';
import { type Connection, displayUrl, download } from './origin.ts';

export interface ImporterOptions {
  store: Store;
  intake: Intake;
  images: ImagePuller;
  /** Asked for each download, as the platform's pods come and go. */
  addressPolicy(signal: AbortSignal, namespace: string): Promise<AddressPolicy>;
  lookups: Lookups;
  clock: Clock;
  maxBytes: number;
  timeoutSeconds: number;
  /** Downloads at one time. One namespace may have half. */
  maxImports: number;
}

function fetchFailed(request: ImportRequest, cause: unknown): unknown {
  if (cause instanceof PlatformError || isDiskFull(cause)) return cause;
  const [action, what] =
    'url' in request ? [`download ${displayUrl(request.url)}`, 'URL'] : [`pull ${request.oci.image}`, 'image'];
  const hint = `Check that the ${what} is right, and that the platform can reach it.`;
  // The full text of a TLS error is a line of OpenSSL's source.
  const reason = errorCode(cause)?.startsWith('ERR_SSL') ? `TLS failed (${errorCode(cause)})` : describeError(cause);
  return new PlatformError('FETCH_FAILED', `Cannot ${action}: ${reason}.`, { hint, cause });
}

/**
 * Copies users' URLs and images into the backend, each once. A download goes on when its callers hang up: they will
 * ask again.
 */
export class Importer {
  readonly #options: ImporterOptions;
  readonly #pending = new Map<string, Promise<ArchiveRecord>>();
  readonly #stopping = new AbortController();
  readonly #downloads = new Set<ImportRequest>();

  constructor(options: ImporterOptions) {
    this.#options = options;
  }

  import(request: ImportRequest): Promise<ArchiveRecord> {
    // Someone who has just corrected a login must not share the failure of the old one.
    const key = JSON.stringify([importId(request), 'oci' in request && request.oci.logins]);
    const pending = this.#pending.get(key) ?? this.#findOrDownload(request).finally(() => this.#pending.delete(key));
    this.#pending.set(key, pending);
    return pending;
  }

  async stop(): Promise<void> {
    this.#stopping.abort(busy('Storage is shutting down.'));
    await Promise.allSettled(this.#pending.values());
  }

  async #findOrDownload(request: ImportRequest): Promise<ArchiveRecord> {
    // With nothing to say which version of the file is meant, no earlier copy will do.
    const id = importId(pinOf(request) || request.refreshKey ? request : { ...request, refreshKey: randomUUID() });
    const known = (await this.#inOwnBucket(request)) ?? (await this.#options.store.backend.find(id));
    return known ?? this.#download(id, request);
  }

  async #inOwnBucket(request: ImportRequest): Promise<ArchiveRecord | undefined> {
    if (!('url' in request)) return undefined;
    const { store } = this.#options;
    const id = store.idInUrl(request.url);
    const record = id && (await store.archives.find(id));
    if (!record) return undefined;
    if (!mayRead(request, record)) throw archiveNotFound(id, request.namespace);
    verifyChecksum('the uploaded archive', record.sha256, request.sha256);
    return record;
  }

  #checkRoom(namespace: string): void {
    const { maxImports } = this.#options;
    if (this.#downloads.size >= maxImports) throw busy(`Storage is already downloading ${maxImports} archives.`);
    const own = [...this.#downloads].filter((request) => request.namespace === namespace).length;
    if (own >= maxImports / 2) throw busy(`Storage is already downloading ${own} archives for this namespace.`);
  }

  async #download(id: string, request: ImportRequest): Promise<ArchiveRecord> {
    const { intake, clock, maxBytes, timeoutSeconds } = this.#options;
    this.#checkRoom(request.namespace);
    const deadline = new AbortController();
    const cancelDeadline = clock.after(timeoutSeconds * 1000, () => {
      deadline.abort(new Error(`it took more than ${timeoutSeconds} s`));
    });
    this.#downloads.add(request);
    try {
      const source = this.#fetch(request, AbortSignal.any([deadline.signal, this.#stopping.signal]));
      const content = bounded(source, maxBytes, () => tooLarge(maxBytes));
      return await intake.put(id, content, ({ sha256 }) => {
        if ('url' in request) verifyChecksum(displayUrl(request.url), sha256, request.sha256);
      });
    } finally {
      this.#downloads.delete(request);
      cancelDeadline();
    }
  }

  /** Every connection, to redirects and token servers too, is made by the one agent here. */
  async *#fetch(request: ImportRequest, signal: AbortSignal): AsyncGenerator<Uint8Array> {
    const { addressPolicy, lookups, images, maxBytes } = this.#options;
    const policy = await addressPolicy(signal, request.namespace).catch((cause: unknown) => {
      throw busy(
        `Storage fetches nothing until it knows the platform's own addresses (${describeError(cause)}).`,
        cause,
      );
    });
    const connection: Connection = { dispatcher: guardedAgent(policy, lookups.resolverFor(request.namespace)), signal };
    try {
      yield* 'url' in request ? download(request.url, maxBytes, connection) : images.zip(request, connection);
    } catch (error) {
      throw fetchFailed(request, signal.aborted ? signal.reason : error);
    } finally {
      await connection.dispatcher.destroy();
    }
  }
}
