import { randomBytes } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { LABELS, namespaceOf, objectKey, type Stored } from '@isomer/api';
import { WorkQueue } from '@isomer/controller';
import { type Deployment, deployments, type Pod, pods as podKind } from '@isomer/controller/cluster-kinds';
import { Problem } from '../../problem.ts';
import type { Template } from '../../revisions/revision.ts';
import { isActive } from '../../tenants/namespaces.ts';
import type { Pool, ReadyPool } from '../driver.ts';
import type { ClusterContext } from './context.ts';
import { FIELD_MANAGER, MANAGED_LABEL, REPAIR_DELAY_MS, SET_LABEL, SHARED_LABEL } from './marks.ts';
import { extraPod, poolDeployment, poolName } from './objects.ts';
import { setKey } from './pod-registry.ts';
import {
  commonObstacle,
  hasEnded,
  isClaimable,
  isExtra,
  isLeaving,
  isReady,
  isStranded,
  passesProbes,
  refusalOf,
} from './pod-state.ts';
import { problemWithWrite } from './write-failure.ts';

/** How often a pool is looked at while starts wait for it, or while it has pods to spare. */
const RECHECK_MS = 1000;
/** How long a pod that was made for a start which no longer needs it is kept for another. */
const EXTRA_KEPT_MS = 10_000;

/** No start is held back for longer, since pods may be slow for want of something else, such as an image or a node. */
const MAX_HELD_BACK_MS = 10_000;

/** A new executor deletes no pool until it has had time to learn which of them functions still need. */
const SETTLING_MS = 15_000;

interface Waiter {
  since: number;
  /** Must hold the pod before it returns. */
  give(pod: Stored<Pod>): void;
  fail(problem: Problem): void;
}

interface Demand {
  template: Template;
  waiters: Set<Waiter>;
  /** Extra pods that were asked for and that the cache has yet to show, by name. */
  ordered: Set<string>;
}

const keyOf = (template: Template) => setKey(template.environment.metadata.namespace, poolName(template));
const isInPool = (pod: Pod) => pod.metadata.labels?.[MANAGED_LABEL] === 'true' && !isLeaving(pod) && !hasEnded(pod);
const isPool = (deployment: Deployment) => deployment.metadata.labels?.[LABELS.executorType] === 'poolmgr';

/** Keeps a Deployment of spare pods for each pool, and hands the pods out with no request to the API server. */
export class PodPools {
  readonly #context: ClusterContext;
  readonly #startsPerNode: number;
  readonly #queue: WorkQueue;
  readonly #demands = new Map<string, Demand>();
  /** The keys of the pods that were taken before they were ready, until they have their code or fail. */
  readonly #starting = new Set<string>();
  readonly #settledAt: number;
  readonly #justDeleted = new Set<string>();
  /** Undefined until the first plan: before it, nothing says that a pool is unwanted. */
  #planned: Map<string, Pool> | undefined;

