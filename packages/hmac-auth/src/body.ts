import { createHash, hash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { Readable } from 'node:stream';
import { openSpoolFile, readSpoolFile } from './spool-file.ts';

export interface VerifiedBody {
  readonly size: number;
  /** Lower-case hex. */
  readonly sha256: string;
  /** The whole body, if it is small enough to be in memory. */
  readonly bytes: Buffer | undefined;
  /** A new stream from the first byte, each time. */
  stream(): Readable;
  /** Frees the temporary file, if there is one. Streams that are still being read stop short. Safe to call again. */
  dispose(): Promise<void>;
}

export interface BodyOptions {
  /** Default: 256 MiB. */
  maxBodyBytes?: number | undefined;
  /** A larger body goes to a temporary file. Default: 1 MiB. */
  maxMemoryBytes?: number | undefined;
  /** The most in temporary files at once, over all requests. Default: 4 GiB, or `maxBodyBytes` if that is more. */
  maxSpoolBytes?: number | undefined;
  /** Default: the system's temporary directory. */
  spoolDirectory?: string | undefined;
}

export class BodyTooLarge extends Error {
  override readonly name = 'BodyTooLarge';
  readonly code = 'BODY_TOO_LARGE';
}

export class SpoolFull extends Error {
  override readonly name = 'SpoolFull';
  readonly code = 'SPOOL_FULL';
}

const MIB = 1024 * 1024;

function inMemory(bytes: Buffer, sha256: string): VerifiedBody {
  const stream = () => Readable.from(bytes.length > 0 ? [bytes] : [], { objectMode: false });
  return { size: bytes.length, sha256, bytes, stream, dispose: async () => {} };
}

export const EMPTY_BODY = inMemory(Buffer.alloc(0), hash('sha256', ''));

/** Hashes bodies and keeps them for a second reading: small ones in memory, large ones on disk. */
export class BodyStore {
  readonly #maxBodyBytes: number;
  readonly maxMemoryBytes: number;
  readonly #maxSpoolBytes: number;
  readonly #directory: string;
  #spooledBytes = 0;

  constructor(options: BodyOptions) {
    const { maxBodyBytes = 256 * MIB, maxMemoryBytes = MIB } = options;
    const { maxSpoolBytes = Math.max(4096 * MIB, maxBodyBytes) } = options;
    for (const [name, value] of Object.entries({ maxBodyBytes, maxMemoryBytes, maxSpoolBytes })) {
      if (!(value >= 0)) throw new RangeError(`${name} must be a number of bytes, not ${value}.`);
    }
    this.#maxBodyBytes = maxBodyBytes;
    this.maxMemoryBytes = maxMemoryBytes;
    this.#maxSpoolBytes = maxSpoolBytes;
    this.#directory = options.spoolDirectory ?? tmpdir();
  }

  checkSize(size: number): void {
    if (size > this.#maxBodyBytes) throw new BodyTooLarge(`The body is over the limit of ${this.#maxBodyBytes} bytes.`);
  }

  /** Reads `source` to its end. If that fails, nothing is kept. */
  async keep(source: AsyncIterable<Uint8Array>): Promise<VerifiedBody> {
    const digest = createHash('sha256');
    const unwritten: Uint8Array[] = [];
    let file: FileHandle | undefined;
    const readers: Readable[] = [];
    let size = 0;
    let spooled = 0;
    const dispose = async () => {
      // Their next read fails, and `pipe` does not listen for that: it would end the process.
      for (const reader of readers.splice(0)) reader.on('error', () => {});
      this.#spooledBytes -= spooled;
      spooled = 0;
      await file?.close();
    };
    try {
      for await (const chunk of source) {
        size += chunk.length;
        this.checkSize(size);
        digest.update(chunk);
        unwritten.push(chunk);
        if (size <= this.maxMemoryBytes) continue;
        this.#reserve(size - spooled);
        spooled = size;
        file ??= await openSpoolFile(this.#directory);
        await file.appendFile(unwritten.length === 1 ? chunk : Buffer.concat(unwritten));
        unwritten.length = 0;
      }
    } catch (error) {
      await dispose();
      throw error;
    }
    const sha256 = digest.digest('hex');
    const spoolFile = file;
    if (!spoolFile) return inMemory(Buffer.concat(unwritten), sha256);
    const stream = () => {
      const reader = Readable.from(readSpoolFile(spoolFile, size), { objectMode: false });
      readers.push(reader);
      return reader;
    };
    return { size, sha256, bytes: undefined, stream, dispose };
  }

  #reserve(bytes: number): void {
    if (this.#spooledBytes + bytes > this.#maxSpoolBytes) {
      throw new SpoolFull(`Bodies in progress fill all ${this.#maxSpoolBytes} bytes of the spool. Try again later.`);
    }
    this.#spooledBytes += bytes;
  }
}
