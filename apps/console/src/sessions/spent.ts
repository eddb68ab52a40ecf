const MAX_ENTRIES = 50_000;

/** Codes that were used and sessions that were ended, until they would have expired. Past the bound the oldest go. */
export class Spent {
  readonly #expiries = new Map<string, number>();

  has(id: string): boolean {
    return this.#expiries.has(id);
  }

  add(id: string, expiresAt: number, now: number): void {
    for (const [oldest, expiry] of this.#expiries) {
      if (expiry > now && this.#expiries.size < MAX_ENTRIES) break;
      this.#expiries.delete(oldest);
    }
    this.#expiries.set(id, expiresAt);
  }
}
