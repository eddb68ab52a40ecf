import { type KubeObject, LABELS, type Resource, tenants, workflowRuns } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { autoscalers, deployments, pods, services } from '@isomer/controller/cluster-kinds';
import { describeError, type Logger, MultiMap } from '@isomer/service';
import { hasFissionFinalizer, releaseFissionFinalizers } from '../../finalizers.ts';
import type { Standings } from '../../tenants/namespaces.ts';
import { SET_LABEL } from './marks.ts';

/** Deployments come before pods, or they would make new ones. */
const KINDS: Resource<KubeObject>[] = [autoscalers, services, deployments, pods];

/** A builder has an Environment's labels too, but no executor type. */
function isFissions({ metadata: { labels = {} } }: KubeObject): boolean {
  const isExecutors = LABELS.executorType in labels || labels[LABELS.managedBy] === 'fission';
  return isExecutors && (LABELS.functionUid in labels || LABELS.environmentUid in labels);
}

interface LeftoverOptions {
  client: KubeClient;
  standings: Standings;
  hasWorkflows?: boolean;
  log: Logger;
}

/**
 * Removes the pools and function pods that Fission's executor left, which nothing else would ever end or use. Those of
 * a namespace that is not served go if it comes to be, as one of Fission's tenants does once it has been admitted.
 */
export async function clearFissionLeftovers({ client, standings, hasWorkflows, log }: LeftoverOptions): Promise<void> {
  const tolerate = (error: unknown) => log.warn({ error: describeError(error) }, 'cannot clear what Fission left');
  const putOff = new MultiMap<() => Promise<unknown>>();
  const onceServed = async (namespace: string, chore: () => Promise<unknown>) =>
    standings.serves(namespace) ? await chore().catch(tolerate) : putOff.add(namespace, chore);
  standings.onChange(async (namespace) => {
    for (const chore of putOff.get(namespace)) {
      if (!standings.serves(namespace)) return;
      putOff.delete(namespace, chore);
      await chore().catch(tolerate);
    }
  });

  for (const kind of KINDS) {
    const selectors = [LABELS.executorType, ...(kind === services ? [LABELS.managedBy] : [])];
    const lists = selectors.map((label) =>
      client.list(kind, { labelSelector: `${label},!${SET_LABEL}`, metadataOnly: true }),
    );
    for (const { metadata } of (await Promise.all(lists)).flat().filter(isFissions)) {
      const { name, namespace, uid } = metadata;
      await onceServed(namespace, () => {
        log.info({ kind: kind.kind, namespace, name }, 'removing what Fission left');
        // By then, the name may be that of an object of ours.
        return client.delete(kind, metadata, { preconditions: { uid } });
      });
    }
  }
  // Where a tenant controller runs, the finalizer is its own.
  const onboarded = standings.hasTenants
    ? []
    : await client.list(tenants).catch((error: unknown) => void tolerate(error));
  for (const tenant of onboarded ?? []) await releaseFissionFinalizers(client, tenants, tenant).catch(tolerate);
  if (hasWorkflows) return;
  const runs = await client.list(workflowRuns, { metadataOnly: true }).catch((error: unknown) => void tolerate(error));
  // Also where a tenant has left, or its purge would wait for ever.
  for (const run of runs ?? []) {
    const release = () => releaseFissionFinalizers(client, workflowRuns, run);
    if (!hasFissionFinalizer(run)) continue;
    await (standings.hasTenants ? release().catch(tolerate) : onceServed(run.metadata.namespace, release));
  }
}
