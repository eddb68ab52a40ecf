import { randomUUID } from 'node:crypto';
import { type Environment, LABELS, type Stored } from '@isomer/api';
import { CLUSTER_STATUS_DELAY_MS, type KubeClient, WatchCache } from '@isomer/controller';
import { autoscalers, deployments, type Pod, services } from '@isomer/controller/cluster-kinds';
import type { Masters } from '@isomer/hmac-auth';
import type { PodPolicy } from '@isomer/pod-spec';
import type { InstanceSummary } from '@isomer/protocol/executor-api';
import { RUNTIME_PORT } from '@isomer/protocol/fetcher';
import type { Clock, Logger } from '@isomer/service';
import type { NamespaceTerms, Revision, Template } from '../../revisions/revision.ts';
import { fixedStandings, type Standings } from '../../tenants/namespaces.ts';
import type { Adopted, EnterPhase, Instance, InstanceDriver, Output, Pool, ReadyPool, TemplateUse } from '../driver.ts';
import type { ClusterContext } from './context.ts';
import { clearFissionLeftovers } from './leftovers.ts';
import {
  functionLabels,
  type InstanceRecord,
  MANAGED_LABEL,
  ownedByFunction,
  recordAnnotation,
  recordOn,
  SERVED_LABEL,
  SET_LABEL,
} from './marks.ts';
import { NamespaceKeys } from './namespace-keys.ts';
import { PodInstance } from './pod-instance.ts';
import { PodPools } from './pod-pools.ts';
import { PodRegistry } from './pod-registry.ts';
import { isLeaving, isMainRunning, isReady, restartsOf } from './pod-state.ts';
import { PodWorkloads } from './pod-workloads.ts';
import { SharedPods } from './shared-pods.ts';
import { Sweeper } from './sweeper.ts';
import { PodTemplates } from './templates.ts';

export interface PodDriverOptions {
  client: KubeClient;
  policy: PodPolicy;
  masters: Masters | undefined;
  /** Already started. Without it, every namespace is served, and none has a tenant. */
  standings?: Standings;
  /** Whether a workflow service runs, and so sees to the runs' finalizer. */
  hasWorkflows?: boolean;
  /** How many pods of one pool may start at once for each node. Without it, any number. */
  startsPerNode?: number;
  clock: Clock;
  log: Logger;
}

/** A pod that takes longer than this over its code leaves its pool before it has it. */
const SLOW_LOAD_MS = 500;
/** The same for a pod that was taken while it was still starting, which its replacement would only slow down. */
const SLOW_START_MS = 15_000;

function recordFor(revision: Revision, pod: Pod): InstanceRecord {
  const isOwnRuntime = revision.template.pod?.isOwnRuntime ?? false;
  return { terms: revision, port: RUNTIME_PORT, isOwnRuntime, restarts: restartsOf(pod) };
}

/** What a pod that no instance holds is running, if it has its function. */
function workOf(pod: Pod): InstanceRecord | undefined {
  const record = recordOn(pod);
  if (!record || !pod.status?.podIP) return undefined;
  if (record.terms.executorType === 'poolmgr') return record;
  // A Deployment's pod is ready only with its code. One that is leaving may be waiting to be released.
  const isLoaded =
    isMainRunning(pod) && (isReady(pod) || (isLeaving(pod) && record.terms.executorType === 'newdeploy'));
  return isLoaded ? { ...record, restarts: restartsOf(pod) } : undefined;
}

/** Runs instances as pods. They outlive the executor, and carry all that the next one needs to adopt them. */
export class PodDriver implements InstanceDriver {
  readonly outlivesExecutor = true;
  readonly workloads: PodWorkloads;
  readonly #context: ClusterContext;
  readonly #templates: PodTemplates;
  readonly #pools: PodPools;
  readonly #watching = new AbortController();
  readonly #shared: SharedPods;
  readonly #sweeper: Sweeper;

  static async open(options: PodDriverOptions): Promise<PodDriver> {
    const standings = options.standings ?? fixedStandings();
    await clearFissionLeftovers({ ...options, standings });
    const driver = new PodDriver(options, standings);
    const { pods, deployments, services, autoscalers } = driver.#context;
    const { signal } = driver.#watching;
    await Promise.all([pods, deployments, services, autoscalers].map((cache) => cache.start(signal))).catch(
      async (error: unknown) => {
        await driver.close();
        throw error;
      },
    );
    return driver;
  }

  private constructor(options: PodDriverOptions, standings: Standings) {
    const { client, policy, masters, startsPerNode = Number.POSITIVE_INFINITY, clock, log } = options;
    const keys = new NamespaceKeys(client, masters, standings);
    const watching = { clock, log, labelSelector: SET_LABEL };
    this.#context = {
      client,
      standings,
      keys,
      pods: new PodRegistry(client, standings, { clock, log }),
      deployments: new WatchCache(client, deployments, watching),
      services: new WatchCache(client, services, watching),
      autoscalers: new WatchCache(client, autoscalers, watching),
      clock,
      log,
    };
    this.#templates = new PodTemplates(policy, keys.salt, (namespace) => keys.labelsFor(namespace));
    this.#sweeper = new Sweeper(this.#context);
    this.#pools = new PodPools(this.#context, startsPerNode);
    this.#shared = new SharedPods(this.#context, this.#pools);
    this.workloads = new PodWorkloads(this.#context, this.#templates);
  }

