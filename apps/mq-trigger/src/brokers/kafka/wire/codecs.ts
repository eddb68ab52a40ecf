// Snappy and LZ4 are decoded here because the libraries that need no native code trust their input: a few bytes make
// snappyjs loop for ever, and lz4js has no limit on its output.
import { gunzipSync, zstdDecompressSync } from 'node:zlib';
import { errorCode, PlatformError } from '@isomer/service';
import { BROKER_REASONS } from '../../driver.ts';
import { UNREADABLE, unreadable } from '../obstacles.ts';
import { Cursor } from './cursor.ts';

/** Java's producer wraps Snappy's blocks in this format, from the library xerial. librdkafka sends one bare block. */
const XERIAL = { magic: Buffer.from('\x82SNAPPY\0', 'latin1'), headerBytes: 16 };
const LZ4 = { magic: 0x184d2204, blockChecksums: 0x10, contentSize: 0x08, dictionary: 0x01, stored: 2 ** 31 };
/** Up to this length, a loop is quicker than a call into Node. */
const SHORT_COPY = 32;

const tooLarge = (maxBytes: number) =>
  new PlatformError(BROKER_REASONS.tooLarge, `it holds more than ${maxBytes} bytes once decompressed`);

/** Both formats are made of literal bytes, and of repeats of earlier output. */
class Output {
  length = 0;
  #bytes = Buffer.allocUnsafe(0);
  readonly #maxBytes: number;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  append(literal: Buffer): void {
    const at = this.#extend(literal.length);
    this.#bytes.set(literal, at);
  }

  repeat(distance: number, length: number): void {
    if (distance === 0 || distance > this.length) throw unreadable('it repeats bytes from before its start');
    const at = this.#extend(length);
    const bytes = this.#bytes;
    if (length > SHORT_COPY) bytes.fill(bytes.subarray(at - distance, at), at, this.length);
    else for (let to = at; to < this.length; to++) bytes[to] = bytes[to - distance] as number;
  }

  /** A copy, so that it holds no more memory than is counted. */
  finish(): Buffer {
    return Buffer.from(this.#bytes.subarray(0, this.length));
  }

  #extend(more: number): number {
    const at = this.length;
    if (at + more > this.#maxBytes) throw tooLarge(this.#maxBytes);
    if (at + more > this.#bytes.length) {
      const larger = Buffer.allocUnsafe(Math.min(2 * (at + more), this.#maxBytes));
      this.#bytes.copy(larger, 0, 0, at);
      this.#bytes = larger;
    }
    this.length += more;
    return at;
  }
}

function snappyBlock(input: Cursor, output: Output): void {
  const end = output.length + input.unsignedVarint();
  while (input.left > 0) {
    const tag = input.byte();
    const [kind, size] = [tag & 3, tag >> 2];
    if (kind === 0) output.append(input.bytes((size < 60 ? size : input.littleEndian(size - 59)) + 1));
    else if (kind === 1) output.repeat(((size >> 3) << 8) | input.byte(), (size & 7) + 4);
    else output.repeat(input.littleEndian(kind === 2 ? 2 : 4), size + 1);
  }
  if (output.length !== end) throw unreadable('a Snappy block does not have the length that it states');
}

function snappy(bytes: Buffer, maxBytes: number): Buffer {
  const [input, output] = [new Cursor(bytes), new Output(maxBytes)];
  if (XERIAL.magic.equals(bytes.subarray(0, XERIAL.magic.length))) {
    input.skip(XERIAL.headerBytes);
    while (input.left > 0) snappyBlock(new Cursor(input.bytes(input.int32())), output);
  } else snappyBlock(input, output);
  return output.finish();
}

function lz4Length(input: Cursor, start: number): number {
  let length = start;
  for (let more = start === 15 ? 255 : 0; more === 255; length += more) more = input.byte();
  return length;
}

function lz4Block(input: Cursor, output: Output): void {
  while (input.left > 0) {
    const token = input.byte();
    output.append(input.bytes(lz4Length(input, token >> 4)));
    if (input.left > 0) output.repeat(input.littleEndian(2), lz4Length(input, token & 15) + 4);
  }
}

/** One frame. Its checksums are passed over: the broker has checked the batch's own. */
function lz4(bytes: Buffer, maxBytes: number): Buffer {
  const [input, output] = [new Cursor(bytes), new Output(maxBytes)];
  const [magic, flags] = [input.littleEndian(4), input.byte()];
  if (magic !== LZ4.magic || flags & LZ4.dictionary) throw unreadable('it is not an LZ4 frame without a dictionary');
  input.skip(flags & LZ4.contentSize ? 10 : 2);
  for (let size = input.littleEndian(4); size !== 0; size = input.littleEndian(4)) {
    if (size >= LZ4.stored) output.append(input.bytes(size - LZ4.stored));
    else lz4Block(new Cursor(input.bytes(size)), output);
    if (flags & LZ4.blockChecksums) input.skip(4);
  }
  return output.finish();
}

/** By their numbers in a batch's attributes. */
const CODECS: Record<number, (bytes: Buffer, maxBytes: number) => Buffer> = {
  1: (bytes, maxOutputLength) => gunzipSync(bytes, { maxOutputLength }),
  2: snappy,
  3: lz4,
  4: (bytes, maxOutputLength) => zstdDecompressSync(bytes, { maxOutputLength }),
};

export function decompress(codec: number, bytes: Buffer, maxBytes: number): Buffer {
  const decode = CODECS[codec];
  if (!decode) throw unreadable(`its compression, number ${codec}, is unknown`);
  try {
    return decode(bytes, maxBytes);
  } catch (error) {
    const code = errorCode(error);
    if (code === UNREADABLE || code === BROKER_REASONS.tooLarge) throw error;
    throw code === 'ERR_BUFFER_TOO_LARGE' ? tooLarge(maxBytes) : unreadable(`it cannot be decompressed (${code})`);
  }
}
