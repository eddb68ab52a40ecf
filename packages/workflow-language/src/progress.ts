import type { HistoryEvent } from '@isomer/protocol/workflow-api';
import { branchOf, type WorkflowSpec } from './machine.ts';

/** `stopped`: the run, or the state's Parallel or Map, ended first. */
export type StateStatus = 'done' | 'active' | 'waiting' | 'failed' | 'stopped';

/** A state's latest visit. */
export interface StateProgress {
  state: string;
  /** Inside a branch: its Parallel or Map, and the index of the branch or item. */
  parent?: string;
  branch?: string;
  status: StateStatus;
  attempts: number;
  errorType?: string | undefined;
}

export type Place = Pick<StateProgress, 'state' | 'parent' | 'branch'>;

const isOpen = ({ status }: StateProgress) => status === 'active' || status === 'waiting';

export function placeOf({ state, region, branch }: HistoryEvent): Place | undefined {
  const [parent] = region?.split('@') ?? [];
  if (state && parent && branch) return { state, parent, branch };
  const name = state || parent;
  return name ? { state: name } : undefined;
}

function isWait(spec: WorkflowSpec | undefined, { state, parent, branch }: Place): boolean {
  const fork = parent ? spec?.states[parent] : undefined;
  const machine = fork ? branchOf(fork, Number(branch)) : spec;
  return machine?.states[state]?.type === 'Wait';
}

const STATUS_AFTER: Partial<Record<HistoryEvent['type'], StateStatus>> = {
  StepScheduled: 'active',
  CallbackAwaited: 'waiting',
  StepSucceeded: 'done',
  TimerFired: 'done',
  BranchesJoined: 'done',
  RunSucceeded: 'done',
  StepFailed: 'failed',
};

/** How far each state has come, in the order of first visits. A Choice that matched leaves no trace in a history. */
export function progressOf(history: readonly HistoryEvent[]): StateProgress[] {
  const spec = history[0]?.spec as WorkflowSpec | undefined;
  const all = new Map<string, StateProgress>();
  const mark = (place: Place, status: StateStatus, { attempt, errorType }: Partial<HistoryEvent> = {}) => {
    const key = JSON.stringify([place.parent, place.branch, place.state]);
    all.set(key, { ...place, status, attempts: attempt ?? all.get(key)?.attempts ?? 0, errorType });
  };
  for (const event of history) {
    const [place, status] = [placeOf(event), STATUS_AFTER[event.type]];
    if (place && status) mark(place, status === 'active' && isWait(spec, place) ? 'waiting' : status, event);
    if (place?.parent) mark({ state: place.parent }, 'active');
    else if (status !== 'active' && status !== 'waiting') {
      for (const progress of all.values().filter(isOpen)) progress.status = 'stopped';
    }
  }
  return [...all.values()];
}
