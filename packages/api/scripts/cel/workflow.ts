import { FIELDS, MAX_ATTEMPTS, NEEDS_FUNCTION, NO_WEIGHTS, OPERATORS } from '../../src/rules/workflow.ts';
import { duration, isSubdomain, label, noRepeats, retryRules } from './common.ts';
import {
  count,
  Field,
  ifPresent,
  ifSet,
  literal,
  matches,
  type Policy,
  type Rule,
  spec,
  unless,
  when,
} from './rule.ts';

function jsonPath(path: Field): Rule[] {
  return ifSet(
    path,
    path.must(`${path.text}.startsWith("$")`, 'must be a JSONPath that starts with "$", such as "$.order.id"'),
  );
}

const target = (name: Field, states: Field) =>
  name.must(`${name.text} in ${states.value}`, 'must name a state at the same level');

const operatorCount = (comparison: Field) => count(OPERATORS.map((operator) => comparison.at(operator).isPresent));

function comparisonRules(comparison: Field): Rule[] {
  const variable = comparison.at('variable');
  return [
    variable.must(variable.isSet, 'is required; set it to a path such as "$.total"'),
    jsonPath(variable),
    comparison.must(`${operatorCount(comparison)} == 1`, `must have exactly one of ${OPERATORS.join(', ')}`),
  ].flat();
}

function choiceRules(choice: Field): Rule[] {
  const [and, or, not] = [choice.at('and'), choice.at('or'), choice.at('not')];
  const compounds = count([and.isSet, or.isSet, not.isPresent]);
  return [
    unless(`${compounds} > 0`, comparisonRules(choice)),
    choice.must(
      `${compounds} == 0 || (${compounds} == 1 && ${choice.at('variable').isUnset} && ${operatorCount(choice)} == 0)`,
      'must be either one comparison or exactly one of and, or, not',
    ),
    and.each(comparisonRules),
    or.each(comparisonRules),
    ifPresent(not, comparisonRules(not)),
  ].flat();
}

function fieldsOfType(state: Field): Rule[] {
  const kinds = Object.entries(FIELDS);
  const typesWith = (key: string, ...needs: ('required' | 'optional')[]) =>
    kinds.filter(([, fields]) => needs.some((need) => fields[need].some((name) => name === key))).map(([type]) => type);
  const isOneOf = (types: string[]) => `${state.at('type').text} in ${literal(types)}`;
  const keys = new Set(kinds.flatMap(([, { required, optional }]) => [...required, ...optional]));
  const byField = [...keys].flatMap((key) => {
    const [field, needing, taking] = [
      state.at(key),
      typesWith(key, 'required'),
      typesWith(key, 'required', 'optional'),
    ];
    return [
      needing.length > 0
        ? when(isOneOf(needing), field.must(field.isSet, `is required in a ${needing.join(' or ')} state`))
        : [],
      ifSet(field, field.must(isOneOf(taking), `has a meaning only in a ${taking.join(' or ')} state; remove it`)),
    ];
  });
  const oneEnding = `${state.at('next').isUnset} != ${state.at('end').isUnset}`;
  return [
    ...byField,
    when(
      isOneOf(typesWith('next', 'optional')),
      state.must(oneEnding, 'must have exactly one of next and "end: true"'),
    ),
  ].flat();
}

function transitionRules(state: Field, states: Field): Rule[] {
  return [
    ...[state.at('next'), state.at('default')].map((name) => ifSet(name, target(name, states))),
    state.at('choices').each((choice) => [...choiceRules(choice), ...target(choice.at('next'), states)]),
    state.at('catch').each((catcher) => {
      const error = catcher.at('errorType');
      return [
        error.must(error.isSet, 'must name an error, or be "Fission.All"'),
        target(catcher.at('next'), states),
        jsonPath(catcher.at('resultPath')),
      ].flat();
    }),
    noRepeats(state.at('catch'), 'errorType', 'repeats another; catch each once'),
  ].flat();
}

function stateRules(state: Field): Rule[] {
  const task = state.at('function');
  const pins = [task.at('alias'), task.at('version')];
  return [
    fieldsOfType(state),
    ifPresent(
      task,
      label(task.at('name')),
      task.must(`(${task.at('type').text} != "function-weights" && ${task.at('functionweights').isUnset})`, NO_WEIGHTS),
      task.must(pins.map((pin) => pin.isUnset).join(' || '), 'has both alias and version; keep one'),
      ...pins.map((pin) => ifSet(pin, label(pin))),
    ),
    task.must(
      `${task.isPresent} || ${state.at('type').text} != "Task" || ${state.at('callback').isPresent}`,
      NEEDS_FUNCTION,
    ),
    duration(state.at('callback.timeout'), 'positive'),
    duration(state.at('timeout'), 'positive'),
    duration(state.at('duration'), 'positive'),
    retryRules(state.at('retry'), MAX_ATTEMPTS),
    ...['inputPath', 'resultPath', 'outputPath', 'itemsPath'].map((key) => jsonPath(state.at(key))),
  ].flat();
}

function machineRules(machine: Field): Rule[] {
  const states = machine.at('states');
  return [
    target(machine.at('startAt'), states),
    states.must(
      `${states.value}.all(name, ${matches('name', /^[\w-]{1,64}$/)})`,
      'each name must be 1 to 64 letters, digits, "_" and "-"',
    ),
    states.eachValue((state) => [...stateRules(state), ...transitionRules(state, states)]),
  ].flat();
}

function branchingRules(state: Field): Rule[] {
  const branches = state.at('branches');
  const inBranch = (inner: Field) =>
    inner
      .at('type')
      .must(
        `!(${inner.at('type').text} in ["Parallel", "Map"])`,
        'cannot be Parallel or Map inside a branch; move the state to the top level',
      );
  return [
    branches.must(
      `${state.at('type').text} != "Map" || size(${branches.or('[]')}) <= 1`,
      'must have exactly one branch in a Map state',
    ),
    branches.each((branch) => branch.at('states').eachValue(inBranch)),
  ].flat();
}

export function workflowPolicy(): Policy {
  const maxCount = spec.at('historyRetention.maxCount');
  const branchesByState = 'variables.spec.states.map(name, variables.spec.states[name].?branches.orValue([]))';
  return {
    kinds: ['Workflow'],
    // The workflow and its branches, in groups: Kubernetes 1.32 cannot flatten a list.
    variables: { machines: `[dyn([variables.spec])] + ${branchesByState}` },
    rules: [
      spec.at('states').eachValue(branchingRules),
      new Field('', 'variables.machines').each((group) => group.each(machineRules, '')),
      retryRules(spec.at('defaultRetry'), MAX_ATTEMPTS),
      duration(spec.at('timeout'), 'positive'),
      duration(spec.at('historyRetention.maxAge'), 'zero'),
      maxCount.must(`${maxCount.number} >= 0`, 'must not be negative'),
    ].flat(),
  };
}

export function workflowRunRules(): Rule[] {
  const reference = spec.at('workflowRef');
  return reference.must(isSubdomain(reference.text), 'must be the name of a Workflow in this namespace');
}
