import { Totals } from '@isomer/service';
import type { OpenwhiskSettings } from '../settings.ts';
import { WhiskError } from './errors.ts';

export interface GateLimits {
  perNamespace: number;
  total: number;
}

export const inFlightLimits = (settings: OpenwhiskSettings): GateLimits => ({
  perNamespace: settings.OPENWHISK_MAX_IN_FLIGHT,
  total: settings.OPENWHISK_CONCURRENCY,
});

/** Bounds what one replica has under way. */
export class Gate {
  readonly #limits: GateLimits;
  readonly #what: string;
  readonly #counts = new Totals();

  constructor(limits: GateLimits, what: string) {
    this.#limits = limits;
    this.#what = what;
  }

  /** The place is held until `work` has ended, and all that it has given to `holdFor`. */
  async pass<T>(namespace: string, work: (holdFor: (rest: Promise<unknown>) => void) => Promise<T>): Promise<T> {
    const { perNamespace, total } = this.#limits;
    const count = this.#counts.of(namespace);
    if (count >= perNamespace) {
      throw new WhiskError(429, `Too many ${this.#what} in flight (count: ${count}, allowed: ${perNamespace}).`);
    }
    // A namespace's first always passes, so that a few busy ones cannot shut out the rest.
    if (count > 0 && this.#counts.sum >= total) throw new WhiskError(503, 'The server is overloaded. Try again.');
    this.#counts.add(namespace, 1);
    let rest: Promise<unknown> | undefined;
    const leave = () => this.#counts.add(namespace, -1);
    try {
      return await work((promise) => {
        rest = promise;
      });
    } finally {
      if (rest) rest.then(leave, leave);
      else leave();
    }
  }
}
