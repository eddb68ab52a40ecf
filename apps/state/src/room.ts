import { Totals } from '@isomer/service';
import { unavailable } from './failures.ts';

/** For all requests in hand, with their bodies. */
const TOTAL_BYTES = 128 * 2 ** 20;
/** For one tenant's. It holds the largest value that the store takes, in base64. */
const SHARE_BYTES = TOTAL_BYTES / 4;

/** Bounds the memory that requests take, so that neither a slow store nor one busy tenant can exhaust it. */
export class Room {
  readonly #held = new Totals();

  /** Throws if there is no room. Returns the function that gives it back. */
  take(tenant: string, bytes: number): () => void {
    if (this.#held.of(tenant) + bytes > SHARE_BYTES || this.#held.sum + bytes > TOTAL_BYTES) {
      throw unavailable('Too many requests for state are in progress.');
    }
    this.#held.add(tenant, bytes);
    return () => this.#held.add(tenant, -bytes);
  }
}
