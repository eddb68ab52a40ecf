import {
  endpointSlices,
  isOptedOut,
  type KubeObject,
  namespaces,
  type Resource,
  type Stored,
  type Tenant,
} from '@isomer/api';
import { autoscalers, deployments, pods, services } from '@isomer/controller/cluster-kinds';
import { BUILDER_LABEL } from '@isomer/protocol/builder-pod';
import { CONNECTOR_LABEL } from '@isomer/protocol/connector';
import { OWN_SLICES_SELECTOR } from '@isomer/protocol/endpoint-slices';
import { describeError } from '@isomer/service';
import { keyGenerationOf } from '../ledger.ts';
import { dropFinalizer, hasFinalizer } from './finalizer.ts';
import { hasOutlived, markNamespace } from './namespace.ts';
import { isRace } from './provision.ts';
import { lacks, READY, report } from './status.ts';
import type { Again, World } from './world.ts';

/** The label of everything that the executor makes to run a function. */
const WORKLOAD_SELECTOR = 'isomer.dev/set';
const MAX_NAMED = 5;
const POLL_MS = 250;
const OVERDUE_POLL_MS = 30_000;

async function hasInstances({ client, site }: World, namespace: string, signal: AbortSignal): Promise<boolean> {
  const remain = async <T extends KubeObject>(kind: Resource<T>, labelSelector = WORKLOAD_SELECTOR) =>
    (await client.list(kind, { namespace, labelSelector, metadataOnly: true, signal })).length > 0;
  if (site.cluster) {
    if (await remain(pods)) return true;
    if ((await Promise.all([remain(deployments), remain(services), remain(autoscalers)])).includes(true)) return true;
    const builders = [remain(pods, BUILDER_LABEL), remain(deployments, BUILDER_LABEL), remain(services, BUILDER_LABEL)];
    if ((await Promise.all(builders)).includes(true)) return true;
  }
  return remain(endpointSlices, OWN_SLICES_SELECTOR);
}

/** What a deletion still waits for, as a sentence. */
async function whatRemains(world: World, namespace: string, signal: AbortSignal): Promise<string | undefined> {
  // mq-trigger can remove a trigger's connector only while it still has its rights here.
  const options = { namespace, labelSelector: CONNECTOR_LABEL, metadataOnly: true, signal };
  const connectors = world.site.cluster ? await world.client.list(deployments, options) : [];
  if (connectors.length === 0) {
    return (await hasInstances(world, namespace, signal)) ? 'Its instances are ending.' : undefined;
  }
  const names = connectors.slice(0, MAX_NAMED).map(({ metadata }) => metadata.name);
  const more = connectors.length > MAX_NAMED ? ` and ${connectors.length - MAX_NAMED} more` : '';
  const command = `kubectl delete -n ${namespace} deployments -l ${CONNECTOR_LABEL}`;
  const advice = `With mqt_keda.enabled off nothing removes them but "${command}".`;
  return `Its triggers' connectors remain: ${names.join(', ')}${more}. ${advice}`;
}

async function removeKept(world: World, name: string, which: 'owned' | 'all', signal: AbortSignal): Promise<void> {
  const removals = world.kept.flatMap((kept) =>
    kept
      .of(name)
      .filter(({ metadata }) => which === 'all' || metadata.ownerReferences?.length)
      // A listed namespace is still served, and its keys are the executor's again.
      .map((object) =>
        kept.kind.kind === 'Secret' && world.site.listed.includes(name)
          ? kept.disown(object, signal)
          : kept.remove(object, signal),
      ),
  );
  await Promise.all(removals);
}

async function leave(world: World, name: string, tenant: Stored<Tenant> | undefined, signal: AbortSignal) {
  const { client, ledger, clock, leavingSince } = world;
  const [record, found] = await Promise.all([ledger.read(name), client.get(namespaces, { name }, { signal })]);
  const stillHasName = record ? record.state === 'taken' : tenant !== undefined;
  const isItsOwn = !hasOutlived(tenant, found);
  // The label comes first, so that every service has seen it before the tenant is gone.
  const enabled = stillHasName && isItsOwn ? 'false' : undefined;
  const namespace = found && (await markNamespace(world, found, { enabled }, signal));
  await removeKept(world, name, 'owned', signal);

  const isStopping = isOptedOut(namespace) && !world.site.listed.includes(name);
  const remains = isStopping ? await whatRemains(world, name, signal) : undefined;
  if (remains && stillHasName) {
    const since = leavingSince.get(name) ?? clock.now();
    leavingSince.set(name, since);
    if (clock.now() - since < world.leaveMs) {
      if (tenant) await report(world, tenant, [lacks(READY, 'Offboarding', remains)]);
      return { againInMs: POLL_MS };
    }
    world.log.warn(
      { namespace: name, remains },
      "a deleted tenant's pods have not ended; are the executor and mq-trigger running?",
    );
  }

  // Only now, because the executor needs the old keys to end an instance gently.
  const keyGeneration = keyGenerationOf(record, namespace) + (stillHasName ? 1 : 0);
  const tenantUid = tenant?.metadata.uid ?? record?.tenantUid ?? '';
  if (stillHasName) await ledger.write(name, record, { state: 'left', tenantUid, keyGeneration });
  leavingSince.delete(name);
  if (namespace) await markNamespace(world, namespace, { keyGeneration }, signal);
  // Pods that outstay their tenant keep their network policies, and the executor its right to remove them.
  if (!remains) await removeKept(world, name, 'all', signal);
  if (tenant) await dropFinalizer(client, tenant);
  return remains ? { againInMs: OVERDUE_POLL_MS } : undefined;
}

/** Takes back what the controller gave, and nothing that the customer made. `tenant` is absent if it is already gone. */
export async function offboard(
  world: World,
  name: string,
  tenant: Stored<Tenant> | undefined,
  signal: AbortSignal,
): Promise<Again> {
  try {
    return await leave(world, name, tenant, signal);
  } catch (error) {
    if (tenant && hasFinalizer(tenant) && !isRace(error) && !signal.aborted) {
      await report(world, tenant, [lacks(READY, 'OffboardingFailed', describeError(error))]);
    }
    throw error;
  }
}
