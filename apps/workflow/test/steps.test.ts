import { workflowRuns, workflows } from '@isomer/api';
import { RUN_ANNOTATIONS, runActionPath } from '@isomer/protocol/workflow-api';
import { createWorld, heldUp, machine, task } from './support.ts';

let world;
let replica;
beforeAll(async () => {
  world = await createWorld();
  replica = await world.replica({ WORKFLOW_MAX_EVENTS: '60' });
});
beforeEach(() => void world.router.calls.splice(0));
afterAll(() => world.close());

const headersOf = (name) => world.router.calls.map(({ headers }) => headers[name]);
const cancel = (run) =>
  world.client.patch(workflowRuns, run, { metadata: { annotations: { [RUN_ANNOTATIONS.cancel]: 'yes' } } });
const allAborted = () => world.until(() => expect(world.router.calls.filter((call) => !call.isAborted)).toEqual([]));

test('passes documents through paths, a Map and a Choice, and shows the result', async () => {
  world.router.functions['double:live'] = ({ input }) => [200, input * 2];
  const double = task('double', { function: { name: 'double', alias: 'live' } });
  const spec = machine({
    first: task('echo', { inputPath: '$.order', resultPath: '$.copy', next: 'each' }),
    each: {
      type: 'Map',
      itemsPath: '$.copy.items',
      branches: [machine({ double })],
      resultPath: '$.doubled',
      next: 'big',
    },
    big: { type: 'Choice', choices: [{ variable: '$.doubled[1]', numericEquals: 4, next: 'done' }], default: 'no' },
    done: { type: 'Succeed' },
    no: { type: 'Fail' },
  });
  const order = { items: [1, 2], note: null };
  const run = await world.run(spec, { order });
  const { output } = await world.shows(run, { phase: 'Succeeded' });
  expect(output).toEqual({ order, copy: order, doubled: [2, 4] });
  expect(world.router.calls[0].headers).toMatchObject({
    'x-fission-workflow-run': run.uid,
    'x-isomer-workflow-state': 'first',
    'x-isomer-trigger': expect.stringMatching(/^workflow\/flow-/),
  });
  expect(headersOf('x-fission-workflow-branch').toSorted()).toEqual(['0', '1', undefined]);
  const history = await world.history(run);
  expect(history[0]).toEqual({
    seq: 1,
    at: expect.any(String),
    type: 'RunStarted',
    spec: expect.any(Object),
    input: { order },
  });
  expect(history[4]).toMatchObject({ type: 'StepScheduled', state: 'double', branch: '0', region: 'each@4' });
  expect(await world.history(run, { after: history.length })).toEqual([]);
  expect(await replica.metrics()).toMatch(
    /fission_workflow_runs_total\{workflow="flow-\d+",phase="Succeeded",function_namespace="[^"]+"\} 1/,
  );
});

test('gives each visit to a state all of its attempts, under one key', async () => {
  world.router.functions.flaky = ({ headers, input }) =>
    headers['x-fission-workflow-attempt'] === '1' ? [500, 'oops'] : [200, input + 1];
  const spec = machine(
    {
      add: task('flaky', { next: 'more' }),
      more: { type: 'Choice', choices: [{ variable: '$', numericLessThan: 2, next: 'add' }], default: 'done' },
      done: { type: 'Succeed' },
    },
    { defaultRetry: { maxAttempts: 2 } },
  );
  await world.shows(await world.run(spec, 0), { phase: 'Succeeded', output: 2 });
  expect(headersOf('x-fission-workflow-attempt')).toEqual(['1', '2', '1', '2']);
  const [first, , second] = headersOf('idempotency-key');
  expect(headersOf('idempotency-key')).toEqual([first, first, second, second]);
  expect(first).not.toBe(second);
});

test.each([
  ['a 4xx', [429, 'slow down'], 'Fission.PermanentError', 1, 'answered 429: slow down'],
  ['a 5xx', [500, ''], 'Fission.FunctionError', 2, 'answered 500.'],
  ['a named error', [500, { errorType: 'Declined', cause: 'é'.repeat(900) }], 'Declined', 1, 'éé'],
  ['a named error that is cut short', [402, { errorType: 'Declined', cause: 'x'.repeat(9000) }], 'Declined', 1, 'xx'],
  [
    'a reply that is too large',
    [200, 'x'.repeat(4 * 1024 * 1024 + 1)],
    'Fission.FunctionError',
    2,
    'is over 4194304 bytes',
  ],
  [
    'a reply that is too deep',
    [200, '['.repeat(1e5) + ']'.repeat(1e5)],
    'Fission.PermanentError',
    1,
    'more than 100 deep',
  ],
])('fails on %s', async (_name, reply, errorType, calls, cause) => {
  world.router.functions.bad = () => reply;
  const run = await world.run(machine({ only: task('bad', { retry: { maxAttempts: 2 } }) }));
  const status = await world.shows(run, { phase: 'Failed', errorType, cause: expect.stringContaining(cause) });
  expect(Buffer.byteLength(status.cause)).toBeLessThanOrEqual(1024);
  expect(world.router.calls).toHaveLength(calls);
});

