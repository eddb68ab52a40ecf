import { createReadStream, createWriteStream, type ReadStream } from 'node:fs';
import { realpath, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { errorCode } from '@isomer/service/errors';
import { ZipFile } from 'yazl';
import { cannotPack } from './errors.ts';
import { type Item, listItems, type PackOptions, type Source } from './walk.ts';

const READ_PROBLEMS: Record<string, [problem: string, hint: string]> = {
  ENOENT: ['it does not exist', 'Check the path.'],
  EACCES: ['permission is denied', 'Change its permissions, or leave it out.'],
};

/**
 * Zips what is in `directory`. The same files always give the same bytes: entries are sorted, and have neither times
 * nor permissions beyond the executable bit. A link to something inside stays a link; one that leaves is followed.
 */
export function packDirectory(directory: string, options: PackOptions, outFile: string): Promise<void> {
  return pack([{ path: directory, name: '' }], options, outFile);
}

/** Like `packDirectory`, for files and folders from anywhere. */
export function packFiles(sources: readonly Source[], outFile: string, options: PackOptions = {}): Promise<void> {
  return pack(sources, options, outFile);
}

async function pack(sources: readonly Source[], options: PackOptions, outFile: string): Promise<void> {
  try {
    const output = join(await realpath(dirname(outFile)), basename(outFile));
    await writeZip(await listItems(sources, options, output), output);
  } catch (error) {
    const known = READ_PROBLEMS[errorCode(error) ?? ''];
    throw known ? cannotPack(String((error as NodeJS.ErrnoException).path), ...known, error) : error;
  }
}

async function writeZip(items: readonly Item[], output: string): Promise<void> {
  // A zip's own timestamps are in local time, so this is the same in every time zone.
  const fixedTime = { mtime: new Date(2000, 0, 1), forceDosTimestamp: true };
  const zip = new ZipFile();
  const bytes = zip.outputStream as Readable;
  let reading: ReadStream | undefined;
  const fail = (error: Error) => bytes.destroy(error);
  zip.on('error', fail);
  for (const item of items) {
    if (item.type === 'empty-folder') {
      zip.addEmptyDirectory(item.name, { ...fixedTime, mode: 0o040755 });
    } else if (item.type === 'link') {
      zip.addBuffer(Buffer.from(item.target), item.name, { ...fixedTime, mode: 0o120777, compress: false });
    } else {
      zip.addReadStreamLazy(item.name, { ...fixedTime, mode: item.executable ? 0o100755 : 0o100644 }, (give) => {
        reading = createReadStream(item.path).on('error', fail);
        give(null, reading);
      });
    }
  }
  zip.end();
  try {
    await pipeline(bytes, createWriteStream(output));
  } catch (error) {
    reading?.destroy();
    await rm(output, { force: true });
    throw error;
  }
}
