import { mkdir, readdir, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { errorCode, PlatformError } from '@isomer/service/errors';
import type { Entry, ZipFile } from 'yauzl';
import { type Contents, openZip, readContents, readEntry, unixMode } from './entries.ts';
import { quote, unsafe } from './errors.ts';
import { DEFAULT_LIMITS, LINK_STEPS_PER_ENTRY, type Limits, MAX_PATH_BYTES } from './limits.ts';
import { checkLinks } from './links.ts';

const PARALLEL_WRITES = 8;

/** Unpacks into `directory`, which must be empty or not yet exist. If that fails, the directory is left empty. */
export async function unpack(zipFile: string, directory: string, limits: Partial<Limits> = {}): Promise<void> {
  const { maxEntries = DEFAULT_LIMITS.maxEntries, maxBytes = DEFAULT_LIMITS.maxBytes } = limits;
  await mkdir(directory, { recursive: true });
  if ((await readdir(directory)).length > 0) {
    const hint = 'Unpack into a new folder.';
    throw new PlatformError('FOLDER_NOT_EMPTY', `${quote(directory)} already has files in it.`, { hint });
  }
  const zip = await openZip(zipFile);
  try {
    const contents = await readContents(zip, { maxEntries, maxBytes });
    await writeContents(zip, contents, directory);
    await checkLinks(directory, contents.links.keys(), maxEntries * LINK_STEPS_PER_ENTRY);
  } catch (error) {
    for (const name of await readdir(directory)) await rm(join(directory, name), { recursive: true, force: true });
    throw explain(error);
  } finally {
    zip.close();
  }
}

function explain(error: unknown): unknown {
  const code = errorCode(error);
  if (code === 'EEXIST') return unsafe('two of its names are the same to this disk, which ignores letter case');
  return code === 'ENAMETOOLONG' ? unsafe('one of its names is too long for this disk') : error;
}

/** Links come last, so nothing is ever written through one. */
async function writeContents(zip: ZipFile, { folders, files, links }: Contents, root: string): Promise<void> {
  for (const folder of folders) await mkdir(join(root, folder), { recursive: true });
  await inParallel([...files], ([name, entry]) => {
    const mode = unixMode(entry) & 0o111 ? 0o755 : 0o644;
    return writeFile(join(root, name), readEntry(zip, name, entry), { mode, flag: 'wx' });
  });
  for (const [name, entry] of links) await symlink(await readTarget(zip, name, entry), join(root, name));
}

async function readTarget(zip: ZipFile, name: string, entry: Entry): Promise<string> {
  const target = entry.uncompressedSize <= MAX_PATH_BYTES ? await text(readEntry(zip, name, entry)) : '';
  if (target === '' || target.includes('\0')) throw unsafe(`the link ${quote(name)} has no usable target`);
  return target;
}

/** Settles only when no task is running, so that cleaning up after a failure cannot race with a write. */
async function inParallel<T>(tasks: T[], run: (task: T) => Promise<void>): Promise<void> {
  const failures: unknown[] = [];
  const work = async () => {
    for (let task = tasks.pop(); task && failures.length === 0; task = tasks.pop()) {
      await run(task).catch((error: unknown) => failures.push(error));
    }
  };
  await Promise.all(Array.from({ length: PARALLEL_WRITES }, work));
  if (failures.length > 0) throw failures[0];
}
