import type { InstanceLimit } from '../fleet/capacity.ts';
import { overQuota, Problem } from '../problem.ts';
import type { NamespaceTerms, Terms } from '../revisions/revision.ts';
import type { ExecutorSettings } from '../settings.ts';
import type { Standings } from './namespaces.ts';

export type LimitSettings = Pick<
  ExecutorSettings,
  'EXECUTOR_MAX_INSTANCES' | 'EXECUTOR_MAX_SPARES' | 'EXECUTOR_TENANT_SHARE_PERCENT'
>;

const mebibytes = (bytes: number) => `${Number((bytes / 2 ** 20).toFixed(2))} MiB`;

/** What each namespace may have: its tenant's quotas, and its share of what all have in common. */
export class TenantLimits {
  readonly #standings: Standings;
  readonly #settings: LimitSettings;

  constructor(standings: Standings, settings: LimitSettings) {
    this.#standings = standings;
    this.#settings = settings;
  }

  /** The most that the namespace may take of something that the platform has `total` of. */
  shareOf(namespace: string, total: number): number | undefined {
    const tenant = this.#standings.tenantOf(namespace);
    if (!tenant || tenant.isTrusted) return undefined;
    return Math.ceil((total * this.#settings.EXECUTOR_TENANT_SHARE_PERCENT) / 100);
  }

  spares(namespace: string): number | undefined {
    return this.shareOf(namespace, this.#settings.EXECUTOR_MAX_SPARES);
  }

  instances(namespace: string): InstanceLimit | undefined {
    const quota = this.#standings.tenantOf(namespace)?.quotas.instances;
    const most = quota ?? this.shareOf(namespace, this.#settings.EXECUTOR_MAX_INSTANCES);
    if (most === undefined) return undefined;
    const shortage = () => {
      const source = quota ? 'its quota "instances" allows' : 'a tenant may have without a quota "instances"';
      const message = `Namespace "${namespace}" has all the instances that ${source} (${most}), and none is idle. Try again, lower other functions' MinScale, retainPods or concurrency, or ask for a higher quota.`;
      return overQuota('instances', message);
    };
    return { most, shortage };
  }

  termsOf(namespace: string): NamespaceTerms {
    return {
      defaultMemoryBytes: this.#standings.tenantOf(namespace)?.defaultMemoryBytes,
      keyGeneration: this.#standings.keyGenerationOf(namespace) || undefined,
    };
  }

  suspension(namespace: string): Problem | undefined {
    const tenant = this.#standings.tenantOf(namespace);
    if (!tenant?.isSuspended) return undefined;
    return new Problem(
      'TenantSuspended',
      `Tenant "${tenant.name}" is suspended. The platform's operator can lift that.`,
    );
  }

  excessMemory(namespace: string, limits: Pick<Terms, 'memoryLimitBytes' | 'podMemoryBytes'>): Problem | undefined {
    const quota = this.#standings.tenantOf(namespace)?.quotas.memoryPerFunction;
    const bytes = limits.podMemoryBytes ?? limits.memoryLimitBytes;
    if (quota === undefined || (bytes !== undefined && bytes <= quota)) return undefined;
    const asked = bytes === undefined ? 'no memory limit' : `a memory limit of ${mebibytes(bytes)}`;
    const whose = limits.podMemoryBytes ? 'Its containers together have' : 'It has';
    const message = `${whose} ${asked}, and the quota "memoryPerFunction" allows ${mebibytes(quota)}. Lower resources.limits.memory in the Function or its Environment, or ask for a higher quota.`;
    return overQuota('memoryPerFunction', message);
  }

  /** Whether a revision that was made earlier may go on serving in place of one that cannot. */
  allows(namespace: string, terms: Terms): boolean {
    const hasItsKeys =
      terms.executorType === 'container' || terms.keyGeneration === this.termsOf(namespace).keyGeneration;
    return hasItsKeys && !this.excessMemory(namespace, terms);
  }
}