test('refers to a large output, which the history has', async () => {
  const output = 'x'.repeat(70_000);
  world.router.functions.large = () => [200, output];
  const run = await world.run(machine({ only: task('large') }));
  expect(await world.shows(run, { phase: 'Succeeded', outputRef: 'history/4' })).not.toHaveProperty('output');
  expect((await world.history(run))[3]).toMatchObject({ outputRef: 'history/4' });
  expect((await world.history(run, { io: true }))[3].output).toBe(output);
});

test('uses up no attempt while the platform refuses, and says why it waits', async () => {
  world.router.functions.later = () => [503, '', {}];
  const run = await world.run(machine({ only: task('later') }), 1);
  await world.shows(run, { phase: 'Running', activeStates: ['only'], ...heldUp('RouterUnavailable', 'Steps wait.') });
  world.router.functions.later = world.router.functions.echo;
  await world.shows(run, { phase: 'Succeeded', output: 1 });
  expect(new Set(headersOf('x-fission-workflow-attempt'))).toEqual(new Set(['1']));
});

test('fails for a function that stays missing, and resumes from that step with the definition it began with', async () => {
  const branches = [machine({ left: task('echo') }), machine({ right: task('absent') })];
  const run = await world.run(machine({ both: { type: 'Parallel', branches, end: true } }), 7);
  await world.shows(run, heldUp('FunctionNotFound', 'Steps wait until'));
  await world.shows(run, { phase: 'Failed', cause: expect.stringContaining('has no function') }, 1000);
  await world.client.delete(workflows, {
    namespace: 'shop',
    name: (await world.client.get(workflowRuns, run)).spec.workflowRef,
  });
  world.router.functions.absent = () => [200, 8];
  expect((await world.send('POST', runActionPath(run, 'resume'))).status).toBe(204);
  expect(await world.shows(run, { phase: 'Succeeded', output: [7, 8] })).not.toHaveProperty('errorType');
  expect(world.router.calls.filter(({ name }) => name === 'echo')).toHaveLength(1);
  expect(await world.send('POST', runActionPath(run, 'resume'))).toMatchObject({
    status: 409,
    body: { code: 'NOT_RESUMABLE' },
  });
});

test.each([
  ['a cancellation', {}, {}, cancel, { phase: 'Cancelled' }],
  ["the run's timeout", {}, { timeout: '1m' }, () => world.clock.advance(60_000), { phase: 'TimedOut' }],
  [
    "the Task's timeout",
    { timeout: '1m' },
    {},
    () => world.clock.advance(60_000),
    { phase: 'Failed', errorType: 'Fission.Timeout' },
  ],
])('aborts a call at %s', async (_name, ofTask, ofRun, act, expected) => {
  const run = await world.run(machine({ only: task('hang', ofTask) }, ofRun));
  await world.called(1, 0);
  await act(run);
  await world.shows(run, expected);
  await allAborted();
});

test('a failed run with a late request to cancel it is not resumed into that', async () => {
  world.router.functions.refuse = () => [400, ''];
  const run = await world.run(machine({ only: task('refuse') }));
  await world.shows(run, { phase: 'Failed' });
  await cancel(run);
  // The watch keeps its order, so the engine has heard of the cancellation by the end of a later run.
  await world.shows(await world.run(machine({ only: task('echo') })), { phase: 'Succeeded' });
  expect((await world.send('POST', runActionPath(run, 'resume'))).body.hint).toContain(RUN_ANNOTATIONS.cancel);
});

test('a failed branch aborts its siblings', async () => {
  world.router.functions.bad = () => world.called(2, 0).then(() => [400, { errorType: 'Declined' }]);
  const branches = [machine({ slow: task('hang') }), machine({ quick: task('bad') })];
  const caught = [{ errorType: 'Fission.All', next: 'done' }];
  const run = await world.run(
    machine({ both: { type: 'Parallel', branches, catch: caught, end: true }, done: { type: 'Succeed' } }),
  );
  const output = { errorType: 'Fission.BranchFailed', cause: { branch: 1, errorType: 'Declined' } };
  await world.shows(run, { phase: 'Succeeded', output });
  await world.until(() => expect(world.router.calls.find(({ name }) => name === 'hang').isAborted).toBe(true));
});

test('ends a loop that never would', async () => {
  const spec = machine({
    work: task('echo', { next: 'check' }),
    check: { type: 'Choice', choices: [{ variable: '$.done', isPresent: true, next: 'done' }], default: 'work' },
    done: { type: 'Succeed' },
  });
  const expected = { errorType: 'Isomer.LimitExceeded', cause: expect.stringContaining('60 events') };
  await world.shows(await world.run(spec), expected);
});

