import { createReadStream } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { posix } from 'node:path';
import { Readable, type Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createZstdDecompress } from 'node:zlib';
import { DEFAULT_LIMITS, MAX_PATH_BYTES, type ZipEntry, zipOf } from '@isomer/archive';
import { PlatformError } from '@isomer/service';
import { extract } from 'tar-stream';
import { FileTree, type Leaf } from './file-tree.ts';

interface TarHeader {
  name: string;
  type?: string | null | undefined;
  mode?: number | undefined;
  linkname?: string | null | undefined;
}

const LEAVE_OUT = 'Leave out what the function does not need, such as a base image.';

const quote = (text: string) => JSON.stringify(text.slice(0, 200));

function unusable(
  problem: string,
  hint = 'Build the image FROM scratch, or set oci.subPath to the folder of the code.',
) {
  return new PlatformError('IMAGE_UNUSABLE', `The image cannot be used: ${problem}.`, { hint });
}

function namesIn(path: string): string[] {
  const names = path.split('/').filter((name) => name !== '' && name !== '.');
  if (names.includes('..')) throw unusable(`the path ${quote(path)} has ".." in it`, 'Use paths inside the image.');
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) throw unusable(`the path ${quote(path)} is too long`, 'Shorten it.');
  return names;
}

function linkTarget(name: string, target: string | null | undefined): string {
  if (target && Buffer.byteLength(target) <= MAX_PATH_BYTES) return target;
  throw unusable(`the link ${quote(name)} has no usable target`, 'Remove it.');
}

/** Tells the user now of what unpacking the zip, which checks more closely, would refuse at each cold start. */
function checkEntry(name: string, target: string | undefined): void {
  if (/\\|^[a-z]:/i.test(name)) throw unusable(`a zip cannot hold the name ${quote(name)}`);
  if (target === undefined) return;
  if (target.startsWith('/') || posix.join(posix.dirname(name), target).split('/')[0] === '..') {
    throw unusable(`the link ${quote(name)} leads outside the code`);
  }
}

/** By the first bytes, because tools label layers carelessly. */
function decompressorFor(start: Buffer): Transform | undefined {
  if (start.toString('hex', 0, 2) === '1f8b') return createGunzip();
  return start.toString('hex', 0, 4) === '28b52ffd' ? createZstdDecompress() : undefined;
}

async function* decompressed(layer: AsyncGenerator<Uint8Array>): AsyncGenerator<Uint8Array> {
  let start = Buffer.alloc(0);
  while (start.length < 4) {
    const { value, done } = await layer.next();
    if (done) break;
    start = Buffer.concat([start, value]);
  }
  async function* whole() {
    yield start;
    yield* layer;
  }
  const decompressor = decompressorFor(start);
  if (!decompressor) return yield* whole();
  // A decompressor may end before its input does, and the layer's digest is checked only at the very end.
  const feeding = pipeline(whole(), decompressor);
  feeding.catch(() => {});
  yield* decompressor;
  await feeding;
}

function zipEntryOf(name: string, node: Leaf | { type: 'folder' }, spoolPath: string): ZipEntry {
  if (node.type === 'folder') return { type: 'empty-folder', name };
  if (node.type === 'link') return { type: 'link', name, target: node.target };
  const { start, size, executable } = node;
  const open = () => (size > 0 ? createReadStream(spoolPath, { start, end: start + size - 1 }) : Readable.from([]));
  return { type: 'file', name, executable, open };
}

export interface FlattenerOptions {
  spool: { path: string; file: FileHandle };
  subPath: string;
  /** Of all layers together, decompressed. */
  maxUnpackedBytes: number;
}

/** Turns an image's layers into one zip of the folder `subPath`. The same image always gives the same bytes. */
export class Flattener {
  readonly #options: FlattenerOptions;
  readonly #root: string[];
  readonly #tree = new FileTree();
  #unpacked = 0;
  #spooled = 0;
  #entries = 0;

  constructor(options: FlattenerOptions) {
    this.#options = options;
    this.#root = namesIn(options.subPath);
  }

  async addLayer(layer: AsyncGenerator<Uint8Array>): Promise<void> {
    const bytes = this.#counted(decompressed(layer));
    const tar = extract();
    const feeding = pipeline(Readable.from(bytes, { objectMode: false }), tar as unknown as NodeJS.WritableStream);
    feeding.catch(() => {});
    this.#tree.nextLayer();
    for await (const entry of tar) {
      await this.#addEntry(entry.header, entry as AsyncIterable<Uint8Array>);
      entry.resume();
    }
    await feeding;
  }

  async *zip(): AsyncGenerator<Uint8Array> {
    const { spool, subPath } = this.#options;
    const entries = [...this.#tree.entries(this.#root)];
    if (entries.length === 0) {
      const problem = this.#root.length > 0 ? `it has no files in a folder ${quote(subPath)}` : 'it has no files';
      throw unusable(problem, 'Set oci.subPath to the folder that holds the code.');
    }
    for (const [name, node] of entries) checkEntry(name, node.type === 'link' ? node.target : undefined);
    // Hard links take no room in a layer, but each is a copy in the zip.
    const size = entries.reduce((sum, [, node]) => sum + (node.type === 'file' ? node.size : 0), 0);
    if (size > this.#options.maxUnpackedBytes) throw this.#tooLarge();
    yield* zipOf(entries.map(([name, node]) => zipEntryOf(name, node, spool.path)));
  }

  #tooLarge(): PlatformError {
    return unusable(`it unpacks to more than ${this.#options.maxUnpackedBytes / 2 ** 20} MiB`, LEAVE_OUT);
  }

  async *#counted(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of bytes) {
      this.#unpacked += chunk.length;
      if (this.#unpacked > this.#options.maxUnpackedBytes) throw this.#tooLarge();
      yield chunk;
    }
  }

  async #addEntry({ name, type, mode = 0, linkname }: TarHeader, content: AsyncIterable<Uint8Array>): Promise<void> {
    if (Math.max(++this.#entries, this.#tree.made) > DEFAULT_LIMITS.maxEntries) {
      throw unusable(`it has more than ${DEFAULT_LIMITS.maxEntries} entries`, LEAVE_OUT);
    }
    const path = namesIn(name);
    if (path.length === 0 || this.#tree.applyWhiteout(path)) return;
    if (type === 'directory') return this.#tree.addFolder(path);
    if (type === 'symlink') return this.#tree.add(path, { type: 'link', target: linkTarget(name, linkname) });
    if (type === 'link') {
      const original = this.#tree.at(namesIn(linkname ?? ''));
      if (original && original.type !== 'folder') return this.#tree.add(path, original);
      throw unusable(`the hard link ${quote(name)} leads to no file`, 'Build it again.');
    }
    // Devices and pipes hold no code.
    if (type !== 'file' && type !== 'contiguous-file') return;
    // Files outside `subPath` are kept too, as a later hard link may name them.
    const start = this.#spooled;
    for await (const chunk of content) {
      await this.#options.spool.file.appendFile(chunk);
      this.#spooled += chunk.length;
    }
    this.#tree.add(path, { type: 'file', start, size: this.#spooled - start, executable: (mode & 0o111) !== 0 });
  }
}
