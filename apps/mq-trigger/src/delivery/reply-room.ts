import type { Allowance } from './budget.ts';

/** A reply up to this size is read without asking. */
const SMALL_BYTES = 16 * 1024;

/**
 * Counts the reply to one message until it is published. A large one waits for room for the largest that is kept, and
 * then never again: replies that each held a part could wait for one another for ever.
 */
export class ReplyRoom {
  /** The reply in hand was kept waiting, which may have used up its function's time. */
  hasWaited = false;
  readonly #allowance: Allowance;
  readonly #maxBytes: number;
  #held = 0;
  #read = 0;
  #waiting: AbortController | undefined;

  constructor(allowance: Allowance, maxBytes: number) {
    this.#allowance = allowance;
    this.#maxBytes = maxBytes;
  }

  /** Before each call: none starts while there is no room. After a reply that waited, the next has its room first. */
  async prepare(signal: AbortSignal): Promise<void> {
    const wanted = this.hasWaited ? this.#maxBytes : 0;
    this.hold(0);
    [this.#read, this.hasWaited] = [0, false];
    await this.#take(wanted, signal);
  }

  readonly onKept = (bytes: number): Promise<void> | undefined => {
    this.#read += bytes;
    if (this.#read <= SMALL_BYTES || this.#held > 0 || this.hasWaited) return undefined;
    if (this.#allowance.hasRoom) return void this.hold(this.#maxBytes);
    this.hasWaited = true;
    this.#waiting = new AbortController();
    return this.#take(this.#maxBytes, this.#waiting.signal);
  };

  /** Says how much is kept from now on, and ends any wait. */
  hold(bytes: number): void {
    this.#waiting?.abort();
    this.#waiting = undefined;
    this.#allowance.add(bytes - this.#held);
    this.#held = bytes;
  }

  async #take(bytes: number, signal: AbortSignal): Promise<void> {
    while (!this.#allowance.hasRoom) await this.#allowance.room(signal);
    signal.throwIfAborted();
    this.hold(bytes);
  }
}
