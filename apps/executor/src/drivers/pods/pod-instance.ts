import type { OwnerReference, Stored } from '@isomer/api';
import { CLUSTER_STATUS_DELAY_MS } from '@isomer/controller';
import type { Pod } from '@isomer/controller/cluster-kinds';
import { aborted } from '@isomer/service';
import { isProblem, Problem } from '../../problem.ts';
import type { Revision } from '../../revisions/revision.ts';
import type { Instance, Output } from '../driver.ts';
import type { ClusterContext } from './context.ts';
import { FetcherClient } from './fetcher-client.ts';
import { type InstanceRecord, PROVISIONED_LABEL } from './marks.ts';
import { PodLog } from './pod-log.ts';
import { causeOfEnd, isLeaving, isReady, isStranded, passesProbes } from './pod-state.ts';

/** Less than the time for which a router waits for the verdict. */
export const POD_PROBE_MS = 2500;
/** The kubelet looks at its containers every second. This is how long the reason for a crash may take to arrive. */
const CAUSE_WAIT_MS = 5000;
/** A Deployment removes a pod that it has replaced. Deleting it sooner would only make it start another. */
const DEPLOYMENT_WAIT_MS = 5000;
/** A stock runtime has no work left once its calls have ended, and may ignore SIGTERM. */
const STOCK_GRACE_MS = 1000;
/** Ending a pod costs its node more CPU than a cold call does, and one often follows, as after an update. */
const RETIRE_DELAY_MS = 250;
/** Of the output of code that ends while loading, for the function's status. */
const LAST_LINES = 10;

interface Ending {
  code: 'Stopped' | 'Deleted' | 'Crashed' | 'NodeLost';
  /** Words that finish "The instance …". */
  cause: string;
}

const STOPPED: Ending = { code: 'Stopped', cause: 'was stopped' };
const DELETED: Ending = { code: 'Deleted', cause: 'was deleted' };
const NODE_LOST: Ending = { code: 'NodeLost', cause: 'was lost with its node' };

export function podOwner({ metadata: { name, uid } }: Stored<Pod>): OwnerReference {
  return { apiVersion: 'v1', kind: 'Pod', name, uid };
}

/** A pod that runs one function, from its claim or adoption to its end. */
export class PodInstance implements Instance {
  readonly id: string;
  readonly host: string;
  readonly port: number;
  readonly refuses: boolean;
  readonly owner: OwnerReference;
  readonly probeMs = POD_PROBE_MS;
  readonly ended: Promise<string>;
  readonly leaving: Promise<void>;
  readonly #context: ClusterContext;
  readonly #record: InstanceRecord;
  /** A container function has none. Kubernetes restarts its container, and its readiness is all that we know of it. */
  readonly #fetcher: FetcherClient | undefined;
  readonly #log: PodLog;
  readonly #lastLines: string[] = [];
  readonly #ending = Promise.withResolvers<string>();
  readonly #leaving = Promise.withResolvers<void>();
  readonly #over = new AbortController();
  readonly #letGo: () => void;
  #pod: Stored<Pod>;
  #isProvisioned: boolean;
  #isStopping = false;
  #endedBy: Ending['code'] | undefined;
  #lastReading: Promise<void> | undefined;
  #hasCrashed = false;
  #hasPassedProbes = false;
  readonly #probesPassed = Promise.withResolvers<void>();

