import { type Stored, type Tenant, tenantSettings } from '@isomer/api';
import type { Clock, QuotaReading } from '@isomer/service';
import type { Claims } from './claims.ts';
import type { Again, Usage } from './world.ts';

/** How often a tenant without the quota is counted, and how old `countedAt` may get while the bytes stay the same. */
const RARELY_MS = 15 * 60_000;

export interface MeterOptions {
  claims: Claims;
  clock: Clock;
  /** For a tenant with `quotas.storedBytes`. */
  everyMs: number;
  count(namespace: string, signal: AbortSignal): Promise<number>;
  onChange(namespace: string): void;
}

/** What each tenant has stored. The reconciler writes it into the status, which so has one writer. */
export class Meter {
  readonly #options: MeterOptions;
  /** By the tenant's uid. */
  readonly #counted = new Map<string, Usage>();

  constructor(options: MeterOptions) {
    this.#options = options;
  }

  /** While a store cannot be counted, the last count stands. */
  usageOf({ metadata, status }: Stored<Tenant>): Usage | undefined {
    return this.#counted.get(metadata.uid) ?? status?.usage;
  }

  readings(tenants: Iterable<Stored<Tenant>>): QuotaReading[] {
    const served = [...tenants].filter((tenant) => this.#options.claims.servedIn(tenant.spec.namespace) === tenant);
    return served.map((tenant) => ({
      namespace: tenant.spec.namespace,
      quota: 'storedBytes',
      used: this.usageOf(tenant)?.storedBytes,
      limit: tenantSettings(tenant).quotas.storedBytes,
    }));
  }

  forget({ metadata }: Stored<Tenant>): void {
    this.#counted.delete(metadata.uid);
  }

  async measure(namespace: string, signal: AbortSignal): Promise<Again> {
    const { claims, clock, everyMs, count, onChange } = this.#options;
    const uid = claims.servedIn(namespace)?.metadata.uid;
    if (!uid) return undefined;
    const storedBytes = await count(namespace, signal);
    const tenant = claims.servedIn(namespace);
    if (tenant?.metadata.uid !== uid) return undefined;
    const before = this.usageOf(tenant);
    if (before?.storedBytes !== storedBytes || clock.now() - Date.parse(before.countedAt) >= RARELY_MS) {
      this.#counted.set(uid, { storedBytes, countedAt: `${new Date(clock.now()).toISOString().slice(0, 19)}Z` });
      onChange(namespace);
    }
    return { againInMs: tenant.spec.quotas?.storedBytes === undefined ? RARELY_MS : everyMs };
  }
}
