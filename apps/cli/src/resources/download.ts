import { createReadStream, createWriteStream } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Package } from '@isomer/api';
import { storageOf } from '@isomer/platform-client/services';
import { describeError, PlatformError } from '@isomer/service/errors';
import { withScratchFile } from '../input/scratch.ts';
import type { Target } from '../target/target.ts';

export async function saveAs(file: string, bytes: Readable): Promise<void> {
  try {
    await pipeline(bytes, createWriteStream(file));
  } catch (cause) {
    const hint = 'Give --output a file in a folder that you can write to.';
    throw new PlatformError('UNWRITABLE', `Cannot write ${file} (${describeError(cause)}).`, { hint, cause });
  }
}

/** Writes one of a package's archives to a file, or else to standard output. */
export async function download(target: Target, pkg: Package, part: 'source' | 'deployment', file?: string) {
  const { namespace, terminal } = target;
  const { literal, url, checksum, oci } = pkg.spec[part] ?? {};
  const deliver = (bytes: Readable) => (file ? saveAs(file, bytes) : terminal.copy(bytes));
  if (literal) return deliver(Readable.from([Buffer.from(literal, 'base64')]));
  if (!url) {
    const hint = oci ? `Its code is in the image ${oci.image}.` : 'See what it has with `isomer pkg info`.';
    throw new PlatformError('NO_ARCHIVE', `Package "${pkg.metadata.name}" has no ${part} archive.`, { hint });
  }
  const storage = await storageOf(target);
  const { id } = await storage.importUrl({ url, sha256: checksum?.sum || undefined, namespace });
  await withScratchFile(async (scratch) => {
    await storage.download(id, scratch, { namespace });
    await deliver(createReadStream(scratch));
  });
}
