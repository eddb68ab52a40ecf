import type { Machine } from '@isomer/workflow-language';
import type { RunEvent, StepChange } from './events.ts';
import { branchMachine, definitionOf, type Execution, type Lane, type RunState } from './state.ts';

type StepEvent = RunEvent & StepChange;

const ENDINGS = {
  RunSucceeded: 'Succeeded',
  RunFailed: 'Failed',
  RunCancelled: 'Cancelled',
  RunTimedOut: 'TimedOut',
} as const;

const stepAfter = (step: string) => step.replace(/\d+$/, (visit) => String(Number(visit) + 1));

function leave({ state, step }: StepEvent, next: string | undefined, document: unknown): Lane {
  return next ? { is: 'ready', state: next, step: stepAfter(step), document } : { is: 'done', state, step, document };
}

function applyToLane(lane: Lane, machine: Machine, event: StepEvent): Lane {
  const { state, step, attempt = 1, seq, at } = event;
  const definition = definitionOf(machine, state);
  const here = { state, step, document: lane.document };
  switch (event.type) {
    case 'StepScheduled': {
      if ('by' in event) return { ...here, is: 'calling', attempt, claim: { ticket: seq, by: event.by, at } };
      if ('until' in event) return { ...here, is: 'sleeping', until: event.until };
      const inputs = 'items' in event ? event.items : (definition.branches ?? []).map(() => event.input);
      const branches = inputs.map((document, branch): Lane => {
        return { is: 'ready', state: branchMachine(definition, branch).startAt, step: `${step}.${branch}.1`, document };
      });
      return { ...here, is: 'forked', fork: { region: `${state}@${seq}`, branches, values: branches.map(() => 0) } };
    }
    case 'CallbackAwaited':
      return { ...here, is: 'awaiting', attempt, until: event.until };
    case 'TimerFired':
      return leave(event, definition.next, lane.document);
    case 'StepSucceeded':
    case 'BranchesJoined':
      return leave(event, definition.next, event.output);
    case 'StepFailed': {
      if (event.retryAt !== undefined) return { ...here, is: 'backing-off', attempt, until: event.retryAt };
      if (event.next) return leave(event, event.next, event.output);
      const failure = { errorType: event.errorType, cause: event.cause };
      return { ...here, is: 'failed', failure, fork: lane.is === 'forked' ? lane.fork : undefined };
    }
  }
}

function applyToRoot({ root, spec }: Execution, event: StepEvent): Lane {
  if (event.branch === undefined) return applyToLane(root, spec, event);
  const lane = root.is === 'forked' && root.fork.region === event.region && root.fork.branches[event.branch];
  if (!lane) throw new Error(`Event ${event.seq} belongs to no open branch.`);
  const changed = applyToLane(lane, branchMachine(definitionOf(spec, root.state), event.branch), event);
  const { fork } = root;
  const hasResult = 'output' in event && event.output !== undefined;
  const values = hasResult ? fork.values.with(event.branch, event.values) : fork.values;
  return { ...root, fork: { ...fork, branches: fork.branches.with(event.branch, changed), values } };
}

/** What has no recorded result is entered again, as the same step. A callback gets back the time that the run lay still. */
function reopen(lane: Lane, pausedMs: number): Lane {
  const { state, step, document } = lane;
  if ('fork' in lane && lane.fork) {
    const branches = lane.fork.branches.map((branch) => reopen(branch, pausedMs));
    return { is: 'forked', state, step, document, fork: { ...lane.fork, branches } };
  }
  if (lane.is === 'awaiting') return { ...lane, until: lane.until + pausedMs };
  return lane.is === 'failed' || lane.is === 'calling' ? { is: 'ready', state, step, document } : lane;
}

/** Changes neither argument. It throws on a log that `decide` cannot have written. */
export function apply(before: RunState, event: RunEvent): RunState {
  const { seq, at } = event;
  if (seq !== before.seq + 1) throw new Error(`Event ${seq} follows event ${before.seq}.`);
  if (before.ending && event.type !== 'RunResumed') throw new Error(`Event ${seq} follows the run's end.`);
  const state = { ...before, seq, bytes: before.bytes + event.size };
  switch (event.type) {
    case 'RunStarted': {
      const { workflow, spec, secret, deadline, trace } = event;
      const root: Lane = { is: 'ready', state: spec.startAt, step: '1', document: event.input };
      return {
        ...state,
        phase: 'Running',
        execution: { workflow, spec, secret, deadline, trace, startedAt: at, root },
      };
    }
    case 'RunSucceeded':
      return { ...state, phase: ENDINGS[event.type], ending: { at, output: event.output } };
    case 'RunFailed':
    case 'RunTimedOut':
      return { ...state, phase: ENDINGS[event.type], ending: { at, errorType: event.errorType, cause: event.cause } };
    case 'RunCancelled':
      return { ...state, phase: ENDINGS[event.type], ending: { at } };
  }
  const { execution } = before;
  if (!execution) throw new Error(`Event ${seq} comes before the run's start.`);
  if (event.type !== 'RunResumed')
    return { ...state, execution: { ...execution, root: applyToRoot(execution, event) } };
  const root = reopen(execution.root, at - (before.ending?.at ?? at));
  return { ...state, phase: 'Running', ending: undefined, execution: { ...execution, deadline: event.deadline, root } };
}

/** With the first event, all that is needed to fold the log from after `seq`. It holds no document. */
export interface Bookmark {
  seq: number;
  bytes: number;
  deadline: number;
}

/** A result outside any branch replaces the whole document, so no earlier step matters. */
export function bookmarkBefore(event: RunEvent, { seq, bytes, execution }: RunState): Bookmark | undefined {
  const isResult = (event.type === 'StepSucceeded' || event.type === 'BranchesJoined') && event.branch === undefined;
  return isResult && execution ? { seq, bytes, deadline: execution.deadline } : undefined;
}

export function skipTo({ seq, bytes, deadline }: Bookmark, started: RunState): RunState {
  return { ...started, seq, bytes, execution: started.execution && { ...started.execution, deadline } };
}
