import {
  configMaps,
  type Environment,
  environments,
  type FissionFunction,
  functions,
  type KubeObject,
  namespaceOf,
  objectKey,
  type Package,
  packages,
  type Stored,
  secrets,
} from '@isomer/api';
import { CLUSTER_STATUS_DELAY_MS, type KubeClient, type Reconcile, WatchCache, WorkQueue } from '@isomer/controller';
import type { Input } from '@isomer/protocol/observed-inputs';
import type { StorageClient } from '@isomer/protocol/storage';
import type { Runnable } from '@isomer/protocol/versions';
import { MultiMap, type ServiceContext } from '@isomer/service';
import type { InstanceDriver } from './drivers/driver.ts';
import { hasFissionFinalizer, releaseDeparted, releaseFissionFinalizers } from './finalizers.ts';
import type { FleetBase } from './fleet/fleet-base.ts';
import type { Fleets } from './fleets.ts';
import { wantsPrewarm, writeFunctionStatus } from './function-status.ts';
import { writePackageStatus } from './package-status.ts';
import { PLAN_DELAY_MS, type Planner } from './planner.ts';
import type { Provisioner } from './provisioning/provisioner.ts';
import { RestampWaits } from './restamp-waits.ts';
import { DataCache } from './revisions/data-cache.ts';
import { Grantor, type GrantorDeps } from './revisions/grants.ts';
import { PackageCode } from './revisions/package-code.ts';
import { type ResolverDeps, resolve } from './revisions/resolver.ts';
import type { DataKind } from './revisions/variables.ts';
import { WRITE_DELAY_MS } from './slice-publisher.ts';
import { FunctionQuota } from './tenants/function-quota.ts';
import type { TenantLimits } from './tenants/limits.ts';
import { isActive, type Namespaces } from './tenants/namespaces.ts';
import { splitFleetKey } from './versions/fleet-key.ts';
import type { Versions } from './versions/versions.ts';

export interface ReconcilerDeps extends ServiceContext, GrantorDeps {
  client: KubeClient;
  storage: StorageClient;
  driver: InstanceDriver;
  fleets: Fleets;
  namespaces: Namespaces;
  limits: TenantLimits;
  planner: Pick<Planner, 'plan'>;
  versions: Versions;
  provisioner: Pick<Provisioner, 'set'>;
  /** Hears, once, the UID of every function that there is, and of every version that has instances. */
  onFunctions(uids: ReadonlySet<string>): void;
  /** The function is gone or no longer served, or another has taken its name. */
  onDeleted(key: string): void;
}

function differsBeyondStatus(a: Stored<FissionFunction>, b: Stored<FissionFunction>): boolean {
  const identity = ({ metadata }: Stored<FissionFunction>) => [metadata.uid, metadata.generation, metadata.annotations];
  return JSON.stringify(identity(a)) !== JSON.stringify(identity(b));
}

/** Turns what the API server holds into each function's revision and the pools, and writes back how that went. */
export class Reconciler {
  readonly environmentsIn: (namespace: string) => Stored<Environment>[];
  readonly #deps: ReconcilerDeps;
  readonly #resolver: ResolverDeps;
  readonly #functions: WatchCache<FissionFunction>;
  readonly #dataNames: Record<DataKind, WatchCache<KubeObject>>;
  readonly #queues: Record<'functions' | 'functionStatus' | 'packageStatus' | 'finalizers' | 'departures', WorkQueue>;
  readonly #functionsIn: (namespace: string) => Stored<FissionFunction>[];
  readonly #functionQuota: FunctionQuota;
  /** Fleet keys by `Kind namespace/name` of what they read, and the reverse. */
  readonly #readers = new MultiMap<string>();
  readonly #reads = new MultiMap<string>();
  /** Of every Environment, Package, Secret and ConfigMap. */
  readonly #inputUids = new Set<string>();
  readonly #statusDelayMs: number;
  readonly #restamps: RestampWaits;
  readonly #watching = new AbortController();

