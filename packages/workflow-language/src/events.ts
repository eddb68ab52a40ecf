// A run's history in words.
import type { HistoryEvent, HistoryEventType } from '@isomer/protocol/workflow-api';
import type { StateProgress } from './progress.ts';

const MAX_SHOWN_LENGTH = 300;

/** The phase that each last event leaves a run in. */
export const ENDINGS: Partial<Record<HistoryEventType, string>> = {
  RunSucceeded: 'Succeeded',
  RunFailed: 'Failed',
  RunCancelled: 'Cancelled',
  RunTimedOut: 'TimedOut',
};

const WORDS: Record<HistoryEventType, string> = {
  RunStarted: 'run started',
  StepScheduled: 'started',
  StepSucceeded: 'done',
  StepFailed: 'failed',
  TimerFired: 'done',
  BranchesJoined: 'done',
  CallbackAwaited: 'waits for an answer',
  RunResumed: 'run resumed',
  RunSucceeded: 'run succeeded',
  RunFailed: 'run failed',
  RunCancelled: 'run cancelled',
  RunTimedOut: 'run timed out',
};

/** `prepare[1].pack` inside a branch. */
export function stateName({ state, parent, branch }: Pick<StateProgress, 'state' | 'parent' | 'branch'>): string {
  return parent && branch ? `${parent}[${branch}].${state}` : state;
}

export function stateOf({ state, region, branch }: HistoryEvent): string | undefined {
  return state && stateName({ state, parent: region?.split('@')[0], branch });
}

export function briefly(value: unknown): string | undefined {
  const json: string | undefined = JSON.stringify(value);
  return json && json.length > MAX_SHOWN_LENGTH ? `${json.slice(0, MAX_SHOWN_LENGTH - 1)}…` : json;
}

export function errorOf({ errorType, cause }: Pick<HistoryEvent, 'errorType' | 'cause'>): string | undefined {
  return errorType && [errorType, briefly(cause ?? undefined)].filter(Boolean).join(' ');
}

export const wordsFor = (type: HistoryEventType): string => WORDS[type] ?? type;

export function describeEvent(event: HistoryEvent): string {
  const { at, type, attempt = 0 } = event;
  const subject = type.startsWith('Run') ? undefined : stateOf(event);
  const words = [subject && `${subject}:`, wordsFor(type), attempt > 1 && `(attempt ${attempt})`];
  const error = type === 'StepFailed' && errorOf(event);
  return `${at.slice(11, 19)}  ${[...words, error && `with ${error}`].filter(Boolean).join(' ')}`;
}
