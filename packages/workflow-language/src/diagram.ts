// A workflow as boxes and arrows, for whatever draws them.
import type { WorkflowChoice, WorkflowComparison, WorkflowState } from '@isomer/api';
import { isEnding, type Machine } from './machine.ts';
import type { Place, StateProgress, StateStatus } from './progress.ts';

const MAX_LABEL_LENGTH = 60;

/** A Map's box stands for all its items, and shows the first of these that any has. */
export const STATUS_COLOURS: Record<StateStatus, string> = {
  failed: '#f8c9c9',
  active: '#c5ddfb',
  waiting: '#fdeab0',
  stopped: '#dddddd',
  done: '#c8ecc9',
};

export interface Diagram {
  nodes: {
    /** It holds nothing of the user's. */
    id: string;
    lines: string[];
    shape: 'box' | 'decision' | 'round';
    status?: StateStatus | undefined;
    /** Absent for start, end and join. A Map's box is for all its items, and has no `branch`. */
    place?: Place;
  }[];
  edges: { from: string; to: string; label?: string | undefined; isCatch?: boolean }[];
}

const SIGNS = {
  stringEquals: '=',
  booleanEquals: '=',
  numericEquals: '=',
  numericGreaterThan: '>',
  numericLessThan: '<',
} as const;

function describeComparison({ variable, isPresent, isNull, ...operands }: WorkflowComparison): string {
  if (isPresent !== undefined) return `${variable} is ${isPresent ? 'present' : 'missing'}`;
  if (isNull !== undefined) return `${variable} is ${isNull ? 'null' : 'not null'}`;
  const operator = (Object.keys(SIGNS) as (keyof typeof SIGNS)[]).find((key) => operands[key] !== undefined);
  return operator ? `${variable} ${SIGNS[operator]} ${operands[operator]}` : `${variable}`;
}

function describeChoice(choice: WorkflowChoice): string {
  if (choice.and?.length) return choice.and.map(describeComparison).join(' and ');
  if (choice.or?.length) return choice.or.map(describeComparison).join(' or ');
  return choice.not ? `not ${describeComparison(choice.not)}` : describeComparison(choice);
}

function describeState({ type, function: fn, callback, duration, itemsPath }: WorkflowState): string {
  if (type !== 'Task') return [type, duration, itemsPath].filter(Boolean).join(' ');
  const callee = [fn?.name, fn?.alias || fn?.version].filter(Boolean).join(':');
  return [callee, callback && `callback ${callback.timeout}`].filter(Boolean).join(', ');
}

function shortened(text: string): string {
  return text.length > MAX_LABEL_LENGTH ? `${text.slice(0, MAX_LABEL_LENGTH - 1).toWellFormed()}…` : text;
}

/** Whether a node's place covers a visit. */
export function isAt({ state, parent, branch }: Place, visit: Place): boolean {
  return visit.state === state && visit.parent === parent && (branch === undefined || visit.branch === branch);
}

export function diagramOf(spec: Machine, marks: readonly StateProgress[] = []): Diagram {
  const { nodes, edges }: Diagram = { nodes: [], edges: [] };
  const addNode = (node: Omit<Diagram['nodes'][number], 'id'>) =>
    `s${nodes.push({ id: `s${nodes.length + 1}`, ...node })}`;

  /** Gives the nodes at which the machine ends well. */
  function addMachine({ startAt, states }: Machine, entry: string, within: Omit<Place, 'state'> = {}): string[] {
    const added = Object.entries(states).map(([name, state]) => {
      const place = { state: name, ...within };
      const status = (Object.keys(STATUS_COLOURS) as StateStatus[]).find((candidate) =>
        marks.some((mark) => mark.status === candidate && isAt(place, mark)),
      );
      const shape = state.type === 'Choice' ? 'decision' : isEnding({ type: state.type }) ? 'round' : 'box';
      return { name, state, id: addNode({ lines: [name, shortened(describeState(state))], shape, status, place }) };
    });
    const link = (from: string, name: string | undefined, label?: string, isCatch = false) => {
      const to = added.find((other) => other.name === name)?.id;
      if (to) edges.push({ from, to, label: label && shortened(label), isCatch });
    };
    link(entry, startAt);
    return added.flatMap(({ name, state, id }) => {
      const exit = state.branches?.length ? addBranches(name, state, id) : id;
      link(exit, state.next);
      for (const choice of state.choices ?? []) link(id, choice.next, describeChoice(choice));
      link(id, state.default, 'otherwise');
      for (const { next, errorType } of state.catch ?? []) link(id, next, errorType, true);
      return isEnding(state) && state.type !== 'Fail' ? [exit] : [];
    });
  }

  function addBranches(name: string, { type, branches = [] }: WorkflowState, fork: string): string {
    const exits = branches.flatMap((machine, index) =>
      addMachine(machine, fork, { parent: name, ...(type !== 'Map' && { branch: `${index}` }) }),
    );
    return addMeeting('join', exits);
  }

  function addMeeting(label: string, exits: string[]): string {
    const to = addNode({ lines: [label], shape: 'round' });
    for (const from of exits) edges.push({ from, to });
    return to;
  }

  const exits = addMachine(spec, addMeeting('start', []));
  if (exits.length > 0) addMeeting('end', exits);
  return { nodes, edges };
}
