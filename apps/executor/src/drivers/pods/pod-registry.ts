import { LABELS, namespaceOf, type OwnerReference, objectKey, type Stored } from '@isomer/api';
import { type KubeClient, WatchCache, WorkQueue } from '@isomer/controller';
import { type Pod, pods } from '@isomer/controller/cluster-kinds';
import { type Clock, errorCode, type Logger, MultiMap } from '@isomer/service';
import { isShutOut, type Standings } from '../../tenants/namespaces.ts';
import { SET_LABEL } from './marks.ts';

/** `undefined` once the pod is gone. */
export type PodListener = (pod: Stored<Pod> | undefined) => void;

interface Marks {
  labels?: Record<string, string | null>;
  annotations?: Record<string, string>;
  ownerReferences?: OwnerReference[];
}

/** A call is served before the API server hears that it took a pod, and does not share the CPU with that write. */
const MARK_DELAY_MS = 3;

export const setKey = (namespace: string, name: string) => `${namespace}/${name}`;
const setOf = ({ metadata }: Stored<Pod>) => setKey(metadata.namespace, metadata.labels?.[SET_LABEL] ?? '');
/** Anyone who may create pods can put any function's label on one, but only in their own namespace. */
const functionOf = ({ metadata }: Stored<Pod>) => `${metadata.namespace}/${metadata.labels?.[LABELS.functionUid]}`;

/** The driver's pods as last seen, which of them are in use, and the writes to them that are still due. */
export class PodRegistry {
  readonly #client: KubeClient;
  readonly #standings: Standings;
  readonly #cache: WatchCache<Pod>;
  readonly #writes: WorkQueue;
  readonly #bySet = new MultiMap<string>();
  readonly #byFunction = new MultiMap<string>();
  /** By pod key. A pod stays held until it is gone, so that it is never handed out twice. */
  readonly #holders = new MultiMap<PodListener>();
  readonly #patches = new Map<string, { metadata: Marks }>();
  readonly #deletions = new Map<string, number>();
  /** The pods whose deletion with the least grace has been asked for. */
  readonly #hurried = new Set<string>();
  readonly #setListeners: ((set: string) => void)[] = [];

