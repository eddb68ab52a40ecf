import { expect, test } from '@jest/globals';
import { chooserFor, progressOf, toMermaid, validateWorkflow } from '../src/index.ts';

const task = (more) => ({ type: 'Task', function: { name: 'f' }, ...more });
const choice = (next, otherwise, rule = { variable: '$.a', isNull: true }) => ({
  type: 'Choice',
  choices: [{ ...rule, next }],
  default: otherwise,
});
const machine = (states) => ({ startAt: 'a', states });
const end = { type: 'Succeed' };
const chooseNext = (state, document) => chooserFor(document)(state);
const matching = (rule, document) => chooseNext(choice('yes', undefined, rule), document) === 'yes';

const VALUES = [undefined, null, 0, 0.5, 1, '', '1', false, [1]];
test.each([
  [{ stringEquals: '' }, ['']],
  [{ booleanEquals: false }, [false]],
  [{ numericEquals: 0 }, [0]],
  [{ numericEquals: '500m' }, [0.5]],
  [{ numericGreaterThan: '0.5' }, [1]],
  [{ numericLessThan: 1 }, [0, 0.5]],
  [{ isNull: true }, [null]],
  [{ isPresent: false }, [undefined]],
  [{ isPresent: true }, VALUES.slice(1)],
])('%j matches only %j', (operator, expected) => {
  expect(VALUES.filter((a) => matching({ variable: '$.a', ...operator }, a === undefined ? {} : { a }))).toEqual(
    expected,
  );
});

test('and, or and not combine, and the first rule that matches wins over the default', () => {
  const [yes, no] = [true, false].map((isPresent) => ({ variable: '$', isPresent }));
  const rules = [{ and: [yes, yes] }, { and: [yes, no] }, { and: [], or: [no, yes] }, { not: yes }];
  expect(rules.map((rule) => matching(rule, {}))).toEqual([true, false, true, false]);
  const choices = [no, yes, yes].map((rule, index) => ({ ...rule, next: `s${index}` }));
  expect(chooseNext({ choices, default: 'd' }, {})).toBe('s1');
  expect(chooseNext(choice('a', 'd', no), {})).toBe('d');
  expect(chooseNext(choice('a', '', no), {})).toBeUndefined();
});

const catching = (...names) => task({ end: true, catch: names.map((errorType) => ({ errorType, next: 'b' })) });
test.each([
  ['a loop through a Task', { a: task({ next: 'b' }), b: choice('a', 'c'), c: end }, []],
  ['a state that only a catch leads to', { a: catching('Mine'), b: end }, []],
  ['a state out of reach', { a: end, b: end }, ['error states.b']],
  ['no ending', { a: task({ next: 'a' }) }, ['error startAt']],
  ['a trap', { a: choice('b', 'c'), b: task({ next: 'b' }), c: end }, ['warning states.b']],
  [
    'a loop of Choices',
    { a: choice('b'), b: choice('c'), c: choice('b', 'd'), d: end },
    ['error states.b', 'error states.c'],
  ],
  [
    'a fault in a branch',
    { a: { type: 'Parallel', end: true, branches: [machine({ a: choice('a', 'b'), b: end })] } },
    ['error states.a.branches.0.states.a'],
  ],
  [
    'a wildcard to write to',
    { a: task({ end: true, inputPath: '$.*', resultPath: '$.*' }) },
    ['error states.a.resultPath'],
  ],
  [
    'a bad path in a rule',
    { a: choice('b', 'b', { or: [{ variable: '$[', isNull: true }] }), b: end },
    ['error states.a.choices.0.or.0.variable'],
  ],
  ['an unknown error', { a: catching('States.ALL'), b: end }, ['warning states.a.catch.0.errorType']],
  ['a catch after all', { a: catching('Fission.All', 'Mine'), b: end }, ['warning states.a.catch.1']],
  [
    'a wait past the run',
    { a: task({ end: true, callback: { timeout: '72h' } }) },
    ['warning states.a.callback.timeout'],
  ],
])('validation of %s', (_, states, expected) => {
  expect(validateWorkflow(machine(states)).map(({ severity, path }) => `${severity} ${path.join('.')}`)).toEqual(
    expected,
  );
});

const spec = machine({
  a: {
    type: 'Parallel',
    branches: [machine({ a: task({ end: true }) }), machine({ a: { type: 'Wait', duration: '1s', end: true } })],
    catch: [{ errorType: 'Fission.All', next: 'end' }],
    end: true,
  },
  end: { type: 'Task', callback: { timeout: '1h' }, end: true },
});
const inBranch = (type, branch) => ({ type, state: 'a', branch, region: 'a@2' });
const history = [
  { type: 'RunStarted', spec },
  { type: 'StepScheduled', state: 'a' },
  inBranch('StepScheduled', '0'),
  inBranch('StepScheduled', '1'),
  inBranch('StepFailed', '0'),
  { type: 'StepFailed', state: 'a' },
  { type: 'CallbackAwaited', state: 'end' },
  { type: 'RunCancelled' },
];

test.each([
  [4, 'active active waiting'],
  [7, 'failed failed stopped waiting'],
  [8, 'failed failed stopped stopped'],
])('after %d events the states are %s', (count, expected) => {
  expect(progressOf(history.slice(0, count)).map(({ status }) => status)).toEqual(expected.split(' '));
});

test('a diagram keeps states of one name apart, and colours them', () => {
  const lines = toMermaid(spec, progressOf(history.slice(0, 4))).split('\n  ');
  expect(lines).toEqual(
    expect.arrayContaining([
      's2["a<br>Parallel"]:::active',
      's3["end<br>callback 1h"]',
      's4["a<br>f"]:::active',
      's5["a<br>Wait 1s"]:::waiting',
      's6(["join"])',
      ...['s1 --> s2', 's2 --> s4', 's2 --> s5', 's4 --> s6', 's5 --> s6', 's6 --> s7', 's3 --> s7'],
      's2 -.->|"Fission.All"| s3',
    ]),
  );
});

test("a user's text stays text in a diagram", () => {
  const rule = { variable: '$.a', stringEquals: '"|<b>`$$`\n%%{init}%% _x_ #1;' };
  const arrow = toMermaid(machine({ a: choice('b', undefined, rule), b: end }))
    .split('\n  ')
    .find((line) => line.startsWith('s2 -->'));
  const [, label] = /^s2 -->\|"((?:[a-z\d .=]|\$(?!\$)|#\d+;)+)"\| s3$/.exec(arrow);
  expect(label.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(code))).toBe(`$.a = ${rule.stringEquals}`);
});
