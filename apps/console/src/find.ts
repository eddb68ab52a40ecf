import type { KubeObject, Resource, Stored } from '@isomer/api';
import type { Platform } from '@isomer/platform-client';
import { foreseen, refuse } from './http/failures.ts';

export async function mustFind<T extends KubeObject>(
  { client, namespace }: Platform,
  resource: Resource<T>,
  name: string,
): Promise<Stored<T>> {
  const found = await client.get(resource, { namespace, name });
  if (found) return found;
  throw refuse('NOT_FOUND', `Namespace "${namespace}" has no ${resource.kind} "${name}".`);
}

export function listAll<T extends KubeObject>({ client, namespace }: Platform, resource: Resource<T>) {
  return client.list(resource, { namespace });
}

/** For what only adds to a page. A role may lack it, and the service that has it may be away. */
export function ifAvailable<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: unknown) => void foreseen(error));
}
