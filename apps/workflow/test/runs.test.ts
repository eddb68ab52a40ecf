import { namespaces, workflowRuns, workflows } from '@isomer/api';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { historyPath, RUN_ANNOTATIONS, startRunPath } from '@isomer/protocol/workflow-api';
import { jest } from '@jest/globals';
import { createWorld, heldUp, machine, task } from './support.ts';

let world;
beforeEach(async () => {
  world = await createWorld();
});
afterEach(() => world.close());

const echo = machine({ only: task('echo') });
const waiting = machine({ nap: { type: 'Wait', duration: '1h', next: 'after' }, after: task('echo') });
const streams = async () => (await world.store.log.streams()).map(({ stream }) => stream);
const names = async () => (await world.client.list(workflowRuns)).map(({ metadata }) => metadata.name);

test('starts one run for each idempotency key, and refuses what it cannot run', async () => {
  await world.replica({ WORKFLOW_MAX_UNFINISHED_RUNS: '1' });
  await world.define('nap', waiting);
  await world.define('stuck', machine({ a: task('echo'), unreachable: task('echo') }));
  const post = (workflow, body, key = '') =>
    world.send('POST', startRunPath('shop', workflow), body, { 'idempotency-key': key, 'x-isomer-trigger': 'http/in' });
  expect((await post('none')).body.code).toBe('WORKFLOW_NOT_FOUND');
  expect((await post('stuck')).body).toMatchObject({
    code: 'WORKFLOW_INVALID',
    message: expect.stringContaining('unreachable'),
  });
  expect((await post('nap', 'x'.repeat(300_000))).body.code).toBe('INPUT_TOO_LARGE');
  expect((await world.send('POST', startRunPath('shop', 'nap'), 1, null)).status).toBe(401);

  const first = await post('nap', 'plain text', 'k');
  expect(first).toMatchObject({ status: 202, body: { isRepeat: false } });
  const run = { namespace: 'shop', ...first.body };
  await world.shows(run, { phase: 'Running' });
  expect((await post('nap', 'other', 'k')).body).toEqual({ ...first.body, isRepeat: true });
  expect(await world.client.get(workflowRuns, run)).toMatchObject({
    metadata: { annotations: { [RUN_ANNOTATIONS.startedBy]: 'http/in' } },
    spec: { input: 'plain text' },
  });
  expect(await post('nap', 1, 'another')).toMatchObject({ status: 429, body: { code: 'TOO_MANY_RUNS' } });
  await world.shows(await world.start('nap'), { phase: 'Failed', errorType: 'Isomer.LimitExceeded' });
  const { status } = await world.client.get(workflows, { namespace: 'shop', name: 'stuck' });
  expect(status.conditions).toMatchObject([{ type: 'Validated', status: 'False', reason: 'GraphInvalid' }]);
});

test("shows a history for a signature or a user's token, and the right uid", async () => {
  const { url } = await world.replica();
  const run = await world.run(echo);
  await world.shows(run, { phase: 'Succeeded' });
  const withToken = async (token) =>
    (await fetch(url + historyPath(run), { headers: { [USER_TOKEN_HEADER]: token } })).status;
  expect([await withToken(world.token), await withToken('wrong'), await withToken('')]).toEqual([200, 401, 401]);
  expect((await world.send('GET', historyPath({ ...run, uid: 'other' }))).status).toBe(404);
  expect((await world.send('GET', `/history/shop/${run.name}`)).status).toBe(400);
});

test('a run waits ten minutes for its Workflow', async () => {
  await world.replica();
  const [early, lost] = [await world.start('late', 1), await world.start('never')];
  await world.shows(early, { phase: 'Pending', ...heldUp('WorkflowNotFound') });
  await world.define('late', echo);
  await world.shows(early, { phase: 'Succeeded', output: 1 });
  await world.shows(lost, { phase: 'Failed', cause: expect.stringContaining('has no Workflow') }, 30_000);
});

test('a waiting run is not read until its time, which outlasts a restart', async () => {
  const first = await world.replica();
  const run = await world.run(waiting, 1);
  await world.shows(run, { phase: 'Running', activeStates: ['nap'] });
  const read = jest.spyOn(world.store.log, 'read');
  await world.clock.advance(30 * 60_000);
  expect(read).not.toHaveBeenCalled();
  await first.stop();
  await world.replica();
  await world.clock.advance(30 * 60_000);
  await world.shows(run, { phase: 'Succeeded', output: 1 });
});

