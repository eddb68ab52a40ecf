import { type Clock, PlatformError } from '@isomer/service';
import type { KeyValues, Scope } from '@isomer/statestore';

/** How long a replica that dies holds up a deletion. */
const LOCK_MS = 15_000;
/** The rest of that time is for the deletes that a holder has already sent. */
const TRUSTED_MS = 10_000;
const RENEW_AFTER_MS = 2000;
const KEY = 'lock';

/** Lets one replica at a time empty a keyspace. It lives in the store, so getting it also shows that the store is up. */
export class CleanupLock {
  readonly #kv: KeyValues;
  readonly #scope: Scope;
  readonly #clock: Clock;
  #version = 0;
  #writtenAt = Number.NEGATIVE_INFINITY;

  constructor(kv: KeyValues, scope: Scope, clock: Clock) {
    this.#kv = kv;
    this.#scope = { ...scope, owner: `${scope.owner}-cleanup` };
    this.#clock = clock;
  }

  /** False if another replica has it. */
  async take(): Promise<boolean> {
    const began = this.#clock.now();
    const result = await this.#kv.set(this.#scope, KEY, new Uint8Array(), { ifVersion: this.#version, ttlMs: LOCK_MS });
    const held = result.status === 'written';
    this.#writtenAt = held ? began : Number.NEGATIVE_INFINITY;
    if (held) this.#version = result.version;
    return held;
  }

  /** Renews it when that is due, and throws if it may have passed to another replica. */
  async keep(): Promise<void> {
    if (this.#age >= RENEW_AFTER_MS && this.#age < TRUSTED_MS) await this.take();
    if (this.#age >= TRUSTED_MS) {
      throw new PlatformError('LOCK_LOST', 'Emptying the keyspace stalled for so long that its lock ran out.');
    }
  }

  /** Versions start again after an expiry, so a late release could remove a successor's lock. */
  async release(): Promise<void> {
    if (this.#age < TRUSTED_MS) await this.#kv.delete(this.#scope, KEY, { ifVersion: this.#version });
  }

  get #age(): number {
    return this.#clock.now() - this.#writtenAt;
  }
}
