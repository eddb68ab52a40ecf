import { randomUUID } from 'node:crypto';
import { type ImportRequest, normalizeChecksum, verifyChecksum } from '@isomer/protocol/storage';
import type { Clock } from '@isomer/service';
import type { ArchiveRecord, Backend } from './backend.ts';
import { bounded } from './bounded.ts';
import { busy, tooLarge } from './failures.ts';
import { importId } from './ids.ts';
import { displayUrl, fetchFromOrigin } from './origin.ts';

export interface ImporterOptions {
  backend: Backend;
  clock: Clock;
  maxBytes: number;
  timeoutSeconds: number;
  /** Downloads at one time. */
  maxImports: number;
}

/** Copies users' URLs into the backend, each once. A download goes on when its callers hang up: they will ask again. */
export class Importer {
  readonly #options: ImporterOptions;
  readonly #pending = new Map<string, Promise<ArchiveRecord>>();
  readonly #stopping = new AbortController();
  #downloads = 0;

  constructor(options: ImporterOptions) {
    this.#options = options;
  }

  import(request: ImportRequest): Promise<ArchiveRecord> {
    const key = importId(request);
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
    const isPinned = normalizeChecksum(request.sha256) || request.refreshKey;
    const id = importId(isPinned ? request : { ...request, refreshKey: randomUUID() });
    return (await this.#options.backend.find(id)) ?? this.#download(id, request);
  }

  async #download(id: string, { url, sha256 }: ImportRequest): Promise<ArchiveRecord> {
    const { backend, clock, maxBytes, timeoutSeconds, maxImports } = this.#options;
    if (this.#downloads >= maxImports) throw busy(`Storage is already downloading ${maxImports} archives.`);
    const deadline = new AbortController();
    const cancelDeadline = clock.after(timeoutSeconds * 1000, () => {
      deadline.abort(new Error(`it took more than ${timeoutSeconds} s`));
    });
    this.#downloads++;
    try {
      const source = fetchFromOrigin(url, maxBytes, AbortSignal.any([deadline.signal, this.#stopping.signal]));
      const content = bounded(source, maxBytes, () => tooLarge(maxBytes));
      return await backend.put(id, content, (archive) => verifyChecksum(displayUrl(url), archive.sha256, sha256));
    } finally {
      this.#downloads--;
      cancelDeadline();
    }
  }
}
