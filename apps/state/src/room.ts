import { unavailable } from './failures.ts';

/** For all requests in hand, with their bodies. */
const TOTAL_BYTES = 128 * 2 ** 20;
/** For one tenant's. It holds the largest value that the store takes, in base64. */
const SHARE_BYTES = TOTAL_BYTES / 4;

/** Bounds the memory that requests take, so that neither a slow store nor one busy tenant can exhaust it. */
export class Room {
  readonly #byTenant = new Map<string, number>();
  #total = 0;

  /** Throws if there is no room. Returns the function that gives it back. */
  take(tenant: string, bytes: number): () => void {
    if ((this.#byTenant.get(tenant) ?? 0) + bytes > SHARE_BYTES || this.#total + bytes > TOTAL_BYTES) {
      throw unavailable('Too many requests for state are in progress.');
    }
    this.#add(tenant, bytes);
    return () => this.#add(tenant, -bytes);
  }

  #add(tenant: string, bytes: number): void {
    const held = (this.#byTenant.get(tenant) ?? 0) + bytes;
    if (held > 0) this.#byTenant.set(tenant, held);
    else this.#byTenant.delete(tenant);
    this.#total += bytes;
  }
}
