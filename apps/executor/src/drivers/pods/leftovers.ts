import { type KubeObject, LABELS, type Resource, tenants, workflowRuns } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { autoscalers, deployments, pods, services } from '@isomer/controller/cluster-kinds';
import { describeError, type Logger } from '@isomer/service';
import { releaseFissionFinalizers } from '../../finalizers.ts';
import { SET_LABEL } from './marks.ts';

/** Deployments come before pods, or they would make new ones. */
const KINDS: Resource<KubeObject>[] = [autoscalers, services, deployments, pods];

/** A builder has an Environment's labels too, but no executor type. */
function isFissions({ metadata: { labels = {} } }: KubeObject): boolean {
  const isExecutors = LABELS.executorType in labels || labels[LABELS.managedBy] === 'fission';
  return isExecutors && (LABELS.functionUid in labels || LABELS.environmentUid in labels);
}

/** Removes the pools and function pods that Fission's executor left, which nothing else would ever end or use. */
export async function clearFissionLeftovers(
  client: KubeClient,
  servesNamespace: (name: string) => boolean,
  log: Logger,
): Promise<void> {
  const tolerate = (error: unknown) => log.warn({ error: describeError(error) }, 'cannot clear what Fission left');
  for (const kind of KINDS) {
    const selectors = [LABELS.executorType, ...(kind === services ? [LABELS.managedBy] : [])];
    const lists = selectors.map((label) =>
      client.list(kind, { labelSelector: `${label},!${SET_LABEL}`, metadataOnly: true }),
    );
    for (const object of (await Promise.all(lists)).flat()) {
      const { name, namespace } = object.metadata;
      if (!isFissions(object) || !servesNamespace(namespace)) continue;
      log.info({ kind: kind.kind, namespace, name }, 'removing what Fission left');
      await client.delete(kind, object.metadata).catch(tolerate);
    }
  }
  const onboarded = await client.list(tenants).catch((error: unknown) => void tolerate(error));
  for (const tenant of onboarded ?? []) await releaseFissionFinalizers(client, tenants, tenant).catch(tolerate);
  const runs = await client.list(workflowRuns, { metadataOnly: true }).catch((error: unknown) => void tolerate(error));
  for (const run of runs ?? []) {
    if (servesNamespace(run.metadata.namespace))
      await releaseFissionFinalizers(client, workflowRuns, run).catch(tolerate);
  }
}
