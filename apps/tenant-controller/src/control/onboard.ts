import {
  isOptedOut,
  KEY_GENERATION_ANNOTATION,
  type Namespace,
  namespaces,
  type Stored,
  TENANT_CONDITIONS,
  type Tenant,
  tenantSettings,
  tenants,
} from '@isomer/api';
import type { ConditionUpdate } from '@isomer/controller';
import { describeError } from '@isomer/service';
import { keyGenerationOf, type NameRecord } from '../ledger.ts';
import { addFinalizer } from './finalizer.ts';
import { hasOutlived, isMadeByLabel, markNamespace } from './namespace.ts';
import { isRace, provision } from './provision.ts';
import { holds, isAdmitted, lacks, PROVISIONING_FAILED, READY, refused, report, reportInFull } from './status.ts';
import type { World } from './world.ts';

const QUOTA_PENDING =
  'Kubernetes has yet to count the ResourceQuota, and refuses new objects until then. It can take 40 s after an install.';

/** Once admitted, a tenant stays so: a fault here must not stop functions that run. */
const notReady = (tenant: Tenant, reason: string, message: string): ConditionUpdate[] =>
  isAdmitted(tenant) ? [lacks(READY, reason, message)] : refused(reason, message);

async function readNamespace(world: World, tenant: Stored<Tenant>, signal: AbortSignal) {
  const name = tenant.spec.namespace;
  const seen = world.namespaces.get(name);
  const isRoutine = seen && isAdmitted(tenant) && !isOptedOut(seen) && !hasOutlived(tenant, seen);
  return isRoutine ? seen : world.client.get(namespaces, { name }, { signal });
}

/** Resolves to the tenant's key generation. */
async function takeName(
  { ledger }: World,
  { metadata, spec }: Stored<Tenant>,
  record: NameRecord | undefined,
  namespace: Namespace | undefined,
): Promise<number> {
  const known = keyGenerationOf(record, namespace);
  const isTaken = record?.state === 'taken';
  if (isTaken && record.tenantUid === metadata.uid && record.keyGeneration === known) return known;
  // A tenant whose finalizer was removed by force has not given up its keys.
  const keyGeneration = isTaken && record.tenantUid !== metadata.uid ? known + 1 : known;
  await ledger.write(spec.namespace, record, { state: 'taken', tenantUid: metadata.uid, keyGeneration });
  return keyGeneration;
}

async function provideNamespace(
  world: World,
  name: string,
  existing: Stored<Namespace> | undefined,
  keyGeneration: number,
  signal: AbortSignal,
): Promise<void> {
  if (existing) {
    await markNamespace(world, existing, { enabled: isOptedOut(existing) ? null : undefined, keyGeneration }, signal);
    return;
  }
  const annotations = keyGeneration > 0 ? { [KEY_GENERATION_ANNOTATION]: String(keyGeneration) } : undefined;
  await world.client.create(namespaces, { metadata: { name, annotations } }, { signal });
}

/** Gives the namespace to the tenant that has the best claim, and keeps it as it should be. */
export async function onboard(
  world: World,
  claimant: Stored<Tenant>,
  record: NameRecord | undefined,
  signal: AbortSignal,
): Promise<'uncounted' | undefined> {
  const { client } = world;
  const name = claimant.spec.namespace;
  const namespace = await readNamespace(world, claimant, signal);
  if (hasOutlived(claimant, namespace) || (isMadeByLabel(claimant) && isOptedOut(namespace))) {
    await client.delete(tenants, claimant.metadata, { preconditions: { uid: claimant.metadata.uid }, signal });
    return;
  }
  if (record?.state === 'purging') {
    const message = `The last tenant's data is still being erased. Run "isomer tenant purge" for "${name}" to its end.`;
    await report(world, claimant, refused('PurgeInProgress', message));
    return;
  }
  if (namespace?.metadata.deletionTimestamp) {
    const message = `Namespace "${name}" is being deleted. If that does not end, see what its status says remains.`;
    await report(world, claimant, notReady(claimant, 'NamespaceTerminating', message));
    return;
  }

  const tenant = await addFinalizer(client, claimant);
  const { conditions, errors, isQuotaCounted, keyGeneration } = await takeName(world, tenant, record, namespace)
    .then(async (keyGeneration) => {
      await provideNamespace(world, name, namespace, keyGeneration, signal);
      return { ...(await provision(world, tenantSettings(tenant), keyGeneration, signal)), keyGeneration };
    })
    .catch((error: unknown) => ({ conditions: [], errors: [error], isQuotaCounted: false, keyGeneration: undefined }));
  signal.throwIfAborted();
  if (errors.length === 0) {
    const ready = isQuotaCounted ? holds(READY, 'Onboarded') : lacks(READY, 'QuotaPending', QUOTA_PENDING);
    const admitted = holds(TENANT_CONDITIONS.admitted, 'NamespaceGranted');
    // In the same write, since a service may hear of the admission before the Namespace's annotation.
    await reportInFull(world, tenant, [ready, admitted, ...conditions], keyGeneration);
    return isQuotaCounted ? undefined : 'uncounted';
  }
  const fault = errors.find((error) => !isRace(error));
  if (!fault) throw errors[0];
  await reportInFull(world, tenant, [...notReady(tenant, PROVISIONING_FAILED, describeError(fault)), ...conditions]);
  throw fault;
}
