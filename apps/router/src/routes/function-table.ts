import { ANNOTATIONS, type FissionFunction, functionSettings, type Stored } from '@isomer/api';
import { failures } from '../failures.ts';
import { Ration } from '../metering/ration.ts';
import { Sources } from '../metering/sources.ts';
import { CallSeries } from '../metrics.ts';
import { flat } from '../proxy/flat.ts';
import { FunctionQueue, type QueueContext } from '../queue/function-queue.ts';
import { isRestricted } from './restrictions.ts';

/** Of one function's calls that never started, so that a flood cannot fill the spool. */
export const REFUSAL_RECORDS = { burst: 100, perSecond: 2 };
/** Of its failed calls, for each of which the executor reads and stores a log. */
export const FAILURE_REPORTS = { burst: 50, perSecond: 10 };

/** A function as calls need it. One Target lasts as long as the Function's UID, through all its updates. */
export class Target {
  readonly uid: string;
  readonly queue: FunctionQueue;
  /** By route pattern. */
  readonly series = new Map<string, CallSeries>();
  readonly sources: Sources;
  readonly refusalRecords = new Ration(REFUSAL_RECORDS);
  readonly failureReports = new Ration(FAILURE_REPORTS);
  resource: Stored<FissionFunction>;
  settings: ReturnType<typeof functionSettings>;
  /** The header lines that tell the function who it is. */
  identityHeaders = '';

  constructor(resource: Stored<FissionFunction>, context: QueueContext) {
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

  seriesFor(pattern: string): CallSeries {
    let series = this.series.get(pattern);
    if (!series) {
      series = new CallSeries();
      this.series.set(pattern, series);
    }
    return series;
  }

  update(resource: Stored<FissionFunction>): void {
    const { name, namespace, uid, resourceVersion } = resource.metadata;
    this.resource = resource;
    this.settings = functionSettings(resource);
    const { timeoutSeconds, specializationSeconds } = this.settings;
    this.queue.maxWaitMs =
      1000 * ((resource.spec.functionTimeout ?? 0) > 0 ? timeoutSeconds : specializationSeconds + 10);
    this.identityHeaders = flat(
      `X-Fission-Function-Name: ${name}\r\nX-Fission-Function-Namespace: ${namespace}\r\n` +
        `X-Fission-Function-Uid: ${uid}\r\nX-Fission-Function-Resourceversion: ${resourceVersion}\r\n`,
    );
  }
}

export class FunctionTable {
  readonly #context: QueueContext;
  readonly #byKey = new Map<string, Target>();
  readonly #byUid = new Map<string, Target>();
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

  withUid(uid: string): Target | undefined {
    return this.#byUid.get(uid);
  }

  queueOf(uid: string): FunctionQueue | undefined {
    return this.#byUid.get(uid)?.queue ?? this.#departing.get(uid);
  }

  values(): Iterable<Target> {
    return this.#byKey.values();
  }

  /** Both targets are returned when a Function was replaced by another of the same name; neither for an update. */
  set(key: string, resource: Stored<FissionFunction> | undefined): { added?: Target; removed?: Target } {
    const existing = this.#byKey.get(key);
    if (resource && existing?.uid === resource.metadata.uid) {
      existing.update(resource);
      return {};
    }
    if (existing) this.#remove(key, existing);
    const added = resource && new Target(resource, this.#context);
    if (added) {
      this.#byKey.set(key, added);
      this.#byUid.set(added.uid, added);
    }
    return { added, removed: existing };
  }

  #remove(key: string, { uid, queue }: Target): void {
    this.#byKey.delete(key);
    this.#byUid.delete(uid);
    queue.close(failures.specializationFailed('The function was deleted.'));
    for (const [earlier, departing] of this.#departing)
      if (departing.slots.running === 0) this.#departing.delete(earlier);
    if (queue.slots.running > 0) this.#departing.set(uid, queue);
  }
}
