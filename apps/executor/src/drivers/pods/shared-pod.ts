import { randomBytes, randomUUID } from 'node:crypto';
import type { Stored } from '@isomer/api';
import type { Pod } from '@isomer/controller/cluster-kinds';
import { RUNTIME_PORT } from '@isomer/protocol/fetcher';
import type { Revision } from '../../revisions/revision.ts';
import type { Instance } from '../driver.ts';
import type { ClusterContext } from './context.ts';
import { FetcherClient } from './fetcher-client.ts';
import { POD_PROBE_MS, podOwner } from './pod-instance.ts';
import { causeOfEnd, isExtra, isLeaving, isStranded, restartsOf } from './pod-state.ts';

/**
 * The pod of an Environment with `allowedFunctionsPerContainer: infinite`. It stays in its pool and loads every
 * function. An instance is a share of it. Its output is not kept, because nothing tells which function printed what.
 */
export class SharedPod {
  readonly #context: ClusterContext;
  readonly #fetcher: FetcherClient;
  readonly #restarts: number;
  readonly #leaving = Promise.withResolvers<void>();
  /** The way to end each instance. */
  readonly #shares = new Set<(cause: string) => void>();
  /** By function UID, while it has instances. */
  readonly #loaded = new Map<string, { revisionId: string; instances: number }>();
  readonly #onUnused: () => void;
  #pod: Stored<Pod>;
  #loading = 0;
  #isUsable = true;

  constructor(context: ClusterContext, pod: Stored<Pod>, { onUnused, onGone }: { onUnused(): void; onGone(): void }) {
    this.#onUnused = onUnused;
    this.#context = context;
    this.#pod = pod;
    this.#restarts = restartsOf(pod);
    this.#fetcher = new FetcherClient(pod, context.keys.fetcherKeys(pod.metadata.namespace), context.clock);
    context.pods.hold(pod, (latest) => {
      if (!latest) onGone();
      this.#onChange(latest);
    });
  }

  get isUsable(): boolean {
    return this.#isUsable;
  }

  get isInUse(): boolean {
    return this.#shares.size > 0 || this.#loading > 0;
  }

  get isExtra(): boolean {
    return isExtra(this.#pod);
  }

  /** Undefined if the pod is no longer to be had. */
  load(revision: Revision, signal: AbortSignal): Promise<Instance | undefined> {
    this.#loading++;
    return this.#load(revision, signal).finally(() => {
      this.#loading--;
      this.#releaseIfUnused();
    });
  }

  async #load(revision: Revision, signal: AbortSignal): Promise<Instance | undefined> {
    const { uid } = revision.function;
    const known = this.#loaded.get(uid);
    const isLoaded = known?.revisionId === revision.id || (await this.#fetcher.claim(randomUUID(), revision, signal));
    if (!isLoaded) this.#retire('was stopped');
    if (!this.#isUsable) return undefined;
    const entry = known?.revisionId === revision.id ? known : { revisionId: revision.id, instances: 0 };
    this.#loaded.set(uid, entry);
    entry.instances++;
    return this.#share(() => --entry.instances === 0 && this.#loaded.get(uid) === entry && this.#loaded.delete(uid));
  }

  #share(onEnded: () => void): Instance {
    const ending = Promise.withResolvers<string>();
    const end = (cause: string) => {
      if (!this.#shares.delete(end)) return;
      onEnded();
      ending.resolve(cause);
      this.#releaseIfUnused();
    };
    this.#shares.add(end);
    return {
      id: `${this.#pod.metadata.name}.${randomBytes(4).toString('hex')}`,
      host: this.#pod.status?.podIP ?? '',
      port: RUNTIME_PORT,
      refuses: false,
      isShared: true,
      owner: podOwner(this.#pod),
      probeMs: POD_PROBE_MS,
      ended: ending.promise,
      leaving: this.#leaving.promise,
      probe: (signal) => this.#probe(signal),
      stop: () => end('was stopped'),
    };
  }

  async #probe(signal: AbortSignal): Promise<void> {
    if (await this.#fetcher.probe(signal).catch(() => false)) return;
    this.#retire('stopped answering, and was replaced');
    throw new Error('the runtime does not answer');
  }

  #onChange(pod: Stored<Pod> | undefined): void {
    if (!pod) return this.#retire('was deleted');
    this.#pod = pod;
    const cause = causeOfEnd(pod, this.#restarts);
    if (cause) return this.#retire(cause);
    if (isStranded(pod))
      void this.#fetcher.isReachable().then((isThere) => isThere || this.#retire('was lost with its node'));
    if (!isLeaving(pod)) return;
    this.#isUsable = false;
    this.#leaving.resolve();
    this.#releaseIfUnused();
  }

  #retire(cause: string): void {
    if (this.#isUsable) this.#context.pods.delete(this.#pod, 0);
    this.#isUsable = false;
    for (const end of [...this.#shares]) end(cause);
  }

  #releaseIfUnused(): void {
    if (this.isInUse) return;
    // No Deployment would ever remove it.
    if (this.isExtra) this.#retire('was stopped');
    if (!this.#isUsable) void this.#fetcher.release();
    this.#onUnused();
  }
}
