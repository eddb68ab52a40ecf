import { type FissionFunction, functions, objectKey, type Package, type Stored } from '@isomer/api';
import { type KubeClient, type Tenancy, WatchCache, WorkQueue, writeConditions } from '@isomer/controller';
import { findCondition } from '@isomer/k8s-conditions';
import { hasPayload } from '@isomer/protocol/builds';
import { type Clock, describeError, type Logger, MultiMap } from '@isomer/service';

const PACKAGE_READY = 'PackageReady';

interface DependentsDeps {
  client: KubeClient;
  tenancy: Tenancy;
  log: Logger;
  clock: Clock;
}

const packageKeyOf = ({ metadata, spec }: FissionFunction) => `${metadata.namespace}/${spec.package.packageref?.name}`;

/** What Fission's builder writes to the Functions of a Package. Isomer's own services go by the Package itself. */
export class Dependents {
  readonly #deps: DependentsDeps;
  readonly #packages: WatchCache<Package>;
  readonly #functions: WatchCache<FissionFunction>;
  /** Function keys by Package key. */
  readonly #users = new MultiMap<string>();
  readonly #queue: WorkQueue;

  constructor(deps: DependentsDeps, packages: WatchCache<Package>) {
    const { client, tenancy, log, clock } = deps;
    this.#deps = deps;
    this.#packages = packages;
    this.#functions = new WatchCache(client, functions, { tenancy, log, clock });
    this.#queue = new WorkQueue((key) => this.#writeCondition(key), { name: 'built-functions', log, clock });
    this.#functions.onChange((key, current, previous) => {
      if (previous) this.#users.delete(packageKeyOf(previous), key);
      if (current) this.#users.add(packageKeyOf(current), key);
      this.#queue.add(key);
    });
    packages.onChange((key) => {
      for (const user of this.#users.get(key)) this.#queue.add(user);
    });
  }

  start(signal: AbortSignal): Promise<void> {
    return this.#functions.start(signal);
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  /** A Function that cannot be written must not hold up the build. */
  async restamp(pkg: Stored<Package>, signal: AbortSignal): Promise<void> {
    const { client, log } = this.#deps;
    const patch = { spec: { package: { packageref: { resourceversion: pkg.metadata.resourceVersion } } } };
    for (const key of [...this.#users.get(objectKey(pkg))]) {
      const fn = this.#functions.get(key);
      if (!fn) continue;
      await client.patch(functions, fn.metadata, patch, { signal }).catch((error: unknown) => {
        signal.throwIfAborted();
        log.warn({ function: key, error: describeError(error) }, 'cannot restamp a function');
      });
    }
  }

  async #writeCondition(key: string): Promise<void> {
    const fn = this.#functions.get(key);
    const pkg = fn && this.#packages.get(packageKeyOf(fn));
    if (!fn || !pkg) return;
    if (!hasPayload(pkg.spec.source) && !findCondition(fn.status?.conditions, PACKAGE_READY)) return;
    const status = pkg.status?.buildstatus;
    const subject = `Package "${pkg.metadata.name}"`;
    if (status !== 'failed' && status !== 'succeeded' && status !== 'none') return;
    await writeConditions(this.#deps.client, functions, fn, [
      status === 'failed'
        ? { type: PACKAGE_READY, status: 'False', reason: 'PackageBuildFailed', message: `${subject} failed to build.` }
        : { type: PACKAGE_READY, status: 'True', reason: 'PackageReady', message: `${subject} is ready.` },
    ]);
  }
}
