import {
  configMaps,
  environments,
  type FissionFunction,
  functions,
  type KubeObject,
  objectKey,
  packages,
  type Stored,
  secrets,
} from '@isomer/api';
import { CLUSTER_STATUS_DELAY_MS, type KubeClient, WatchCache, WorkQueue } from '@isomer/controller';
import type { Input } from '@isomer/protocol/observed-inputs';
import type { StorageClient } from '@isomer/protocol/storage';
import { MultiMap, type ServiceContext } from '@isomer/service';
import type { InstanceDriver } from './drivers/driver.ts';
import { hasFissionFinalizer, releaseFissionFinalizers } from './finalizers.ts';
import type { Fleets } from './fleets.ts';
import { wantsPrewarm, writeFunctionStatus } from './function-status.ts';
import { writePackageStatus } from './package-status.ts';
import { planPools } from './pool-plan.ts';
import { DataCache } from './revisions/data-cache.ts';
import { Grantor, type GrantorDeps } from './revisions/grants.ts';
import { PackageCode } from './revisions/package-code.ts';
import { type ResolverDeps, resolve } from './revisions/resolver.ts';
import type { DataKind } from './revisions/variables.ts';
import { WRITE_DELAY_MS } from './slice-publisher.ts';

export interface ReconcilerDeps extends ServiceContext, GrantorDeps {
  client: KubeClient;
  storage: StorageClient;
  driver: InstanceDriver;
  fleets: Fleets;
  servesNamespace(name: string): boolean;
  /** Hears, once, the UID of every function that there is. */
  onFunctions(uids: ReadonlySet<string>): void;
  /** The function is gone, or another has taken its name. */
  onDeleted(key: string): void;
}

/** Planning pools looks at every function, so a burst of changes to functions shares one plan. */
const POOL_PLAN_DELAY_MS = 100;

function differsBeyondStatus(a: Stored<FissionFunction>, b: Stored<FissionFunction>): boolean {
  const identity = ({ metadata }: Stored<FissionFunction>) => [metadata.uid, metadata.generation, metadata.annotations];
  return JSON.stringify(identity(a)) !== JSON.stringify(identity(b));
}

/** Turns what the API server holds into each function's revision and the pools, and writes back how that went. */
export class Reconciler {
  readonly #deps: ReconcilerDeps;
  readonly #resolver: ResolverDeps;
  readonly #functions: WatchCache<FissionFunction>;
  readonly #dataNames: Record<DataKind, WatchCache<KubeObject>>;
  readonly #queues: Record<'functions' | 'functionStatus' | 'packageStatus' | 'pools' | 'finalizers', WorkQueue>;
  /** Function keys by `Kind namespace/name` of what they read, and the reverse. */
  readonly #readers = new MultiMap<string>();
  readonly #reads = new MultiMap<string>();
  /** Of every Environment, Package, Secret and ConfigMap. */
  readonly #inputUids = new Set<string>();
  readonly #statusDelayMs: number;
  readonly #watching = new AbortController();

