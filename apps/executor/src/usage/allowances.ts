import { type Clock, type Rate, Ration } from '@isomer/service';
import { LRUCache } from 'lru-cache';

/** One that is forgotten starts full again. */
const MAX_KEYS = 10_000;

/** A ration for each key. */
export class Allowances {
  readonly #clock: Clock;
  readonly #rations: LRUCache<string, Ration>;

  constructor(rate: Rate, clock: Clock) {
    this.#clock = clock;
    this.#rations = new LRUCache({ max: MAX_KEYS, memoMethod: () => new Ration(rate) });
  }

  take(key: string, amount: number): boolean {
    return this.#rations.memo(key).take(this.#clock.now(), amount);
  }
}
