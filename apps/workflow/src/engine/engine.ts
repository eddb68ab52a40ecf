import { WorkQueue } from '@isomer/controller';
import { describeError, Ration, type ServiceContext } from '@isomer/service';
import { isUnavailable, type Store } from '@isomer/statestore';
import { type RunId, streamOf } from '../identity.ts';
import type { EngineContext } from './context.ts';
import { Driver } from './driver.ts';
import { Memory } from './memory.ts';
import { Pacer } from './pacer.ts';
import { Replicas } from './replicas.ts';
import { Slots } from './slots.ts';

/** A pass only waits for the store or the API server. Those that append together share a commit. */
const PASS_SLOTS = 128;
const OUTAGE_RETRY_MS = 1000;
const DRAIN_POLL_MS = 50;

export interface EngineOptions
  extends ServiceContext,
    Pick<EngineContext, 'router' | 'runs' | 'metrics' | 'settings' | 'random'> {
  store: Pick<Store, 'log' | 'kv'>;
  /** Some runs may have a new home, so each unfinished one is to be offered to `wake`. */
  onHomesChanged(): void;
}

/** The runs that this replica attends to: those whose home it is, and those for which it has calls. */
export class Engine {
  readonly replicas: Replicas;
  readonly memory = new Memory();
  readonly #context: EngineContext;
  readonly #drivers = new Map<string, Driver>();
  /** The drivers whose runs have calls at other replicas. */
  readonly #watchful = new Set<Driver>();
  readonly #passes: WorkQueue;
  readonly #turns = new Slots(PASS_SLOTS);
  readonly #warnings = new Ration({ burst: 1, perSecond: 1 / 30 });
  #unwatch: (() => void) | undefined;

  constructor({ store, onHomesChanged, ...options }: EngineOptions) {
    const { log, clock, registry, settings, random } = options;
    const onBeat = (hasChanged: boolean) => {
      for (const driver of this.#watchful)
        if (driver.foreignClaims.some((claim) => this.replicas.isAbandoned(claim))) driver.refresh();
      if (!hasChanged) return;
      for (const driver of this.#drivers.values()) driver.refresh();
      onHomesChanged();
    };
    this.replicas = new Replicas({
      kv: store.kv,
      log,
      clock,
      leaseMs: settings.WORKFLOW_LEASE_SECONDS * 1000,
      random,
      onBeat,
    });
    const slots = new Slots(settings.WORKFLOW_MAX_CALLS);
    this.#context = {
      ...options,
      events: store.log,
      replicas: this.replicas,
      slots,
      pacer: new Pacer(clock),
      memory: this.memory,
    };
    // The queue's one line would put every namespace behind the busiest, so the order is left to the turns.
    const queueOptions = { name: 'workflow-runs', workers: Number.POSITIVE_INFINITY, log, clock, registry };
    this.#passes = new WorkQueue((stream, signal) => this.#passInTurn(stream, signal), queueOptions);
  }

  start(): void {
    this.#unwatch = this.#context.events.watch((stream) => this.#drivers.get(stream)?.onHint());
    this.replicas.start();
  }

  /** Has the run looked at, if it is this replica's concern. `evenAway` makes it so, after an append here. */
  wake(run: RunId, { evenAway = false } = {}): void {
    const stream = streamOf(run);
    let driver = this.#drivers.get(stream);
    if (!driver && !evenAway && !this.replicas.isHomeOf(stream)) return;
    driver ??= new Driver(this.#context, run, () => this.#passes.add(stream));
    this.#drivers.set(stream, driver);
    driver.refresh();
  }

  /** The last event of the run that this replica has seen, if it attends to it. */
  headOf(run: RunId): number | undefined {
    return this.#drivers.get(streamOf(run))?.head;
  }

  /** Aborts the run's calls. */
  forget(run: RunId): void {
    const stream = streamOf(run);
    const driver = this.#drivers.get(stream);
    if (!driver) return;
    driver.close();
    this.#drivers.delete(stream);
    this.#watchful.delete(driver);
  }

  /** Begins no more calls, and gives those in flight `graceMs` to end and be recorded. */
  async stop(graceMs: number): Promise<void> {
    const { clock } = this.#context;
    this.replicas.leave();
    const deadline = clock.now() + graceMs;
    while (clock.now() < deadline && this.#drivers.values().some((driver) => driver.isBusy))
      await clock.sleep(DRAIN_POLL_MS);
    this.#unwatch?.();
    for (const driver of this.#drivers.values()) driver.close();
    await this.#passes.stop();
    await this.replicas.stop();
  }

  async #passInTurn(stream: string, stopping: AbortSignal): Promise<{ againInMs: number } | undefined> {
    const driver = this.#drivers.get(stream);
    if (!driver) return undefined;
    // No slot counts the documents of a run that stands in line.
    const unloading = setImmediate(() => driver.unloadIfLarge());
    const admission = this.memory.admit(driver.namespace, driver.weight);
    const leave = admission && (await admission);
    const release = await this.#turns.take(driver.namespace, driver.weight);
    clearImmediate(unloading);
    try {
      return stopping.aborted || this.#drivers.get(stream) !== driver ? undefined : await this.#pass(stream, driver);
    } finally {
      // Not at once, or on a store that answers without I/O a long line would keep all requests waiting.
      setImmediate(release);
      if (leave) setImmediate(leave);
    }
  }

  async #pass(stream: string, driver: Driver): Promise<{ againInMs: number } | undefined> {
    const { log, clock, random } = this.#context;
    try {
      const isNeeded =
        (await driver.pass()) && (driver.hasCalls || driver.isLastWriter || this.replicas.isHomeOf(stream));
      if (this.#drivers.get(stream) !== driver) return undefined;
      if (isNeeded && driver.foreignClaims.length > 0) this.#watchful.add(driver);
      else this.#watchful.delete(driver);
      if (!isNeeded && !driver.hasNews) this.forget(driver.run);
      return undefined;
    } catch (error) {
      if (!isUnavailable(error)) throw error;
      if (this.#warnings.take(clock.now())) log.warn({ cause: describeError(error) }, 'runs wait for the state store');
      return { againInMs: OUTAGE_RETRY_MS * (1 + random()) };
    }
  }
}
