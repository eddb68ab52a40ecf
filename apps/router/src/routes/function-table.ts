import { ANNOTATIONS, functionSettings } from '@isomer/api';
import { isVersionName, liveUidOf, type Runnable } from '@isomer/protocol/versions';
import { Ration } from '@isomer/service';
import { CallCounts } from '../call-counts.ts';
import { failures } from '../failures.ts';
import { Sources } from '../metering/sources.ts';
import { flat } from '../proxy/flat.ts';
import { FunctionQueue, type QueueContext } from '../queue/function-queue.ts';
import type { Release } from './release.ts';
import { isRestricted } from './restrictions.ts';

/** Of one function's calls that never started, so that a flood cannot fill the spool. */
export const REFUSAL_RECORDS = { burst: 100, perSecond: 2 };
/** Of its failed calls, for each of which the executor reads and stores a log. */
export const FAILURE_REPORTS = { burst: 50, perSecond: 10 };

/** A function or a version as calls need it. One Target lasts as long as its UID, through all updates. */
export class Target {
  readonly uid: string;
  readonly queue: FunctionQueue;
  readonly series = new CallCounts();
  readonly sources: Sources;
  readonly refusalRecords = new Ration(REFUSAL_RECORDS);
  readonly failureReports = new Ration(FAILURE_REPORTS);
  resource: Runnable;
  settings: ReturnType<typeof functionSettings>;
  /** The header lines that tell the function who it is. */
  identityHeaders = '';

  constructor(resource: Runnable, context: QueueContext) {
    this.uid = resource.metadata.uid;
    this.queue = new FunctionQueue(this.uid, context);
    this.sources = new Sources(resource.metadata.namespace, resource.metadata.name);
    this.resource = resource;
    this.settings = functionSettings(resource);
    this.update(resource);
  }

  get isPrivate(): boolean {
    return isRestricted(this.resource, ANNOTATIONS.private);
  }

  update(resource: Runnable): void {
    const { name, namespace, resourceVersion } = resource.metadata;
    const uid = liveUidOf(resource);
    this.resource = resource;
    this.settings = functionSettings(resource);
    const { timeoutSeconds, specializationSeconds } = this.settings;
    this.queue.isSticky = resource.spec.state?.sticky !== undefined;
    this.queue.maxWaitMs =
      1000 * ((resource.spec.functionTimeout ?? 0) > 0 ? timeoutSeconds : specializationSeconds + 10);
    this.identityHeaders = flat(
      `X-Fission-Function-Name: ${name}\r\nX-Fission-Function-Namespace: ${namespace}\r\n` +
        `X-Fission-Function-Uid: ${uid}\r\nX-Fission-Function-Resourceversion: ${resourceVersion}\r\n`,
    );
  }
}

export interface TargetChange {
  added?: Target | undefined;
  removed?: Target | undefined;
}

/** What a name calls. With a `release`, that picks each call's version, and `target` is only the first of them. */
export interface Callee {
  target: Target;
  release?: Release | undefined;
}

export class FunctionTable {
  readonly #context: QueueContext;
  readonly #byKey = new Map<string, Target>();
  readonly #byUid = new Map<string, Target>();
  /** By their function's key, and then by their own name. */
  readonly #versions = new Map<string, Map<string, Target>>();
  /** By `namespace/function:release`: what it stands for, or why an alias stands for nothing. */
  readonly #releases = new Map<string, Release | string>();
  /** Queues of deleted functions that still have calls running, which the executor must not cut short. */
  readonly #departing = new Map<string, FunctionQueue>();

  constructor(context: QueueContext) {
    this.#context = context;
  }

  get size(): number {
    return this.#byKey.size;
  }

  get(namespace: string, name: string): Target | undefined {
    return this.#byKey.get(`${namespace}/${name}`);
  }

  /** `name` may be `FUNCTION:ALIAS` or `FUNCTION:VERSION`. */
  find(namespace: string, name: string): Callee | undefined {
    const key = `${namespace}/${name}`;
    const target = this.#byKey.get(key);
    if (target) return { target };
    const release = this.#releases.get(key);
    return typeof release === 'object' ? { target: release.primary, release } : undefined;
  }

  /** Why `find` gives nothing, and what to do about it. */
  whyMissing(namespace: string, callee: string): string {
    const [name = '', release] = callee.split(':', 2);
    if (release === undefined || !this.get(namespace, name))
      return `Namespace "${namespace}" has no function "${name}". Create it, or correct the name.`;
    const standing = this.#releases.get(`${namespace}/${callee}`);
    if (typeof standing === 'string') return standing;
    const [kind, fix] = isVersionName(name, release) ? ['version', 'Publish'] : ['alias', 'Create'];
    return `Function "${name}" has no ${kind} "${release}". ${fix} it, or correct the name.`;
  }

  versionsOf(functionKey: string): ReadonlyMap<string, Target> | undefined {
    return this.#versions.get(functionKey);
  }

  standingOf(releaseKey: string): Release | string | undefined {
    return this.#releases.get(releaseKey);
  }

  withUid(uid: string): Target | undefined {
    return this.#byUid.get(uid);
  }

  queueOf(uid: string): FunctionQueue | undefined {
    return this.#byUid.get(uid)?.queue ?? this.#departing.get(uid);
  }

  /** With the versions. */
  values(): Iterable<Target> {
    return this.#byUid.values();
  }

  /** Both targets are returned when a Function was replaced by another of the same name; neither for an update. */
  set(key: string, resource: Runnable | undefined): TargetChange {
    return this.#put(this.#byKey, key, resource);
  }

  setVersion(functionKey: string, name: string, resource: Runnable | undefined): TargetChange {
    const versions = this.#versions.get(functionKey) ?? new Map<string, Target>();
    const change = this.#put(versions, name, resource);
    if (versions.size > 0) this.#versions.set(functionKey, versions);
    else this.#versions.delete(functionKey);
    return change;
  }

  setStanding(releaseKey: string, standing: Release | string | undefined): void {
    if (standing) this.#releases.set(releaseKey, standing);
    else this.#releases.delete(releaseKey);
  }

  #put(targets: Map<string, Target>, key: string, resource: Runnable | undefined): TargetChange {
    const existing = targets.get(key);
    if (resource && existing?.uid === resource.metadata.uid) {
      existing.update(resource);
      return {};
    }
    targets.delete(key);
    if (existing) this.#remove(existing);
    const added = resource && new Target(resource, this.#context);
    if (added) {
      targets.set(key, added);
      this.#byUid.set(added.uid, added);
    }
    return { added, removed: existing };
  }

  #remove({ uid, queue, resource }: Target): void {
    this.#byUid.delete(uid);
    queue.close(failures.specializationFailed(`The ${resource.version ? 'version' : 'function'} was deleted.`));
    for (const [earlier, departing] of this.#departing)
      if (departing.slots.running === 0) this.#departing.delete(earlier);
    if (queue.slots.running > 0) this.#departing.set(uid, queue);
  }
}
