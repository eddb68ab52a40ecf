import { readContents, readEntry } from './entries.ts';
import { DEFAULT_LIMITS } from './limits.ts';
import { openZip } from './unpack.ts';

export interface OpenArchive extends Disposable {
  /** The size of each regular file, by its path. */
  sizes: ReadonlyMap<string, number>;
  /** No bytes if there is no such file. It is unpacked only as far as it is read. */
  read(path: string): AsyncIterable<Buffer> | Iterable<Buffer>;
}

/** Checks the table of contents as `unpack` does, and writes nothing. */
export async function browse(zipFile: string): Promise<OpenArchive> {
  const zip = await openZip(zipFile);
  try {
    const { files } = await readContents(zip, DEFAULT_LIMITS);
    return {
      sizes: new Map([...files].map(([path, entry]) => [path, entry.uncompressedSize])),
      read(path) {
        const entry = files.get(path);
        return entry ? readEntry(zip, path, entry) : [];
      },
      [Symbol.dispose]: () => zip.close(),
    };
  } catch (error) {
    zip.close();
    throw error;
  }
}
