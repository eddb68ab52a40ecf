import type { IncomingMessage } from 'node:http';
import { busy } from './failures.ts';

/** A quarter of what the verifier spools in all. */
const SHARE_BYTES = 2 ** 30;

/**
 * A signature can be checked only after its whole body, so until then a caller's namespace is a mere claim. Its address
 * is all there is to keep one caller from filling the spool with bodies that never end.
 */
export class SpoolShares {
  readonly #maxBodyBytes: number;
  readonly #byAddress = new Map<string, number>();

  constructor(maxBodyBytes: number) {
    this.#maxBodyBytes = maxBodyBytes;
  }

  async within<T>({ headers, socket }: IncomingMessage, read: () => Promise<T>): Promise<T> {
    const declared = headers['transfer-encoding'] ? this.#maxBodyBytes : Number(headers['content-length'] ?? 0);
    const bytes = Math.min(declared, this.#maxBodyBytes);
    if (bytes === 0) return read();
    const address = socket.remoteAddress ?? '';
    const held = this.#byAddress.get(address) ?? 0;
    if (held > 0 && held + bytes > SHARE_BYTES)
      throw busy('Too many signed uploads from your address are in progress.');
    this.#byAddress.set(address, held + bytes);
    try {
      return await read();
    } finally {
      const left = (this.#byAddress.get(address) ?? 0) - bytes;
      if (left > 0) this.#byAddress.set(address, left);
      else this.#byAddress.delete(address);
    }
  }
}
