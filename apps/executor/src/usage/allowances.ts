import type { Clock } from '@isomer/service';
import { LRUCache } from 'lru-cache';

/** One that is forgotten starts full again. */
const MAX_KEYS = 10_000;

/** A token bucket for each key. */
export class Allowances {
  readonly #rate: { perSecond: number; burst: number };
  readonly #clock: Clock;
  readonly #buckets = new LRUCache<string, { left: number; at: number }>({ max: MAX_KEYS });

  constructor(rate: { perSecond: number; burst: number }, clock: Clock) {
    this.#rate = rate;
    this.#clock = clock;
  }

  take(key: string, amount: number): boolean {
    const { perSecond, burst } = this.#rate;
    const now = this.#clock.now();
    const bucket = this.#buckets.get(key) ?? { left: burst, at: now };
    const left = Math.min(burst, bucket.left + (Math.max(0, now - bucket.at) * perSecond) / 1000);
    const isEnough = left >= amount;
    this.#buckets.set(key, { left: isEnough ? left - amount : left, at: now });
    return isEnough;
  }
}
