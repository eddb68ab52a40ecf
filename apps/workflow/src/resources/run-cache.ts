import { objectKey, type Stored, type WorkflowRun, workflowRuns } from '@isomer/api';
import { type ChangeListener, type KubeClient, WatchCache, type WatchCacheOptions } from '@isomer/controller';
import { RUN_ANNOTATIONS } from '@isomer/protocol/workflow-api';
import { MultiMap } from '@isomer/service';
import { hasEnded } from '../core/state.ts';
import { idOf, type RunId } from '../identity.ts';

export type Run = Stored<WorkflowRun>;

export const isCancelled = (run: Run | undefined) => Boolean(run?.metadata.annotations?.[RUN_ANNOTATIONS.cancel]);

/** Not if it is being deleted, or is a later run of that name. */
export const ifStill = (run: RunId, found: Run | undefined) =>
  found && !found.metadata.deletionTimestamp && idOf(found).id === run.id ? found : undefined;

/** Leaves out the documents, and all else that a run's author can make large. */
function trim({ metadata, spec, status }: Run): Run {
  const { name, namespace, uid, resourceVersion, generation, creationTimestamp, deletionTimestamp } = metadata;
  const kept = [RUN_ANNOTATIONS.cancel, RUN_ANNOTATIONS.firstUid];
  const annotations = Object.fromEntries(kept.map((key) => [key, metadata.annotations?.[key]?.slice(0, 65) ?? '']));
  const { phase, finishedAt, conditions, recentEvents } = status ?? {};
  return {
    metadata: {
      ...{ name, namespace, uid, resourceVersion, generation, creationTimestamp, deletionTimestamp },
      ...{ annotations, finalizers: metadata.finalizers },
    },
    spec: { workflowRef: spec.workflowRef },
    status: { phase, finishedAt, conditions, recentEvents: recentEvents?.slice(-1) },
  };
}

/** Every WorkflowRun, without its input and output. */
export class RunCache {
  readonly #cache: WatchCache<WorkflowRun>;
  readonly #maxUnfinished: number;
  /** Keys, by namespace. */
  readonly #unfinished = new MultiMap<string>();
  readonly #withUnfinished = new Set<string>();
  /** Those that came when their namespace had no room, and have not yet been refused. */
  readonly #surplus = new Set<string>();

  constructor(client: KubeClient, options: WatchCacheOptions, maxUnfinished: number) {
    this.#maxUnfinished = maxUnfinished;
    this.#cache = new WatchCache(client, workflowRuns, { ...options, trim });
    this.#cache.onChange((key, current, previous) => this.#index(key, current, previous));
  }

  start(signal: AbortSignal): Promise<void> {
    return this.#cache.start(signal);
  }

  onChange(listener: ChangeListener<WorkflowRun>): void {
    this.#cache.onChange(listener);
  }

  get(key: string): Run | undefined {
    return this.#cache.get(key);
  }

  find(run: RunId): Run | undefined {
    return ifStill(run, this.#cache.get(objectKey(run)));
  }

  in(namespace: string): Run[] {
    return this.#cache.valuesIn(namespace);
  }

  unfinished(): Run[] {
    return [...this.#withUnfinished].flatMap((namespace) => this.unfinishedIn(namespace));
  }

  unfinishedIn(namespace: string): Run[] {
    return [...this.#unfinished.get(namespace)].flatMap((key) => this.#cache.get(key) ?? []);
  }

  isFull(namespace: string): boolean {
    return this.#unfinished.get(namespace).size >= this.#maxUnfinished;
  }

  isSurplus(run: RunId): boolean {
    return this.#surplus.has(objectKey(run));
  }

  #index(key: string, current: Run | undefined, previous: Run | undefined): void {
    const namespace = (current ?? previous)?.metadata.namespace ?? '';
    if (current && !hasEnded(current.status?.phase)) {
      if (!previous && this.isFull(namespace)) this.#surplus.add(key);
      this.#unfinished.add(namespace, key);
    } else {
      this.#unfinished.delete(namespace, key);
      this.#surplus.delete(key);
    }
    if (this.#unfinished.get(namespace).size > 0) this.#withUnfinished.add(namespace);
    else this.#withUnfinished.delete(namespace);
  }
}
