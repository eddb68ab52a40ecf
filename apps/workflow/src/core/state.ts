import type { WorkflowState } from '@isomer/api';
import type { TraceContext } from '@isomer/service/tracing';
import { branchOf, type Machine } from '@isomer/workflow-language';
import type { Failure, Place, Spec } from './events.ts';

export type Phase = 'Pending' | 'Running' | 'Succeeded' | 'Failed' | 'Cancelled' | 'TimedOut';

export interface Fork {
  region: string;
  branches: readonly Lane[];
  /** About how many each branch's latest result has. */
  values: readonly number[];
}

export interface Claim {
  /** The sequence number of its `StepScheduled`. An outcome counts only for the latest. */
  ticket: number;
  by: string;
  at: number;
}

/** One line of execution: the run's own, or a branch. `document` is the input of `state`, or the result once done. */
export type Lane = { state: string; step: string; document: unknown } & (
  | { is: 'ready' | 'done' }
  | { is: 'calling'; attempt: number; claim: Claim }
  | { is: 'awaiting' | 'backing-off'; attempt: number; until: number }
  | { is: 'sleeping'; until: number }
  | { is: 'forked'; fork: Fork }
  | { is: 'failed'; failure: Failure; fork?: Fork | undefined }
);

export interface Execution {
  workflow: string;
  spec: Spec;
  secret: string;
  startedAt: number;
  deadline: number;
  /** The parent of the run's spans. */
  trace?: TraceContext | undefined;
  root: Lane;
}

export interface RunState {
  seq: number;
  bytes: number;
  phase: Phase;
  /** Absent until the start, also in a run that was ended before it. */
  execution?: Execution | undefined;
  ending?: ({ at: number; output?: unknown } & Partial<Failure>) | undefined;
}

export const UNSTARTED: RunState = { seq: 0, bytes: 0, phase: 'Pending' };

export const hasEnded = (phase: Phase = 'Pending') => phase !== 'Pending' && phase !== 'Running';

/** A lane, with where it is. */
export interface Position {
  lane: Lane;
  machine: Machine;
  branch?: number | undefined;
  region?: string | undefined;
}

export function definitionOf({ states }: Machine, name: string): WorkflowState {
  const definition = Object.hasOwn(states, name) ? states[name] : undefined;
  if (!definition) throw new Error(`The run's definition has no state "${name}".`);
  return definition;
}

export function branchMachine(state: WorkflowState, branch: number): Machine {
  const machine = branchOf(state, branch);
  if (!machine) throw new Error(`The run's definition has no branch ${branch}.`);
  return machine;
}

export function branchesOf(spec: Spec, state: string, { branches, region }: Fork): Position[] {
  const definition = definitionOf(spec, state);
  return branches.map((lane, branch) => ({ lane, machine: branchMachine(definition, branch), branch, region }));
}

/** The lanes in which something can happen. */
export function positionsOf({ phase, execution }: RunState): Position[] {
  if (phase !== 'Running' || !execution) return [];
  const { root, spec } = execution;
  return root.is === 'forked' ? branchesOf(spec, root.state, root.fork) : [{ lane: root, machine: spec }];
}

export function placeOf({ lane, branch, region }: Position): Place {
  return { state: lane.state, step: lane.step, branch, region, attempt: 'attempt' in lane ? lane.attempt : undefined };
}

export const claimsOf = (state: RunState): Claim[] =>
  positionsOf(state).flatMap(({ lane }) => (lane.is === 'calling' ? [lane.claim] : []));

export const positionWithTicket = (state: RunState, ticket: number): Position | undefined =>
  positionsOf(state).find(({ lane }) => lane.is === 'calling' && lane.claim.ticket === ticket);

/** When time alone next changes something. */
export function wakeAtOf(state: RunState): number | undefined {
  if (state.phase !== 'Running' || !state.execution) return undefined;
  const timers = positionsOf(state).flatMap(({ lane }) => ('until' in lane ? [lane.until] : []));
  return Math.min(state.execution.deadline, ...timers);
}
