import { createHash } from 'node:crypto';
import { SHARED } from '../ids.ts';
import type { ArchiveRecord, Archives, Blob, Blobs, ListedArchive } from './backend.ts';

const TENANTS = '_tenant_';
const KEY = /^(?:_tenant_\/([a-z0-9-]{1,63})\/)?[a-f0-9]{8}(?:-[a-f0-9]{4}){3}-[a-f0-9]{12}$/;
const MAX_CHECKSUMS = 50_000;

/**
 * What Fission's storagesvc left on the volume or in the bucket, under the ids that its Packages hold: a prefix, then
 * `<uuid>` or `_tenant_/<namespace>/<uuid>`. It kept no checksums, so each is worked out at first use.
 */
export class FissionArchives implements Archives {
  readonly #blobs: Blobs;
  readonly #idPrefix: string;
  readonly #checksums = new Map<string, Promise<string | undefined>>();

  constructor(blobs: Blobs, idPrefix: string) {
    this.#blobs = blobs;
    this.#idPrefix = idPrefix;
  }

  async find(id: string): Promise<ArchiveRecord | undefined> {
    const blob = await this.#head(id);
    const sha256 = blob && (await this.#checksumOf(blob));
    return blob && sha256 ? { ...this.#describe(blob), sha256 } : undefined;
  }

  async open(id: string) {
    const record = await this.find(id);
    const found = record && (await this.#blobs.read(id.slice(this.#idPrefix.length)));
    return found && { record, content: found.content };
  }

  async list(owner?: string): Promise<ListedArchive[]> {
    const blobs = await this.#blobs.list(owner === undefined || owner === SHARED ? '' : `${TENANTS}/${owner}/`);
    const archives = blobs.filter(({ key }) => KEY.test(key)).map((blob) => this.#describe(blob));
    return archives.filter((archive) => owner === undefined || archive.owner === owner);
  }

  async remove(id: string): Promise<boolean> {
    const blob = await this.#head(id);
    if (blob) await this.#blobs.remove(blob.key);
    return blob !== undefined;
  }

  async #head(id: string): Promise<Blob | undefined> {
    const key = id.slice(this.#idPrefix.length);
    return id.startsWith(this.#idPrefix) && KEY.test(key) ? this.#blobs.head(key) : undefined;
  }

  #describe({ key, size, storedAt }: Blob): ListedArchive {
    return { id: this.#idPrefix + key, owner: KEY.exec(key)?.[1] ?? SHARED, size, storedAt };
  }

  #checksumOf({ key, size, storedAt }: Blob): Promise<string | undefined> {
    const version = `${key} ${size} ${storedAt}`;
    const known = this.#checksums.get(version);
    if (known) return known;
    if (this.#checksums.size >= MAX_CHECKSUMS) this.#checksums.clear();
    const started = this.#hash(key);
    this.#checksums.set(version, started);
    started.catch(() => this.#checksums.delete(version));
    return started;
  }

  async #hash(key: string): Promise<string | undefined> {
    const found = await this.#blobs.read(key);
    if (!found) return undefined;
    const digest = createHash('sha256');
    for await (const chunk of found.content) digest.update(chunk);
    return digest.digest('hex');
  }
}
