import type { KubeObject, Resource, Stored } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { errorCode } from '@isomer/service/errors';
import { toYaml } from '../output/yaml.ts';
import type { Bundle } from './bundle.ts';
import { sanitizeObject } from './sanitize.ts';

const MAX_OBJECTS = 2000;
const ENOUGH = new Error('enough');

export interface Selection {
  /** Undefined for all of them. */
  namespace?: string | undefined;
  labelSelector?: string;
}

/** Writes the matching objects as one file, if there are any, and returns them as they are. */
export async function addObjects<T extends KubeObject>(
  { bundle, client }: { bundle: Bundle; client: KubeClient },
  file: string,
  kind: Resource<T>,
  selection: Selection,
): Promise<Stored<T>[]> {
  const objects: Stored<T>[] = [];
  const documents: string[] = [];
  function keep(object: Stored<T>): void {
    if (objects.length === MAX_OBJECTS) throw ENOUGH;
    objects.push(object);
    const { apiVersion, kind, ...rest } = object;
    documents.push(toYaml(sanitizeObject({ apiVersion, kind, ...rest }, bundle.redact)));
  }
  await bundle.add(file, async (signal) => {
    await client.forEach(kind, { ...selection, signal, pageSize: 200 }, keep).catch((error: unknown) => {
      if (error !== ENOUGH) throw error;
      bundle.omit(file, `It has only the first ${MAX_OBJECTS} objects. Narrow the bundle with -n.`);
    });
    return documents.join('---\n') || undefined;
  });
  return objects;
}

/** Whether the user may list this kind in every namespace at once. */
export async function seesAll(client: KubeClient, kind: Resource, signal: AbortSignal): Promise<boolean> {
  const stop = () => {
    throw ENOUGH;
  };
  return client.forEach(kind, { signal, pageSize: 1, metadataOnly: true }, stop).then(
    () => true,
    (error: unknown) => errorCode(error) !== 'FORBIDDEN',
  );
}
