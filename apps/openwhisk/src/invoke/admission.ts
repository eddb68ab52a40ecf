/** Refuses what would be stored only to wait. The router applies the quotas, but only once a call is made. */
import type { Tenancy } from '@isomer/controller';
import type { Refusal } from '@isomer/router-client';
import type { Clock } from '@isomer/service';
import { LRUCache } from 'lru-cache';
import { WhiskError } from '../http/errors.ts';
import { errorFor, suspendedError } from './refusals.ts';

export class Admission {
  readonly #tenancy: Pick<Tenancy, 'tenantOf'>;
  readonly #clock: Clock;
  readonly #throttledUntil = new LRUCache<string, number>({ max: 10_000 });

  constructor(tenancy: Pick<Tenancy, 'tenantOf'>, clock: Clock) {
    this.#tenancy = tenancy;
    this.#clock = clock;
  }

  hear(namespace: string, { reason, waitMs = 0 }: Refusal): void {
    if (reason === 'QuotaExceeded') this.#throttledUntil.set(namespace, this.#clock.now() + waitMs);
  }

  checkQuotas(namespace: string): void {
    const waitMs = (this.#throttledUntil.get(namespace) ?? 0) - this.#clock.now();
    if (waitMs > 0) throw errorFor({ reason: 'QuotaExceeded', waitMs });
  }

  checkTenant(namespace: string): void {
    const tenant = this.#tenancy.tenantOf(namespace);
    if (tenant?.isSuspended) throw suspendedError();
    if (tenant?.isStorageFull) {
      throw new WhiskError(429, 'The namespace is at its quota storedBytes, so only blocking invocations are taken.');
    }
  }
}
