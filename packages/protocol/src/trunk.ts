/**
 * A trunk is one TCP connection from a router to a busy runtime that carries many channels, each of which is the byte
 * stream of an ordinary HTTP/1.1 connection. Calls that are ready together then cost one packet, and not one each.
 * Runtimes import this file, so it must import nothing.
 */

/**
 * On a runtime's receipt: it takes trunks. On a router's request: it asks for one, with `Upgrade: TRUNK_PROTOCOL`.
 * Frames follow the 101.
 */
export const TRUNK_HEADER = 'x-isomer-trunk';
export const TRUNK_PROTOCOL = 'isomer-trunk-1';

/** Of one trunk. Further calls get connections of their own. */
export const MAX_CHANNELS = 4096;
/** What a runtime may send on a channel beyond the credit that it has been given. A router sends only small requests. */
export const WINDOW_BYTES = 128 * 1024;

/** A frame is its kind in one byte, then its channel and a number in four bytes each. Unknown channels are ignored. */
export const FRAME = {
  /** From the router, which never uses a channel's id twice. */
  open: 1,
  /** The number is the length of the bytes that follow. */
  data: 2,
  /** From the router, which has passed on that many more bytes. */
  credit: 3,
  /** From either side, and for both directions. */
  close: 4,
} as const;

export type Control = Exclude<(typeof FRAME)[keyof typeof FRAME], typeof FRAME.data>;

const HEAD_BYTES = 9;
const SLAB_BYTES = 64 * 1024;
/** In UTF-8, of one UTF-16 unit. No other encoding takes more. */
export const MAX_BYTES_PER_UNIT = 3;

export interface FrameEvents {
  /** As much of a frame as has come. `bytes` is a view of what was fed. */
  onData(channel: number, bytes: Buffer): void;
  onControl(kind: Control, channel: number, amount: number): void;
}

/** Keeps nothing but an unfinished head, so no length that a peer claims can cost memory. */
export class FrameReader {
  readonly #events: FrameEvents;
  readonly #head = Buffer.alloc(HEAD_BYTES);
  #headBytes = 0;
  #channel = 0;
  #remaining = 0;

  constructor(events: FrameEvents) {
    this.#events = events;
  }

  /** Reads `source` from `start` to `end`. Returns false at a frame of no known kind, which ends the trunk. */
  feed(source: Buffer, start: number, end: number): boolean {
    for (let at = start; at < end; ) {
      if (this.#remaining > 0) {
        const bytes = source.subarray(at, Math.min(end, at + this.#remaining));
        this.#remaining -= bytes.length;
        at += bytes.length;
        this.#events.onData(this.#channel, bytes);
      } else {
        while (at < end && this.#headBytes < HEAD_BYTES) this.#head[this.#headBytes++] = source[at++] as number;
        if (this.#headBytes === HEAD_BYTES && !this.#acceptHead()) return false;
      }
    }
    return true;
  }

  #acceptHead(): boolean {
    const kind = this.#head[0];
    const number = this.#head.readUInt32BE(5);
    this.#headBytes = 0;
    this.#channel = this.#head.readUInt32BE(1);
    if (kind === FRAME.data) this.#remaining = number;
    else if (kind === FRAME.open || kind === FRAME.credit || kind === FRAME.close) {
      this.#events.onControl(kind, this.#channel, number);
    } else return false;
    return true;
  }
}

export interface FrameSink {
  write(bytes: Buffer): unknown;
  /** Zero once it has let go of all that it was given. */
  readonly writableLength: number;
}

/** Gathers frames until `flush`, in memory that it uses again whenever the sink has kept up. */
export class FrameWriter {
  readonly #sink: FrameSink;
  #slab = Buffer.allocUnsafeSlow(SLAB_BYTES);
  #flushed = 0;
  #used = 0;

  constructor(sink: FrameSink) {
    this.#sink = sink;
  }

  control(kind: Control, channel: number, amount = 0): void {
    this.#makeRoom(0);
    this.#finishFrame(kind, channel, amount);
  }

  /** Returns its length in bytes. */
  text(channel: number, text: string, encoding: BufferEncoding): number {
    this.#makeRoom(text.length * MAX_BYTES_PER_UNIT);
    const length = this.#slab.write(text, this.#used + HEAD_BYTES, encoding);
    this.#finishFrame(FRAME.data, channel, length);
    return length;
  }

  bytes(channel: number, bytes: Uint8Array): void {
    this.#makeRoom(bytes.length);
    this.#slab.set(bytes, this.#used + HEAD_BYTES);
    this.#finishFrame(FRAME.data, channel, bytes.length);
  }

  flush(): void {
    if (this.#used === this.#flushed) return;
    this.#sink.write(this.#slab.subarray(this.#flushed, this.#used));
    if (this.#sink.writableLength === 0) this.#used = 0;
    this.#flushed = this.#used;
  }

  #makeRoom(payloadBytes: number): void {
    const bytes = HEAD_BYTES + payloadBytes;
    if (this.#used + bytes > this.#slab.length) this.flush();
    if (this.#used + bytes <= this.#slab.length) return;
    this.#slab = Buffer.allocUnsafeSlow(Math.max(bytes, SLAB_BYTES));
    this.#used = this.#flushed = 0;
  }

  #finishFrame(kind: number, channel: number, number: number): void {
    this.#slab[this.#used] = kind;
    this.#slab.writeUInt32BE(channel, this.#used + 1);
    this.#slab.writeUInt32BE(number, this.#used + 5);
    this.#used += HEAD_BYTES + (kind === FRAME.data ? number : 0);
  }
}
