// What someone outside can ask of a run, as the event that grants it. A refusal is thrown.

import { hash } from 'node:crypto';
import type { Workflow } from '@isomer/api';
import type { Answer } from '@isomer/protocol/workflow-api';
import { PlatformError } from '@isomer/service';
import type { TraceContext } from '@isomer/service/tracing';
import { DEFAULT_RUN_TIMEOUT } from '@isomer/workflow-language';
import { excessOf, type Limits } from './decide.ts';
import type { Change, Spec } from './events.ts';
import { conclude, durationOr } from './outcomes.ts';
import { branchesOf, definitionOf, type Execution, type Position, positionsOf, type RunState } from './state.ts';

const deadlineOf = (spec: Spec, now: number) => now + durationOr(spec.timeout || DEFAULT_RUN_TIMEOUT, 0);

export function started(
  { metadata, spec }: Workflow,
  input: unknown,
  secret: string,
  now: number,
  trace?: TraceContext,
): Change {
  return {
    type: 'RunStarted',
    workflow: metadata.name ?? '',
    spec,
    input,
    secret,
    deadline: deadlineOf(spec, now),
    trace,
  };
}

/** The Fail or Choice at which the run failed, if it did. */
function deadEndOf({ root, spec }: Execution): string | undefined {
  const positions =
    'fork' in root && root.fork ? branchesOf(spec, root.state, root.fork) : [{ lane: root, machine: spec }];
  return positions.find(
    ({ lane, machine }) => lane.is === 'failed' && ['Fail', 'Choice'].includes(definitionOf(machine, lane.state).type),
  )?.lane.state;
}

export function resumed(state: RunState, now: number, limits: Limits): Change {
  const { phase, execution } = state;
  const refusal = (message: string, hint = 'Start a new run.') => new PlatformError('NOT_RESUMABLE', message, { hint });
  if (phase !== 'Failed' && phase !== 'TimedOut')
    throw refusal(`The run's history says ${phase}.`, 'Only a run that has failed or timed out can be resumed.');
  if (!execution) throw refusal('The run failed before its first step, or its history is lost.');
  const deadEnd = deadEndOf(execution);
  if (deadEnd) throw refusal(`The run ended at state "${deadEnd}", which would fail in the same way again.`);
  const excess = excessOf(state, limits);
  if (excess) throw refusal(excess);
  return { type: 'RunResumed', deadline: deadlineOf(execution.spec, now) };
}

/** An answer counts from when the function is first called, since it may come before the function's reply. */
function takesAnswer({ lane, machine }: Position, now: number): boolean {
  if (lane.is === 'awaiting') return now < lane.until;
  return (lane.is === 'calling' || lane.is === 'backing-off') && Boolean(definitionOf(machine, lane.state).callback);
}

const describe = ({ lane, branch }: Position) =>
  branch === undefined ? lane.state : `${lane.state} in branch ${branch}`;

const resultOf = ({ errorType, cause = null, output = null }: Answer) =>
  errorType === undefined ? { value: output } : { errorType, cause };

export const digestOf = (answer: Answer) => hash('sha256', JSON.stringify(resultOf(answer))).slice(0, 32);

export function answered(state: RunState, now: number, answer: Answer & { step?: string }): Change {
  const isInTime = now < (state.execution?.deadline ?? 0);
  const waiting = positionsOf(state).filter((position) => isInTime && takesAnswer(position, now));
  const [position, rival] = waiting.filter(
    ({ lane, branch }) =>
      (answer.step ?? lane.step) === lane.step &&
      (answer.state ?? lane.state) === lane.state &&
      (answer.branch ?? String(branch)) === String(branch),
  );
  const hint = waiting.length > 0 ? `These wait: ${waiting.map(describe).join(', ')}.` : undefined;
  if (!position) throw new PlatformError('NOT_WAITING', 'No such step of the run waits for an answer.', { hint });
  if (rival) throw new PlatformError('AMBIGUOUS_STEP', 'Several steps wait: name a state or a branch.', { hint });
  return conclude(position, { ...resultOf(answer), isAnswer: true, digest: digestOf(answer) });
}
