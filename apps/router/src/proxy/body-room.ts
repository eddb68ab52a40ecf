import type { Readable } from 'node:stream';
import { type Clock, Totals } from '@isomer/service';
import type { Refusal } from './replies.ts';
import { MAX_HELD_BODY_BYTES } from './request-body.ts';

/** For the bodies that are being passed on. Small ones do not count: the bound on connections covers them. */
const ROOM_BYTES = 192 * 2 ** 20;
/** For a whole body to arrive. */
export const BODY_MS = 60_000;

export interface BodyLimits {
  maxBytes: number;
  tooLarge: Refusal;
  noRoom: Refusal;
  tooSlow: Refusal;
}

/** Bounds the memory of bodies that are being received or stored. A namespace may hold as much as it leaves free. */
export class BodyRoom {
  readonly #clock: Clock;
  readonly #limits: BodyLimits;
  readonly #held = new Totals();

  constructor(clock: Clock, limits: BodyLimits) {
    this.#limits = limits;
    this.#clock = clock;
  }

  /** The body counts until `use` is done with it. */
  async with<T>(source: Readable, namespace: string, use: (body: Buffer) => Promise<T>): Promise<T | Refusal> {
    let counted = 0;
    const makeRoom = (size: number) => {
      const more = size > MAX_HELD_BODY_BYTES ? size - counted : 0;
      if (more > 0 && this.#held.of(namespace) + more > ROOM_BYTES - this.#held.sum - more) return false;
      this.#held.add(namespace, more);
      counted += more;
      return true;
    };
    try {
      const body = await this.#read(source, makeRoom);
      return Buffer.isBuffer(body) ? await use(body) : body;
    } finally {
      this.#held.add(namespace, -counted);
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
}