  constructor(context: ClusterContext, pod: Stored<Pod>, record: InstanceRecord, output: Output) {
    const { client, keys, pods, clock } = context;
    const { name, namespace } = pod.metadata;
    const isContainer = record.terms.executorType === 'container';
    this.id = isContainer && record.restarts > 0 ? `${name}.${record.restarts}` : name;
    this.host = pod.status?.podIP ?? '';
    this.port = record.port;
    this.refuses = record.isOwnRuntime;
    this.owner = podOwner(pod);
    this.ended = this.#ending.promise;
    this.leaving = this.#leaving.promise;
    this.#context = context;
    this.#record = record;
    this.#pod = pod;
    this.#isProvisioned = pod.metadata.labels?.[PROVISIONED_LABEL] === 'true';
    this.#fetcher = isContainer ? undefined : new FetcherClient(pod, keys.fetcherKeys(namespace), clock);
    this.#log = new PodLog(client, pod, (text, printedAt) => {
      if (text.trim() && this.#lastLines.push(text) > LAST_LINES) this.#lastLines.shift();
      output(this.id, 'stdout', text, printedAt);
    });
    this.#letGo = pods.hold(pod, (latest) => this.#onChange(latest));
    queueMicrotask(() => this.#onChange(pods.latest(pod)));
  }

