import { configMaps, namespaces, type Stored, TENANCY_RECORD_LABEL, type Tenant, tenants } from '@isomer/api';
import { type KubeClient, type Reconcile, WatchCache, WorkQueue } from '@isomer/controller';
import { findCondition } from '@isomer/k8s-conditions';
import { aborted, reportQuotas, type ServiceContext } from '@isomer/service';
import { Literals } from '../data/literals.ts';
import { bytesInStore, type Stores } from '../data/stored.ts';
import { Ledger } from '../ledger.ts';
import type { TenantControllerSettings } from '../settings.ts';
import type { Site } from '../site.ts';
import { Claims } from './claims.ts';
import { guardInlineCode } from './inline-code.ts';
import { KeptObjects, keptKinds } from './objects.ts';
import { reconcile } from './reconciler.ts';
import { isAdmitted, READY } from './status.ts';
import { Meter } from './usage.ts';
import type { World } from './world.ts';

export interface ControllerDependencies extends ServiceContext, Stores {
  client: KubeClient;
  settings: TenantControllerSettings;
  site: Site;
}

/** Counting shares the store with calls, so it never takes more than this of its connections. */
const COUNTS_AT_ONCE = 2;

/** A retry that ran before the watch showed the failure found nothing to correct, so the report gets a look too. */
const AFTER_FAILURE_MS = 1000;

/** Reporting a failure must not start the next try at once. */
function isReportOfFailure(current: Stored<Tenant> | undefined, previous: Stored<Tenant> | undefined): boolean {
  const reason = findCondition(current?.status?.conditions, READY)?.reason;
  return !!reason?.endsWith('Failed') && current?.metadata.generation === previous?.metadata.generation;
}

/** Keeps every tenant until `term` aborts. The number of watches does not depend on the number of tenants. */
export async function runController(deps: ControllerDependencies, term: AbortSignal): Promise<void> {
  const { client, settings, site, log, clock, registry } = deps;
  const everyMs = settings.TENANT_COUNT_SECONDS * 1000;
  // Until every cache is full, objects would look abandoned.
  const whenSynced =
    (work: Reconcile): Reconcile =>
    (key, signal) =>
      synced.then(() => work(key, signal));
  const queue = new WorkQueue(
    whenSynced((name, signal) => reconcile(world, name, signal)),
    { name: 'tenants', log, clock, registry },
  );
  const counts = new WorkQueue(
    whenSynced((name, signal) => meter.measure(name, signal)),
    { name: 'tenant-usage', workers: COUNTS_AT_ONCE, log, clock, registry },
  );
  const guards = new WorkQueue(
    whenSynced((name, signal) => guardInlineCode(world, name, signal)),
    { name: 'tenant-inline-code', log, clock, registry },
  );
  const review = (namespace: string | undefined) => void (namespace && queue.add(namespace));

  const tenantCache = new WatchCache(client, tenants, { log, clock });
  const claims = new Claims(tenantCache, review);
  let isFollowing = false;
  const literals = new Literals(deps, (namespace) => {
    guards.add(namespace);
    if (isFollowing && claims.servedIn(namespace)?.spec.quotas?.storedBytes !== undefined)
      counts.addAfter(namespace, everyMs);
  });
  const meter = new Meter({
    ...{ claims, clock, everyMs, onChange: review },
    countCode: async (name, signal) =>
      (await deps.storage.usage(name, signal)).bytes + (await literals.bytesIn(name, signal)),
    countData: (names) => bytesInStore(deps, names),
  });
  const lookout = new WorkQueue(
    async () => {
      for (const namespace of await meter.stirred()) counts.add(namespace);
      return { againInMs: everyMs };
    },
    { name: 'tenant-lookout', log, clock },
  );
  reportQuotas(registry, () => meter.readings(tenantCache.values()), term);
  const world: World = {
    client,
    site,
    log,
    clock,
    claims,
    ledger: new Ledger(client, site.home),
    namespaces: new WatchCache(client, namespaces, { log, clock, metadataOnly: true }),
    records: new WatchCache(client, configMaps, {
      log,
      clock,
      namespace: site.home,
      labelSelector: TENANCY_RECORD_LABEL,
    }),
    kept: keptKinds(site).map((kind) => new KeptObjects(kind, deps, review)),
    usageOf: (tenant) => meter.usageOf(tenant),
    literals,
    maxInlineBytes: settings.TENANT_MAX_INLINE_BYTES,
    leaveMs: settings.TENANT_LEAVE_SECONDS * 1000,
    leavingSince: new Map(),
    uncountedSince: new Map(),
  };

  tenantCache.onChange((_name, current, previous) => {
    if (current && isReportOfFailure(current, previous)) queue.addAfter(current.spec.namespace, AFTER_FAILURE_MS);
    else review((current ?? previous)?.spec.namespace);
    if (!current) return previous && meter.forget(previous);
    const { namespace, quotas } = current.spec;
    const isNewlyServed = claims.servedIn(namespace) === current && !isAdmitted(previous);
    const hasNewQuota = quotas?.storedBytes !== undefined && quotas.storedBytes !== previous?.spec.quotas?.storedBytes;
    if (isNewlyServed || hasNewQuota) counts.addAfter(namespace, quotas?.storedBytes === undefined ? everyMs : 0);
  });
  tenantCache.onChange((_name, current, previous) => guards.add((current ?? previous)?.spec.namespace ?? ''));
  world.namespaces.onChange((name) => guards.add(name));
  world.namespaces.onChange(review);
  world.records.onChange((_key, current, previous) =>
    review((current ?? previous)?.metadata.labels?.[TENANCY_RECORD_LABEL]),
  );

  const caches = [tenantCache, world.namespaces, world.records, literals, ...world.kept];
  const synced = Promise.all(caches.map((cache) => cache.start(term)));
  try {
    await synced;
    isFollowing = true;
    lookout.add('all');
    await aborted(term);
  } finally {
    await Promise.all([queue.stop(), counts.stop(), guards.stop(), lookout.stop()]);
  }
}
