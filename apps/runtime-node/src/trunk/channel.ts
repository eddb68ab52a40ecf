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
  /** What is written to it goes out soon. */
  writer(): FrameWriter;
  forget(channel: number): void;
}

/** One connection inside a trunk. It is a real Socket, because functions may use any member of `request.socket`. */
export class Channel extends net.Socket {
  /** Node's name for noting activity, which puts off a `setTimeout`. */
  declare _unrefTimer: () => void;
  readonly #id: number;
  readonly #carrier: Carrier;
  #credit = WINDOW_BYTES;
  #unsent: { bytes: Buffer; written: Written } | undefined;

  constructor(id: number, carrier: Carrier) {
    super({ allowHalfOpen: true });
    this.#id = id;
    this.#carrier = carrier;
    // Among them is the address by which the runtime knows its own fetcher.
    for (const member of ADDRESS_MEMBERS) Object.defineProperty(this, member, { value: carrier.socket[member] });
  }

  receive(bytes: Buffer): void {
    this._unrefTimer();
    this.push(bytes);
  }

  addCredit(bytes: number): void {
    this.#credit += bytes;
    const unsent = this.#unsent;
    this.#unsent = undefined;
    if (unsent) this.#send(unsent.bytes, unsent.written);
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
    this._unrefTimer();
    if (chunk) this.#credit -= this.#carrier.writer().text(this.#id, chunk, encoding);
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
    this.#carrier.writer().control(FRAME.close, this.#id);
    this.#carrier.forget(this.#id);
    const unsent = this.#unsent;
    this.#unsent = undefined;
    super._destroy(error, done);
    unsent?.written(error ?? new Error('The caller has left.'));
  }

  #send(bytes: Buffer, written: Written): void {
    const length = Math.min(bytes.length, this.#credit);
    this._unrefTimer();
    this.#credit -= length;
    if (length > 0) this.#carrier.writer().bytes(this.#id, bytes.subarray(0, length));
    if (length === bytes.length) written();
    else this.#unsent = { bytes: bytes.subarray(length), written };
  }
}
