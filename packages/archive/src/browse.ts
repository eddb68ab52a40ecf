import { text } from 'node:stream/consumers';
import { openZip, readContents, readEntry } from './entries.ts';
import { quote, tooLarge } from './errors.ts';
import { DEFAULT_LIMITS } from './limits.ts';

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

/** Checks the table of contents as `unpack` does, and reads one file, which is empty if it is missing. Writes nothing. */
export async function peek(
  zipFile: string,
  name: string,
  maxBytes: number,
): Promise<{ text: string; names: string[]; has(path: string): boolean }> {
  const zip = await openZip(zipFile);
  try {
    const { folders, files, links } = await readContents(zip, DEFAULT_LIMITS);
    const entry = files.get(name);
    if (entry && entry.uncompressedSize > maxBytes) throw tooLarge(`${quote(name)} has more than ${maxBytes} bytes`);
    return {
      text: entry ? await text(readEntry(zip, name, entry)) : '',
      names: [...files.keys()],
      has: (path) => folders.has(path) || files.has(path) || links.has(path),
    };
  } finally {
    zip.close();
  }
}
