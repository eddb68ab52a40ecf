import { EventEmitter } from 'node:events';
import { type Environment, environments, objectKey, ownedBy, type Stored } from '@isomer/api';
import { type KubeClient, WatchCache, WorkQueue } from '@isomer/controller';
import { type Pod, pods } from '@isomer/controller/cluster-kinds';
import { hasEnded, isReady, schedulingObstacle, startObstacle } from '@isomer/pod-spec';
import { BUILDER_LABEL } from '@isomer/protocol/builder-pod';
import { type Clock, describeError, errorCode, type Logger, MultiMap, PlatformError } from '@isomer/service';
import { keyFor, keyOf, SPARE_LABEL, TEMPLATE_LABEL } from './objects.ts';
import { endOf, readsSecrets, unavailable } from './pod-state.ts';
import type { Spares } from './spares.ts';

/** A pod that one build has to itself. */
export interface Claim {
  pod: Stored<Pod>;
  /** Aborts, with the reason, if the pod or one of its containers ends. */
  lost: AbortSignal;
  /** Removes the pod, and so whatever still runs in it. */
  release(): void;
}

/** Obstacles that come with time, or on the Deployment, are no change of a pod. */
const LOOK_AGAIN_MS = 1000;
/** A quota makes room as other pods end. */
const REFUSAL_PATIENCE_MS = 15_000;

const isSpare = (pod: Stored<Pod>) => pod.metadata.labels?.[SPARE_LABEL] === 'true';

/** Hands out builder pods, each once, and removes every pod that has been taken and is held by no build. */
export class Claims {
  readonly #client: KubeClient;
  readonly #clock: Clock;
  readonly #spares: Spares;
  readonly #pods: WatchCache<Pod>;
  readonly #removals: WorkQueue;
  readonly #byBuilder = new MultiMap<string>();
  /** By pod key, until the pod is gone. Undefined once it is only to be removed. */
  readonly #taken = new Map<string, AbortController | undefined>();
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(spares: Spares, { client, log, clock }: { client: KubeClient; log: Logger; clock: Clock }) {
    this.#client = client;
    this.#clock = clock;
    this.#spares = spares;
    this.#removals = new WorkQueue((key) => this.#remove(key), { name: 'builder-pods', log, clock });
    this.#pods = new WatchCache(client, pods, { log, clock, labelSelector: BUILDER_LABEL });
    this.#pods.onChange((key, current, previous) => {
      if (previous) this.#byBuilder.delete(keyOf(previous), key);
      if (current) this.#byBuilder.add(keyOf(current), key);
      const end = endOf(current);
      if (end) this.#taken.get(key)?.abort(end);
      if (!current) this.#taken.delete(key);
      // An earlier leader's, or an evicted spare, which its Deployment replaces but leaves.
      else if ((!isSpare(current) || hasEnded(current)) && !this.#taken.has(key)) this.#discard(key);
      if (current) this.#changes.emit(keyOf(current));
    });
  }

  start(signal: AbortSignal): Promise<void> {
    return this.#pods.start(signal);
  }

  /** Makes one try at the removals that are due, so that no build goes on until the next leader finds it. */
  async stop(): Promise<void> {
    await this.#removals.stop();
    await Promise.allSettled([...this.#taken.keys()].map((key) => this.#remove(key)));
  }

  async take(environment: Stored<Environment>, signal: AbortSignal): Promise<Claim> {
    const key = keyFor(environment);
    // What kept such a pod from starting may have been put right, and a Secret may have changed since it did start.
    for (const pod of this.#freePods(key))
      if (startObstacle(pod) || readsSecrets(pod)) this.#discard(objectKey(pod.metadata));
    const withdraw = this.#spares.demand(environment);
    const began = this.#clock.now();
    try {
      for (;;) {
        const template = this.#spares.templateFor(environment);
        const fitting = this.#freePods(key).filter(({ metadata }) => metadata.labels?.[TEMPLATE_LABEL] === template);
        const pod = fitting.find(isReady);
        if (pod) return await this.#claim(pod, environment, signal);
        this.#refuseIfStuck(fitting, environment, began);
        await this.#nextChange(key, signal);
      }
    } finally {
      withdraw();
    }
  }

  #freePods(builder: string): Stored<Pod>[] {
    return [...this.#byBuilder.get(builder)]
      .filter((key) => !this.#taken.has(key))
      .flatMap((key) => this.#pods.get(key) ?? [])
      .filter(({ metadata }) => !metadata.deletionTimestamp);
  }

  #refuseIfStuck([pod]: Stored<Pod>[], environment: Stored<Environment>, began: number): void {
    const now = this.#clock.now();
    const obstacle = pod && startObstacle(pod);
    if (obstacle) throw new PlatformError('BUILDER_CANNOT_START', `The builder cannot start. ${obstacle}`);
    const unscheduled = pod && schedulingObstacle(pod, now);
    if (unscheduled) throw unavailable(`The builder is waiting. ${unscheduled}`);
    const refusal = !pod && now - began >= REFUSAL_PATIENCE_MS && this.#spares.refusalOf(environment);
    if (refusal) throw unavailable(`Kubernetes refused the builder's pod: ${refusal}`);
  }

  async #nextChange(builder: string, signal: AbortSignal): Promise<void> {
    const changed = new AbortController();
    const wake = () => changed.abort();
    this.#changes.once(builder, wake);
    await this.#clock.sleep(LOOK_AGAIN_MS, AbortSignal.any([signal, changed.signal])).catch(() => {});
    this.#changes.off(builder, wake);
    signal.throwIfAborted();
  }

  /** The new label takes the pod from its Deployment, which makes the next. */
  async #claim(pod: Stored<Pod>, environment: Stored<Environment>, signal: AbortSignal): Promise<Claim> {
    const [key, lost] = [objectKey(pod.metadata), new AbortController()];
    this.#taken.set(key, lost);
    const release = () => this.#discard(key);
    const metadata = {
      labels: { [SPARE_LABEL]: 'false' },
      ownerReferences: ownedBy(environments, environment.metadata),
    };
    await this.#client.patch(pods, pod.metadata, { metadata }, { signal }).catch((error: unknown) => {
      release();
      signal.throwIfAborted();
      throw unavailable(`The builder's pod could not be taken: ${describeError(error)}`);
    });
    return { pod, lost: lost.signal, release };
  }

  #discard(key: string): void {
    if (!this.#pods.get(key)) return;
    this.#taken.set(key, undefined);
    this.#removals.add(key);
  }

  async #remove(key: string): Promise<void> {
    const { metadata } = this.#pods.get(key) ?? {};
    if (!metadata || metadata.deletionTimestamp) return;
    await this.#client.delete(pods, metadata).catch((error: unknown) => {
      // Our rights there have gone with its tenant.
      if (errorCode(error) !== 'FORBIDDEN') throw error;
    });
  }
}
