import { lastSeqOf } from '../core/projection.ts';
import { hasEnded } from '../core/state.ts';
import type { Engine } from '../engine/engine.ts';
import { idOf, streamOf } from '../identity.ts';
import type { ResourceContext } from './context.ts';
import { isCancelled, type Run } from './run-cache.ts';

/** A restore creates a run, and only then gives it the status that may say that it has ended. */
const RESTORE_MS = 60_000;

const isPending = ({ status }: Run) => (status?.phase ?? 'Pending') === 'Pending';

/** Tells the engine of each change to the resources that could move a run on. */
export class Dispatcher {
  readonly #context: ResourceContext;
  readonly #engine: Engine;
  #isStarted = false;

  constructor(context: ResourceContext, engine: Engine) {
    const { cache, definitions, tenancy } = context;
    this.#context = context;
    this.#engine = engine;
    cache.onChange((_key, current, previous) => this.#onChange(current, previous));
    tenancy.onChange((namespace) => this.#wakeAll(namespace, isPending));
    definitions.onCreated(({ metadata: { namespace = '', name } }) =>
      this.#wakeAll(namespace, (run) => isPending(run) && run.spec.workflowRef === name),
    );
  }

  start(): void {
    this.#isStarted = true;
    this.wakeUnfinished();
  }

  wakeUnfinished(): void {
    for (const run of this.#context.cache.unfinished()) this.#wake(run);
  }

  isHomeOf(run: Run): boolean {
    return this.#engine.replicas.isHomeOf(streamOf(idOf(run)));
  }

  countRunning(): number {
    return this.#context.cache.unfinished().filter((run) => !isPending(run) && this.isHomeOf(run)).length;
  }

  /** Has the run looked at if its log, which is known to reach `head`, holds news. */
  compare(run: Run, head: number): void {
    const seen = this.#engine.headOf(idOf(run));
    const isUnattended = seen === undefined && !hasEnded(run.status?.phase);
    if (isUnattended || head > (seen ?? lastSeqOf(run.status))) this.#wake(run);
  }

  #onChange(current: Run | undefined, previous: Run | undefined): void {
    const isLive = current && !current.metadata.deletionTimestamp;
    if (previous && (!isLive || idOf(previous).id !== idOf(current).id)) this.#engine.forget(idOf(previous));
    if (!isLive) return;
    if (isCancelled(current) && !isCancelled(previous) && !hasEnded(current.status?.phase)) this.#wake(current);
    else this.compare(current, lastSeqOf(current.status));
  }

  #wakeAll(namespace: string, isWanted: (run: Run) => boolean): void {
    for (const run of this.#context.cache.unfinishedIn(namespace)) if (isWanted(run)) this.#wake(run);
  }

  #wake(run: Run): void {
    const { metadata, status } = run;
    const id = idOf(run);
    const age = this.#context.clock.now() - Date.parse(metadata.creationTimestamp);
    const isBeingRestored = id.id !== metadata.uid && !status?.phase && age < RESTORE_MS;
    if (this.#isStarted && !isBeingRestored && !metadata.deletionTimestamp) this.#engine.wake(id);
  }
}
