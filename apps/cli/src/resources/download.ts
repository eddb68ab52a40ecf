import { createReadStream, createWriteStream } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Package } from '@isomer/api';
import { PlatformError } from '@isomer/service/errors';
import { withScratchFile } from '../input/files.ts';
import { storageOf } from '../target/services.ts';
import type { Target } from '../target/target.ts';

/** Writes one of a package's archives to a file, or else to standard output. */
export async function download(target: Target, pkg: Package, part: 'source' | 'deployment', file?: string) {
  const { namespace, terminal } = target;
  const { literal, url, checksum, oci } = pkg.spec[part] ?? {};
  const deliver = (bytes: Readable) => (file ? pipeline(bytes, createWriteStream(file)) : terminal.copy(bytes));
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
