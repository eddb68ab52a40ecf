import { type KubeObject, objectKey } from '@isomer/api';
import { type KubeClient, type Reconcile, Tenancy, WorkQueue } from '@isomer/controller';
import { isFinished } from '@isomer/releases';
import { aborted, type ServiceContext } from '@isomer/service';
import { reconcileCanary } from './canaries/reconciler.ts';
import { createCatalog, keyBeside } from './catalog.ts';
import type { HasPendingCalls, ReadCounts } from './routers.ts';
import { reconcileAlias } from './versions/aliases.ts';
import { AutoPublisher } from './versions/auto-publish.ts';
import { Drains } from './versions/drains.ts';
import { countVersions } from './versions/metrics.ts';
import { sweepNamespace } from './versions/sweep.ts';

export interface ReleasesDependencies extends ServiceContext {
  client: KubeClient;
  settings: ConstructorParameters<typeof Tenancy>[0]['settings'];
  readCounts: ReadCounts;
  hasPendingCalls: HasPendingCalls;
}

/** A canary mostly waits for routers, and one that is slow to answer must not hold up the other canaries. */
const CANARY_WORKERS = 32;

/** Whether it came, went, began to go, or got another spec. */
function isRespecified(current: KubeObject | undefined, previous: KubeObject | undefined): boolean {
  const mark = (object?: KubeObject) => `${object?.metadata.generation} ${object?.metadata.deletionTimestamp}`;
  return mark(current) !== mark(previous);
}

/** Publishes, prunes and guards versions, resolves aliases and steps canaries, until `term` aborts. */
export async function runReleases(deps: ReleasesDependencies, term: AbortSignal): Promise<void> {
  const { client, settings, readCounts, log, clock, registry } = deps;
  const tenancy = new Tenancy({ client, settings, log, clock });
  const catalog = createCatalog(client, tenancy, deps);
  await tenancy.start(term);
  await catalog.start(term);

  const context = {
    client,
    catalog,
    readCounts,
    drains: new Drains(deps),
    counts: countVersions(registry, term),
    log,
    clock,
  };
  const queueOf = (name: string, reconcile: Reconcile, workers?: number) =>
    new WorkQueue(reconcile, { name, log, clock, registry, workers });
  const publisher = new AutoPublisher(context);
  const publishing = queueOf('publishing', (key, signal) => publisher.reconcile(key, signal));
  const sweeps = queueOf('versions', (namespace, signal) => sweepNamespace(context, namespace, signal));
  const aliases = queueOf('aliases', (key, signal) => reconcileAlias(context, key, signal));
  const canaries = queueOf('canaries', (key, signal) => reconcileCanary(context, key, signal), CANARY_WORKERS);

  const sweep = (object: KubeObject | undefined) => sweeps.add(object?.metadata.namespace ?? '');
  const republish = (key: string) => {
    publisher.noteChange(key);
    publishing.add(key);
  };
  const resolve = (found: KubeObject[]) => {
    for (const alias of found) aliases.add(objectKey(alias));
  };
  catalog.functions.onChange((key, current, previous) => {
    if (!isRespecified(current, previous)) return;
    republish(key);
    resolve(catalog.aliasesOf(key));
    sweep(current ?? previous);
  });
  catalog.packages.onChange((key) => {
    for (const fn of catalog.usersOf(key)) republish(objectKey(fn));
  });
  catalog.environments.onChange((_, current, previous) => {
    resolve(catalog.aliases.valuesIn((current ?? previous)?.metadata.namespace ?? ''));
  });
  catalog.versions.onChange((_, current, previous) => {
    const version = current ?? previous;
    const owner = version ? keyBeside(version, version.spec.functionName) : '';
    if (isRespecified(current, previous)) publishing.add(owner);
    resolve(catalog.aliasesOf(owner));
    sweep(version);
  });
  catalog.aliases.onChange((key, current, previous) => {
    aliases.add(key);
    sweep(current ?? previous);
  });
  catalog.canaries.onChange((key, current, previous) => {
    if (isRespecified(current, previous)) canaries.add(key);
    if (!current || isFinished(current)) sweep(current ?? previous);
  });

  for (const fn of catalog.functions.values()) republish(objectKey(fn));
  for (const version of catalog.versions.values()) sweep(version);
  resolve([...catalog.aliases.values()]);
  for (const canary of catalog.canaries.values()) if (!isFinished(canary)) canaries.add(objectKey(canary));

  await aborted(term);
  await Promise.all([publishing, sweeps, aliases, canaries].map((queue) => queue.stop()));
}
