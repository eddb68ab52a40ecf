import { AsyncResource } from 'node:async_hooks';
import type { Socket } from 'node:net';
import { FRAME, type FrameWriter, MAX_BYTES_PER_UNIT, WINDOW_BYTES } from '@isomer/protocol/trunk';
import { net } from '../builtins.ts';

type Written = (error?: Error | null) => void;

const ADDRESS_MEMBERS = [
  'remoteAddress',
  'remoteFamily',
  'remotePort',
  'localAddress',
  'localFamily',
  'localPort',
] as const;

export interface Carrier {
  readonly socket: Socket;
  readonly writer: FrameWriter;
  /** After each write. */
  sendSoon(): void;
  forget(channel: number): void;
}

/** For a write that ends while frames are being read. Its callback is a function's code, which may throw or log. */
const apart = (written: Written): Written => AsyncResource.bind((error) => process.nextTick(written, error));

/** One connection inside a trunk. It is a real Socket, because functions may use any member of `request.socket`. */
export class Channel extends net.Socket {
  /** Node's name for noting activity, which puts off a `setTimeout`. */
  declare _unrefTimer: () => void;
  readonly #id: number;
  readonly #carrier: Carrier;
  #credit = WINDOW_BYTES;
  #unsent: { bytes: Buffer; written: Written } | undefined;
  #bytesRead = 0;
  #bytesWritten = 0;

  static {
    // A Socket has these from its handle, and a channel has none.
    Object.defineProperties(Channel.prototype, {
      pending: { value: false },
      bytesRead: {
        get(this: Channel) {
          return this.#bytesRead;
        },
      },
      bytesWritten: {
        get(this: Channel) {
          return this.#bytesWritten;
        },
      },
    });
  }

  constructor(id: number, carrier: Carrier) {
    super({ allowHalfOpen: true });
    this.#id = id;
    this.#carrier = carrier;
    // Among them is the address by which the runtime knows its own fetcher.
    for (const member of ADDRESS_MEMBERS) Object.defineProperty(this, member, { value: carrier.socket[member] });
  }

  receive(bytes: Buffer): void {
    this._unrefTimer();
    this.#bytesRead += bytes.length;
    this.push(bytes);
  }

  /** The caller has left, so nothing more can be written either. */
  receiveEnd(): void {
    this.push(null);
    setImmediate(() => this.destroy());
  }

  addCredit(bytes: number): void {
    this.#credit += bytes;
    const unsent = this.#unsent;
    if (!unsent) return;
    unsent.bytes = this.#sendPart(unsent.bytes);
    if (unsent.bytes.length > 0) return;
    this.#unsent = undefined;
    unsent.written();
  }

  override address(): ReturnType<Socket['address']> {
    return this.#carrier.socket.address();
  }

  override resetAndDestroy(): this {
    return this.destroy();
  }

  override _read(): void {}

  override _write(chunk: string | Buffer, encoding: BufferEncoding, written: Written): void {
    if (typeof chunk !== 'string') return this.#send(chunk, written);
    if (chunk.length * MAX_BYTES_PER_UNIT > this.#credit) return this.#send(Buffer.from(chunk, encoding), written);
    if (chunk) this.#noteSent(this.#carrier.writer.text(this.#id, chunk, encoding));
    written();
  }

  override _writev(chunks: { chunk: string | Buffer; encoding: BufferEncoding }[], written: Written): void {
    const parts = chunks.map(({ chunk, encoding }) =>
      typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk,
    );
    this.#send(Buffer.concat(parts), written);
  }

  override _final(done: Written): void {
    done();
    // A channel has no half-closed state.
    this.once('finish', () => this.destroy());
  }

  override _destroy(error: Error | null, done: Written): void {
    this.#carrier.writer.control(FRAME.close, this.#id);
    this.#carrier.sendSoon();
    this.#carrier.forget(this.#id);
    const unsent = this.#unsent;
    this.#unsent = undefined;
    super._destroy(error, done);
    unsent?.written(error ?? new Error('The caller has left.'));
  }

  #send(bytes: Buffer, written: Written): void {
    const rest = this.#sendPart(bytes);
    if (rest.length === 0) written();
    else this.#unsent = { bytes: rest, written: apart(written) };
  }

  /** Returns what there is no credit for. */
  #sendPart(bytes: Buffer): Buffer {
    const length = Math.min(bytes.length, this.#credit);
    if (length === 0) return bytes;
    this.#carrier.writer.bytes(this.#id, bytes.subarray(0, length));
    this.#noteSent(length);
    return bytes.subarray(length);
  }

  #noteSent(length: number): void {
    this._unrefTimer();
    this.#credit -= length;
    this.#bytesWritten += length;
    this.#carrier.sendSoon();
  }
}