  /** False if the pod is not to be had. Then, and on a failure, it is removed. */
  async load(claimId: string, revision: Revision, signal: AbortSignal): Promise<boolean> {
    const fetcher = this.#fetcher;
    const either = AbortSignal.any([signal, this.#over.signal]);
    try {
      // A fetcher repeats its answer to a claim, even if the runtime has since been restarted.
      const isLoaded = async () => this.#record.restarts === 0 || fetcher?.probe(either);
      if ((await fetcher?.claim(claimId, revision, either)) && (await isLoaded())) {
        await this.#awaitProbes(either);
        if (!this.#isTakenAway) return true;
      }
    } catch (error) {
      if (this.#isDedicated && signal.aborted && !isProblem(signal.reason)) {
        // It stays its Deployment's, and whoever finds it loaded adopts it.
        this.#leaveAlone('was left to its Deployment');
        throw error;
      }
      if (!this.#isTakenAway) throw await this.#explain(error, signal);
    }
    // A rival's calls may be running on it.
    this.stop(revision.timeoutSeconds * 1000);
    return false;
  }

  async probe(signal: AbortSignal): Promise<void> {
    if (!this.#fetcher) return this.#over.signal.throwIfAborted();
    if (await this.#fetcher.probe(signal)) return;
    this.#hasCrashed = true;
    throw new Error('the runtime has gone');
  }

  collectOutput(): Promise<void> {
    return this.#endedBy ? (this.#lastReading ?? this.#log.finishReadings()) : this.#log.catchUpAfresh();
  }

  setProvisioned(isProvisioned: boolean): void {
    if (isProvisioned === this.#isProvisioned) return;
    this.#isProvisioned = isProvisioned;
    const labels = { [PROVISIONED_LABEL]: isProvisioned ? 'true' : null };
    this.#context.pods.relabel(this.#pod, labels, CLUSTER_STATUS_DELAY_MS);
  }

  stop(graceMs: number): void {
    void this.#stop(graceMs).catch(() => {}); // It rejects only if the pod has ended meanwhile.
  }

  get #isDedicated(): boolean {
    return this.#record.terms.executorType !== 'poolmgr';
  }

  /** As when its node is drained, which is no fault of the code. */
  get #isTakenAway(): boolean {
    return this.#endedBy === 'Deleted' || (this.#endedBy === undefined && isLeaving(this.#pod));
  }

  async #awaitProbes(signal: AbortSignal): Promise<void> {
    if (this.#hasPassedProbes) return;
    await Promise.race([this.#probesPassed.promise, this.leaving, aborted(signal)]);
    if (!signal.aborted) return;
    if (!isProblem(signal.reason)) throw signal.reason;
    const { name, namespace } = this.#pod.metadata;
    const message = `The pod's readiness probes did not pass in time. See why: kubectl events -n ${namespace} --for pod/${name}`;
    throw new Problem('RuntimeUnavailable', message);
  }

  async #stop(graceMs: number): Promise<void> {
    const { pods, clock } = this.#context;
    const { signal } = this.#over;
    if (this.#hasCrashed) await clock.sleep(CAUSE_WAIT_MS, signal);
    signal.throwIfAborted();
    this.#isStopping = true;
    if (graceMs > 0 && !this.#isDedicated) await this.#awaitLeaving(RETIRE_DELAY_MS);
    const ms = this.#record.isOwnRuntime || !this.#fetcher ? graceMs : Math.min(graceMs, STOCK_GRACE_MS);
    await this.#log.catchUp();
    void this.#log.follow(ms + DEPLOYMENT_WAIT_MS);
    await this.#fetcher?.release();
    if (graceMs > 0 && this.#isDedicated && !isLeaving(this.#pod)) await this.#awaitLeaving(DEPLOYMENT_WAIT_MS);
    pods.delete(this.#pod, ms / 1000);
  }

  async #awaitLeaving(ms: number): Promise<void> {
    const left = new AbortController();
    void this.leaving.then(() => left.abort());
    await this.#context.clock.sleep(ms, left.signal).catch(() => {});
  }

  /** A runtime that dies while loading, as for want of memory, leaves the reason in the pod's status. */
  async #explain(error: unknown, signal: AbortSignal): Promise<unknown> {
    const mayHaveDied = error instanceof Problem && error.code === 'RuntimeUnavailable';
    if (mayHaveDied) {
      await this.#context.clock.sleep(CAUSE_WAIT_MS, AbortSignal.any([signal, this.#over.signal])).catch(() => {});
    }
    if (!signal.aborted && this.#over.signal.aborted) {
      const message = `The instance ${await this.ended} while loading the code.`;
      await this.#lastReading;
      return new Problem('LoadFailed', [message, ...this.#lastLines].join('\n'));
    }
    await this.#log.catchUp();
    this.stop(0);
    return error;
  }

  #onChange(pod: Stored<Pod> | undefined): void {
    if (this.#over.signal.aborted) return;
    if (!pod) return void this.#end(this.#isStopping ? STOPPED : DELETED);
    this.#pod = pod;
    if (isLeaving(pod)) this.#leaving.resolve();
    const { restarts, terms } = this.#record;
    const cause = causeOfEnd(pod, restarts, terms.memoryLimitBytes);
    if (cause) void this.#end(this.#isStopping ? STOPPED : { code: 'Crashed', cause });
    else if (this.#fetcher && isStranded(pod)) void this.#checkOnNode(this.#fetcher);
    else if (!isLeaving(pod)) this.#followProbes(this.#fetcher ? passesProbes(pod) : isReady(pod));
  }

  /** A Deployment's pod is taken up again once they pass. A pool's is judged only before it is claimed. */
  #followProbes(pass: boolean): void {
    if (pass || !this.#isDedicated) {
      this.#hasPassedProbes = true;
      this.#probesPassed.resolve();
    } else if (this.#hasPassedProbes && !this.#isStopping) this.#leaveAlone('failed its readiness probe');
  }

  #leaveAlone(cause: string): void {
    this.#over.abort();
    this.#ending.resolve(cause);
    this.#letGo();
  }

  /** The node may only be late with its reports. */
  async #checkOnNode(fetcher: FetcherClient): Promise<void> {
    if (!(await fetcher.isReachable()) && !this.#over.signal.aborted) await this.#end(NODE_LOST);
  }

  async #end({ code, cause }: Ending): Promise<void> {
    const { pods } = this.#context;
    this.#endedBy = code;
    this.#over.abort();
    this.#ending.resolve(cause);
    if (!this.#fetcher && !this.#isStopping) this.#letGo();
    if (code === 'Crashed') this.#lastReading = this.#log.catchUpWithEnded();
    await this.#lastReading;
    // A restarted runtime has lost its code, and has been in a tenant's hands.
    if (!this.#fetcher || this.#isStopping || !pods.latest(this.#pod)) return;
    await this.#fetcher.release();
    pods.delete(this.#pod, 0);
  }
}
