import { createHash } from 'node:crypto';
import { isId, ownerOf } from '../ids.ts';
import type { Accept, ArchiveRecord, Backend, ListedArchive } from './backend.ts';
import type { Bucket, BucketObject } from './bucket.ts';
import { writeMeasured } from './files.ts';
import type { Scratch } from './scratch.ts';

const ARCHIVES = 'isomer/archives/';
const USES = 'isomer/uses/';

function recordOf(id: string, { size, storedAt, metadata: { sha256 } }: BucketObject): ArchiveRecord {
  if (!sha256)
    throw new Error(`The object of archive ${id} has no "sha256" metadata. Copy objects with their metadata.`);
  return { id, owner: ownerOf(id), size, storedAt, sha256 };
}

/**
 * Keeps each archive in one object, with its checksum as metadata. That must be known before the first byte is sent,
 * so an archive passes through a file on its way in. On its way out it touches no disk.
 */
export class S3Backend implements Backend {
  readonly #bucket: Bucket;
  readonly #scratch: Scratch;

  constructor(bucket: Bucket, scratch: Scratch) {
    this.#bucket = bucket;
    this.#scratch = scratch;
  }

  put(id: string, content: AsyncIterable<Uint8Array>, accept: Accept): Promise<ArchiveRecord> {
    const md5 = createHash('md5');
    async function* hashed() {
      for await (const chunk of content) {
        md5.update(chunk);
        yield chunk;
      }
    }
    return this.#scratch.withPath(async (path) => {
      const { sha256, size } = await writeMeasured(path, hashed());
      accept({ id, sha256, size });
      await this.#bucket.create(ARCHIVES + id, { path, size, md5: md5.digest('base64') }, { sha256 });
      const stored = await this.find(id);
      if (!stored) throw new Error(`The bucket accepted archive ${id}, and does not have it.`);
      return stored;
    });
  }

  async find(id: string): Promise<ArchiveRecord | undefined> {
    const found = isId(id) ? await this.#bucket.head(ARCHIVES + id) : undefined;
    return found && recordOf(id, found);
  }

  async open(id: string) {
    const found = isId(id) ? await this.#bucket.read(ARCHIVES + id) : undefined;
    if (!found?.metadata.sha256) found?.content.destroy();
    return found && { record: recordOf(id, found), content: found.content };
  }

  async list(owner?: string): Promise<ListedArchive[]> {
    const blobs = await this.#bucket.list(owner === undefined ? ARCHIVES : `${ARCHIVES}${owner}/`);
    return blobs.flatMap(({ key, size, storedAt }) => {
      const id = key.slice(ARCHIVES.length);
      return isId(id) ? [{ id, owner: ownerOf(id), size, storedAt }] : [];
    });
  }

  async remove(id: string): Promise<boolean> {
    // S3 answers a delete the same way whether or not the object existed.
    if (!isId(id) || !(await this.#bucket.head(ARCHIVES + id))) return false;
    await this.#bucket.remove(USES + id);
    await this.#bucket.remove(ARCHIVES + id);
    return true;
  }

  async markUsed(id: string, time: number): Promise<void> {
    // The check keeps out the ids of Fission's archives, some of which look like ours.
    if (!isId(id) || !(await this.#bucket.head(ARCHIVES + id))) return;
    await this.#bucket.note(USES + id, { time: String(time) });
  }

  async lastUsed(id: string): Promise<number> {
    return (isId(id) && Number((await this.#bucket.head(USES + id))?.metadata.time)) || 0;
  }
}