describe('a callback', () => {
  const approval = (more = {}) => machine({ ask: task('echo', { callback: { timeout: '1h' }, ...more }) });
  const post = (path, body?) => world.send('POST', path, body, null);

  test('is answered once, and only with its token', async () => {
    const run = await world.run(approval());
    const path = (await world.called(1))[0].headers['x-isomer-callback-path'];
    for (const wrong of [
      path.replace(/.$/, (last) => (last === '0' ? '1' : '0')),
      path.replace('_1_', '_2_'),
      '/isomer-callback/x',
    ])
      expect(await post(wrong, 1)).toMatchObject({ status: 404, body: { code: 'UNKNOWN_CALLBACK' } });
    expect((await post(path, 'x'.repeat(1024 * 1024 + 1))).status).toBe(413);
    expect([(await post(path, { ok: true })).status, (await post(path, { ok: true })).status]).toEqual([204, 204]);
    const refused = { status: 410, body: { message: expect.stringContaining('another answer') } };
    expect([await post(path, { ok: false }), await post(`${path}/fail`)]).toMatchObject([refused, refused]);
    await world.shows(run, { phase: 'Succeeded', output: { ok: true } });
    expect(JSON.stringify(await world.history(run))).not.toMatch(/secret|[\da-f]{40}/);
  });

  test('counts before the reply of its function, which may finish', async () => {
    const reply = Promise.withResolvers();
    world.router.functions.eager = ({ headers }) =>
      post(`${headers['x-isomer-callback-path']}/fail`, { errorType: 'Rejected' }).then(() => reply.promise);
    const run = await world.run(approval({ function: { name: 'eager' } }));
    await world.shows(run, { phase: 'Failed', errorType: 'Rejected' });
    expect(world.router.calls[0].isAborted).toBe(false);
    reply.resolve([200, '']);
  });

  test.each([
    ['', null],
    [{ errorType: '' }, null],
    [{ reason: 'no' }, { reason: 'no' }],
    ['no', 'no'],
  ])('fails at /fail with the body %j', async (body, cause) => {
    const run = await world.run(approval());
    const path = (await world.called(1))[0].headers['x-isomer-callback-path'];
    expect((await post(`${path}/fail`, body)).status).toBe(204);
    await world.shows(run, { phase: 'Failed', errorType: 'Fission.Failed' });
    expect((await world.history(run)).at(-1).cause).toEqual(cause);
  });

  test('does not count an answer that a resume took back', async () => {
    const run = await world.run(approval());
    const path = `${(await world.called(1))[0].headers['x-isomer-callback-path']}/fail`;
    await post(path, { errorType: 'Rejected' });
    await world.shows(run, { phase: 'Failed' });
    await world.send('POST', runActionPath(run, 'resume'));
    await world.until(async () => expect((await world.history(run)).at(-1).type).toBe('CallbackAwaited'));
    await world.clock.advance(3_600_000);
    await world.shows(run, { phase: 'Failed', errorType: 'Fission.Timeout' });
    expect((await post(path, { errorType: 'Rejected' })).status).toBe(410);
  });

  test('times out without a retry', async () => {
    const run = await world.run(approval({ retry: { maxAttempts: 3 } }));
    await world.until(async () => expect((await world.history(run)).at(-1).type).toBe('CallbackAwaited'));
    await world.clock.advance(3_600_000);
    await world.shows(run, { phase: 'Failed', errorType: 'Fission.Timeout' });
    const [call] = await world.called(1);
    expect((await post(call.headers['x-isomer-callback-path'])).status).toBe(410);
  });

  test('without a function is answered by naming its branch', async () => {
    const branches = [machine({ ask: { type: 'Task', callback: { timeout: '1h' }, end: true } })];
    const run = await world.run(machine({ all: { type: 'Map', itemsPath: '$', branches, end: true } }), [1, 2]);
    await world.shows(run, { phase: 'Running' });
    const answer = (body) => world.send('POST', runActionPath(run, 'answer'), body);
    expect((await answer({})).body).toMatchObject({
      code: 'AMBIGUOUS_STEP',
      hint: expect.stringContaining('ask in branch 1'),
    });
    expect((await answer({ state: 'other' })).body.code).toBe('NOT_WAITING');
    for (const unclear of ['nonsense', { branch: '1', errorType: '' }, { branch: '1', cause: 'no' }])
      expect((await answer(unclear)).status).toBe(400);
    await answer({ branch: '1', output: '' });
    await answer({ output: 'yes' });
    await world.shows(run, { phase: 'Succeeded', output: ['yes', ''] });
  });
});
