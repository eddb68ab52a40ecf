import { createReadStream, createWriteStream } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Package } from '@isomer/api';
import { storageOf } from '@isomer/platform-client/services';
import { describeError, PlatformError } from '@isomer/service/errors';
import { withScratchFile } from '../input/scratch.ts';
import type { Target } from '../target/target.ts';

async function deliver({ terminal }: Target, bytes: Readable, file: string | undefined): Promise<void> {
  if (!file) return terminal.copy(bytes);
  try {
    await pipeline(bytes, createWriteStream(file));
  } catch (cause) {
    const hint = 'Give --output a file in a folder that you can write to.';
    throw new PlatformError('UNWRITABLE', `Cannot write ${file} (${describeError(cause)}).`, { hint, cause });
  }
}

/** Writes a stored archive to a file, or else to standard output. */
export async function downloadArchive(target: Target, id: string, file: string | undefined): Promise<void> {
  const storage = await storageOf(target);
  await withScratchFile(async (scratch) => {
    await storage.download(id, scratch, { namespace: target.namespace });
    await deliver(target, createReadStream(scratch), file);
  });
}

/** The same for one of a package's archives, wherever it is kept. */
export async function download(target: Target, pkg: Package, part: 'source' | 'deployment', file?: string) {
  const { namespace } = target;
  const { literal, url, checksum, oci } = pkg.spec[part] ?? {};
  if (literal) return deliver(target, Readable.from([Buffer.from(literal, 'base64')]), file);
  if (!url) {
    const hint = oci ? `Its code is in the image ${oci.image}.` : 'See what it has with `isomer pkg info`.';
    throw new PlatformError('NO_ARCHIVE', `Package "${pkg.metadata.name}" has no ${part} archive.`, { hint });
  }
  const storage = await storageOf(target);
  const { id } = await storage.importUrl({ url, sha256: checksum?.sum || undefined, namespace });
  await downloadArchive(target, id, file);
}
