import type { Allowance } from '../../../delivery/budget.ts';
import { MAX_HELD_BYTES } from '../limits.ts';

/** The batches that one subscription has in memory, against its own bounds and its part of the process's budget. */
export class Held {
  readonly #bytes = { fetched: 0, decompressed: 0 };
  readonly #memory: Allowance | undefined;
  readonly #stopping: AbortSignal;
  readonly #onRoom: () => void;
  #isWaiting = false;

  /** `onRoom` is called when the budget, having refused, has room again. */
  constructor(memory: Allowance | undefined, stopping: AbortSignal, onRoom: () => void) {
    this.#memory = memory;
    this.#stopping = stopping;
    this.#onRoom = onRoom;
  }

  /** A negative number gives bytes back. */
  add(kind: 'fetched' | 'decompressed', bytes: number): void {
    this.#bytes[kind] += bytes;
    this.#memory?.add(bytes);
  }

  mayFetch(): boolean {
    return this.#bytes.fetched < MAX_HELD_BYTES && this.#hasRoom();
  }

  mayDecompress(): boolean {
    const { fetched, decompressed } = this.#bytes;
    if (decompressed > 0 || this.#memory?.hasRoom !== false) return decompressed < MAX_HELD_BYTES && this.#hasRoom();
    // Only decompressing frees what it has fetched, so that must not be what stands in the way.
    this.#memory.add(-fetched);
    const hasRoom = this.#hasRoom();
    this.#memory.add(fetched);
    return hasRoom;
  }

  #hasRoom(): boolean {
    if (this.#memory?.hasRoom !== false) return true;
    if (!this.#isWaiting) void this.#awaitRoom(this.#memory).catch(() => {});
    return false;
  }

  async #awaitRoom(memory: Allowance): Promise<void> {
    this.#isWaiting = true;
    await memory.room(this.#stopping);
    this.#isWaiting = false;
    this.#onRoom();
  }
}
