// The rules of single states. Whether every state can be reached, and a run can end, is for workflow-language to say.
import { isDnsSubdomain } from '../names.ts';
import { type Problems, problem, quote } from '../problem.ts';
import type { Workflow, WorkflowChoice, WorkflowComparison, WorkflowRun, WorkflowState } from '../shapes/workflow.ts';
import { duration, functionReferenceRules, immutable, isSet, retryRules } from './common.ts';

export const MAX_ATTEMPTS = 10;
export const MAX_RUN_INPUT_BYTES = 256 * 1024;
export const NO_WEIGHTS = 'cannot have weights; to split calls, name an alias that has a weight';
export const NEEDS_FUNCTION = 'is required in a Task state, unless it has a callback';

type States = Record<string, WorkflowState>;
type StateField = keyof WorkflowState;

const STEP: StateField[] = ['catch', 'inputPath', 'resultPath', 'outputPath', 'next', 'end'];
export const FIELDS: Record<WorkflowState['type'], { required: StateField[]; optional: StateField[] }> = {
  Task: { required: [], optional: ['function', 'callback', 'timeout', 'retry', ...STEP] },
  Choice: { required: ['choices'], optional: ['default'] },
  Parallel: { required: ['branches'], optional: ['maxConcurrency', ...STEP] },
  Map: { required: ['branches', 'itemsPath'], optional: ['maxConcurrency', ...STEP] },
  Wait: { required: ['duration'], optional: ['next', 'end'] },
  Succeed: { required: [], optional: [] },
  Fail: { required: [], optional: [] },
};

export const OPERATORS = [
  'stringEquals',
  'numericEquals',
  'numericGreaterThan',
  'numericLessThan',
  'booleanEquals',
  'isPresent',
  'isNull',
] as const;

function* jsonPath(field: string, path: string | undefined): Problems {
  if (path && !path.startsWith('$'))
    yield problem(field, 'must be a JSONPath that starts with "$", such as "$.order.id"');
}

function* target(field: string, name: string, states: States): Problems {
  if (!Object.hasOwn(states, name))
    yield problem(field, `must name a state at the same level, and ${quote(name)} is not one`);
}

function countOperators(comparison: WorkflowComparison): number {
  return OPERATORS.filter((operator) => comparison[operator] !== undefined).length;
}

function* comparisonRules(field: string, comparison: WorkflowComparison): Problems {
  if (!comparison.variable) yield problem(`${field}.variable`, 'is required; set it to a path such as "$.total"');
  yield* jsonPath(`${field}.variable`, comparison.variable);
  if (countOperators(comparison) !== 1) yield problem(field, `must have exactly one of ${OPERATORS.join(', ')}`);
}

function* choiceRules(field: string, choice: WorkflowChoice): Problems {
  const compounds = [choice.and?.length, choice.or?.length, choice.not].filter(Boolean).length;
  if (compounds === 0) return yield* comparisonRules(field, choice);
  if (compounds > 1 || choice.variable || countOperators(choice) > 0) {
    yield problem(field, 'must be either one comparison or exactly one of and, or, not');
  }
  for (const list of ['and', 'or'] as const) {
    for (const [index, item] of (choice[list] ?? []).entries())
      yield* comparisonRules(`${field}.${list}[${index}]`, item);
  }
  if (choice.not) yield* comparisonRules(`${field}.not`, choice.not);
}

function* fieldsOfType(field: string, state: WorkflowState): Problems {
  const { required, optional } = FIELDS[state.type];
  const allowed: string[] = ['type', ...required, ...optional];
  for (const key of required) {
    if (!isSet(state[key])) yield problem(`${field}.${key}`, `is required in a ${state.type} state`);
  }
  for (const [key, value] of Object.entries(state)) {
    if (isSet(value) && !allowed.includes(key))
      yield problem(`${field}.${key}`, `has no meaning in a ${state.type} state; remove it`);
  }
  if (optional.includes('next') && Boolean(state.next) === Boolean(state.end)) {
    yield problem(field, 'must have exactly one of next and "end: true"');
  }
}

