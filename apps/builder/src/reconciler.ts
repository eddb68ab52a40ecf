import { type Environment, environments, objectKey, type Package, packages, type Stored } from '@isomer/api';
import { type Tenancy, WatchCache, WorkQueue } from '@isomer/controller';
import { findCondition } from '@isomer/k8s-conditions';
import {
  archiveFingerprint,
  BUILD_SUCCEEDED,
  builderFingerprint,
  hasBuilder,
  hasPayload,
  isRecordCurrent,
  recordOf,
} from '@isomer/protocol/builds';
import { archiveUrl } from '@isomer/protocol/storage';
import { errorCode, MultiMap } from '@isomer/service';
import { assess, type Need, obstacleTo } from './assess.ts';
import { Build, type BuildContext, type Outcome, orderFingerprint } from './build.ts';
import { Dependents } from './dependents.ts';
import { Results } from './results.ts';
import { type Report, writeStatus } from './status.ts';

/** A build that takes its controller down with it must not do so for ever. */
export const MAX_STARTS = 5;
const QUEUE_FULL_RETRY_MS = 15_000;

const STANDING_MESSAGES = {
  none: 'The package needs no build.',
  succeeded: 'The package is built.',
  failed: 'The build failed.',
};

export interface ReconcilerDeps extends Omit<BuildContext, 'results'> {
  tenancy: Tenancy;
}

type Found = Stored<Environment> | undefined;

const needsBuild = (need: Need) => need === 'build' || need === 'afresh';

/** Starts and ends builds to suit the Packages, and is the one writer of how they went. */
export class Reconciler {
  readonly #deps: ReconcilerDeps & BuildContext;
  readonly #packages: WatchCache<Package>;
  readonly #environments: WatchCache<Environment>;
  readonly #dependents: Dependents;
  readonly #work: WorkQueue;
  /** The keys of the Packages with source, by namespace. */
  readonly #sources = new MultiMap<string>();
  readonly #builds = new Map<string, Build>();
  readonly #cancelled = new Set<Promise<void>>();

