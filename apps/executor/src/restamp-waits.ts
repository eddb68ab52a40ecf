import type { FissionFunction, Package, Stored } from '@isomer/api';
import type { Clock } from '@isomer/service';

export const RESTAMP_WAIT_MS = 2000;

/**
 * Fission's CLI reads a Function, updates its Package, and then replaces the Function with the Package's new
 * resource version in it. It does not retry, so a status written in between fails the command with a conflict.
 */
export class RestampWaits {
  readonly #clock: Clock;
  readonly #waits = new Map<string, { generation: number | undefined; until: number }>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** The spec of the function's Package has changed. Whoever left no stamp before is not expected to now. */
  expect(key: string, fn: Stored<FissionFunction>, pkg: Stored<Package>): boolean {
    const stamp = fn.spec.package.packageref?.resourceversion;
    if (!stamp || stamp === pkg.metadata.resourceVersion) return false;
    // Not prolonged, or a Package that kept changing would keep the status from being written.
    if (this.remainingMs(key, fn) === 0) {
      this.#waits.set(key, { generation: fn.metadata.generation, until: this.#clock.now() + RESTAMP_WAIT_MS });
    }
    return true;
  }

  /** How much longer the status must wait. A wait that is over is forgotten. */
  remainingMs(key: string, fn: Stored<FissionFunction> | undefined): number {
    const wait = this.#waits.get(key);
    const remaining = wait && fn && wait.generation === fn.metadata.generation ? wait.until - this.#clock.now() : 0;
    if (remaining <= 0) this.#waits.delete(key);
    return Math.max(remaining, 0);
  }
}
