import { ENABLED_LABEL, isOptedOut, type Namespace, namespaces, type Stored, tenants } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import type { PurgeResult } from '@isomer/protocol/tenant-api';
import type { Clock, Logger } from '@isomer/service';
import { Refusal } from '../failures.ts';
import { keyGenerationOf, Ledger, type NameRecord } from '../ledger.ts';
import { isSystemNamespace, type Site } from '../site.ts';
import { whileLocked } from './purge-lock.ts';
import { erase, type Stores } from './stored.ts';

export interface PurgeDependencies extends Stores {
  client: KubeClient;
  site: Site;
  clock: Clock;
  log: Logger;
}

/** How long one request waits for Kubernetes to delete the Namespace. */
const WAIT_MS = 2000;
const POLL_MS = 100;

function checkUnprotected(site: Site, name: string): void {
  if (isSystemNamespace(site, name) || name === 'default') {
    throw new Refusal('protected_namespace', `Namespace "${name}" belongs to Kubernetes or to the platform.`);
  }
  if (site.listed.includes(name)) {
    const problem = `Namespace "${name}" is served because the platform's settings list it.`;
    throw new Refusal('protected_namespace', `${problem} Remove it from them first.`);
  }
}

async function checkUnclaimed(client: KubeClient, name: string): Promise<void> {
  const claimants = (await client.list(tenants)).filter(({ spec }) => spec.namespace === name);
  const staying = claimants.find(({ metadata }) => !metadata.deletionTimestamp);
  if (staying) {
    const problem = `Tenant "${staying.metadata.name}" names namespace "${name}".`;
    throw new Refusal('still_claimed', `${problem} Delete it first, with "isomer tenant disable".`);
  }
  if (claimants.length > 0) throw stillLeaving(name);
}

const stillLeaving = (name: string) =>
  new Refusal('still_leaving', `The tenant of namespace "${name}" is still being deleted. Try again in a moment.`);

function checkLeft(name: string, record: NameRecord | undefined, namespace: Namespace | undefined): NameRecord {
  if (!record) throw new Refusal('not_left', `Namespace "${name}" has never had a tenant. Check the name.`);
  if (record.state === 'taken') throw stillLeaving(name);
  if (namespace && !namespace.metadata.deletionTimestamp && !isOptedOut(namespace)) {
    const problem = `Namespace "${name}" is not labelled ${ENABLED_LABEL}=false, so it may be in use again.`;
    throw new Refusal('not_left', `${problem} To erase it with all that it holds, give it that label.`);
  }
  return record;
}

/** Whether it is gone. */
async function deleteNamespace({ client, clock }: PurgeDependencies, { metadata }: Stored<Namespace>) {
  const { uid } = metadata;
  if (!metadata.deletionTimestamp) await client.delete(namespaces, metadata, { preconditions: { uid } });
  for (const deadline = clock.now() + WAIT_MS; clock.now() < deadline; await clock.sleep(POLL_MS)) {
    if ((await client.get(namespaces, metadata))?.metadata.uid !== uid) return true;
  }
  return false;
}

/** Erases a namespace that its tenant has left. Until that is complete, no tenant can have the name. */
export async function purge(deps: PurgeDependencies, name: string): Promise<PurgeResult> {
  const { client, site, clock, log } = deps;
  checkUnprotected(site, name);
  const ledger = new Ledger(client, site.home);
  const found = await ledger.read(name);
  // A tenant that came during a purge is waiting for its end.
  if (found?.state !== 'purging') await checkUnclaimed(client, name);
  const namespace = await client.get(namespaces, { name });
  const left = checkLeft(name, found, namespace);
  // Once it has begun, the code is gone and no tenant can come back to name a plan that exists.
  if (left.state !== 'purging') await deps.purgeUsage?.(name, { isDryRun: true });
  // A Namespace that was made after a purge may have been served without a tenant, and so have keys out.
  const isNewPurge = left.state === 'left' || (left.state === 'purged' && namespace !== undefined);
  const keyGeneration = keyGenerationOf(left, namespace) + (isNewPurge ? 1 : 0);

  return whileLocked({ ledger, clock, log }, name, { ...left, state: 'purging', keyGeneration }, async (signal) => {
    const isComplete = !namespace || (await deleteNamespace(deps, namespace));
    // Last, so that nothing which ran in the namespace writes afterwards.
    const erased = await erase(deps, name, signal);
    log.info({ namespace: name, isComplete, erased }, 'purged a namespace');
    return { namespace: name, isComplete, erased };
  });
}
