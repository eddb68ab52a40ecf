import { open, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Blob, Blobs } from './backend.ts';
import { unlessMissing } from './files.ts';

/** The files below `root`, which need not exist. Keys are trusted to stay inside it. */
export function folderBlobs(root: string): Blobs {
  async function head(key: string): Promise<Blob | undefined> {
    const stats = await unlessMissing(stat(join(root, key)));
    return stats?.isFile() ? { key, size: stats.size, storedAt: stats.mtimeMs } : undefined;
  }
  return {
    head,
    async read(key) {
      const file = await unlessMissing(open(join(root, key)));
      return file && { content: file.createReadStream() };
    },
    async list(prefix) {
      const keys = (await unlessMissing(readdir(root, { recursive: true }))) ?? [];
      const blobs = await Promise.all(keys.filter((key) => key.startsWith(prefix)).map(head));
      return blobs.filter((blob) => blob !== undefined);
    },
    remove: (key) => rm(join(root, key), { force: true }),
  };
}
