import { realpathSync, statSync } from 'node:fs';
import { chmod, copyFile, lstat, readdir, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { basename, join, sep } from 'node:path';
import { isZip, packDirectory, unpack } from '@isomer/archive';
import { JOIN_OUTPUT_NAME, type ResultRequest, SOURCE_NAME } from '@isomer/protocol/builder-pod';
import { errorCode, PlatformError } from '@isomer/service/errors';

export interface Folders {
  /** Shared with the builder. */
  packages: string;
  /** The fetcher's own. */
  state: string;
}

/** The builder may run as another user, and writes among the sources. A zip from Windows marks no file executable. */
async function openToAll(path: string, program: string): Promise<void> {
  const stats = await lstat(path);
  if (stats.isSymbolicLink()) return;
  await chmod(path, stats.mode & 0o100 || path === program ? 0o777 : 0o666);
  if (stats.isDirectory()) for (const name of await readdir(path)) await openToAll(join(path, name), program);
}

export async function placeSource(bytes: AsyncIterable<Uint8Array>, program: string, { packages, state }: Folders) {
  const [archive, source] = [join(state, 'source'), join(packages, SOURCE_NAME)];
  await writeFile(archive, bytes);
  await ((await isZip(archive)) ? unpack(archive, source) : copyFile(archive, source));
  await rm(archive);
  await openToAll(source, join(source, program));
  await writeFile(join(packages, JOIN_OUTPUT_NAME), '#!/bin/sh\nexec "$@" 2>&1\n', { mode: 0o755 });
}

/** Says whether each path may be part of the result, and throws once one may not. */
function inspector(volume: string, maxBytes: number): (path: string, name: string) => true {
  const counted = new Set<string>();
  let bytes = 0;
  return (path, name) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    // The packer judges a link that leads nowhere.
    if (!stats) return true;
    const real = realpathSync(path);
    // Beyond the volume are this container's files, and not those that the build saw.
    if (!real.startsWith(volume + sep)) {
      throw new PlatformError(
        'BUILD_FAILED',
        `${JSON.stringify(name)} of the result is a link that leaves ${volume}.`,
        {
          hint: 'Have the build command copy what it links to.',
        },
      );
    }
    if (stats.isFile() && !counted.has(real)) bytes += stats.size;
    counted.add(real);
    if (bytes <= maxBytes) return true;
    throw new PlatformError('BUILD_TOO_LARGE', `The result is over the limit of ${maxBytes / 2 ** 20} MiB.`, {
      hint: 'Leave out what the function does not need, or ask the operator to raise BUILD_MAX_MIB.',
    });
  };
}

/** Resolves to the file that is to be stored. */
export async function packResult(request: ResultRequest, { packages, state }: Folders): Promise<string> {
  const path = join(packages, basename(request.artifactFilename));
  const stats = await stat(path).catch((error: unknown) => {
    if (errorCode(error) !== 'ENOENT') throw error;
    throw new PlatformError('BUILD_FAILED', 'The build command succeeded, but left nothing at $DEPLOY_PKG.', {
      hint: 'Have it put its result there, as with: cp -r "$SRC_PKG" "$DEPLOY_PKG"',
    });
  });
  const inspect = inspector(await realpath(packages), request.maxBytes);
  inspect(path, '$DEPLOY_PKG');
  if (stats.isFile()) return path;
  const zip = join(state, 'result.zip');
  await packDirectory(path, { include: (name) => inspect(join(path, name), name) }, zip);
  return zip;
}