  constructor(client: KubeClient, standings: Standings, options: { clock: Clock; log: Logger }) {
    this.#standings = standings;
    this.#client = client;
    this.#cache = new WatchCache(client, pods, { ...options, labelSelector: SET_LABEL });
    this.#writes = new WorkQueue((key) => this.#tryWrite(key), { ...options, name: 'pods', workers: 16 });
    this.#cache.onChange((key, current, previous) => this.#onChange(key, current, previous));
    // With a new tenant come the rights for what had to be given up.
    standings.onChange((namespace) => {
      for (const key of this.#deletions.keys()) if (key.startsWith(`${namespace}/`)) this.#writes.add(key);
    });
  }

  start(signal: AbortSignal): Promise<void> {
    return this.#cache.start(signal);
  }

  /** Makes one try at the writes that are due: the next executor knows only what they record. */
  async stop(): Promise<void> {
    await this.#writes.stop();
    await Promise.allSettled([...this.#patches.keys(), ...this.#deletions.keys()].map((key) => this.#write(key)));
  }

  onSetChange(listener: (set: string) => void): void {
    this.#setListeners.push(listener);
  }

  all(): Iterable<Stored<Pod>> {
    return this.#cache.values();
  }

  latest(pod: Stored<Pod>): Stored<Pod> | undefined {
    return this.#cache.get(objectKey(pod));
  }

  inSet(set: string): Stored<Pod>[] {
    return this.#lookUp(this.#bySet.get(set));
  }

  ofFunction({ namespace, uid }: { namespace: string; uid: string }): Stored<Pod>[] {
    return this.#lookUp(this.#byFunction.get(`${namespace}/${uid}`));
  }

  isFree(pod: Stored<Pod>): boolean {
    return this.#holders.get(objectKey(pod)).size === 0;
  }

  /** `listener` hears of every change to the pod. Returns the way to let go of it. */
  hold(pod: Stored<Pod>, listener: PodListener = () => {}): () => void {
    const key = objectKey(pod);
    if (this.#cache.get(key)) this.#holders.add(key, listener);
    else queueMicrotask(() => listener(undefined));
    return () => this.#holders.delete(key, listener);
  }

  /** Merges this into the pod's metadata within `delayMs`, in place of any mark that is still due. */
  mark(pod: Stored<Pod>, metadata: Marks, delayMs = MARK_DELAY_MS): void {
    if (!this.latest(pod)) return;
    this.#patches.set(objectKey(pod), { metadata });
    this.#writes.addAfter(objectKey(pod), delayMs);
  }

  /** Adds to any mark that is still due. `null` removes a label. */
  relabel(pod: Stored<Pod>, labels: Marks['labels'], delayMs: number): void {
    const due = this.#patches.get(objectKey(pod))?.metadata;
    this.mark(pod, { ...due, labels: { ...due?.labels, ...labels } }, delayMs);
  }

  /** Drops a mark that is still due. */
  unmark(pod: Stored<Pod>): void {
    this.#patches.delete(objectKey(pod));
  }

  /** The set's marks wait no longer than the shortest delay. */
  hurryMarks(set: string, except: ReadonlySet<string>): void {
    for (const key of this.#bySet.get(set)) {
      if (this.#patches.has(key) && !except.has(key)) this.#writes.addAfter(key, MARK_DELAY_MS);
    }
  }

  /** With no grace at all, Kubernetes would forget the pod without waiting for its end. */
  delete(pod: Stored<Pod>, graceSeconds: number): void {
    const key = objectKey(pod);
    if (!this.latest(pod)) return;
    if (this.isFree(pod)) this.hold(pod);
    this.#deletions.set(key, this.#hurried.has(key) ? 1 : Math.max(1, Math.ceil(graceSeconds)));
    this.#writes.add(key);
  }

  /** Asks only once for each pod, so it can be called at every change to it. */
  deleteAtOnce(pod: Stored<Pod>): void {
    if (this.#hurried.has(objectKey(pod)) || !this.latest(pod)) return;
    this.#hurried.add(objectKey(pod));
    this.delete(pod, 0);
  }

  #lookUp(keys: Iterable<string>): Stored<Pod>[] {
    return [...keys].flatMap((key) => this.#cache.get(key) ?? []);
  }

  #onChange(key: string, current: Stored<Pod> | undefined, previous: Stored<Pod> | undefined): void {
    if (previous) {
      this.#bySet.delete(setOf(previous), key);
      this.#byFunction.delete(functionOf(previous), key);
    }
    if (current) {
      this.#bySet.add(setOf(current), key);
      this.#byFunction.add(functionOf(current), key);
    }
    for (const listener of [...this.#holders.get(key)]) {
      if (!current) this.#holders.delete(key, listener);
      listener(current);
    }
    if (!current) {
      this.#patches.delete(key);
      this.#deletions.delete(key);
      this.#hurried.delete(key);
    }
    const pod = current ?? previous;
    if (pod) for (const listener of this.#setListeners) listener(setOf(pod));
  }

  async #tryWrite(key: string): Promise<void> {
    await this.#write(key).catch((error: unknown) => {
      if (!isShutOut(error, this.#standings, namespaceOf(key))) throw error;
    });
  }

  async #write(key: string): Promise<void> {
    const [namespace = '', name = ''] = key.split('/');
    const patch = this.#patches.get(key);
    const gracePeriodSeconds = this.#deletions.get(key);
    if (patch) {
      await this.#client.patch(pods, { namespace, name }, patch).catch((error: unknown) => {
        if (errorCode(error) !== 'NOT_FOUND' && gracePeriodSeconds === undefined) throw error;
      });
      if (this.#patches.get(key) === patch) this.#patches.delete(key);
    }
    if (gracePeriodSeconds === undefined) return;
    await this.#client.delete(pods, { namespace, name }, { gracePeriodSeconds });
    if (this.#deletions.get(key) === gracePeriodSeconds) this.#deletions.delete(key);
  }
}
