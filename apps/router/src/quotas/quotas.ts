import type { Tenancy } from '@isomer/controller';
import { collect, reportQuotas, type ServiceContext, single } from '@isomer/service';
import type { RouterSettings } from '../settings.ts';
import { RedisLedger } from './redis-ledger.ts';
import { TenantGate } from './tenant-gate.ts';

export interface QuotasDeps extends ServiceContext {
  tenancy: Tenancy;
  settings: RouterSettings;
}

/** Keeps a gate for each tenant. */
export class Quotas {
  readonly #deps: QuotasDeps;
  readonly #ledger: RedisLedger | undefined;
  readonly #gates = new Map<string, TenantGate>();

  /** Before the tenancy starts. It does not wait for Redis. */
  static async open(deps: QuotasDeps): Promise<Quotas> {
    const { ROUTER_REDIS_URL: url, ROUTER_REDIS_PATIENCE_MS: patienceMs } = deps.settings;
    return new Quotas(deps, url ? await RedisLedger.open({ ...deps, url, patienceMs }) : undefined);
  }

  private constructor(deps: QuotasDeps, ledger: RedisLedger | undefined) {
    const { tenancy, registry } = deps;
    this.#deps = deps;
    this.#ledger = ledger;
    tenancy.onChange((namespace) => this.#review(namespace));
    reportQuotas(registry, () => [...this.#gates.values()].flatMap((gate) => gate.readings()));
    collect(
      registry,
      { name: 'isomer_router_quotas_shared', help: 'Whether quotas are shared through Redis now', type: 'gauge' },
      () => single(ledger?.isUp ? 1 : 0),
    );
    collect(
      registry,
      { name: 'isomer_router_quota_refusals_total', help: "Requests refused on a tenant's terms", type: 'counter' },
      () =>
        [...this.#gates].flatMap(([namespace, { refusals }]) =>
          Array.from(refusals, ([limit, value]) => ({ labels: { function_namespace: namespace, limit }, value })),
        ),
    );
  }

  /** Undefined if the namespace has no tenant. */
  gateOf(namespace: string): TenantGate | undefined {
    return this.#gates.get(namespace);
  }

  /** Its stored calls stay where they are. */
  isPaused(namespace: string): boolean {
    return !this.#deps.tenancy.serves(namespace) || this.gateOf(namespace)?.tenant.isSuspended === true;
  }

  /** Hands back what this router has leased. */
  async stop(): Promise<void> {
    await Promise.all(Array.from(this.#gates.values(), (gate) => gate.close()));
    this.#ledger?.close();
  }

  #review(namespace: string): void {
    const tenant = this.#deps.tenancy.tenantOf(namespace);
    const gate = this.#gates.get(namespace);
    if (tenant && gate?.tenant.uid === tenant.uid) return gate.update(tenant);
    void gate?.close();
    if (tenant) this.#gates.set(namespace, new TenantGate(tenant, this.#ledger, this.#deps.clock));
    else this.#gates.delete(namespace);
  }
}
