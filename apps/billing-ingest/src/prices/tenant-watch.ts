import { hasTenantCondition, type Stored, TENANT_CONDITIONS, type Tenant, tenants } from '@isomer/api';
import { WatchCache } from '@isomer/controller';
import { errorCode } from '@isomer/service';
import type { PartContext } from '../parts.ts';
import { pagesOf } from '../store/pages.ts';
import { type Sighting, saveAccount } from './accounts.ts';

const ACCOUNTS_PER_TRANSACTION = 50;

/** The tenants of the cluster, and their way into the database. */
export interface TenantSource {
  start(signal: AbortSignal): Promise<void>;
  /** Those that own their namespace, and are not being deleted. */
  current(): Stored<Tenant>[];
  /** Copies what has changed since it last worked. */
  save(): Promise<void>;
}

/** A tenant that has not been admitted may be naming another's namespace. */
const isAdmitted = (tenant: Tenant) => hasTenantCondition(tenant, TENANT_CONDITIONS.admitted);

export function watchTenants(context: PartContext, hasTenants: boolean): TenantSource {
  const { client, database, calendar, clock, log } = context;
  const cache = new WatchCache(client, tenants, { log, clock });
  /** By namespace, so an outage of the database costs one entry for each. */
  const unsaved = new Map<string, Sighting>();

  cache.onChange((_key, current, previous) => {
    const tenant = current ?? previous;
    if (!tenant) return;
    const waiting = unsaved.get(tenant.spec.namespace);
    const isWaiting = waiting?.tenant.metadata.uid === tenant.metadata.uid;
    const isDeleted = !current || Boolean(current.metadata.deletionTimestamp);
    const isNews =
      current && isAdmitted(current) && !(previous && isAdmitted(previous) && hasSameBilling(current, previous));
    if (!isNews && !isWaiting) return;
    const hasSamePlan = isWaiting && waiting?.tenant.spec.billing?.plan === tenant.spec.billing?.plan;
    const period = waiting && hasSamePlan ? waiting.period : calendar.periodAt(clock.now());
    unsaved.set(tenant.spec.namespace, { tenant, period, isDeleted });
  });

  async function start(signal: AbortSignal): Promise<void> {
    if (!hasTenants) return;
    const isKindMissing = await client.get(tenants, { name: 'default' }, { signal }).then(
      () => false,
      (error) => errorCode(error) === 'CRDS_MISSING',
    );
    const filled = cache.start(signal);
    if (!isKindMissing) return filled;
    // The watch keeps trying, in case the CRD comes later.
    filled.catch(() => {});
    log.warn('the cluster has no FissionTenants, so every namespace has the default plan');
  }

  async function save(): Promise<void> {
    for (const page of pagesOf([...unsaved.values()], ACCOUNTS_PER_TRANSACTION)) {
      await database.write(async (transaction) => {
        for (const sighting of page) await saveAccount(transaction, sighting);
      });
      for (const sighting of page) {
        const { namespace } = sighting.tenant.spec;
        if (unsaved.get(namespace) === sighting) unsaved.delete(namespace);
      }
    }
  }

  const current = () => [...cache.values()].filter((one) => isAdmitted(one) && !one.metadata.deletionTimestamp);
  return { start, current, save };
}

const hasSameBilling = (a: Tenant, b: Tenant) => JSON.stringify(a.spec.billing) === JSON.stringify(b.spec.billing);
