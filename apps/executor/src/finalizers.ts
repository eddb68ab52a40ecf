import type { KubeObject, Resource, Stored } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { errorCode } from '@isomer/service';

/** Only Fission's controllers would remove these, so without them a deletion would never finish. */
const FISSION_FINALIZERS = [
  'fission.io/function-cleanup',
  'fission.io/state-cleanup',
  'fission.io/tenant-cleanup',
  'fission.io/workflow-gc',
];

export function hasFissionFinalizer({ metadata }: KubeObject): boolean {
  return metadata.finalizers?.some((name) => FISSION_FINALIZERS.includes(name)) ?? false;
}

/** Fails with CONFLICT if `object` is stale, so that nobody else's finalizer is lost. */
export async function releaseFissionFinalizers<T extends KubeObject>(
  client: KubeClient,
  resource: Resource<T>,
  object: NoInfer<Stored<T>>,
): Promise<void> {
  if (!hasFissionFinalizer(object)) return;
  const { resourceVersion, finalizers = [] } = object.metadata;
  const metadata = { resourceVersion, finalizers: finalizers.filter((name) => !FISSION_FINALIZERS.includes(name)) };
  await client.patch(resource, object.metadata, { metadata }).catch((error: unknown) => {
    if (errorCode(error) !== 'NOT_FOUND') throw error;
  });
}