function* transitionRules(field: string, state: WorkflowState, states: States): Problems {
  if (state.next) yield* target(`${field}.next`, state.next, states);
  if (state.default) yield* target(`${field}.default`, state.default, states);
  for (const [index, choice] of (state.choices ?? []).entries()) {
    yield* choiceRules(`${field}.choices[${index}]`, choice);
    yield* target(`${field}.choices[${index}].next`, choice.next, states);
  }
  const caught = new Set<string>();
  for (const [index, { errorType, next, resultPath }] of (state.catch ?? []).entries()) {
    const at = `${field}.catch[${index}]`;
    if (!errorType) yield problem(`${at}.errorType`, 'must name an error, or be "Fission.All"');
    if (caught.has(errorType)) yield problem(`${at}.errorType`, `repeats ${quote(errorType)}; catch it once`);
    caught.add(errorType);
    yield* target(`${at}.next`, next, states);
    yield* jsonPath(`${at}.resultPath`, resultPath);
  }
}

function* stateRules(field: string, state: WorkflowState): Problems {
  yield* fieldsOfType(field, state);
  if (state.function) {
    if (state.function.type === 'function-weights' || isSet(state.function.functionweights)) {
      yield problem(`${field}.function`, NO_WEIGHTS);
    }
    yield* functionReferenceRules(`${field}.function`, { ...state.function, type: 'name' });
  } else if (state.type === 'Task' && !state.callback) {
    yield problem(`${field}.function`, NEEDS_FUNCTION);
  }
  yield* duration(`${field}.callback.timeout`, state.callback?.timeout, 'positive');
  yield* duration(`${field}.timeout`, state.timeout, 'positive');
  yield* duration(`${field}.duration`, state.duration, 'positive');
  yield* retryRules(`${field}.retry`, state.retry, MAX_ATTEMPTS);
  for (const key of ['inputPath', 'resultPath', 'outputPath', 'itemsPath'] as const)
    yield* jsonPath(`${field}.${key}`, state[key]);
  const branches = state.branches ?? [];
  if (state.type === 'Map' && branches.length > 1)
    yield problem(`${field}.branches`, 'must have exactly one branch in a Map state');
  for (const [index, branch] of branches.entries()) yield* machineRules(`${field}.branches[${index}]`, branch, true);
}

function* machineRules(
  field: string,
  { startAt, states }: { startAt: string; states: States },
  inBranch: boolean,
): Problems {
  yield* target(`${field}.startAt`, startAt, states);
  for (const [name, state] of Object.entries(states)) {
    const at = `${field}.states.${name}`;
    if (!/^[\w-]{1,64}$/.test(name)) {
      yield problem(`${field}.states`, `the name ${quote(name)} must be 1 to 64 letters, digits, "_" and "-"`);
    } else if (inBranch && (state.type === 'Parallel' || state.type === 'Map')) {
      yield problem(`${at}.type`, `cannot be ${state.type} inside a branch; move the state to the top level`);
    } else {
      yield* stateRules(at, state);
      yield* transitionRules(at, state, states);
    }
  }
}

export function* workflowRules({ spec }: Workflow): Problems {
  yield* machineRules('spec', spec, false);
  yield* retryRules('spec.defaultRetry', spec.defaultRetry, MAX_ATTEMPTS);
  yield* duration('spec.timeout', spec.timeout, 'positive');
  yield* duration('spec.historyRetention.maxAge', spec.historyRetention?.maxAge, 'zero');
  if ((spec.historyRetention?.maxCount ?? 0) < 0)
    yield problem('spec.historyRetention.maxCount', 'must not be negative');
}

export function* workflowRunRules({ spec }: WorkflowRun, previous: WorkflowRun | undefined): Problems {
  if (previous) yield* immutable('spec', spec, previous.spec);
  if (!isDnsSubdomain(spec.workflowRef))
    yield problem('spec.workflowRef', 'must be the name of a Workflow in this namespace');
  const bytes = Buffer.byteLength(JSON.stringify(spec.input ?? null));
  if (bytes > MAX_RUN_INPUT_BYTES) {
    yield problem(
      'spec.input',
      `holds ${bytes} bytes, over the limit of ${MAX_RUN_INPUT_BYTES}; pass a reference to the data instead`,
    );
  }
}
