// A package's archive, opened for reading. Nothing is unpacked to the disk, and nothing is kept between requests.
import { createReadStream } from 'node:fs';
import { mkdtemp, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Package, Stored } from '@isomer/api';
import { browse, isZip, type OpenArchive } from '@isomer/archive';
import type { Platform } from '@isomer/platform-client';
import { storageOf } from '@isomer/platform-client/services';
import { refreshKeyOf } from '@isomer/protocol/storage';
import type { ArchiveKind } from '../contract/index.ts';
import { refuse } from '../http/failures.ts';

const MAX_ARCHIVE_MIB = 128;
const DOWNLOAD_MS = 60_000;

export interface ArchiveRequest {
  pkg: Stored<Package>;
  kind: ArchiveKind;
  /** What to call the code if it is one file, and no zip. */
  loneName: string;
  signal: AbortSignal;
}

async function download(platform: Platform, { pkg, kind, signal }: ArchiveRequest, file: string): Promise<void> {
  const { namespace } = platform;
  const { literal, url, checksum, oci } = pkg.spec[kind] ?? {};
  const what = `The ${kind} archive of package "${pkg.metadata.name}"`;
  if (oci) throw refuse('NO_CODE', `${what} is the image ${oci.image}.`);
  if (literal) return writeFile(file, literal, 'base64');
  if (!url) throw refuse('NO_CODE', `${what} does not exist.`);
  const storage = await storageOf(platform, AbortSignal.any([signal, AbortSignal.timeout(DOWNLOAD_MS)]));
  // With the executor's key, storage gives the copy that runs, whatever the URL holds by now.
  const request = { url, sha256: checksum?.sum || undefined, refreshKey: refreshKeyOf(pkg), namespace };
  const { id, size } = await storage.importUrl(request);
  if (size > MAX_ARCHIVE_MIB * 2 ** 20) {
    const command = `isomer pkg ${kind === 'source' ? 'getsrc' : 'getdeploy'} ${pkg.metadata.name} -n ${namespace}`;
    throw refuse('NO_CODE', `${what} is larger than ${MAX_ARCHIVE_MIB} MiB.`, `Download it with \`${command}\`.`);
  }
  await storage.download(id, file, { namespace });
}

export async function withArchive<T>(
  platform: Platform,
  request: ArchiveRequest,
  use: (archive: Pick<OpenArchive, 'sizes' | 'read'>) => T | Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'isomer-console-'));
  try {
    const file = join(folder, 'archive');
    await download(platform, request, file);
    if (!(await isZip(file))) {
      return await use({
        sizes: new Map([[request.loneName, (await stat(file)).size]]),
        read: () => createReadStream(file),
      });
    }
    using archive = await browse(file);
    return await use(archive);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
