import { runDetail } from '../src/workflows/run-view.ts';

const task = (name, rest) => ({ type: 'Task', function: { name }, ...rest });
const only = (name) => ({ startAt: name, states: { [name]: task(name, { end: true }) } });
const choice = (next, otherwise) => ({
  type: 'Choice',
  choices: [{ variable: '$.a', isPresent: true, next }],
  default: otherwise,
});

const spec = {
  startAt: 'fork',
  states: {
    fork: {
      type: 'Parallel',
      branches: [only('left'), only('right')],
      catch: [{ errorType: 'Fission.All', next: 'refused' }],
      next: 'is-large',
    },
    'is-large': choice('approve', 'charge'),
    approve: { type: 'Task', callback: { timeout: '1h' }, next: 'is-approved' },
    'is-approved': choice('charge', 'refused'),
    charge: task('charge', { end: true }),
    refused: { type: 'Fail' },
  },
};

const run = { metadata: { name: 'r', creationTimestamp: '2026-01-01T00:00:00Z' }, spec: { workflowRef: 'w' } };
const inBranch = (type, branch, state) => ({ type, state, branch, region: 'fork@1' });
const forked = [inBranch('StepScheduled', '0', 'left'), inBranch('StepScheduled', '1', 'right')];
const joined = [
  ...forked,
  inBranch('StepSucceeded', '1', 'right'),
  inBranch('StepSucceeded', '0', 'left'),
  { type: 'BranchesJoined', state: 'fork' },
];
const asked = [...joined, { type: 'CallbackAwaited', state: 'approve' }];

function view(events, node, definition = spec) {
  const history = [{ type: 'RunStarted', spec: definition }, ...events];
  const numbered = history.map((event, index) => ({ seq: index + 1, at: '2026-01-01T00:00:00.000Z', ...event }));
  return runDetail(run, numbered, definition, node);
}

function trail({ graph: { nodes, edges } }) {
  const nameOf = (id) => nodes.find((node) => node.id === id).lines[0];
  return edges.flatMap(({ from, to, isTaken }) => (isTaken ? `${nameOf(from)}>${nameOf(to)}` : [])).sort();
}

const FORK = ['start>fork', 'fork>left', 'fork>right'];
const JOIN = [...FORK, 'left>join', 'right>join', 'join>is-large'];
const charged = [
  { type: 'StepScheduled', state: 'charge' },
  { type: 'StepSucceeded', state: 'charge' },
  { type: 'RunSucceeded' },
];

test.each([
  ['forked', forked, FORK],
  ['went round the approval', [...joined, ...charged], [...JOIN, 'is-large>charge', 'charge>end']],
  [
    'was approved',
    [...asked, { type: 'StepSucceeded', state: 'approve' }, ...charged],
    [...JOIN, 'is-large>approve', 'approve>is-approved', 'is-approved>charge', 'charge>end'],
  ],
  [
    'lost a branch',
    [
      ...forked,
      inBranch('StepFailed', '0', 'left'),
      { type: 'StepFailed', state: 'fork' },
      { type: 'RunFailed', state: 'refused' },
    ],
    [...FORK, 'fork>refused'],
  ],
])('the graph shows the way of a run that %s', (_, events, expected) => {
  expect(trail(view(events))).toEqual(expected.toSorted());
});

test('where two ways lead to the next event, neither is claimed', () => {
  const states = { first: choice('second', 'charge'), second: choice('charge', 'charge'), charge: spec.states.charge };
  expect(trail(view(charged, undefined, { startAt: 'first', states }))).toEqual(['charge>end', 'start>first']);
});

test('only a step with a callback can be answered, and only while it waits', () => {
  expect(view(asked).callbacks).toEqual([{ label: 'approve', state: 'approve' }]);
  expect(view([...asked, { type: 'RunCancelled' }])).toMatchObject({ callbacks: [], phase: 'Cancelled' });
  const waiting = { startAt: 'nap', states: { nap: { type: 'Wait', duration: '1h', end: true } } };
  expect(view([{ type: 'StepScheduled', state: 'nap' }], undefined, waiting).callbacks).toEqual([]);
});

test('a long history and its documents are cut, and say so', () => {
  const attempts = Array.from({ length: 1500 }, () => ({
    type: 'StepSucceeded',
    state: 'charge',
    output: 'x'.repeat(40_000),
  }));
  const node = view([]).graph.nodes.find(({ lines }) => lines[0] === 'charge').id;
  const { events, omittedEvents, selected } = view(attempts, node);
  expect([events.length, omittedEvents, selected.events.length]).toEqual([1000, 501, 20]);
  expect(selected.events[0].document).toEqual({ text: `"${'x'.repeat(32 * 1024 - 1)}`, isCut: true });
});
