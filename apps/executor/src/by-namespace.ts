import type { KubeObject, Stored } from '@isomer/api';
import type { WatchCache } from '@isomer/controller';
import { MultiMap } from '@isomer/service';

/** Of a key such as `namespace/name`. */
export const namespaceOf = (key: string) => key.slice(0, key.indexOf('/'));

/** Returns the way to find one namespace's objects without looking at the others. The cache must not have started. */
export function byNamespace<T extends KubeObject>(cache: WatchCache<T>): (namespace: string) => Stored<T>[] {
  const keys = new MultiMap<string>();
  cache.onChange((key, current) => {
    if (current) keys.add(namespaceOf(key), key);
    else keys.delete(namespaceOf(key), key);
  });
  return (namespace) => [...keys.get(namespace)].flatMap((key) => cache.get(key) ?? []);
}
