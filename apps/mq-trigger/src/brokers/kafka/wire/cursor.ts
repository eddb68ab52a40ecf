import { unreadable } from '../obstacles.ts';

/** Reads bytes from front to back, and throws rather than leave them or go backwards. */
export class Cursor {
  readonly #bytes: Buffer;
  #at = 0;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  get left(): number {
    return this.#bytes.length - this.#at;
  }

  /** Returns where it stood. */
  skip(length: number): number {
    if (!(length >= 0 && length <= this.left)) throw unreadable('a length in it points past its end');
    this.#at += length;
    return this.#at - length;
  }

  /** A view, not a copy. */
  bytes(length: number): Buffer {
    return this.#bytes.subarray(this.skip(length), this.#at);
  }

  byte(): number {
    return this.#bytes.readUInt8(this.skip(1));
  }

  int16(): number {
    return this.#bytes.readInt16BE(this.skip(2));
  }

  int32(): number {
    return this.#bytes.readInt32BE(this.skip(4));
  }

  int64(): bigint {
    return this.#bytes.readBigInt64BE(this.skip(8));
  }

  littleEndian(length: number): number {
    return this.#bytes.readUIntLE(this.skip(length), length);
  }

  unsignedVarint(): number {
    let value = 0;
    for (let scale = 1; scale <= 2 ** 63; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw unreadable('a number in it does not end');
  }

  /** Zigzag encoded. */
  varint(): number {
    const value = this.unsignedVarint();
    return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
  }

  nullableBytes(): Buffer | undefined {
    const length = this.varint();
    return length === -1 ? undefined : this.bytes(length);
  }
}