  constructor(deps: ReconcilerDeps) {
    const { client, storage, driver, namespaces: tenancy, limits, log, clock } = deps;
    const queue = (name: string, reconcile: Reconcile) => new WorkQueue(reconcile, { name, log, clock, workers: 4 });
    this.#deps = deps;
    this.#statusDelayMs = driver.outlivesExecutor ? CLUSTER_STATUS_DELAY_MS : WRITE_DELAY_MS;
    this.#restamps = new RestampWaits(clock);
    this.#functions = new WatchCache(client, functions, { log, clock, tenancy });
    // Only the Secrets and ConfigMaps that functions name are read; of the rest, it is enough to hear that they changed.
    const namesOnly = { log, clock, tenancy, metadataOnly: true };
    this.#dataNames = {
      Secret: new WatchCache<KubeObject>(client, secrets, namesOnly),
      ConfigMap: new WatchCache<KubeObject>(client, configMaps, namesOnly),
    };
    this.#resolver = {
      client,
      data: new DataCache(client, this.#dataNames),
      environments: new WatchCache(client, environments, { log, clock, tenancy }),
      packages: new WatchCache(client, packages, { log, clock, tenancy }),
      packageCode: new PackageCode({
        storage,
        client,
        clock,
        onImported: (key) => this.#changed('Package', key),
        heldArchives: () => deps.fleets.values().flatMap((fleet) => fleet.heldArchives()),
      }),
      driver,
      limits,
      grantor: new Grantor(deps, this.#watching.signal),
    };
    this.#queues = {
      functions: queue('functions', (key) => this.#reconcileFunction(key)),
      functionStatus: queue('function-status', (key) => this.#writeFunctionStatus(key)),
      packageStatus: queue('package-status', (key) => this.#writePackageStatus(key)),
      finalizers: queue('finalizers', (key) => this.#releaseFinalizers(key)),
      departures: queue('departures', (namespace) =>
        releaseDeparted(client, tenancy, namespace, this.#resolver.grantor.finalizers),
      ),
    };
    this.environmentsIn = (namespace) => this.#resolver.environments.valuesIn(namespace);
    this.#functionsIn = (namespace) => this.#functions.valuesIn(namespace);
    this.#functionQuota = new FunctionQuota({
      standings: tenancy,
      functionsIn: this.#functionsIn,
      onChange: (key) => this.#reviewWithVersions(key),
    });
  }

  async start(): Promise<void> {
    const { signal } = this.#watching;
    const { namespaces, planner, versions } = this.#deps;
    const { Secret: secretNames, ConfigMap: configMapNames } = this.#dataNames;
    secretNames.onChange((key) => this.#changed('Secret', key));
    secretNames.onChange((key) => this.#resolver.packageCode.secretChanged(key));
    configMapNames.onChange((key) => this.#changed('ConfigMap', key));
    this.#resolver.environments.onChange((key) => {
      this.#changed('Environment', key);
      planner.plan(namespaceOf(key));
    });
    this.#resolver.packages.onChange((key, current, previous) => {
      if (current && previous && current.metadata.generation !== previous.metadata.generation)
        this.#awaitRestamps(current);
      this.#resolver.packageCode.packageChanged(key, current);
      this.#changed('Package', key);
      this.#queues.packageStatus.addAfter(key, this.#statusDelayMs);
    });
    this.#functions.onChange((key, current, previous) => {
      namespaces.noteUse(namespaceOf(key));
      if (!current || !previous) this.#functionQuota.invalidate(namespaceOf(key));
      if (!current || !previous || differsBeyondStatus(current, previous)) this.#reviewWithVersions(key);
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
    namespaces.onChange((namespace) => this.#onTenancy(namespace));
    await Promise.all([...inputs, versions].map((cache) => cache.start(signal)));
    await this.#functions.start(signal);
    const survivors = this.#survivingVersions();
    for (const { metadata } of survivors) versions.noteUse(metadata.uid);
    this.#deps.onFunctions(new Set([...this.#functions.values(), ...survivors].map(({ metadata }) => metadata.uid)));
    for (const namespace of namespaces.departed()) this.#queues.departures.add(namespace);
  }

  fleetsIn(namespace: string): FleetBase[] {
    return this.#functionsIn(namespace).flatMap((fn) => this.#deps.fleets.ofFunction(objectKey(fn)));
  }

  review(fleetKey: string): void {
    this.#queues.functions.add(fleetKey);
  }

  exists(functionKey: string): boolean {
    return this.#functions.get(functionKey) !== undefined;
  }

  inputExists(uid: string): boolean {
    return this.#inputUids.has(uid);
  }

  /** A version has no status. */
  reportStatus(fn: Runnable): void {
    if (!fn.version) this.#queues.functionStatus.addAfter(objectKey(fn), this.#statusDelayMs);
  }

  async stop(): Promise<void> {
    this.#watching.abort();
    await Promise.all(Object.values(this.#queues).map((queue) => queue.stop()));
    this.#resolver.packageCode.close();
  }

  #reviewWithVersions(functionKey: string): void {
    for (const key of [functionKey, ...this.#deps.versions.keysOf(functionKey)]) this.review(key);
  }

  /** Those that an earlier executor left running. */
  #survivingVersions(): Runnable[] {
    const { versions, driver } = this.#deps;
    return [...this.#functions.values()]
      .flatMap((live) => [...versions.keysOf(objectKey(live))].flatMap((key) => versions.runnable(key, live) ?? []))
      .filter(({ metadata }) => driver.holds?.(metadata));
  }

  #changed(kind: Input['kind'], key: string): void {
    for (const functionKey of this.#readers.get(`${kind} ${key}`)) this.#queues.functions.add(functionKey);
  }

  #awaitRestamps(pkg: Stored<Package>): void {
    for (const key of this.#readers.get(`Package ${objectKey(pkg)}`)) {
      const fn = this.#functions.get(key);
      if (fn && this.#restamps.expect(key, fn, pkg)) this.#queues.functionStatus.add(key);
    }
  }

  /** The caches have heard already, and have told of each object that came or went with the namespace. */
  #onTenancy(namespace: string): void {
    const { namespaces, fleets, planner } = this.#deps;
    this.#functionQuota.invalidate(namespace);
    for (const fn of this.#functionsIn(namespace)) this.#reviewWithVersions(objectKey(fn));
    if (!isActive(namespaces, namespace)) fleets.cutShortDeleted(namespace);
    if (namespaces.hasLeft(namespace)) this.#queues.departures.add(namespace);
    planner.plan(namespace, isActive(namespaces, namespace) ? PLAN_DELAY_MS : 0);
  }

  async #reconcileFunction(key: string): ReturnType<Reconcile> {
    const { fleets, namespaces, limits, planner, versions, provisioner, onDeleted } = this.#deps;
    const namespace = namespaceOf(key);
    const { functionKey, version } = splitFleetKey(key);
    const live = this.#functions.get(functionKey);
    const use = version ? versions.use(key, live) : undefined;
    if (version && !use && !fleets.get(key) && this.#reads.get(key).size === 0) return;
    const fn = version ? use?.fn : live;
    for (const read of [...this.#reads.get(key)]) {
      this.#readers.delete(read, key);
      this.#reads.delete(key, read);
    }
    const existing = fleets.get(key);
    if (existing && existing.fn.metadata.uid !== fn?.metadata.uid) {
      fleets.disband(key, !isActive(namespaces, namespace));
      provisioner.set(key, undefined);
      if (!version) onDeleted(key);
    }
    this.#functionQuota.review(namespace);
    const stoppage = fn && live && (limits.suspension(namespace) ?? this.#functionQuota.problemOf(live));
    const resolution = stoppage
      ? { fn, inputs: [], outcome: stoppage }
      : fn &&
        (await resolve(fn, this.#resolver, (kind, name) => {
          const read = `${kind} ${namespace}/${name}`;
          this.#readers.add(read, key);
          this.#reads.add(key, read);
        }));
    if (resolution) fleets.apply(resolution, use?.prewarm ?? wantsPrewarm(resolution), provisioner.set(key, fn));
    planner.plan(namespace, PLAN_DELAY_MS);
    return use?.warmForMs ? { againInMs: use.warmForMs } : undefined;
  }

  async #writeFunctionStatus(key: string): ReturnType<Reconcile> {
    const fn = this.#functions.get(key);
    const againInMs = this.#restamps.remainingMs(key, fn);
    if (againInMs > 0) return { againInMs };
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
}
