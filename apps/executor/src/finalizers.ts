import { functions, type KubeObject, type Resource, type Stored } from '@isomer/api';
import { type KubeClient, unlessNotFound } from '@isomer/controller';
import { isShutOut, type Standings } from './tenants/namespaces.ts';

/** Only Fission's controllers would remove these, so without them a deletion would never finish. */
const FISSION_FINALIZERS = [
  'fission.io/function-cleanup',
  'fission.io/state-cleanup',
  'fission.io/tenant-cleanup',
  'fission.io/workflow-gc',
];

function isOrphaned(name: string, keep: readonly string[]): boolean {
  return FISSION_FINALIZERS.includes(name) && !keep.includes(name);
}

/** `keep` names those that a service of ours has taken over. */
export function hasFissionFinalizer({ metadata }: KubeObject, keep: readonly string[] = []): boolean {
  return metadata.finalizers?.some((name) => isOrphaned(name, keep)) ?? false;
}

/** Fails with CONFLICT if `object` is stale, so that nobody else's finalizer is lost. */
export async function releaseFissionFinalizers<T extends KubeObject>(
  client: KubeClient,
  resource: Resource<T>,
  object: NoInfer<Stored<T>>,
  keep: readonly string[] = [],
): Promise<void> {
  if (!hasFissionFinalizer(object, keep)) return;
  const { resourceVersion, finalizers = [] } = object.metadata;
  const metadata = { resourceVersion, finalizers: finalizers.filter((name) => !isOrphaned(name, keep)) };
  await client.patch(resource, object.metadata, { metadata }).catch(unlessNotFound);
}

/** No watch will show the functions of a namespace that is no longer served, so this is the last chance. */
export async function releaseDeparted(
  client: KubeClient,
  standings: Standings,
  namespace: string,
  keep: readonly string[],
): Promise<void> {
  try {
    for (const fn of await client.list(functions, { namespace, metadataOnly: true }))
      await releaseFissionFinalizers(client, functions, fn, keep);
  } catch (error) {
    if (!isShutOut(error, standings, namespace)) throw error;
  }
}
