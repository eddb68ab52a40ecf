import type { Environment, OwnerReference, Stored } from '@isomer/api';
import type { InstanceSummary, LogEntry } from '@isomer/protocol/executor-api';
import type { Runnable } from '@isomer/protocol/versions';
import type { Problem } from '../problem.ts';
import type {
  ContainerRevision,
  ContainerTemplate,
  NamespaceTerms,
  Revision,
  Template,
  Terms,
} from '../revisions/revision.ts';

/** A runtime that has loaded a revision and takes calls. */
export interface Instance {
  readonly id: string;
  readonly host: string;
  readonly port: number;
  readonly pid?: number | undefined;
  /** See `InstanceAddress.refuses`. */
  readonly refuses: boolean;
  /** It is one function's share of a pod that loads many. */
  readonly isShared?: boolean;
  /** Resolves when it is gone, for whatever cause, with words that finish "The instance …". */
  readonly ended: Promise<string>;
  /** Resolves if Kubernetes sets about removing it, as in an eviction. It lasts until it is stopped, if it can. */
  readonly leaving?: Promise<void>;
  /** The object with which records of it should go. */
  readonly owner?: OwnerReference;
  /** The least time that `probe` needs, where that is more than a process does. */
  readonly probeMs?: number;
  /** For an instance whose output is not heard as it is printed: catches up with it. Never rejects. */
  collectOutput?(): Promise<void>;
  /** Records, where others can see it, whether provisioned concurrency is what keeps it. */
  setProvisioned?(isProvisioned: boolean): void;
  /** Resolves once the runtime shows that it can still answer. Rejects if it cannot, or on abort. */
  probe(signal: AbortSignal): Promise<void>;
  /** Lets it finish its work for up to `graceMs`, then ends it. May be called again with less. */
  stop(graceMs: number): void;
}

export interface Pool {
  template: Template;
  size: number;
}

export interface ReadyPool {
  template: Template;
  /** No more than its size. */
  ready: number;
}

/** Hears each line that an instance prints, from the moment that it is given a function. */
export type Output = (instanceId: string, stream: LogEntry['stream'], line: string, printedAt?: number) => void;

/** A start waits for a running instance, gets the code, and has the instance load it. A pod's `load` includes `fetch`. */
export type StartPhase = 'instance' | 'fetch' | 'load';
/** Hears when a start goes on to another phase. It begins in `instance`. */
export type EnterPhase = (phase: StartPhase) => void;

export interface TemplateUse {
  fn: Runnable;
  variables: Record<string, string>;
  /** Those that the Environment alone would give. */
  environmentVariables: Record<string, string>;
}

export interface Adopted {
  instance: Instance;
  terms: Terms;
}

export interface WorkloadState {
  /** Undefined until the Deployment exists. */
  replicas: number | undefined;
  /** How many pods of the revision wait for `start` to give them its code. */
  unloaded: number;
  /** Why the revision's pods are not coming. */
  problem: Problem | undefined;
}

/** Functions that run as Deployments. Kubernetes makes their pods, and an autoscaler says how many. */
export interface Workloads {
  /** Of a container function. Throws a Problem if it may not run. */
  templateFor(fn: Runnable, terms?: NamespaceTerms): ContainerTemplate;
  /**
   * Keeps the function's objects on this revision, until `abandon`. `onChange` hears of them and its pods. Its
   * autoscaler goes no higher than `ceiling`.
   */
  apply(fn: Runnable, revision: Revision | ContainerRevision, onChange: () => void, ceiling?: number): void;
  /** Stops repairing the function's objects. */
  abandon(functionUid: string): void;
  /** Removes those of its objects that are not kept, unless one of these revisions has their executor type. */
  retain(functionUid: string, revisions: readonly Terms[]): void;
  scale(fn: Runnable, replicas: number): void;
  stateOf(fn: Runnable, revision: Terms): WorkloadState;
}

/** Where instances run: nothing above this knows whether they are processes or pods. */
export interface InstanceDriver {
  /** Absent where there are no Deployments. */
  readonly workloads?: Workloads;
  /** Whether instances go on after the executor has stopped. */
  readonly outlivesExecutor: boolean;
  /** For one function, or for any that asks nothing special. Throws a Problem if this driver cannot run it. */
  templateFor(environment: Stored<Environment>, use?: TemplateUse, terms?: NamespaceTerms): Template;
  /** Keeps these pools of spare instances, and no others. */
  setPools(pools: readonly Pool[]): void;
  spares(namespace: string): InstanceSummary[];
  /** How many instances each pool has ready now. */
  readyPools(): ReadyPool[];
  /** Where spares outlive the executor: whether the namespace has some, planned or not. */
  hasSpares?(namespace: string): boolean;
  /**
   * Specializes a spare, or a new instance if there is none. On a failure or an abort it leaves nothing running but a
   * Deployment's pod. Resolves to nothing if that Deployment took the pod away meanwhile.
   */
  start(revision: Revision, output: Output, signal: AbortSignal, enter?: EnterPhase): Promise<Instance | undefined>;
  /** Takes charge of the function's working instances that `start` did not return: an earlier executor's, say. */
  adopt(fn: { namespace: string; uid: string }, output: Output): Adopted[];
  /** Where instances outlive the executor: whether the function has some, or a Deployment. */
  holds?(fn: { namespace: string; uid: string }): boolean;
  /** Whether these instances already want all the CPU that one more would have to share with them. */
  isSaturatedBy(instances: readonly Instance[]): boolean;
  /** Drops whatever it keeps for the function, other than for these revisions. */
  retain(functionUid: string, revisions: readonly Terms[]): void;
  /** Ends the instances of functions that were deleted while there was no executor to see it. */
  keepOnly(functionUids: ReadonlySet<string>): void;
  /** Unless they outlive the executor, ends the spares, and resolves when every instance is gone. */
  close(): Promise<void>;
}
