import type { InstanceSummary, LogEntry } from '@isomer/protocol/executor-api';
import type { Revision, Template } from '../revisions/revision.ts';

/** A runtime that has loaded a revision and takes calls. */
export interface Instance {
  readonly id: string;
  readonly host: string;
  readonly port: number;
  readonly pid?: number | undefined;
  /** See `InstanceAddress.refuses`. */
  readonly refuses: boolean;
  /** Resolves when it is gone, for whatever cause, with words that finish "The instance …". */
  readonly ended: Promise<string>;
  /** Resolves once the runtime shows that it can still answer. Rejects if it cannot, or on abort. */
  probe(signal: AbortSignal): Promise<void>;
  /** Lets it finish its work for up to `graceMs`, then ends it. May be called again with less. */
  stop(graceMs: number): void;
}

export interface Pool {
  template: Template;
  size: number;
}

/** Hears each line that an instance prints, from the moment that it is given a function. */
export type Output = (instanceId: string, stream: LogEntry['stream'], line: string) => void;

/** Where instances run: nothing above this knows whether they are processes or pods. */
export interface InstanceDriver {
  /** Throws a Problem if this driver cannot run the template. */
  check(template: Template): void;
  /** Keeps these pools of spare instances, and no others. */
  setPools(pools: readonly Pool[]): void;
  spares(namespace: string): InstanceSummary[];
  /** Specializes a spare, or a new instance if there is none. On a failure or an abort it leaves nothing running. */
  start(revision: Revision, output: Output, signal: AbortSignal): Promise<Instance>;
  /** Whether these instances already want all the CPU that one more would have to share with them. */
  isSaturatedBy(instances: readonly Instance[]): boolean;
  /** Drops whatever it keeps for the function, other than for these revisions. */
  retain(functionUid: string, revisions: readonly Revision[]): void;
  /** Ends the spares, and resolves when every instance is gone. */
  close(): Promise<void>;
}
