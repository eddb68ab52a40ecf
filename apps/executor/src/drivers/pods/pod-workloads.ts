import { isDeepStrictEqual } from 'node:util';
import { type KubeObject, LABELS, namespaceOf, type Stored } from '@isomer/api';
import { WorkQueue } from '@isomer/controller';
import { autoscalers, type Deployment, deployments, type Pod, services } from '@isomer/controller/cluster-kinds';
import type { Runnable } from '@isomer/protocol/versions';
import { MultiMap } from '@isomer/service';
import type { Problem } from '../../problem.ts';
import {
  type ContainerRevision,
  type ContainerTemplate,
  hasCode,
  type NamespaceTerms,
  type Revision,
  type Terms,
} from '../../revisions/revision.ts';
import { isActive } from '../../tenants/namespaces.ts';
import type { WorkloadState, Workloads } from '../driver.ts';
import type { ClusterContext } from './context.ts';
import { FIELD_MANAGER, REPAIR_DELAY_MS, recordOn } from './marks.ts';
import { workloadName, workloadObjects } from './objects.ts';
import { setKey } from './pod-registry.ts';
import { commonObstacle, hasEnded, isClaimable, isLeaving, isReady, obstacleOf, refusalOf } from './pod-state.ts';
import type { PodTemplates } from './templates.ts';
import { problemWithWrite } from './write-failure.ts';

interface Workload {
  fn: Runnable;
  revision: Revision | ContainerRevision;
  onChange(): void;
  ceiling: number | undefined;
  /** The objects may differ from what they should be. */
  isStale: boolean;
  scaleTo?: number | undefined;
  /** Our last write, which the cache may not show yet. */
  written?: Stored<Deployment> | undefined;
  failure?: Problem | undefined;
}

const keyOf = (fn: Runnable, type: Terms['executorType']) => setKey(fn.metadata.namespace, workloadName(fn, type));

/** The one path by which newdeploy and container functions get, keep and lose a Deployment, a Service and an HPA. */
export class PodWorkloads implements Workloads {
  readonly #context: ClusterContext;
  readonly #templates: PodTemplates;
  readonly #queue: WorkQueue;
  readonly #wanted = new Map<string, Workload>();
  /** The key of the workload that each function last applied. */
  readonly #latest = new Map<string, string>();
  /** The keys of each function's Deployments. It has two while its executor type changes. */
  readonly #existing = new MultiMap<string>();
  readonly #unwanted = new Set<string>();

