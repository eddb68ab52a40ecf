import { type KubeObject, namespaceOf, type Resource, type Stored } from '@isomer/api';
import { WorkQueue } from '@isomer/controller';
import { autoscalers, deployments, services } from '@isomer/controller/cluster-kinds';
import { describeError } from '@isomer/service';
import { isShutOut } from '../../tenants/namespaces.ts';
import type { ClusterContext } from './context.ts';
import { SET_LABEL } from './marks.ts';

/** An instance that is told to stop reads its pod's log first. */
const HELD_WAIT_MS = 2000;

interface ObjectCache {
  values(): Iterable<Stored<KubeObject>>;
  onChange(listener: (key: string, current: Stored<KubeObject> | undefined) => void): void;
}

/** Removes all that the driver has made in a namespace that is suspended or no longer served, whoever knows of it. */
export class Sweeper {
  readonly #context: ClusterContext;
  readonly #queue: WorkQueue;
  readonly #caches: Map<Resource<KubeObject>, ObjectCache>;
  /** When the sweeping of each namespace that still has pods began. */
  readonly #began = new Map<string, number>();
  readonly #shutOut = new Set<string>();

  constructor(context: ClusterContext) {
    const { standings, pods, clock, log } = context;
    this.#context = context;
    this.#queue = new WorkQueue((namespace) => this.#sweep(namespace), { name: 'sweeps', clock, log });
    this.#caches = new Map<Resource<KubeObject>, ObjectCache>([
      [autoscalers, context.autoscalers],
      [services, context.services],
      [deployments, context.deployments],
    ]);
    for (const cache of this.#caches.values())
      cache.onChange((_key, current) => current && this.#notice(current.metadata.namespace));
    pods.onSetChange((set) => this.#notice(namespaceOf(set)));
    standings.onChange((namespace) => {
      this.#shutOut.delete(namespace);
      this.#began.delete(namespace);
      if (this.#isDue(namespace)) this.#queue.add(namespace);
    });
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  #notice(namespace: string): void {
    this.#context.standings.noteUse(namespace);
    if (this.#isDue(namespace)) this.#queue.add(namespace);
  }

  #isDue(namespace: string): boolean {
    const { standings } = this.#context;
    const isVacated = standings.hasLeft(namespace) || standings.tenantOf(namespace)?.isSuspended === true;
    return isVacated && !this.#shutOut.has(namespace);
  }

  async #sweep(namespace: string): Promise<{ againInMs: number } | undefined> {
    const { client, standings, log } = this.#context;
    try {
      for (const [kind, cache] of this.#caches) {
        for (const { metadata } of [...cache.values()]) {
          if (metadata.namespace === namespace && !metadata.deletionTimestamp && this.#isDue(namespace))
            await client.delete(kind, metadata);
        }
      }
    } catch (error) {
      if (!isShutOut(error, standings, namespace)) throw error;
      this.#shutOut.add(namespace);
      const fix = `kubectl delete hpa,service,deployment,pod -n ${namespace} -l ${SET_LABEL}`;
      log.warn({ namespace, error: describeError(error), fix }, 'may no longer clear a namespace; giving up');
    }
    return this.#isDue(namespace) ? this.#endPods(namespace) : undefined;
  }

  /** After their Deployments, which would make new ones. They would go with those, but only after a grace period. */
  #endPods(namespace: string): { againInMs: number } | undefined {
    const { pods, clock } = this.#context;
    const left = [...pods.all()].filter((pod) => pod.metadata.namespace === namespace);
    const began = this.#began.get(namespace) ?? clock.now();
    const againInMs = began + HELD_WAIT_MS - clock.now();
    if (left.length > 0) this.#began.set(namespace, began);
    else this.#began.delete(namespace);
    for (const pod of left) if (againInMs <= 0 || pods.isFree(pod)) pods.deleteAtOnce(pod);
    return left.length > 0 && againInMs > 0 ? { againInMs } : undefined;
  }
}