  constructor(deps: ReconcilerDeps) {
    const { client, storage, driver, servesNamespace, log, clock } = deps;
    const queue = (name: string, reconcile: (key: string) => Promise<void>) =>
      new WorkQueue(reconcile, { name, log, clock, workers: 4 });
    this.#deps = deps;
    this.#statusDelayMs = driver.outlivesExecutor ? CLUSTER_STATUS_DELAY_MS : WRITE_DELAY_MS;
    this.#functions = new WatchCache(client, functions, { log, clock, servesNamespace });
    // Only the Secrets and ConfigMaps that functions name are read; of the rest, it is enough to hear that they changed.
    const namesOnly = { log, clock, servesNamespace, metadataOnly: true };
    this.#dataNames = {
      Secret: new WatchCache<KubeObject>(client, secrets, namesOnly),
      ConfigMap: new WatchCache<KubeObject>(client, configMaps, namesOnly),
    };
    this.#resolver = {
      client,
      data: new DataCache(client, this.#dataNames),
      environments: new WatchCache(client, environments, { log, clock, servesNamespace }),
      packages: new WatchCache(client, packages, { log, clock, servesNamespace }),
      packageCode: new PackageCode({
        storage,
        client,
        clock,
        onImported: (key) => this.#changed('Package', key),
        heldArchives: () => deps.fleets.values().flatMap((fleet) => fleet.heldArchives()),
      }),
      driver,
      grantor: new Grantor(deps, this.#watching.signal),
    };
    this.#queues = {
      functions: queue('functions', (key) => this.#reconcileFunction(key)),
      functionStatus: queue('function-status', (key) => this.#writeFunctionStatus(key)),
      packageStatus: queue('package-status', (key) => this.#writePackageStatus(key)),
      finalizers: queue('finalizers', (key) => this.#releaseFinalizers(key)),
      pools: queue('pools', async () => this.#planPools()),
    };
  }

  async start(): Promise<void> {
    const { signal } = this.#watching;
    const { Secret: secretNames, ConfigMap: configMapNames } = this.#dataNames;
    secretNames.onChange((key) => this.#changed('Secret', key));
    secretNames.onChange((key) => this.#resolver.packageCode.secretChanged(key));
    configMapNames.onChange((key) => this.#changed('ConfigMap', key));
    this.#resolver.environments.onChange((key) => {
      this.#changed('Environment', key);
      this.#queues.pools.add('all');
    });
    this.#resolver.packages.onChange((key, current) => {
      this.#resolver.packageCode.packageChanged(key, current);
      this.#changed('Package', key);
      this.#queues.packageStatus.addAfter(key, this.#statusDelayMs);
    });
    this.#functions.onChange((key, current, previous) => {
      if (!current || !previous || differsBeyondStatus(current, previous)) this.#queues.functions.add(key);
      else this.#queues.functionStatus.addAfter(key, this.#statusDelayMs);
      if (current && hasFissionFinalizer(current, this.#resolver.grantor.finalizers)) this.#queues.finalizers.add(key);
    });
    const inputs = [secretNames, configMapNames, this.#resolver.environments, this.#resolver.packages];
    for (const cache of inputs) {
      cache.onChange((_key, current, previous) => {
        if (previous) this.#inputUids.delete(previous.metadata.uid);
        if (current) this.#inputUids.add(current.metadata.uid);
      });
    }
    await Promise.all(inputs.map((cache) => cache.start(signal)));
    await this.#functions.start(signal);
    this.#deps.onFunctions(new Set(this.#functions.values().map(({ metadata }) => metadata.uid)));
    this.#queues.pools.addAfter('all', POOL_PLAN_DELAY_MS);
  }

  exists(functionKey: string): boolean {
    return this.#functions.get(functionKey) !== undefined;
  }

  inputExists(uid: string): boolean {
    return this.#inputUids.has(uid);
  }

  reportStatus(fn: Stored<FissionFunction>): void {
    this.#queues.functionStatus.addAfter(objectKey(fn), this.#statusDelayMs);
  }

  async stop(): Promise<void> {
    this.#watching.abort();
    await Promise.all(Object.values(this.#queues).map((queue) => queue.stop()));
    this.#resolver.packageCode.close();
  }

  #changed(kind: Input['kind'], key: string): void {
    for (const functionKey of this.#readers.get(`${kind} ${key}`)) this.#queues.functions.add(functionKey);
  }

  async #reconcileFunction(key: string): Promise<void> {
    const { fleets, onDeleted } = this.#deps;
    const fn = this.#functions.get(key);
    for (const read of [...this.#reads.get(key)]) {
      this.#readers.delete(read, key);
      this.#reads.delete(key, read);
    }
    const existing = fleets.get(key);
    if (existing && existing.fn.metadata.uid !== fn?.metadata.uid) {
      fleets.disband(key);
      onDeleted(key);
    }
    const resolution =
      fn &&
      (await resolve(fn, this.#resolver, (kind, name) => {
        const read = `${kind} ${fn.metadata.namespace}/${name}`;
        this.#readers.add(read, key);
        this.#reads.add(key, read);
      }));
    if (resolution) fleets.apply(resolution, wantsPrewarm(resolution));
    this.#queues.pools.addAfter('all', POOL_PLAN_DELAY_MS);
  }

  async #writeFunctionStatus(key: string): Promise<void> {
    const fn = this.#functions.get(key);
    const fleet = this.#deps.fleets.get(key);
    if (fn && fleet?.fn.metadata.uid === fn.metadata.uid) await writeFunctionStatus(this.#deps.client, fn, fleet);
  }

  async #writePackageStatus(key: string): Promise<void> {
    const pkg = this.#resolver.packages.get(key);
    if (pkg) await writePackageStatus(this.#deps.client, pkg);
  }

  async #releaseFinalizers(key: string): Promise<void> {
    const fn = this.#functions.get(key);
    if (fn) await releaseFissionFinalizers(this.#deps.client, functions, fn, this.#resolver.grantor.finalizers);
  }

  #planPools(): void {
    const { driver, fleets } = this.#deps;
    const resolutions = fleets.values().map(({ resolution }) => resolution);
    driver.setPools(planPools(this.#resolver.environments.values(), resolutions, driver));
  }
}
