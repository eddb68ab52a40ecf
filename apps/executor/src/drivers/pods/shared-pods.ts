import type { Stored } from '@isomer/api';
import type { Pod } from '@isomer/controller/cluster-kinds';
import type { Revision, Template } from '../../revisions/revision.ts';
import type { Instance, Pool } from '../driver.ts';
import type { ClusterContext } from './context.ts';
import type { PodPools } from './pod-pools.ts';
import { SharedPod } from './shared-pod.ts';

const WAIT_MS = 120_000;

/** Finds the shared pod of each template, and keeps its pool for as long as functions run in it. */
export class SharedPods {
  readonly #context: ClusterContext;
  readonly #pools: PodPools;
  readonly #templates = new Map<SharedPod, Template>();
  /** By template key, so that starts at the same moment wait for the same pod. */
  readonly #awaited = new Map<string, Promise<SharedPod>>();
  #planned: readonly Pool[] | undefined;

  constructor(context: ClusterContext, pools: PodPools) {
    this.#context = context;
    this.#pools = pools;
  }

  /** Sets these pools, and those whose pod is still in use: it would go with its Deployment. */
  setPools(pools: readonly Pool[]): void {
    this.#planned = pools;
    const inUse = [...this.#templates].filter(([pod]) => pod.isInUse && !pod.isExtra);
    this.#pools.set([...pools, ...inUse.map(([, template]) => ({ template, size: 1 }))]);
  }

  /** Undefined if the pod is no longer to be had. */
  async start(revision: Revision, signal: AbortSignal): Promise<Instance | undefined> {
    const { template } = revision;
    const [known] = [...this.#templates].find(([pod, { key }]) => key === template.key && pod.isUsable) ?? [];
    return (known ?? (await this.#await(template))).load(revision, signal);
  }

  #await(template: Template): Promise<SharedPod> {
    const hold = (pod: Stored<Pod>) => {
      const shared: SharedPod = new SharedPod(this.#context, pod, {
        onUnused: () => this.#planned && this.setPools(this.#planned),
        onGone: () => this.#templates.delete(shared),
      });
      this.#templates.set(shared, template);
      return shared;
    };
    const take = () => this.#pools.take(template, AbortSignal.timeout(WAIT_MS), hold);
    const awaited = this.#awaited.get(template.key) ?? take().finally(() => this.#awaited.delete(template.key));
    this.#awaited.set(template.key, awaited);
    return awaited;
  }
}
