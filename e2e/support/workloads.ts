import { endpointSlices, type KubeObject } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { autoscalers, deployments, pods, services } from '@isomer/controller/cluster-kinds';

/** A pod that is deleted while it starts misses its SIGTERM, and lingers. `Stage.ended` checks that pods really go. */
export const isStaying = ({ metadata }: KubeObject) => !metadata.deletionTimestamp;

/** `Kind/name` of everything in the client's namespace that the executor may have made. */
export async function workloadObjects(client: KubeClient, labelSelector?: string): Promise<string[]> {
  const options = { namespace: client.defaultNamespace, labelSelector, metadataOnly: true };
  const lists = await Promise.all([
    client.list(pods, options),
    client.list(deployments, options),
    client.list(services, options),
    client.list(autoscalers, options),
    client.list(endpointSlices, options),
  ]);
  return lists.flatMap((list) => list.filter(isStaying).map(({ kind, metadata }) => `${kind}/${metadata.name}`));
}
