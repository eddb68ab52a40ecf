import { open, rm } from 'node:fs/promises';
import { DEFAULT_LIMITS } from '@isomer/archive';
import { parseImageReference } from '@isomer/protocol/image-reference';
import type { ImageImport } from '@isomer/protocol/storage';
import type { Scratch } from '../backends/scratch.ts';
import { badRequest, tooLarge } from '../failures.ts';
import type { Connection } from '../imports/origin.ts';
import { Slots } from '../slots.ts';
import { Flattener } from './flattener.ts';
import { layersOf } from './manifest.ts';
import { Registry } from './registry.ts';

export interface ImagePullerOptions {
  scratch: Scratch;
  /** Of the layers together, as the registry keeps them. */
  maxBytes: number;
  insecureRegistries: readonly string[];
}

/** Each holds an unpacked image on disk, and its names in memory. One namespace's slow registry must not stop all. */
const UNPACKING_AT_ONCE = { total: 6, perKey: 2 };
const UNPACKED_PER_PACKED_BYTE = 8;

/** Pulls images, and gives their files as a zip, so that nothing else in the platform needs to know of images. */
export class ImagePuller {
  readonly #options: ImagePullerOptions;
  readonly #slots = new Slots(UNPACKING_AT_ONCE);

  constructor(options: ImagePullerOptions) {
    this.#options = options;
  }

  async *zip({ oci: source, namespace }: ImageImport, connection: Connection): AsyncGenerator<Uint8Array> {
    const { scratch, maxBytes, insecureRegistries } = this.#options;
    const reference = parseImageReference(source.image);
    if (!reference) {
      const form = '[REGISTRY/]name[:TAG][@sha256:DIGEST], with the name in lower case and no "https://"';
      throw badRequest(`${JSON.stringify(source.image)} is not an image reference. Write it as ${form}.`);
    }
    if (source.digest && reference.digest && source.digest !== reference.digest) {
      throw badRequest('The digest in oci.image differs from oci.digest. Keep one of them.');
    }
    const registry = new Registry({ reference, logins: source.logins ?? [], insecureRegistries, connection });
    const layers = await layersOf(registry, source.digest || reference.digest || reference.tag);
    if (layers.reduce((sum, { size }) => sum + size, 0) > maxBytes) throw tooLarge(maxBytes);

    const maxUnpackedBytes = Math.min(maxBytes * UNPACKED_PER_PACKED_BYTE, DEFAULT_LIMITS.maxBytes);
    const release = await this.#slots.take(namespace, connection.signal);
    const path = scratch.newPath();
    try {
      const file = await open(path, 'ax', 0o600);
      const flattener = new Flattener({ spool: { path, file }, subPath: source.subPath ?? '', maxUnpackedBytes });
      try {
        for (const layer of layers) await flattener.addLayer(registry.blob(layer));
      } finally {
        await file.close();
      }
      for await (const chunk of flattener.zip()) {
        connection.signal.throwIfAborted();
        yield chunk;
      }
    } finally {
      release();
      await rm(path, { force: true });
    }
  }
}
