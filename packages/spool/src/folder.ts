/**
 * A spool's files. Several processes may use one folder without a lock: a name is used once, a file gets its name only
 * when it is whole, it never changes, and whoever has delivered it deletes it. At worst a batch is sent twice.
 */
import { randomBytes } from 'node:crypto';
import { mkdir, open, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describeError, errorCode, PlatformError } from '@isomer/service';

export const BLOCK_BYTES = 4096;
export const MAX_SET_ASIDE_FILES = 1000;
const MAX_SET_ASIDE_BYTES = 64 * 2 ** 20;

const SET_ASIDE = 'set-aside';
const UNFINISHED = '.part';
const FILE_NAME = /^(\d{14})-\d+-[0-9a-f]+-(\d+)-(\d+)\.usage$/;

/** A file's name says all this, so a long backlog is listed without opening it. Names sort by age. */
export interface FileFacts {
  name: string;
  /** Of its oldest batch. */
  sealedAt: number;
  batches: number;
  bytes: number;
}

function factsIn(name: string): FileFacts | undefined {
  const [, sealedAt, batches, bytes] = FILE_NAME.exec(name) ?? [];
  return bytes ? { name, sealedAt: Number(sealedAt), batches: Number(batches), bytes: Number(bytes) } : undefined;
}

const padded = (value: number, digits: number) => String(value).padStart(digits, '0');

async function flush(path: string, flags: 'r' | 'w', content?: Buffer): Promise<void> {
  const file = await open(path, flags, 0o600);
  try {
    if (content) await file.writeFile(content);
    await file.sync();
  } finally {
    await file.close();
  }
}

export class Folder {
  readonly path: string;
  readonly setAsidePath: string;
  #serial = 0;
  #unfinished = new Set<string>();
  #pruning: Promise<unknown> = Promise.resolve();

  constructor(path: string) {
    this.path = path;
    this.setAsidePath = join(path, SET_ASIDE);
  }

  /** A full disk is no reason not to start, since shipping what is there is what empties it. */
  async prepare(): Promise<{ hasRoom: boolean }> {
    try {
      await this.probe();
      return { hasRoom: true };
    } catch (cause) {
      if (['ENOSPC', 'EDQUOT'].includes(errorCode(cause) ?? '')) return { hasRoom: false };
      throw new PlatformError('SPOOL_UNWRITABLE', `Cannot keep usage in ${this.path}: ${describeError(cause)}.`, {
        hint: 'Set SPOOL_DIRECTORY to a folder that this user may write, or mount a volume there.',
        cause,
      });
    }
  }

  /** Rejects unless the disk takes a file. */
  async probe(): Promise<void> {
    const path = join(this.path, 'probe');
    await mkdir(this.path, { recursive: true, mode: 0o700 });
    await flush(path, 'w', Buffer.alloc(BLOCK_BYTES)).finally(() => rm(path, { force: true }));
  }

  newFile({ sealedAt, batches, bytes }: Omit<FileFacts, 'name'>): FileFacts {
    const unique = `${padded(++this.#serial, 10)}-${randomBytes(8).toString('hex')}`;
    return { name: `${padded(sealedAt, 14)}-${unique}-${batches}-${bytes}.usage`, sealedAt, batches, bytes };
  }

  /** Resolves once the file would outlast a power cut. */
  async write(name: string, content: Buffer): Promise<void> {
    const path = join(this.path, name);
    try {
      await flush(path + UNFINISHED, 'w', content);
      await rename(path + UNFINISHED, path);
    } catch (error) {
      await rm(path + UNFINISHED, { force: true }).catch(() => {});
      throw error;
    }
    await flush(this.path, 'r');
  }

  read(name: string): Promise<Buffer> {
    return readFile(join(this.path, name));
  }

  remove(name: string): Promise<void> {
    return rm(join(this.path, name), { force: true });
  }

  /** Oldest first. A file that was unfinished at the previous listing too has lost its writer, and is taken as it is. */
  async list(): Promise<FileFacts[]> {
    const names = (await readdir(this.path)).sort();
    const files = names.flatMap((name) => factsIn(name) ?? []);
    const unfinished = names.filter((name) => name.endsWith(UNFINISHED));
    for (const name of unfinished) {
      const facts = this.#unfinished.has(name) && factsIn(name.slice(0, -UNFINISHED.length));
      if (!facts) continue;
      // Under a new name, so that a writer which was only slow fails, writes again, and keeps that file.
      const file = this.newFile(facts);
      await rename(join(this.path, name), join(this.path, file.name)).then(
        () => files.push(file),
        () => {},
      );
    }
    this.#unfinished = new Set(unfinished);
    return files;
  }

  /** Keeps `content` under `name` or, without it, moves that file. Returns how many older ones made way. */
  async setAside(name: string, content?: Buffer): Promise<number> {
    const path = join(this.setAsidePath, name);
    await mkdir(this.setAsidePath, { recursive: true, mode: 0o700 });
    await (content ? writeFile(path, content, { mode: 0o600, flush: true }) : rename(join(this.path, name), path));
    const pruned = this.#pruning.then(() => this.#prune());
    this.#pruning = pruned.catch(() => {});
    return pruned;
  }

  async #prune(): Promise<number> {
    const newestFirst = (await readdir(this.setAsidePath)).sort().reverse();
    let [bytes, removed] = [0, 0];
    for (const [index, name] of newestFirst.entries()) {
      const path = join(this.setAsidePath, name);
      bytes += factsIn(name)?.bytes ?? (await stat(path)).size;
      if (index < MAX_SET_ASIDE_FILES && bytes <= MAX_SET_ASIDE_BYTES) continue;
      await rm(path, { force: true, recursive: true });
      removed++;
    }
    return removed;
  }
}
