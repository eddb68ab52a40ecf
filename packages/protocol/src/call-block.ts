import type { CallDetail, CallRecord } from './usage.ts';

/** Where each field of a record begins. Numbers are big-endian. Stored as it is, so this layout can never change. */
const AT = { id: 0, wait: 16, run: 20, earlier: 24, memory: 28, status: 32, flags: 34, bytesIn: 36, bytesOut: 42 };
export const RECORD_BYTES = 48;
const ID_BYTES = 16;

const COLD = 1;
const BILLED = 2;
const RUNNING = 4;
const HAS_EARLIER = 8;
const HAS_ERROR = 16;

const FIRST_RECORDS = 4;
const DASH = 45;

/** The value of a hex digit, in either case. */
const nibble = (code: number) => (code & 15) + (code >> 6) * 9;
/** Rounded up. What is negative, or no number, is 0. */
const upTo = (most: number, value: number) => (value > 0 ? Math.min(most, Math.ceil(value)) : 0);

/**
 * Call records of one size, side by side in a buffer. A router makes tens of thousands a second, and as objects they
 * would cost more to keep, send and read than the calls cost to proxy.
 */
export class CallBlock {
  /** By the record's index. */
  readonly details: Record<number, CallDetail>;
  #buffer: Buffer;
  #length: number;

  constructor(bytes?: Uint8Array, details: Record<number, CallDetail> = {}) {
    this.#buffer = bytes
      ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)
      : Buffer.allocUnsafe(FIRST_RECORDS * RECORD_BYTES);
    this.#length = bytes ? Math.floor(bytes.byteLength / RECORD_BYTES) : 0;
    this.details = details;
  }

  get length(): number {
    return this.#length;
  }

  get bytes(): Buffer {
    return this.#buffer.subarray(0, this.#length * RECORD_BYTES);
  }

  add(record: CallRecord): void {
    const { id, detail } = record;
    if (detail) this.details[this.#length] = detail;
    const start = this.#append(1);
    const buffer = this.#buffer;
    for (let byte = 0, digit = 0; byte < ID_BYTES; byte++, digit += 2) {
      if (id.charCodeAt(digit) === DASH) digit++;
      buffer[start + byte] = (nibble(id.charCodeAt(digit)) << 4) | nibble(id.charCodeAt(digit + 1));
    }
    const flags =
      (record.isCold ? COLD : 0) |
      (record.isBilled ? BILLED : 0) |
      (record.isRunning ? RUNNING : 0) |
      (record.earlierMs === undefined ? 0 : HAS_EARLIER) |
      (detail?.error ? HAS_ERROR : 0);
    buffer.writeUInt32BE(upTo(0xffff_ffff, record.waitMs), start + AT.wait);
    buffer.writeUInt32BE(upTo(0xffff_ffff, record.runMs), start + AT.run);
    buffer.writeUInt32BE(upTo(0xffff_ffff, record.earlierMs ?? 0), start + AT.earlier);
    buffer.writeUInt32BE(upTo(0xffff_ffff, record.memoryMb), start + AT.memory);
    buffer.writeUInt16BE(upTo(0xffff, record.status), start + AT.status);
    buffer.writeUInt16BE(flags, start + AT.flags);
    buffer.writeUIntBE(upTo(0xffff_ffff_ffff, record.bytesIn), start + AT.bytesIn, 6);
    buffer.writeUIntBE(upTo(0xffff_ffff_ffff, record.bytesOut), start + AT.bytesOut, 6);
  }

  addFrom(other: CallBlock, index: number, count = 1): void {
    const start = this.#append(count);
    other.#buffer.copy(this.#buffer, start, index * RECORD_BYTES, (index + count) * RECORD_BYTES);
    for (let offset = 0; offset < count; offset++) {
      const detail = other.details[index + offset];
      if (detail) this.details[start / RECORD_BYTES + offset] = detail;
    }
  }

  at(index: number): CallRecord {
    const start = index * RECORD_BYTES;
    const hex = this.#buffer.toString('hex', start, start + ID_BYTES);
    return {
      id: `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`,
      waitMs: this.waitMs(index),
      runMs: this.runMs(index),
      earlierMs: this.earlierMs(index),
      memoryMb: this.memoryMb(index),
      status: this.status(index),
      isCold: this.isCold(index),
      isBilled: this.isBilled(index),
      isRunning: this.isRunning(index),
      bytesIn: this.#buffer.readUIntBE(start + AT.bytesIn, 6),
      bytesOut: this.#buffer.readUIntBE(start + AT.bytesOut, 6),
      detail: this.details[index],
    };
  }

  /** The indexes of one call's records. */
  indexesOf(id: string): number[] {
    const [wanted, bytes] = [Buffer.from(id.replaceAll('-', ''), 'hex'), this.bytes];
    const found: number[] = [];
    for (let at = bytes.indexOf(wanted); at >= 0; at = bytes.indexOf(wanted, at + 1)) {
      if (at % RECORD_BYTES === 0) found.push(at / RECORD_BYTES);
    }
    return found;
  }

  // Single fields, for those who read every record.

  startedAt(index: number): number {
    return this.#buffer.readUIntBE(index * RECORD_BYTES + AT.id, 6);
  }

  waitMs(index: number): number {
    return this.#buffer.readUInt32BE(index * RECORD_BYTES + AT.wait);
  }

  runMs(index: number): number {
    return this.#buffer.readUInt32BE(index * RECORD_BYTES + AT.run);
  }

  earlierMs(index: number): number | undefined {
    return this.#has(index, HAS_EARLIER) ? this.#buffer.readUInt32BE(index * RECORD_BYTES + AT.earlier) : undefined;
  }

  memoryMb(index: number): number {
    return this.#buffer.readUInt32BE(index * RECORD_BYTES + AT.memory);
  }

  status(index: number): number {
    return this.#buffer.readUInt16BE(index * RECORD_BYTES + AT.status);
  }

  isCold(index: number): boolean {
    return this.#has(index, COLD);
  }

  isBilled(index: number): boolean {
    return this.#has(index, BILLED);
  }

  isRunning(index: number): boolean {
    return this.#has(index, RUNNING);
  }

  /** The platform failed it, or the function answered 5xx. */
  hasFailed(index: number): boolean {
    return this.#has(index, HAS_ERROR) || this.status(index) >= 500;
  }

  #has(index: number, flag: number): boolean {
    return (this.#buffer.readUInt16BE(index * RECORD_BYTES + AT.flags) & flag) !== 0;
  }

  /** Returns where the new records begin. */
  #append(count: number): number {
    const start = this.#length * RECORD_BYTES;
    const end = start + count * RECORD_BYTES;
    if (end > this.#buffer.length) {
      const larger = Buffer.allocUnsafe(start + end);
      this.#buffer.copy(larger, 0, 0, start);
      this.#buffer = larger;
    }
    this.#length += count;
    return start;
  }
}