  constructor(context: ClusterContext, templates: PodTemplates) {
    const { pods, deployments, clock, log } = context;
    this.#context = context;
    this.#templates = templates;
    this.#queue = new WorkQueue((key) => this.#reconcile(key), { name: 'workloads', clock, log, workers: 8 });
    pods.onSetChange((key) => this.#onPods(key));
    deployments.onChange((key, current, previous) => {
      const workload = this.#wanted.get(key);
      const functionUid = (current ?? previous)?.metadata.labels?.[LABELS.functionUid];
      if (functionUid && current) this.#existing.add(functionUid, key);
      else if (functionUid) this.#existing.delete(functionUid, key);
      if (workload && !current) workload.written = undefined;
      this.#onObject(key, current, previous);
      workload?.onChange();
    });
    context.services.onChange((key, current, previous) => this.#onObject(key, current, previous));
    context.autoscalers.onChange((key, current, previous) => this.#onObject(key, current, previous));
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  templateFor(fn: Runnable, terms?: NamespaceTerms): ContainerTemplate {
    return this.#templates.forContainer(fn, terms);
  }

  apply(fn: Runnable, revision: Revision | ContainerRevision, onChange: () => void, ceiling?: number): void {
    const key = keyOf(fn, revision.executorType);
    const workload = Object.assign(this.#wanted.get(key) ?? {}, { fn, revision, onChange, ceiling, isStale: true });
    this.abandon(fn.metadata.uid);
    this.#wanted.set(key, Object.assign(workload, { failure: undefined }));
    this.#latest.set(fn.metadata.uid, key);
    this.#unwanted.delete(key);
    this.#queue.add(key);
  }

  scale(fn: Runnable, replicas: number): void {
    const key = this.#latest.get(fn.metadata.uid) ?? '';
    const workload = this.#wanted.get(key);
    if (!workload) return;
    workload.scaleTo = replicas;
    this.#queue.add(key);
  }

  stateOf(fn: Runnable, revision: Terms): WorkloadState {
    const key = keyOf(fn, revision.executorType);
    const workload = this.#wanted.get(key);
    const deployment = this.#deployment(key);
    const pods = this.#podsOf(key, revision);
    const refusal = pods.length === 0 ? refusalOf(deployment) : undefined;
    const failure = workload?.revision.id === revision.id ? workload.failure : undefined;
    return {
      replicas: workload?.scaleTo ?? deployment?.spec?.replicas,
      unloaded: pods.filter((pod) => this.#awaitsCode(pod)).length,
      problem: failure ?? refusal ?? commonObstacle(pods, this.#context.clock.now()),
    };
  }

  /** A pod of the revision that waits for its code. */
  unloadedPod(revision: Revision): Stored<Pod> | undefined {
    const key = this.#latest.get(revision.function.uid) ?? '';
    return this.#podsOf(key, revision).find((pod) => this.#awaitsCode(pod));
  }

  hasDeployment(functionUid: string): boolean {
    return this.#existing.get(functionUid).size > 0;
  }

  abandon(functionUid: string): void {
    this.#wanted.delete(this.#latest.get(functionUid) ?? '');
    this.#latest.delete(functionUid);
  }

  retain(functionUid: string, revisions: readonly Terms[]): void {
    for (const key of this.#existing.get(functionUid)) {
      const type = this.#deployment(key)?.metadata.labels?.[LABELS.executorType];
      if (this.#wanted.has(key) || revisions.some(({ executorType }) => executorType === type)) continue;
      this.#unwanted.add(key);
      this.#queue.add(key);
    }
  }

  #podsOf(key: string, revision: Terms): Stored<Pod>[] {
    const isOfRevision = (pod: Pod) => !isLeaving(pod) && !hasEnded(pod) && recordOn(pod)?.terms.id === revision.id;
    return this.#context.pods.inSet(key).filter(isOfRevision);
  }

  #awaitsCode(pod: Stored<Pod>): boolean {
    return this.#context.pods.isFree(pod) && isClaimable(pod) && !isReady(pod);
  }

  #deployment(key: string): Stored<Deployment> | undefined {
    const cached = this.#context.deployments.get(key);
    const written = this.#wanted.get(key)?.written;
    const generation = (deployment: Deployment | undefined) => deployment?.metadata.generation ?? 0;
    return generation(written) > generation(cached) ? written : cached;
  }

  #onPods(key: string): void {
    const workload = this.#wanted.get(key);
    if (!workload) return;
    // Pods that cannot start may be missing their keys.
    if (this.#podsOf(key, workload.revision).some((pod) => obstacleOf(pod, this.#context.clock.now()))) {
      workload.isStale = true;
      this.#queue.add(key);
    }
    workload.onChange();
  }

  #onObject(key: string, current?: KubeObject & { spec?: unknown }, previous?: KubeObject & { spec?: unknown }): void {
    const workload = this.#wanted.get(key);
    if (!workload || !previous || isDeepStrictEqual(current?.spec, previous.spec)) return;
    workload.isStale = true;
    this.#queue.addAfter(key, current ? 0 : REPAIR_DELAY_MS);
  }

  async #reconcile(key: string): Promise<void> {
    // What is there is then for the sweeper to remove, or is not ours.
    if (!isActive(this.#context.standings, namespaceOf(key))) return void this.#unwanted.delete(key);
    const workload = this.#wanted.get(key);
    if (!workload) return this.#delete(key);
    try {
      if (workload.isStale) await this.#write(workload);
      await this.#rescale(key, workload);
      workload.failure = undefined;
    } catch (error) {
      workload.isStale = true;
      workload.failure = problemWithWrite(error);
      throw error;
    } finally {
      workload.onChange();
    }
  }

  async #write(workload: Workload): Promise<void> {
    const { client, keys } = this.#context;
    const { fn, revision, ceiling } = workload;
    const { deployment, service, autoscaler } = workloadObjects(fn, revision, ceiling);
    const options = { manager: FIELD_MANAGER };
    workload.isStale = false;
    if (hasCode(revision)) await keys.provide(fn.metadata.namespace);
    workload.written = await client.apply(deployments, deployment, options);
    await Promise.all([client.apply(services, service, options), client.apply(autoscalers, autoscaler, options)]);
  }

  async #rescale(key: string, workload: Workload): Promise<void> {
    const replicas = workload.scaleTo;
    const deployment = this.#deployment(key);
    if (replicas === undefined || !deployment) return;
    workload.written = await this.#context.client.patch(deployments, deployment.metadata, { spec: { replicas } });
    if (workload.scaleTo === replicas) workload.scaleTo = undefined;
  }

  async #delete(key: string): Promise<void> {
    if (!this.#unwanted.has(key)) return;
    const [namespace = '', name = ''] = key.split('/');
    // The Deployment goes last, because it is what an executor that takes over halfway would find.
    for (const kind of [autoscalers, services, deployments])
      await this.#context.client.delete(kind, { namespace, name });
    this.#unwanted.delete(key);
  }
}