test('two replicas share the runs and call each step once, also while one drains', async () => {
  const shared = { WORKFLOW_LEASE_SECONDS: '8', WORKFLOW_DRAIN_SECONDS: '600' };
  const [leaving, staying] = [await world.replica(shared), await world.replica(shared)];
  await world.clock.advance(4000);
  const gate = Promise.withResolvers();
  world.router.functions.slow = ({ input }) => gate.promise.then(() => [200, input]);
  await world.define('two', machine({ first: task('slow', { next: 'second' }), second: task('echo') }));
  const runs = await Promise.all(Array.from({ length: 30 }, (_, index) => world.start('two', index)));
  await world.called(30);
  const stopping = leaving.stop();
  await world.until(async () => expect(await staying.metrics()).toContain('fission_workflow_active_runs 30'));
  gate.resolve();
  await stopping;
  for (const [output, run] of runs.entries()) await world.shows(run, { phase: 'Succeeded', output });
  expect(world.router.calls).toHaveLength(60);
  expect(await leaving.metrics()).toContain('fission_workflow_step_duration_seconds_count{state="first"');
});

test('deleting a run aborts its call and removes its log, and until then its status keeps its versions', async () => {
  await world.replica();
  world.router.functions['hang:hang-v1'] = world.router.functions.hang;
  const run = await world.run(machine({ only: task('hang', { function: { name: 'hang', version: 'hang-v1' } }) }));
  await world.shows(run, { versions: ['hang-v1'] });
  const [call] = await world.called(1);
  await world.client.delete(workflowRuns, run);
  await world.until(async () => expect([await names(), await streams(), call.isAborted]).toEqual([[], [], true]));
});

test('deletes finished runs past their retention', async () => {
  await world.replica();
  await world.define('kept', { ...echo, historyRetention: { maxCount: 1, maxAge: '1h' } });
  await world.shows(await world.start('kept'), { phase: 'Succeeded' });
  await world.clock.advance(2000);
  const newer = await world.start('kept');
  await world.until(async () => expect(await names()).toEqual([newer.name]), 2000);
  await world.until(async () => expect([await names(), await streams()]).toEqual([[], []]), 120_000);
});

test('refuses new runs in a namespace with too much history, until old ones are deleted', async () => {
  await world.replica({ WORKFLOW_MAX_NAMESPACE_BYTES: '10000' });
  await world.define('echo', echo);
  await world.shows(await world.start('echo', 'x'.repeat(4000)), { phase: 'Succeeded' }, 1);
  const post = async () => (await world.send('POST', startRunPath('shop', 'echo'))).status;
  expect(await post()).toBe(429);
  await world.until(async () => expect(await post()).toBe(202), 5000);
});

test("a log that has lost its run counts against the namespace, and goes once it is in others' way", async () => {
  await world.replica({ WORKFLOW_MAX_NAMESPACE_BYTES: '10000' });
  await world.define('nap', waiting);
  const run = await world.start('nap', 'x'.repeat(10_000));
  await world.shows(run, { phase: 'Running' });
  const [log] = await streams();
  await world.client.patch(workflowRuns, run, { metadata: { annotations: { [RUN_ANNOTATIONS.firstUid]: 'a1' } } });
  await world.client.delete(workflowRuns, run);
  await world.until(async () => expect(await names()).toEqual([]));
  const sweeps = jest.spyOn(world.store.log, 'streams');
  await world.until(() => expect(sweeps.mock.calls.length).toBeGreaterThan(2), 30_000);
  const post = async () => (await world.send('POST', startRunPath('shop', 'nap'))).status;
  expect(await post()).toBe(429);
  await world.until(async () => expect(await post()).toBe(202), 600_000);
  expect(await streams()).not.toContain(log);
});

test('warns of a retention that the namespace has no room for', async () => {
  await world.replica({ WORKFLOW_MAX_FINISHED_RUNS: '5' });
  const { metadata } = await world.define('kept', { ...echo, historyRetention: { maxCount: 6 } });
  await world.until(async () =>
    expect((await world.client.get(workflows, metadata)).status.conditions).toMatchObject([
      { status: 'True', message: expect.stringContaining('is over the 5 finished runs') },
    ]),
  );
});

