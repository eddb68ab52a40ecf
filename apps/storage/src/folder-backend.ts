import { createHash, randomUUID } from 'node:crypto';
import { mkdir, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { StoredArchive } from '@isomer/protocol/storage';
import { type Clock, describeError, errorCode, PlatformError } from '@isomer/service';
import type { ArchiveRecord, Backend } from './backend.ts';

/** No namespace has an underscore. */
const SCRATCH = '_partial';
const FILE_NAME = /^([a-z0-9-]+)\.([a-f0-9]{64})$/;

async function syncFolder(path: string): Promise<void> {
  const folder = await open(path, 'r');
  await folder.sync().finally(() => folder.close());
}

async function writeDurably(path: string, content: AsyncIterable<Uint8Array>, clock: Clock) {
  const file = await open(path, 'wx', 0o600);
  try {
    const digest = createHash('sha256');
    let size = 0;
    for await (const chunk of content) {
      digest.update(chunk);
      size += chunk.length;
      await file.appendFile(chunk);
    }
    const storedAt = clock.now();
    await file.utimes(new Date(storedAt), new Date(storedAt));
    await file.sync();
    return { sha256: digest.digest('hex'), size, storedAt };
  } finally {
    await file.close();
  }
}

/**
 * Keeps each archive in `<root>/<id>.<sha256>`. With the checksum in the name, one rename commits both. One process
 * at a time may use a folder.
 */
export class FolderBackend implements Backend {
  readonly type = 'local';
  /** Emptied at each start. */
  readonly scratch: string;
  readonly #root: string;
  readonly #clock: Clock;
  readonly #records = new Map<string, ArchiveRecord>();

  private constructor(root: string, clock: Clock) {
    this.#root = root;
    this.#clock = clock;
    this.scratch = join(root, SCRATCH);
  }

  static async open(root: string, clock: Clock): Promise<FolderBackend> {
    const backend = new FolderBackend(root, clock);
    try {
      await rm(backend.scratch, { recursive: true, force: true });
      await mkdir(backend.scratch, { recursive: true, mode: 0o700 });
      for (const entry of await readdir(root, { withFileTypes: true })) {
        // A volume of its own has this folder, which only root may read.
        if (entry.isDirectory() && entry.name !== 'lost+found') await backend.#load(entry.name);
      }
    } catch (cause) {
      const hint = 'Set STORAGE_DIRECTORY to a folder that this user can write to.';
      throw new PlatformError('STORAGE_UNUSABLE', `Cannot keep archives in ${root} (${describeError(cause)}).`, {
        hint,
        cause,
      });
    }
    return backend;
  }

  async put(id: string, content: AsyncIterable<Uint8Array>, accept: (archive: StoredArchive) => void) {
    const partial = join(this.scratch, randomUUID());
    try {
      const record = { id, ...(await writeDurably(partial, content, this.#clock)) };
      accept(record);
      const path = this.#pathOf(record);
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      await this.remove(id);
      await rename(partial, path);
      this.#records.set(id, record);
      await Promise.all([syncFolder(dirname(path)), syncFolder(this.#root)]);
      return record;
    } finally {
      await rm(partial, { force: true });
    }
  }

  find(id: string) {
    return this.#withFile(id, (path, record) => stat(path).then(() => record));
  }

  open(id: string) {
    return this.#withFile(id, async (path, record) => ({ record, content: (await open(path)).createReadStream() }));
  }

  async list() {
    return [...this.#records.values()];
  }

  async remove(id: string) {
    const removed = await this.#withFile(id, async (path) => {
      await rm(path);
      this.#records.delete(id);
      return true;
    });
    return removed ?? false;
  }

  usage() {
    return { archives: this.#records.size, bytes: this.#records.values().reduce((sum, { size }) => sum + size, 0) };
  }

  /** A caller's id is only ever a key into the records, never a part of a path. */
  async #withFile<T>(id: string, use: (path: string, record: ArchiveRecord) => Promise<T>): Promise<T | undefined> {
    const record = this.#records.get(id);
    try {
      return record && (await use(this.#pathOf(record), record));
    } catch (error) {
      if (errorCode(error) !== 'ENOENT') throw error;
      if (this.#records.get(id) === record) this.#records.delete(id);
      return undefined;
    }
  }

  #pathOf({ id, sha256 }: StoredArchive): string {
    return join(this.#root, `${id}.${sha256}`);
  }

  async #load(owner: string): Promise<void> {
    for (const file of await readdir(join(this.#root, owner))) {
      const [, name, sha256] = FILE_NAME.exec(file) ?? [];
      if (!name || !sha256) continue;
      const { size, mtimeMs } = await stat(join(this.#root, owner, file));
      const id = `${owner}/${name}`;
      this.#records.set(id, { id, sha256, size, storedAt: mtimeMs });
    }
  }
}
