import type { Readable } from 'node:stream';
import type { Clock } from '@isomer/service';
import type { Refusal } from '../proxy/replies.ts';
import { MAX_HELD_BODY_BYTES } from '../proxy/request-body.ts';

const MIB = 1024 * 1024;
export const MAX_ASYNC_BODY_BYTES = 6 * MIB;
/** For the bodies on their way to the store. Small ones do not count: the bound on connections covers them. */
const ROOM_BYTES = 192 * MIB;
const BODY_MS = 60_000;

export const TOO_LARGE: Refusal = {
  status: 413,
  reason: 'body_too_large',
  text: `an asynchronous call's body may have ${MAX_ASYNC_BODY_BYTES / MIB} MiB: store the data elsewhere, and send its address`,
};
const NO_ROOM: Refusal = {
  status: 503,
  reason: 'capacity_exceeded',
  text: 'too many large asynchronous calls are arriving at once: try again',
};
const TOO_SLOW: Refusal = {
  status: 408,
  reason: 'request_timeout',
  text: `the body of an asynchronous call must arrive whole within ${BODY_MS / 1000} s`,
};

export interface BodyLimits {
  maxBytes: number;
  tooLarge: Refusal;
  noRoom: Refusal;
  tooSlow: Refusal;
}

const ASYNC_LIMITS: BodyLimits = {
  maxBytes: MAX_ASYNC_BODY_BYTES,
  tooLarge: TOO_LARGE,
  noRoom: NO_ROOM,
  tooSlow: TOO_SLOW,
};

/** Bounds the memory of bodies that are being received or stored. A namespace may hold as much as it leaves free. */
export class BodyRoom {
  readonly #clock: Clock;
  readonly #limits: BodyLimits;
  readonly #held = new Map<string, number>();
  #free = ROOM_BYTES;

  constructor(clock: Clock, limits = ASYNC_LIMITS) {
    this.#limits = limits;
    this.#clock = clock;
  }

  /** The body counts until `use` is done with it. */
  async with<T>(source: Readable, namespace: string, use: (body: Buffer) => Promise<T>): Promise<T | Refusal> {
    let counted = 0;
    const makeRoom = (size: number) => {
      const more = size > MAX_HELD_BODY_BYTES ? size - counted : 0;
      if (more > 0 && (this.#held.get(namespace) ?? 0) + more > this.#free - more) return false;
      this.#take(namespace, more);
      counted += more;
      return true;
    };
    try {
      const body = await this.#read(source, makeRoom);
      return Buffer.isBuffer(body) ? await use(body) : body;
    } finally {
      this.#take(namespace, -counted);
    }
  }

  #read(source: Readable, makeRoom: (size: number) => boolean): Promise<Buffer | Refusal> {
    const { maxBytes, tooLarge, noRoom, tooSlow } = this.#limits;
    return new Promise((resolve) => {
      const chunks: Buffer[] = [];
      let size = 0;
      const settle = (outcome: Buffer | Refusal) => {
        cancelLimit();
        source.off('data', onData).off('end', onEnd);
        chunks.length = 0;
        resolve(outcome);
      };
      const onData = (chunk: Buffer) => {
        size += chunk.length;
        if (size > maxBytes) settle(tooLarge);
        else if (makeRoom(size)) chunks.push(chunk);
        else settle(noRoom);
      };
      const onEnd = () => settle(Buffer.concat(chunks));
      const onCutShort = () => settle(tooSlow);
      const cancelLimit = this.#clock.after(BODY_MS, onCutShort);
      source.on('data', onData).on('end', onEnd).on('error', onCutShort).on('close', onCutShort);
    });
  }

  #take(namespace: string, bytes: number): void {
    if (bytes === 0) return;
    const held = (this.#held.get(namespace) ?? 0) + bytes;
    this.#free -= bytes;
    if (held > 0) this.#held.set(namespace, held);
    else this.#held.delete(namespace);
  }
}