  constructor(context: ClusterContext, startsPerNode: number) {
    const { pods, deployments, clock, log } = context;
    this.#context = context;
    this.#startsPerNode = startsPerNode;
    this.#settledAt = clock.now() + SETTLING_MS;
    this.#queue = new WorkQueue((key) => this.#reconcile(key), { name: 'pod-pools', clock, log });
    context.standings.onChange((namespace) => {
      const keys = [
        ...(this.#planned?.keys() ?? []),
        ...deployments
          .valuesIn(namespace)
          .filter(isPool)
          .map((each) => objectKey(each)),
      ];
      // Not before its pools have been planned.
      for (const key of keys) if (key.startsWith(`${namespace}/`)) this.#queue.addAfter(key, RECHECK_MS);
    });
    pods.onSetChange((key) => {
      this.#handOut(key);
      if (key.includes('/poolmgr-')) this.#queue.add(key);
    });
    deployments.onChange((key, current, previous) => {
      const deployment = current ?? previous;
      if (!deployment || !isPool(deployment)) return;
      if (current || !this.#planned?.has(key)) return this.#queue.add(key);
      this.#justDeleted.add(key);
      clock.after(REPAIR_DELAY_MS, () => this.#justDeleted.delete(key) && this.#queue.add(key));
    });
  }

  set(pools: readonly Pool[]): void {
    const before = this.#planned;
    const planned = new Map(pools.map((pool) => [keyOf(pool.template), pool]));
    this.#planned = planned;
    const known =
      before?.keys() ??
      this.#context.deployments
        .values()
        .filter(isPool)
        .map((each) => objectKey(each));
    for (const key of new Set([...known, ...planned.keys()])) {
      if (!before || before.get(key)?.size !== planned.get(key)?.size) this.#queue.add(key);
    }
  }

  /** The pods that no function has, of each planned pool in the namespace. */
  sparesIn(namespace: string): { template: Template; pod: Stored<Pod> }[] {
    return [...(this.#planned ?? [])]
      .filter(([, { template }]) => template.environment.metadata.namespace === namespace)
      .flatMap(([key, { template }]) => this.#spares(key).map((pod) => ({ template, pod })));
  }

  /** A shared pod stays its pool's while functions use it. */
  ready(): ReadyPool[] {
    return [...(this.#planned ?? [])].map(([key, { template, size }]) => {
      const pods = template.pod?.mode === 'shared' ? this.#context.pods.inSet(key).filter(isInPool) : this.#spares(key);
      return { template, ready: Math.min(size, pods.filter(isReady).length) };
    });
  }

  hasSpares(namespace: string): boolean {
    return this.#context.deployments.valuesIn(namespace).some((each) => isPool(each) && each.spec?.replicas);
  }

  /** Calls `hold` with a pod of the template as soon as there is one. Rejects if none is coming. */
  take<T>(template: Template, signal: AbortSignal, hold: (pod: Stored<Pod>) => T): Promise<T> {
    signal.throwIfAborted();
    const key = keyOf(template);
    const demand = this.#demands.get(key) ?? { template, waiters: new Set(), ordered: new Set() };
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    const waiter: Waiter = { since: this.#context.clock.now(), give: (pod) => resolve(hold(pod)), fail: reject };
    this.#demands.set(key, demand);
    demand.waiters.add(waiter);
    this.#handOut(key);
    if (!demand.waiters.has(waiter)) return promise;
    this.#queue.add(key);
    const listener = addAbortListener(signal, () => {
      demand.waiters.delete(waiter);
      const [namespace, name] = key.split('/');
      const message = `No pod came up in time. See why: kubectl describe pods -n ${namespace} -l ${SET_LABEL}=${name}`;
      reject(new Problem('RuntimeUnavailable', message));
    });
    return promise.finally(() => listener[Symbol.dispose]());
  }

  /** For a pod that was just taken. Returns what to call when its load has ended, in whatever way. */
  beginLoad(template: Template, pod: Stored<Pod>): () => void {
    if (!isReady(pod)) this.#starting.add(objectKey(pod));
    return () => {
      const key = keyOf(template);
      if (this.#starting.delete(objectKey(pod)) && this.#demands.has(key)) this.#queue.add(key);
    };
  }

  /** A pod that has been taken is replaced only once it is marked. With no spare ready, that cannot wait. */
  refillIfEmpty(template: Template): void {
    const key = keyOf(template);
    if (!this.#spares(key).some(isReady)) this.#context.pods.hurryMarks(key, this.#starting);
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  #spares(key: string): Stored<Pod>[] {
    const { pods } = this.#context;
    return pods.inSet(key).filter((pod) => isInPool(pod) && pods.isFree(pod) && !isStranded(pod));
  }

  #handOut(key: string): void {
    const demand = this.#demands.get(key);
    if (!demand) return;
    for (const { metadata } of this.#context.pods.inSet(key)) demand.ordered.delete(metadata.name);
    // Ready pods first, and of those the extra ones, which would otherwise go to waste.
    const rank = (pod: Pod) => Number(isReady(pod)) * 2 + Number(isExtra(pod));
    const pods = this.#spares(key).filter((pod) => isClaimable(pod) && passesProbes(pod));
    for (const pod of pods.sort((a, b) => rank(b) - rank(a))) {
      const [waiter] = demand.waiters;
      if (!waiter) break;
      demand.waiters.delete(waiter);
      waiter.give(pod);
    }
    if (demand.waiters.size === 0) this.#demands.delete(key);
  }

  async #reconcile(key: string): Promise<{ againInMs: number } | undefined> {
    // What is there is then for the sweeper to remove, or is not ours.
    if (!isActive(this.#context.standings, namespaceOf(key))) {
      return void this.#failWaiters(
        key,
        new Problem('RuntimeUnavailable', 'The namespace may no longer run functions.'),
      );
    }
    try {
      await this.#size(key);
      await this.#meetDemand(key);
    } catch (error) {
      this.#failWaiters(key, problemWithWrite(error));
      throw error;
    }
    const keepsExtras = this.#dropExtras(key);
    return keepsExtras || this.#demands.has(key) ? { againInMs: RECHECK_MS } : undefined;
  }

  async #size(key: string): Promise<void> {
    const { client, keys, pods, deployments: cache, clock } = this.#context;
    const pool = this.#planned?.get(key);
    const existing = cache.get(key);
    const size = pool?.size ?? 0;
    const replicas = existing?.spec?.replicas ?? 0;
    // A pod that has been claimed but not yet relabelled must not be among those that go.
    const isBeingClaimed = (pod: Stored<Pod>) => isInPool(pod) && !pods.isFree(pod);
    const isShared = existing?.spec?.template.metadata?.labels?.[SHARED_LABEL] !== undefined;
    if (!this.#planned || (size < replicas && !isShared && pods.inSet(key).some(isBeingClaimed))) return;
    if (!pool) {
      if (existing && clock.now() < this.#settledAt) this.#queue.addAfter(key, this.#settledAt - clock.now());
      else if (existing) await client.delete(deployments, existing.metadata);
      return;
    }
    if (this.#justDeleted.has(key)) return;
    const { namespace } = pool.template.environment.metadata;
    // Pods that cannot start may be missing their keys.
    const isSettled = existing && size === replicas;
    const needsKeys = (!isSettled && size > 0) || commonObstacle(this.#spares(key), clock.now());
    if (needsKeys || keys.mayBeOutdated(namespace)) await keys.provide(namespace);
    if (!isSettled) await client.apply(deployments, poolDeployment(pool.template, size), { manager: FIELD_MANAGER });
  }

  /** The pool brings as many pods as its size. Starts beyond those each get a pod made for them. */
  async #meetDemand(key: string): Promise<void> {
    const { client, keys, pods, deployments: cache, clock } = this.#context;
    this.#handOut(key);
    const demand = this.#demands.get(key);
    if (!demand) return;
    const spares = this.#spares(key);
    if (demand.waiters.size > spares.length + demand.ordered.size) pods.hurryMarks(key, this.#starting);
    const refusal = spares.length === 0 && demand.ordered.size === 0 ? refusalOf(cache.get(key)) : undefined;
    const obstacle = commonObstacle(spares, clock.now());
    if (obstacle) return this.#failWaiters(key, obstacle);
    // The Deployment's refusal may be old. A pod of our own is refused at once if it still holds.
    const size = refusal ? 0 : (this.#planned?.get(key)?.size ?? 0);
    const starting = pods.inSet(key).filter((pod) => this.#starting.has(objectKey(pod)));
    const fromPool = Math.max(0, size - starting.filter((pod) => isInPool(pod) && !isExtra(pod)).length);
    const coming = fromPool + spares.filter(isExtra).length + demand.ordered.size;
    if (demand.waiters.size <= coming) return;
    const missing = Math.min(demand.waiters.size, this.#podsAtOnce(demand) - starting.length) - coming;
    if (missing <= 0) return;
    await keys.provide(demand.template.environment.metadata.namespace);
    const order = async () => {
      const pod = extraPod(demand.template, randomBytes(5).toString('hex'));
      demand.ordered.add(pod.metadata.name);
      await client.create(podKind, pod).catch((error: unknown) => {
        demand.ordered.delete(pod.metadata.name);
        // The starts before it still have the pool's pods to wait for.
        const last = [...demand.waiters].at(-1);
        const problem = problemWithWrite(error);
        if (!problem) throw error;
        if (last && demand.waiters.delete(last)) last.fail(problem);
      });
    };
    await Promise.all(Array.from({ length: missing }, order));
  }

  /** Starting a pod is mostly work for a core. More at once than there are cores only makes every caller the last. */
  #podsAtOnce({ waiters }: Demand): number {
    const { pods, clock } = this.#context;
    const [oldest] = waiters;
    if (!oldest || clock.now() - oldest.since >= MAX_HELD_BACK_MS) return Number.POSITIVE_INFINITY;
    const nodes = new Set<string>();
    for (const { spec } of pods.all()) if (spec?.nodeName) nodes.add(spec.nodeName);
    return this.#startsPerNode * Math.max(1, nodes.size);
  }

  #failWaiters(key: string, problem: Problem | undefined): void {
    if (!problem) return;
    for (const waiter of this.#demands.get(key)?.waiters ?? []) waiter.fail(problem);
    this.#demands.delete(key);
  }

  /** Returns whether any are left. */
  #dropExtras(key: string): boolean {
    const { pods, clock } = this.#context;
    const extras = pods.inSet(key).filter((pod) => isExtra(pod) && pod.metadata.labels?.[MANAGED_LABEL] === 'true');
    const free = extras.filter((pod) => pods.isFree(pod) && !isLeaving(pod));
    const isOld = ({ metadata }: Pod) => clock.now() - Date.parse(metadata.creationTimestamp ?? '') >= EXTRA_KEPT_MS;
    const unwanted = free.filter((pod) => hasEnded(pod) || (!this.#demands.has(key) && isOld(pod)));
    for (const pod of unwanted) pods.delete(pod, 0);
    return free.length > unwanted.length;
  }
}
