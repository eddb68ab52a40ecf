/**
 * Slots that many holders share. One gets another only while it holds fewer than are free, so alone it gets half, and
 * a second gets half of the rest. It takes many together to leave a newcomer no room.
 */
export class Shares {
  readonly #held = new Map<string, number>();
  readonly #total: number;
  #inUse = 0;

  constructor(total: number) {
    this.#total = total;
  }

  get inUse(): number {
    return this.#inUse;
  }

  /** Returns what gives the slot back, which may be called more than once. */
  take(holder: string): (() => void) | undefined {
    if ((this.#held.get(holder) ?? 0) >= this.#total - this.#inUse) return undefined;
    this.#count(holder, 1);
    let isHeld = true;
    return () => {
      if (isHeld) this.#count(holder, -1);
      isHeld = false;
    };
  }

  #count(holder: string, change: number): void {
    const held = (this.#held.get(holder) ?? 0) + change;
    this.#inUse += change;
    if (held > 0) this.#held.set(holder, held);
    else this.#held.delete(holder);
  }
}
