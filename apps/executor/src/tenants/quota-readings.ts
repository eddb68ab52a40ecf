import type { TenantSettings } from '@isomer/api';
import type { QuotaReading } from '@isomer/service';
import type { FleetBase } from '../fleet/fleet-base.ts';
import { isProblem } from '../problem.ts';
import type { TenantLimits } from './limits.ts';

export interface QuotaSources {
  tenants: readonly TenantSettings[];
  limits: TenantLimits;
  instancesIn(namespace: string): number;
  fleetsIn(namespace: string): FleetBase[];
}

function memoryOf({ resolution: { outcome } }: FleetBase): number {
  return isProblem(outcome) ? 0 : (outcome.podMemoryBytes ?? outcome.memoryLimitBytes ?? 0);
}

/** The quotas that the executor applies. Spares are no use of `instances`, since they get only what is left. */
export function* readQuotas({ tenants, limits, instancesIn, fleetsIn }: QuotaSources): Iterable<QuotaReading> {
  for (const { namespace, quotas } of tenants) {
    const fleets = fleetsIn(namespace);
    const functions = fleets.filter(({ fn }) => !fn.version).length;
    const largest = fleets.reduce((most, fleet) => Math.max(most, memoryOf(fleet)), 0);
    yield { namespace, quota: 'instances', used: instancesIn(namespace), limit: limits.instances(namespace)?.most };
    yield { namespace, quota: 'functions', used: functions, limit: quotas.functions };
    yield { namespace, quota: 'memoryPerFunction', used: largest, limit: quotas.memoryPerFunction };
  }
}
