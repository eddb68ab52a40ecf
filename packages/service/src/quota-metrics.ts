import { collect, type Registry } from './metrics.ts';

export interface QuotaReading {
  namespace: string;
  quota: string;
  /** This replica's part, if it is counted. */
  used: number | undefined;
  limit: number | undefined;
}

/** Each quota is reported by the service that counts it, in families that they all share. */
export function reportQuotas(registry: Registry, read: () => Iterable<QuotaReading>, signal?: AbortSignal): void {
  for (const [field, help] of [
    ['used', 'What a tenant is using of a quota'],
    ['limit', "A tenant's quota"],
  ] as const) {
    function* samples() {
      for (const { namespace, quota, [field]: value } of read()) {
        if (value !== undefined) yield { labels: { function_namespace: namespace, quota }, value };
      }
    }
    collect(registry, { name: `isomer_tenant_quota_${field}`, help, type: 'gauge' }, samples, signal);
  }
}
