import { createWriteStream } from 'node:fs';
import { realpath, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { errorCode } from '@isomer/service/errors';
import { cannotPack } from './errors.ts';
import { listItems, type PackOptions, type Source } from './walk.ts';
import { type ZipEntry, zipOf } from './zip.ts';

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

async function writeZip(entries: readonly ZipEntry[], output: string): Promise<void> {
  try {
    await pipeline(zipOf(entries), createWriteStream(output));
  } catch (error) {
    await rm(output, { force: true });
    throw error;
  }
}
