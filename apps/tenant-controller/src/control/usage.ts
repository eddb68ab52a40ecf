import { type Stored, type Tenant, tenantSettings } from '@isomer/api';
import type { Clock, QuotaReading } from '@isomer/service';
import type { Claims } from './claims.ts';
import type { Again, Usage } from './world.ts';

/** How often a tenant without the quota is counted, and how old `countedAt` may get while the bytes stay the same. */
const RARELY_MS = 15 * 60_000;
/** Of the tenants whose count stays the same, so many are counted in full in each `everyMs`. */
const RESTING_PER_ROUND = 5;

export interface MeterOptions {
  claims: Claims;
  clock: Clock;
  /** For a tenant with `quotas.storedBytes`. */
  everyMs: number;
  countCode(namespace: string, signal: AbortSignal): Promise<number>;
  countData(namespaces: readonly string[]): Promise<number[]>;
  onChange(namespace: string): void;
}

/** What each tenant has stored. The reconciler writes it into the status, which so has one writer. */
export class Meter {
  readonly #options: MeterOptions;
  /** By the tenant's uid. */
  readonly #counted = new Map<string, Usage>();
  /** Likewise: those within their quota whose last count was no news, and what they then had in the store. */
  readonly #resting = new Map<string, { namespace: string; dataBytes: number }>();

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
    this.#resting.delete(metadata.uid);
  }

  /** The namespaces of the resting tenants whose data has changed, from one look at the store for them all. */
  async stirred(): Promise<string[]> {
    if (this.#resting.size === 0) return [];
    const resting = [...this.#resting.values()];
    const now = await this.#options.countData(resting.map(({ namespace }) => namespace));
    return resting.filter(({ dataBytes }, index) => dataBytes !== now[index]).map(({ namespace }) => namespace);
  }

  async measure(namespace: string, signal: AbortSignal): Promise<Again> {
    const { claims, clock, everyMs, countCode, countData, onChange } = this.#options;
    const uid = claims.servedIn(namespace)?.metadata.uid;
    if (!uid) return undefined;
    const codeBytes = await countCode(namespace, signal);
    const [dataBytes = 0] = await countData([namespace]);
    const storedBytes = codeBytes + dataBytes;
    const tenant = claims.servedIn(namespace);
    if (tenant?.metadata.uid !== uid) return undefined;
    const before = this.usageOf(tenant);
    if (before?.storedBytes !== storedBytes || clock.now() - Date.parse(before.countedAt) >= RARELY_MS) {
      this.#counted.set(uid, { storedBytes, countedAt: `${new Date(clock.now()).toISOString().slice(0, 19)}Z` });
      onChange(namespace);
    }
    const quota = tenantSettings(tenant).quotas.storedBytes;
    this.#resting.delete(uid);
    if (quota === undefined) return { againInMs: RARELY_MS };
    if (before?.storedBytes !== storedBytes || storedBytes >= quota) return { againInMs: everyMs };
    // `stirred` tells of its data, a watch of its Packages, and storage itself holds its uploads to the quota.
    this.#resting.set(uid, { namespace, dataBytes });
    return { againInMs: Math.max(everyMs, Math.min(RARELY_MS, (everyMs * this.#resting.size) / RESTING_PER_ROUND)) };
  }
}