  constructor(deps: ReconcilerDeps) {
    const { client, storage, tenancy, log, clock } = deps;
    this.#packages = new WatchCache(client, packages, { tenancy, log, clock });
    this.#environments = new WatchCache(client, environments, { tenancy, log, clock });
    this.#deps = { ...deps, results: new Results(storage, () => this.#packages.values()) };
    this.#dependents = new Dependents(deps, this.#packages);
    this.#work = new WorkQueue((key, signal) => this.#reconcile(key, signal), { name: 'builds', log, clock });
    const review = (namespace = '') => {
      for (const key of this.#sources.get(namespace)) this.#work.add(key);
    };
    this.#packages.onChange((key, current, previous) => {
      if (previous) this.#sources.delete(previous.metadata.namespace, key);
      if (current && hasPayload(current.spec.source)) this.#sources.add(current.metadata.namespace, key);
      this.#work.add(key);
    });
    this.#environments.onChange((_key, current, previous) => review((current ?? previous)?.metadata.namespace));
    tenancy.onChange(review);
  }

  async start(signal: AbortSignal): Promise<void> {
    await Promise.all([this.#environments.start(signal), this.#dependents.start(signal)]);
    await this.#packages.start(signal);
  }

  buildOf(key: string): Build | undefined {
    return this.#builds.get(key);
  }

  /** The statuses still say `running`, which is how the next leader knows to start them again. */
  async stop(): Promise<void> {
    await Promise.all([this.#work.stop(), this.#dependents.stop()]);
    for (const key of this.#builds.keys()) this.#cancel(key, 'the builder is stopping, and will start it again');
    await Promise.all(this.#cancelled);
  }

  #cancel(key: string, why: string): void {
    const build = this.#builds.get(key);
    if (!build) return;
    this.#builds.delete(key);
    build.cancel(why);
    const ended: Promise<void> = build.ended.then(() => void this.#cancelled.delete(ended));
    this.#cancelled.add(ended);
  }

  #isAtRest(pkg: Stored<Package>): boolean {
    const environment = this.#environments.get(`${pkg.metadata.namespace}/${pkg.spec.environment.name}`);
    const judged = findCondition(pkg.status?.conditions, BUILD_SUCCEEDED)?.observedGeneration;
    const isRecorded = judged === pkg.metadata.generation && recordOf(pkg) !== undefined;
    return isRecorded && assess(pkg, environment) === pkg.status?.buildstatus;
  }

  async #reconcile(key: string, signal: AbortSignal): Promise<void> {
    const { client, tenancy } = this.#deps;
    const cached = this.#packages.get(key);
    if (!cached || !hasPayload(cached.spec.source)) return this.#cancel(key, 'its source is gone');
    if (!this.#builds.has(key) && this.#isAtRest(cached)) return;
    // A build is costly, so none starts or ends on the word of a cache, which may be behind our own last write.
    const { namespace } = cached.metadata;
    const pkg = await client.get(packages, cached.metadata, { signal });
    if (!pkg || !hasPayload(pkg.spec.source)) return this.#cancel(key, 'its source is gone');
    const { name } = pkg.spec.environment;
    const environment = name ? await client.get(environments, { namespace, name }, { signal }) : undefined;
    const need = assess(pkg, environment);
    if (!needsBuild(need)) {
      this.#cancel(key, 'the package needs none');
      return this.#confirm(pkg, environment, need);
    }
    const obstacle = obstacleTo(pkg, environment, tenancy.tenantOf(namespace)?.isSuspended);
    if (!obstacle && environment) return this.#advance(pkg, environment, need, signal);
    this.#cancel(key, 'it may not go on');
    const record = { ...progressOf(pkg, environment, need), starts: undefined };
    await this.#report(pkg, environment, { status: 'pending', message: '', ...obstacle, log: null, record });
  }

  #report(pkg: Stored<Package>, environment: Found, report: Report): Promise<void> {
    const builder =
      environment && hasBuilder(environment) ? builderFingerprint(pkg, environment) : recordOf(pkg)?.builder;
    return writeStatus(this.#deps, pkg, { ...report, record: { builder, ...report.record } });
  }

  #confirm(pkg: Stored<Package>, environment: Found, status: keyof typeof STANDING_MESSAGES): Promise<void> {
    const said = status === pkg.status?.buildstatus && findCondition(pkg.status.conditions, BUILD_SUCCEEDED)?.message;
    const log = status === 'none' ? null : undefined;
    return this.#report(pkg, environment, { status, message: said || STANDING_MESSAGES[status], log, record: {} });
  }

  async #advance(pkg: Stored<Package>, environment: Stored<Environment>, need: Need, signal: AbortSignal) {
    const key = objectKey(pkg);
    const record = progressOf(pkg, environment, need);
    const starts = Number(record.starts ?? 0);
    const report = (rest: Omit<Report, 'record'>) => this.#report(pkg, environment, { log: null, record, ...rest });
    if (this.#builds.get(key)?.fingerprint !== orderFingerprint({ pkg, environment }))
      this.#cancel(key, 'the source or the builder has changed');
    if (!this.#builds.has(key) && starts >= MAX_STARTS) {
      const message = `The builder restarted during each of ${starts} tries. Ask for another with "isomer pkg rebuild".`;
      return this.#report(pkg, environment, { status: 'failed', message, log: `${message}\n`, record: {} });
    }
    if (!this.#builds.has(key) && !this.#deps.queue.hasRoomIn(pkg.metadata.namespace)) {
      this.#work.addAfter(key, QUEUE_FULL_RETRY_MS);
      const message =
        "The namespace's queue of builds is full (BUILD_NAMESPACE_QUEUE). This one joins it when there is room.";
      return report({ status: 'pending', obstacle: 'QueueFull', message });
    }
    const order = { pkg, environment, mayReuse: !record.fresh };
    const build = this.#builds.get(key) ?? new Build(order, this.#deps, () => this.#work.add(key));
    this.#builds.set(key, build);
    if (build.outcome) return this.#conclude(pkg, environment, build.outcome, build.log.text(), signal);
    if (build.state === 'waiting') return report({ status: 'pending', message: 'The build waits for its turn.' });
    const isDue = build.state === 'due';
    if (isDue) record.starts = String(starts + 1);
    await report({ status: 'running', message: 'The build is running.' }).catch((error: unknown) => {
      // A Package that cannot be written to must not keep a place from others.
      if (isDue && errorCode(error) !== 'CONFLICT') this.#cancel(key, 'its status cannot be written');
      throw error;
    });
    if (isDue) build.run();
  }

  /** The status comes last, so that whoever sees it finds the rest done. Each step can be repeated. */
  async #conclude(pkg: Stored<Package>, environment: Found, outcome: Outcome, log: string, signal: AbortSignal) {
    const { product, message } = outcome;
    if (product) {
      const { id, sha256: sum } = product.archive;
      const deployment = { type: 'url', url: archiveUrl(id), checksum: { type: 'sha256', sum } } as const;
      const patch = {
        metadata: { resourceVersion: pkg.metadata.resourceVersion },
        spec: { deployment: { ...deployment, literal: null, oci: null } },
      };
      const isNew = archiveFingerprint(deployment) !== archiveFingerprint(pkg.spec.deployment);
      const built = isNew ? await this.#deps.client.patch(packages, pkg.metadata, patch, { signal }) : pkg;
      if (isNew) await this.#dependents.restamp(built, signal);
      await this.#report(built, environment, {
        status: 'succeeded',
        message,
        log,
        record: { madeFrom: product.madeFrom },
      });
    } else {
      await this.#report(pkg, environment, { status: 'failed', message, log, record: {} });
    }
    this.#builds.delete(objectKey(pkg));
  }
}

/** What an unfinished build carries from one status to the next. */
function progressOf(pkg: Stored<Package>, environment: Found, need: Need): Report['record'] {
  const { starts, fresh } = (isRecordCurrent(pkg, environment) && recordOf(pkg)) || {};
  return { starts, fresh: need === 'afresh' ? 'true' : fresh };
}
