import { ERRORS } from '@isomer/protocol/workflow-api';
import { DEFAULT_RUN_TIMEOUT } from '@isomer/workflow-language';
import { documentAfter } from './documents.ts';
import { enter } from './enter.ts';
import type { Change, Ending, Spec, StepChange } from './events.ts';
import { catchable, fatal, type Outcome, settle } from './outcomes.ts';
import {
  branchesOf,
  type Claim,
  definitionOf,
  type Fork,
  type Lane,
  type Position,
  placeOf,
  positionsOf,
  type RunState,
} from './state.ts';
import { MAX_BRANCH_VALUES } from './values.ts';

const DEFAULT_CONCURRENCY = 10;

export interface Limits {
  maxEvents: number;
  maxBytes: number;
}

/** All that a decision depends on, besides the log and the time. */
export interface Circumstances extends Limits {
  /** This replica, if it may claim calls. */
  caller: string | undefined;
  /** Whether this replica should take the call over. A wrong yes repeats a call, and does no other harm. */
  isAbandoned(claim: Claim): boolean;
  outcomeOf(ticket: number): Outcome | undefined;
  isCancelled: boolean;
  /** Why the run's namespace has no room for more. */
  shortage: string | undefined;
  random(): number;
}

export function excessOf({ seq, bytes }: RunState, { maxEvents, maxBytes }: Limits): string | undefined {
  if (seq >= maxEvents) {
    return `The run has reached its limit of ${maxEvents} events. Look for a loop that never ends, or split the work into several runs.`;
  }
  if (bytes < maxBytes) return undefined;
  return `The run's history has reached its limit of ${maxBytes} bytes. Each step records the whole document, so keep that small.`;
}

function decideLane(position: Position, now: number, given: Circumstances): StepChange | undefined {
  const { lane, machine } = position;
  const { caller } = given;
  const claim = (attempt: number): StepChange | undefined =>
    caller ? { type: 'StepScheduled', ...placeOf(position), attempt, by: caller } : undefined;
  if ('until' in lane && now < lane.until) return undefined;
  switch (lane.is) {
    case 'ready':
      return enter(position, now, caller);
    case 'calling':
      return given.isAbandoned(lane.claim) ? claim(lane.attempt) : undefined;
    case 'backing-off':
      return claim(lane.attempt + 1);
    case 'sleeping':
      return { type: 'TimerFired', ...placeOf(position) };
    case 'awaiting': {
      const cause = `No answer came within ${definitionOf(machine, lane.state).callback?.timeout}.`;
      return catchable(position, { errorType: ERRORS.timeout, cause });
    }
    default:
      return undefined;
  }
}

const isUnstarted = (lane: Lane) => lane.is === 'ready' && lane.step.endsWith('.1');

function decideFork(spec: Spec, root: Lane & { fork: Fork }, now: number, given: Circumstances) {
  const parent = { lane: root, machine: spec };
  const definition = definitionOf(spec, root.state);
  const { branches } = root.fork;
  for (const [branch, lane] of branches.entries()) {
    if (lane.is === 'failed')
      return catchable(parent, { errorType: ERRORS.branchFailed, cause: { branch, ...lane.failure } });
  }
  if (branches.every((lane) => lane.is === 'done')) {
    const results = branches.map((lane) => lane.document);
    const joined = documentAfter(definition, root.document, results);
    if (!('value' in joined)) return (joined.errorType === ERRORS.permanent ? catchable : fatal)(parent, joined);
    return { type: 'BranchesJoined', ...placeOf(parent), output: joined.value } satisfies StepChange;
  }
  const open = branches.filter((lane) => lane.is !== 'done' && !isUnstarted(lane)).length;
  const hasRoom = open < (definition.maxConcurrency || DEFAULT_CONCURRENCY);
  for (const position of branchesOf(spec, root.state, root.fork)) {
    const change = (hasRoom || !isUnstarted(position.lane)) && decideLane(position, now, given);
    if (change) return change;
  }
  return undefined;
}

function endingOf(lane: Lane): Ending | undefined {
  if (lane.is === 'done') return { type: 'RunSucceeded', state: lane.state, output: lane.document };
  return lane.is === 'failed' ? { type: 'RunFailed', state: lane.state, ...lane.failure } : undefined;
}

/** The next event of a started run, or nothing if it can only wait. */
export function decide(state: RunState, now: number, given: Circumstances): Change | undefined {
  if (state.phase !== 'Running' || !state.execution) return undefined;
  const { root, spec, deadline } = state.execution;
  if (given.isCancelled) return { type: 'RunCancelled' };
  const ending = endingOf(root);
  if (ending) return ending;
  const excess = excessOf(state, given) ?? given.shortage;
  if (excess) return { type: 'RunFailed', state: root.state, errorType: ERRORS.limitExceeded, cause: excess };
  if (root.is === 'forked' && root.fork.values.reduce((sum, values) => sum + values, 0) > MAX_BRANCH_VALUES) {
    const cause = `The branches' documents have over ${MAX_BRANCH_VALUES} values together. Pass references to the data, or select less with outputPath.`;
    return catchable({ lane: root, machine: spec }, { errorType: ERRORS.permanent, cause });
  }
  // Replies come before anything that could close their lanes, so that a resumed run need not ask for them again.
  for (const position of positionsOf(state)) {
    const outcome = position.lane.is === 'calling' && given.outcomeOf(position.lane.claim.ticket);
    if (outcome) return settle(spec, position, outcome, now, given.random);
  }
  if (now >= deadline) {
    const cause = `The run did not end within ${spec.timeout || DEFAULT_RUN_TIMEOUT}. Raise the Workflow's spec.timeout if it needs longer.`;
    return { type: 'RunTimedOut', state: root.state, errorType: ERRORS.timeout, cause };
  }
  if (root.is === 'forked') return decideFork(spec, root, now, given);
  return decideLane({ lane: root, machine: spec }, now, given);
}
