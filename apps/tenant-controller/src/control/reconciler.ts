import { objectKey, type Stored, type Tenant } from '@isomer/api';
import { unlessNotFound } from '@isomer/controller';
import { type NameRecord, recordIn, recordName } from '../ledger.ts';
import { isSystemNamespace } from '../site.ts';
import { dropFinalizer } from './finalizer.ts';
import { makeAutomaticTenant, markNamespace } from './namespace.ts';
import { offboard } from './offboard.ts';
import { onboard } from './onboard.ts';
import { askForRecount } from './recount.ts';
import { isAdmitted, refused, report } from './status.ts';
import type { Again, World } from './world.ts';

type Claimants = readonly Stored<Tenant>[];

/** Whoever has the namespace keeps it. Otherwise the oldest gets it. */
function ownerAmong(claimants: Claimants, record: NameRecord | undefined): Stored<Tenant> | undefined {
  return (
    claimants.find(({ metadata }) => metadata.uid === record?.tenantUid) ??
    claimants.find(isAdmitted) ??
    claimants.find(({ metadata }) => !metadata.deletionTimestamp)
  );
}

async function readRecord(world: World, name: string, claimants: Claimants): Promise<NameRecord | undefined> {
  const seen = recordIn(world.records.get(objectKey({ namespace: world.site.home, name: recordName(name) })));
  const isSettled =
    seen?.state === 'taken' ? claimants.some(({ metadata }) => metadata.uid === seen.tenantUid) : !claimants.length;
  return isSettled ? seen : world.ledger.read(name);
}

async function turnAway(world: World, claimants: Claimants, reason: string, message: string): Promise<void> {
  for (const tenant of claimants) {
    if (tenant.metadata.deletionTimestamp) await dropFinalizer(world.client, tenant);
    else await report(world, tenant, refused(reason, message));
  }
}

async function withoutTenant(world: World, name: string, record: NameRecord | undefined, signal: AbortSignal) {
  world.uncountedSince.delete(name);
  const hasLeftovers = record?.state === 'taken' || world.kept.some((kept) => kept.of(name).length > 0);
  const again = hasLeftovers ? await offboard(world, name, undefined, signal) : undefined;
  // A name that comes back may be served without a tenant, and must not get the keys that it had.
  const namespace = world.namespaces.get(name);
  if (record && namespace && !hasLeftovers) {
    await markNamespace(world, namespace, { keyGeneration: record.keyGeneration }, signal).catch(unlessNotFound);
  }
  await makeAutomaticTenant(world, name, signal);
  return again;
}

/** The key is a namespace's name, so that its rival claims are never settled side by side. */
export async function reconcile(world: World, name: string, signal: AbortSignal): Promise<Again> {
  const claimants = world.claims.on(name);
  if (isSystemNamespace(world.site, name)) {
    const message = `Namespace "${name}" belongs to Kubernetes or to the platform. Make a tenant with another.`;
    await turnAway(world, claimants, 'SystemNamespace', message);
    return undefined;
  }
  const record = await readRecord(world, name, claimants);
  const owner = ownerAmong(claimants, record);
  const rivals = claimants.filter((tenant) => tenant !== owner);
  const message = `Tenant "${owner?.metadata.name}" has namespace "${name}". Delete one of the two.`;
  await turnAway(world, rivals, 'NamespaceClaimed', message);
  if (!owner) return withoutTenant(world, name, record, signal);
  if (owner.metadata.deletionTimestamp) return offboard(world, name, owner, signal);
  world.leavingSince.delete(name);
  if ((await onboard(world, owner, record, signal)) === 'uncounted') return askForRecount(world, name, signal);
  world.uncountedSince.delete(name);
  return undefined;
}
