import type { Workflow, WorkflowState } from '@isomer/api';

export type WorkflowSpec = Workflow['spec'];
export type FieldPath = (string | number)[];

export const DEFAULT_RUN_TIMEOUT = '24h';

/** A workflow, or one of its branches. */
export interface Machine {
  startAt: string;
  states: Record<string, WorkflowState>;
}

export interface PlacedState {
  name: string;
  state: WorkflowState;
  /** From the spec: `['states', 'pack', 'branches', 0, 'states', 'label']`. */
  path: FieldPath;
}

/** What a Parallel runs as its branch, or a Map for its item, of that index. */
export const branchOf = ({ type, branches }: WorkflowState, index: number): Machine | undefined =>
  branches?.[type === 'Map' ? 0 : index];

/** The workflow itself, then its branches. */
export function machinesOf(spec: Machine): { machine: Machine; path: FieldPath }[] {
  const branches = Object.entries(spec.states).flatMap(([name, state]) =>
    (state.branches ?? []).map((machine, index) => ({ machine, path: ['states', name, 'branches', index] })),
  );
  return [{ machine: spec, path: [] }, ...branches];
}

/** Those inside branches too. */
export function statesOf(spec: Machine): PlacedState[] {
  return machinesOf(spec).flatMap(({ machine, path }) =>
    Object.entries(machine.states).map(([name, state]) => ({ name, state, path: [...path, 'states', name] })),
  );
}

export function successorsOf({ next, choices, default: otherwise, catch: catchers }: WorkflowState): string[] {
  const routes = [...(choices ?? []), ...(catchers ?? [])].map((route) => route.next);
  return [...new Set([next, ...routes, otherwise])].filter((name): name is string => Boolean(name));
}

export const isEnding = ({ type, end }: WorkflowState) => Boolean(end) || type === 'Succeed' || type === 'Fail';
