// A stored format: it may only grow. Events hold what was decided, so the fold evaluates no path, rule or policy.

import type { Workflow } from '@isomer/api';
import type { TraceContext } from '@isomer/service/tracing';
import type { LoggedEvent, NewEvent } from '@isomer/statestore';
import { estimateValues } from './values.ts';

export type Spec = Workflow['spec'];

export interface Failure {
  errorType: string;
  cause?: unknown;
}

export interface Place {
  state: string;
  /** Names one visit to a state: `3` is the run's third, and `3.0.2` the second in its first branch. */
  step: string;
  branch?: number | undefined;
  region?: string | undefined;
  attempt?: number | undefined;
}

export interface Source {
  callId?: string | undefined;
  /** It came by a callback. */
  isAnswer?: boolean | undefined;
  /** Of an answer, to tell its repeat from another. */
  digest?: string | undefined;
}

/** Who calls a Task's function, when a Wait ends, or what the branches of a Map or a Parallel are given. */
type Scheduling = { by: string } | { until: number } | { items: unknown[] } | { input: unknown };

/** With neither a retry nor a state that catches it, the failure ends its branch or the run. */
type Recovery = { retryAt?: number | undefined; next?: string | undefined; output?: unknown };

export type StepChange = Place &
  (
    | ({ type: 'StepScheduled' } & Scheduling)
    | ({ type: 'CallbackAwaited'; until: number } & Source)
    | ({ type: 'StepSucceeded' | 'BranchesJoined'; output: unknown } & Source)
    | ({ type: 'StepFailed' } & Failure & Recovery & Source)
    | { type: 'TimerFired' }
  );

export type Ending =
  | { type: 'RunSucceeded'; state: string; output: unknown }
  | ({ type: 'RunFailed' | 'RunTimedOut'; state?: string | undefined } & Failure)
  | { type: 'RunCancelled' };

export type Change =
  | {
      type: 'RunStarted';
      workflow: string;
      spec: Spec;
      input: unknown;
      secret: string;
      deadline: number;
      trace?: TraceContext | undefined;
    }
  | { type: 'RunResumed'; deadline: number }
  | StepChange
  | Ending;

export type RunEvent = Change & { seq: number; at: number; size: number; values: number };

export function encode(change: Change, seq: number, at: number): { event: RunEvent; stored: NewEvent } {
  const { type, ...fields } = change;
  const payload = Buffer.from(JSON.stringify({ ...fields, at }));
  return {
    event: { ...change, seq, at, size: payload.length, values: estimateValues(payload) },
    stored: { type, payload },
  };
}

const decoder = new TextDecoder();

export function decode({ type, seq, payload }: LoggedEvent): RunEvent {
  return { ...JSON.parse(decoder.decode(payload)), type, seq, size: payload.length, values: estimateValues(payload) };
}
