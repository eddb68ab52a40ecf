import { mkdir, open, readdir, rename, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { type Clock, errorCode } from '@isomer/service';
import { isId, ownerOf } from '../ids.ts';
import type { Accept, ArchiveRecord, Backend } from './backend.ts';
import { sync, unlessMissing, writeMeasured } from './files.ts';
import type { Scratch } from './scratch.ts';

const SHA256 = /^[a-f0-9]{64}$/;
/** Release 0.1 kept an archive in `<id>.<sha256>`. */
const FLAT_NAME = /^([a-z0-9-]+)\.([a-f0-9]{64})$/;

const setTime = (path: string, time: number) => utimes(path, new Date(time), new Date(time));
const namesIn = async (folder: string) => (await unlessMissing(readdir(folder))) ?? [];

/**
 * Keeps each archive in `<root>/<id>/<sha256>`. One rename of that folder commits the bytes with their checksum, and
 * fails if the id is taken. The file's time is when it was stored; the folder's, when it was last used.
 */
export class FolderBackend implements Backend {
  readonly #root: string;
  readonly #scratch: Scratch;
  readonly #clock: Clock;

  private constructor(root: string, scratch: Scratch, clock: Clock) {
    this.#root = root;
    this.#scratch = scratch;
    this.#clock = clock;
  }

  /** `scratch` must be on the same file system. */
  static async open(root: string, scratch: Scratch, clock: Clock): Promise<FolderBackend> {
    const backend = new FolderBackend(root, scratch, clock);
    for (const owner of await backend.#owners()) await backend.#moveFlatFiles(owner);
    return backend;
  }

  put(id: string, content: AsyncIterable<Uint8Array>, accept: Accept): Promise<ArchiveRecord> {
    return this.#scratch.withPath(async (staging) => {
      await mkdir(staging, { recursive: true, mode: 0o700 });
      const measured = await writeMeasured(join(staging, 'content'), content);
      const record = { id, owner: ownerOf(id), ...measured, storedAt: this.#clock.now() };
      accept(record);
      const file = join(staging, record.sha256);
      await rename(join(staging, 'content'), file);
      await Promise.all([file, staging].map((path) => setTime(path, record.storedAt).then(() => sync(path))));
      const parent = join(this.#root, record.owner);
      await mkdir(parent, { recursive: true, mode: 0o700 });
      const stored = await this.#commit(staging, record);
      await Promise.all([sync(parent), sync(this.#root)]);
      return stored;
    });
  }

  async find(id: string): Promise<ArchiveRecord | undefined> {
    if (!isId(id)) return undefined;
    const sha256 = (await namesIn(join(this.#root, id))).find((name) => SHA256.test(name));
    const stats = sha256 && (await unlessMissing(stat(join(this.#root, id, sha256))));
    return stats ? { id, owner: ownerOf(id), sha256, size: stats.size, storedAt: stats.mtimeMs } : undefined;
  }

  async open(id: string) {
    const record = await this.find(id);
    const file = record && (await unlessMissing(open(join(this.#root, id, record.sha256))));
    return file && { record, content: file.createReadStream() };
  }

  async list(owner?: string): Promise<ArchiveRecord[]> {
    const records: ArchiveRecord[] = [];
    for (const folder of await this.#owners()) {
      if (owner !== undefined && folder !== owner) continue;
      for (const name of await namesIn(join(this.#root, folder))) {
        const record = await this.find(`${folder}/${name}`);
        if (record) records.push(record);
      }
    }
    return records;
  }

  async remove(id: string): Promise<boolean> {
    if (!isId(id)) return false;
    // In one step, so that a rival `put` never lands in a folder that is being emptied.
    const moved = await this.#scratch.withPath((bin) => unlessMissing(rename(join(this.#root, id), bin).then(() => 1)));
    return moved !== undefined;
  }

  async markUsed(id: string, time: number): Promise<void> {
    if (isId(id)) await unlessMissing(setTime(join(this.#root, id), time));
  }

  async lastUsed(id: string): Promise<number> {
    return (isId(id) && (await unlessMissing(stat(join(this.#root, id))))?.mtimeMs) || 0;
  }

  async #commit(staging: string, record: ArchiveRecord): Promise<ArchiveRecord> {
    try {
      await rename(staging, join(this.#root, record.id));
      return record;
    } catch (error) {
      const first = ['ENOTEMPTY', 'EEXIST'].includes(errorCode(error) ?? '') && (await this.find(record.id));
      if (!first) throw error;
      return first;
    }
  }

  /** Leaves out the scratch folder, and a volume's `lost+found`, which only root may read. */
  async #owners(): Promise<string[]> {
    return (await namesIn(this.#root)).filter((name) => isId(`${name}/a`));
  }

  async #moveFlatFiles(owner: string): Promise<void> {
    for (const file of await namesIn(join(this.#root, owner))) {
      const [, name, sha256] = FLAT_NAME.exec(file) ?? [];
      if (!name || !sha256) continue;
      await mkdir(join(this.#root, owner, name), { recursive: true, mode: 0o700 });
      await unlessMissing(rename(join(this.#root, owner, file), join(this.#root, owner, name, sha256)));
    }
  }
}
