// What admission, which looks at one state at a time, cannot see.
import { parseDuration, quote, type WorkflowState } from '@isomer/api';
import { ERRORS } from '@isomer/protocol/workflow-api';
import {
  DEFAULT_RUN_TIMEOUT,
  type FieldPath,
  isEnding,
  type Machine,
  machinesOf,
  statesOf,
  successorsOf,
  type WorkflowSpec,
} from './machine.ts';
import { checkPath } from './paths/parse.ts';

const KNOWN_ERRORS: readonly string[] = Object.values(ERRORS);

export interface Finding {
  /** A workflow with an error does not run. */
  severity: 'error' | 'warning';
  /** From the spec to the field at fault. */
  path: FieldPath;
  /** Reads on from the field's name, and has no full stop. */
  message: string;
}

type Findings = Iterable<Finding>;

const error = (path: FieldPath, message: string): Finding => ({ severity: 'error', path, message });
const warning = (path: FieldPath, message: string): Finding => ({ severity: 'warning', path, message });

function closure(starts: string[], neighbours: (name: string) => string[]): Set<string> {
  const reached = new Set(starts);
  for (const name of reached) for (const next of neighbours(name)) reached.add(next);
  return reached;
}

function* graphFindings({ startAt, states }: Machine, path: FieldPath): Findings {
  const edges = new Map(Object.entries(states).map(([name, state]) => [name, successorsOf(state)]));
  const names = [...edges.keys()];
  const after = (name: string) => edges.get(name) ?? [];
  const before = (name: string) => names.filter((other) => after(other).includes(name));
  const choicesAfter = (name: string) => (states[name]?.type === 'Choice' ? after(name) : []);
  const reachable = closure([startAt], after);
  const endings = Object.entries(states).flatMap(([name, state]) => (isEnding(state) ? [name] : []));
  const canEnd = closure(endings, before);
  if (!canEnd.has(startAt)) {
    yield error([...path, 'startAt'], 'leads to no ending; give a state "end: true", or lead to a Succeed or Fail');
  }
  for (const name of names) {
    const at = [...path, 'states', name];
    if (!reachable.has(name)) {
      yield error(at, `cannot be reached from ${quote(startAt)}; lead to it, or remove it`);
    } else if (closure(choicesAfter(name), choicesAfter).has(name)) {
      yield error(at, 'is in a loop of Choice states alone, which nothing could end; put a Task or Wait in it');
    } else if (canEnd.has(startAt) && !canEnd.has(name)) {
      yield warning(at, 'leads to no ending, so a run that gets here can only fail or time out');
    }
  }
}

function* pathFinding(field: FieldPath, path: string | undefined): Findings {
  const problem = checkPath(path, field.at(-1) === 'resultPath' ? 'write' : 'read');
  if (problem) yield error(field, problem);
}

function* pathFindings(state: WorkflowState, at: FieldPath): Findings {
  for (const key of ['inputPath', 'itemsPath', 'resultPath', 'outputPath'] as const) {
    yield* pathFinding([...at, key], state[key]);
  }
  for (const [index, choice] of (state.choices ?? []).entries()) {
    const rule = [...at, 'choices', index];
    yield* pathFinding([...rule, 'variable'], choice.variable);
    yield* pathFinding([...rule, 'not', 'variable'], choice.not?.variable);
    for (const list of ['and', 'or'] as const) {
      for (const [place, { variable }] of (choice[list] ?? []).entries()) {
        yield* pathFinding([...rule, list, place, 'variable'], variable);
      }
    }
  }
}

function* catchFindings(state: WorkflowState, at: FieldPath): Findings {
  let hasCaughtAll = false;
  for (const [index, { errorType, resultPath }] of (state.catch ?? []).entries()) {
    const catcher = [...at, 'catch', index];
    yield* pathFinding([...catcher, 'resultPath'], resultPath);
    if (hasCaughtAll) yield warning(catcher, `is never used, because ${ERRORS.all} comes before it; put that last`);
    hasCaughtAll ||= errorType === ERRORS.all;
    if (/^(fission|states)\./i.test(errorType) && !KNOWN_ERRORS.includes(errorType)) {
      yield warning([...catcher, 'errorType'], `is none of the platform's errors: ${KNOWN_ERRORS.join(', ')}`);
    }
  }
}

function* timeFindings(state: WorkflowState, at: FieldPath, runTimeout: string): Findings {
  const outlasts = (wait = '') => Number(parseDuration(wait)) > Number(parseDuration(runTimeout));
  const advice = `is longer than the ${runTimeout} that a whole run may take; raise the workflow's timeout`;
  if (outlasts(state.duration)) yield warning([...at, 'duration'], advice);
  if (outlasts(state.callback?.timeout)) yield warning([...at, 'callback', 'timeout'], advice);
  if (state.timeout && !state.function) {
    yield warning([...at, 'timeout'], 'limits the call of a function, and there is none; use callback.timeout');
  }
}

/** For a spec that admission accepts. */
export function validateWorkflow(spec: WorkflowSpec): Finding[] {
  return [
    ...machinesOf(spec).flatMap(({ machine, path }) => [...graphFindings(machine, path)]),
    ...statesOf(spec).flatMap(({ state, path }) => [
      ...pathFindings(state, path),
      ...catchFindings(state, path),
      ...timeFindings(state, path, spec.timeout || DEFAULT_RUN_TIMEOUT),
    ]),
  ];
}