test("one namespace's backlog does not hold up another's run", async () => {
  await world.define('echo', echo);
  await Promise.all(Array.from({ length: 70 }, () => world.start('echo')));
  const [gate, read] = [Promise.withResolvers(), world.store.log.read.bind(world.store.log)];
  jest.spyOn(world.store.log, 'read').mockImplementation(async (stream, options) => {
    if (stream.startsWith('workflow/shop/')) await gate.promise;
    return read(stream, options);
  });
  await world.client.create(namespaces, { metadata: { name: 'quiet' } });
  await world.client.create(workflows, { metadata: { name: 'echo', namespace: 'quiet' }, spec: echo });
  await world.replica();
  await world.shows(await world.start('echo', 1, { namespace: 'quiet' }), { phase: 'Succeeded' }).finally(gate.resolve);
});

test('runs with large documents make fewer calls at once, also when they are taken over', async () => {
  const limits = { WORKFLOW_MAX_CALLS: '8' };
  const first = await world.replica(limits);
  world.router.functions.grow = () => [200, 'x'.repeat(300_000)];
  await world.define(
    'big',
    machine({ grow: task('grow', { next: 'hold' }), hold: { ...waiting.states.nap }, after: task('hang') }),
  );
  const runs = await Promise.all([1, 2, 3].map(() => world.start('big')));
  for (const run of runs) await world.shows(run, { activeStates: ['hold'] });
  await first.stop();
  world.router.calls.splice(0);
  await world.clock.advance(3_600_000);
  await world.replica(limits);
  for (const run of runs) await world.shows(run, { activeStates: ['after'] });
  await world.called(2);
  await world.shows(await world.run(machine({ nap: { type: 'Wait', duration: '5s', end: true } })), {
    phase: 'Succeeded',
  });
  expect(world.router.calls).toHaveLength(2);
});

describe('after a restore', () => {
  async function restore(status, firstUid = 'a1', name = 'restored') {
    const run = await world.start('flow', 1, { name, annotations: { [RUN_ANNOTATIONS.firstUid]: firstUid } });
    await world.clock.advance(5000);
    await world.client.patchStatus(workflowRuns, run, { status });
    return run;
  }

  test('a run without its log does not run again', async () => {
    await world.replica();
    await world.define('flow', echo);
    const ended = await restore({ phase: 'Succeeded', output: 5 }, 'a1', 'ended');
    await world.shows(await restore({ phase: 'Running' }), {
      phase: 'Failed',
      cause: expect.stringContaining('not in the state store'),
    });
    await world.clock.advance(120_000);
    await world.shows(ended, { phase: 'Succeeded', output: 5 });
    expect([world.router.calls, await streams()]).toEqual([[], ['workflow/shop/restored/a1']]);
  });

  test.each([
    ['goes on from its log', { phase: 'Running' }, 1],
    [
      'stays ended though its log is older',
      { phase: 'Cancelled', recentEvents: [{ seq: 3, type: 'RunCancelled', at: '2026-01-01T00:00:00Z' }] },
      0,
    ],
  ])('a run %s', async (_name, status, calls) => {
    const first = await world.replica();
    await world.define('flow', waiting);
    const original = await world.start('flow', 1, { name: 'restored' });
    await world.shows(original, { phase: 'Running' });
    await first.stop();
    await world.client.patch(workflowRuns, original, { metadata: { finalizers: null } });
    await world.client.delete(workflowRuns, original);
    const run = await restore(status, original.uid);
    await world.clock.advance(3_600_000);
    await world.replica();
    // A later run has ended by the time that the restored one would have been called.
    await world.shows(await world.run(machine({ nap: { type: 'Wait', duration: '5s', end: true } })), {
      phase: 'Succeeded',
    });
    await world.shows(run, { phase: calls ? 'Succeeded' : 'Cancelled' });
    expect(world.router.calls.map(({ headers }) => headers['x-fission-workflow-run'])).toEqual(
      Array(calls).fill(original.uid),
    );
  });
});

test('says so when a log cannot be read', async () => {
  await world.replica();
  const run = await world.run(waiting);
  await world.shows(run, { phase: 'Running' });
  await world.store.log.append((await streams())[0], [{ type: 'StepSucceeded', payload: Buffer.from('{') }]);
  await world.shows(run, { phase: 'Running', ...heldUp('EngineError') });
  expect((await world.send('GET', historyPath(run))).body.code).toBe('HISTORY_CORRUPT');
});
