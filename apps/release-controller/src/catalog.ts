import {
  canaryConfigs,
  environments,
  type FissionFunction,
  functionAliases,
  functions,
  functionVersions,
  type KubeObject,
  objectKey,
  packages,
  type Stored,
} from '@isomer/api';
import { type KubeClient, type Tenancy, WatchCache } from '@isomer/controller';
import { versionsAmong } from '@isomer/releases';
import { type Clock, type Logger, MultiMap } from '@isomer/service';

/** The key of an object in the same namespace. */
export const keyBeside = ({ metadata: { namespace } }: KubeObject, name = '') => objectKey({ namespace, name });

function indexOf<T extends KubeObject>(cache: WatchCache<T>, groupOf: (object: Stored<T>) => string) {
  const keys = new MultiMap<string>();
  cache.onChange((key, current, previous) => {
    if (previous) keys.delete(groupOf(previous), key);
    if (current) keys.add(groupOf(current), key);
  });
  return (group: string) => [...keys.get(group)].flatMap((key) => cache.get(key) ?? []);
}

export type Catalog = ReturnType<typeof createCatalog>;

/** What the release controllers watch. */
export function createCatalog(client: KubeClient, tenancy: Tenancy, context: { log: Logger; clock: Clock }) {
  const everywhere = { log: context.log, clock: context.clock };
  const served = { ...everywhere, tenancy };
  const caches = {
    functions: new WatchCache(client, functions, served),
    // Of these two only a change matters, and a Package may hold 256 KiB of code.
    packages: new WatchCache(client, packages, { ...served, metadataOnly: true }),
    environments: new WatchCache(client, environments, { ...served, metadataOnly: true }),
    // Our finalizer must also be released where a tenant has left.
    versions: new WatchCache(client, functionVersions, everywhere),
    aliases: new WatchCache(client, functionAliases, served),
    canaries: new WatchCache(client, canaryConfigs, served),
  };
  const versionsNamed = indexOf(caches.versions, (version) => keyBeside(version, version.spec.functionName));
  return {
    ...caches,
    versionsOf: (fn: FissionFunction) => versionsAmong(versionsNamed(objectKey(fn)), fn),

    aliasesOf: indexOf(caches.aliases, (alias) => keyBeside(alias, alias.spec.functionName)),

    usersOf: indexOf(caches.functions, (fn) => keyBeside(fn, fn.spec.package.packageref?.name)),
    start: (signal: AbortSignal) => Promise.all(Object.values(caches).map((cache) => cache.start(signal))),
  };
}
