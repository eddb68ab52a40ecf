// The files of one build: its source on the way in, and its result on the way out.
import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { chmod, lstat, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { isZip, packDirectory, unpack } from '@isomer/archive';
import type { StorageClient } from '@isomer/protocol/storage';
import { type Clock, errorCode, PlatformError } from '@isomer/service';
import type { BuildJob } from '../driver.ts';

/** Times the limit of the result: the source with what was installed into it, its copy, and temporary files. */
const WORKING_ROOM = 3;
const MEASURE_EVERY_MS = 2000;

function tooLarge(what: string, maxBytes: number): PlatformError {
  return new PlatformError('BUILD_TOO_LARGE', `${what} the limit of ${maxBytes / 2 ** 20} MiB.`, {
    hint: 'Leave out what the function does not need, or have BUILD_MAX_MIB raised.',
  });
}

/** A zip becomes a folder at `path`, and anything else a file. Resolves to whether it is a folder. */
export async function placeSource(job: BuildJob, storage: StorageClient, path: string): Promise<boolean> {
  const { source, pkg, signal, maxBytes } = job;
  const file = `${path}.download`;
  if ('literal' in source.content) await writeFile(file, source.content.literal, 'base64');
  else await storage.download(source.content.archiveId, file, { namespace: pkg.metadata.namespace, signal });
  if (!(await isZip(file))) return rename(file, path).then(() => false);
  await unpack(file, path, { maxBytes });
  await rm(file);
  return true;
}

/** A zip that was made on Windows says of no file that it is executable. */
export async function allowToRun(program: string, source: string): Promise<void> {
  const path = resolve(source, program);
  if (!program.includes('/') || !path.startsWith(`${source}/`)) return;
  if ((await lstat(path).catch(() => undefined))?.isFile()) await chmod(path, 0o755);
}

/** Gives the file to store: a zip of a folder, or the file that the build left. */
export async function packResult(path: string, maxBytes: number): Promise<string> {
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile() && !found?.isDirectory()) {
    throw new PlatformError('BUILD_FAILED', 'The command succeeded, but left nothing at $DEPLOY_PKG.', {
      hint: 'End the script with: cp -R "$SRC_PKG" "$DEPLOY_PKG"',
    });
  }
  let bytes = 0;
  const include = (name: string, isDirectory: boolean) => {
    if (!isDirectory) bytes += statSync(join(path, name), { throwIfNoEntry: false })?.size ?? 0;
    if (bytes > maxBytes) throw tooLarge('The result is over', maxBytes);
    return true;
  };
  if (found.isFile() && found.size > maxBytes) throw tooLarge('The result is over', maxBytes);
  if (found.isFile()) return path;
  await packDirectory(path, { include }, `${path}.zip`).catch((error: unknown) => {
    if (errorCode(error) !== 'CANNOT_PACK') throw error;
    throw new PlatformError('BUILD_FAILED', (error as Error).message.replace(`${path}/`, ''), {
      hint: 'Only the source is uploaded, so a dependency such as file:../shared has to be inside it.',
    });
  });
  return `${path}.zip`;
}

/** `du` complains of files that vanish under it, and still gives a total. */
function diskUsage(folder: string): Promise<number> {
  return new Promise((done) => execFile('du', ['-sk', folder], (_, text) => done(Number.parseInt(text, 10) * 1024)));
}

/** Resolves to the refusal once the folder has grown too large, and rejects when `signal` aborts. */
export async function overflowOf(folder: string, maxBytes: number, clock: Clock, signal: AbortSignal) {
  for (;;) {
    await clock.sleep(MEASURE_EVERY_MS, signal);
    if ((await diskUsage(folder)) > maxBytes * WORKING_ROOM)
      return tooLarge(`The build's files take over ${WORKING_ROOM} times`, maxBytes);
  }
}

/** Some tools, such as Go's, leave folders read-only. */
export async function removeFolder(folder: string): Promise<void> {
  const remove = () => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(() => new Promise((done) => execFile('chmod', ['-R', 'u+rwX', folder], done)).then(remove));
}