  templateFor(environment: Stored<Environment>, use?: TemplateUse, terms?: NamespaceTerms): Template {
    return this.#templates.forCode(environment, use, terms);
  }

  setPools(pools: readonly Pool[]): void {
    this.#shared.setPools(pools);
  }

  spares(namespace: string): InstanceSummary[] {
    return this.#pools.sparesIn(namespace).map(({ template, pod }) => ({
      name: pod.metadata.name,
      state: isReady(pod) ? 'spare' : 'starting',
      environment: template.environment.metadata.name,
      executorType: 'poolmgr',
      address: pod.status?.podIP && `${pod.status.podIP}:${RUNTIME_PORT}`,
      memoryLimitBytes: template.memoryLimitBytes,
      runningCalls: 0,
      startedAt: pod.metadata.creationTimestamp ?? '',
    }));
  }

  readyPools(): ReadyPool[] {
    return this.#pools.ready();
  }

  hasSpares(namespace: string): boolean {
    return this.#pools.hasSpares(namespace);
  }

  async start(
    revision: Revision,
    output: Output,
    signal: AbortSignal,
    enter?: EnterPhase,
  ): Promise<Instance | undefined> {
    const mode = revision.template.pod?.mode;
    // These have their pod already.
    if (mode === 'dedicated' || mode === 'shared') enter?.('load');
    if (mode === 'dedicated') return this.#startDedicated(revision, output, signal);
    // Each pod that turns out not to be free is removed, so this ends when the signal or the pool's patience does.
    for (;;) {
      const instance = await (mode === 'shared'
        ? this.#shared.start(revision, signal)
        : this.#startFromPool(revision, output, signal, enter));
      if (instance) return instance;
    }
  }

  adopt(fn: { namespace: string; uid: string }, output: Output): Adopted[] {
    const { pods } = this.#context;
    return pods.ofFunction(fn).flatMap((pod) => {
      const record = pods.isFree(pod) ? workOf(pod) : undefined;
      return record ? { instance: new PodInstance(this.#context, pod, record, output), terms: record.terms } : [];
    });
  }

  holds(fn: { namespace: string; uid: string }): boolean {
    return this.#context.pods.ofFunction(fn).length > 0 || this.workloads.hasDeployment(fn.uid);
  }

  /** Whether a node has room is the scheduler's to say. */
  isSaturatedBy(): boolean {
    return false;
  }

  /** The code is in the pods, and goes with them. */
  retain(): void {}

  keepOnly(functionUids: ReadonlySet<string>): void {
    const { pods, standings } = this.#context;
    const all = [...pods.all()].filter(({ metadata }) => standings.serves(metadata.namespace));
    // These were being given their code when the last executor ended.
    const isHalfClaimed = (pod: Pod) => pod.metadata.labels?.[MANAGED_LABEL] === 'false' && !recordOn(pod);
    for (const pod of all) if (pods.isFree(pod) && isHalfClaimed(pod)) pods.delete(pod, 0);
    for (const { namespace, labels } of all.map(({ metadata }) => metadata)) {
      const uid = labels?.[LABELS.functionUid];
      if (!uid || functionUids.has(uid)) continue;
      for (const { instance, terms } of this.adopt({ namespace, uid }, () => {}))
        instance.stop(terms.drainSeconds * 1000);
      this.workloads.retain(uid, []);
    }
  }

  async close(): Promise<void> {
    this.#watching.abort();
    await Promise.all([this.#sweeper.stop(), this.#pools.stop(), this.workloads.stop(), this.#context.pods.stop()]);
  }

  async #startFromPool(
    revision: Revision,
    output: Output,
    signal: AbortSignal,
    enter?: EnterPhase,
  ): Promise<Instance | undefined> {
    enter?.('instance');
    const { pod, instance, onLoaded } = await this.#pools.take(revision.template, signal, (pod) => ({
      pod,
      onLoaded: this.#pools.beginLoad(revision.template, pod),
      instance: new PodInstance(this.#context, pod, recordFor(revision, pod), output),
    }));
    enter?.('load');
    const { pods } = this.#context;
    const ownerReferences = ownedByFunction(revision.function, revision.version);
    const labels = { ...functionLabels(revision.function, revision.version), [MANAGED_LABEL]: 'false' };
    // The pool is refilled meanwhile, however long the code takes to load.
    pods.mark(pod, { labels, ownerReferences }, isReady(pod) ? SLOW_LOAD_MS : SLOW_START_MS);
    const isLoaded = await instance.load(randomUUID(), revision, signal).finally(() => {
      pods.unmark(pod);
      onLoaded();
    });
    if (!isLoaded) return undefined;
    const annotations = recordAnnotation(recordFor(revision, pod));
    // Cold calls come in runs, and a pod that starts takes CPU from the next of them.
    const served = { labels: { ...labels, [SERVED_LABEL]: 'true' }, annotations, ownerReferences };
    pods.mark(pod, served, CLUSTER_STATUS_DELAY_MS);
    this.#pools.refillIfEmpty(revision.template);
    return instance;
  }

  /** The claim's id is the revision's, so that an executor which takes over halfway gets the same answer. */
  async #startDedicated(revision: Revision, output: Output, signal: AbortSignal): Promise<Instance | undefined> {
    const pod = this.workloads.unloadedPod(revision);
    const instance = pod && new PodInstance(this.#context, pod, recordFor(revision, pod), output);
    return (await instance?.load(revision.id, revision, signal)) ? instance : undefined;
  }
}
