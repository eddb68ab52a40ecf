import { httpTriggers, workflowRuns } from '@isomer/api';
import { beforeAll, expect } from '@jest/globals';
import { running } from '../support/code.ts';
import { closedGate } from '../support/gate.ts';
import { eventually } from '../support/patience.ts';
import { addRun, addWorkflow, prefixOf, updateCode } from '../support/resources.ts';
import { scenario, useStage } from '../support/stage.ts';
import { call } from '../support/traffic.ts';

const t = useStage('workflows', { poolsize: 1 });

/** Logs the call, and answers with its edition once the order's gate, if it has one, has opened. */
const stepCode = (edition) =>
  running(`
    const { headers, body } = ctx.request;
    const [state, key, path] = ['x-isomer-workflow-state', 'idempotency-key', 'x-isomer-callback-path'].map((name) => headers[name]);
    console.log(JSON.stringify({ order: body.order, state, key, path }));
    if (body.gate) await fetch(body.gate);
    return '${edition}'`);

let step;
beforeAll(async () => {
  step = await t.deploy('step', stepCode('stable'), { requestsPerPod: 10 });
  await t.cli('fn', 'publish', 'step');
  await t.cli('alias', 'create', 'prod', '--function', 'step', '--version', '1');
  await updateCode(t.client, 'step', stepCode('live'));
  const states = {
    price: { type: 'Task', function: { name: 'step', alias: 'prod' }, resultPath: '$.price', next: 'approve' },
    approve: { type: 'Task', function: { name: 'step' }, callback: { timeout: '1h' }, resultPath: '$.by', end: true },
  };
  await addWorkflow(t.client, 'order', { startAt: 'price', states });
});

const post = (path, body, headers) =>
  call(t.target.routers.at(-1) + path, { method: 'POST', body: JSON.stringify(body), headers });
const runBecomes = (name, status) =>
  eventually(async () => expect((await t.client.get(workflowRuns, t.ref(name))).status).toMatchObject(status));
const callsBecome = (order, states) =>
  eventually(async () => {
    const lines = (await step.logs()).filter(({ text }) => text.startsWith(`{"order":"${order}"`));
    const calls = lines.map(({ text }) => JSON.parse(text));
    expect(calls.map(({ state }) => state).sort()).toEqual(states.toSorted());
    return calls.filter(({ state }) => state === 'approve');
  });

scenario('a route starts one run, whose step goes by an alias, and a callback through the router ends it', async () => {
  const path = prefixOf(t.client, 'orders');
  const spec = { relativeurl: path, methods: ['POST'], functionref: { type: 'workflow', name: 'order' } };
  await t.client.create(httpTriggers, { metadata: t.ref('orders'), spec });
  const start = async () => {
    const reply = await post(path, { order: 'routed' }, { 'Idempotency-Key': 'once' });
    expect(reply).toMatchObject({ status: 202 });
    return JSON.parse(reply.text).name;
  };
  const name = await eventually(start);
  expect(await start()).toBe(name);
  const [approval] = await callsBecome('routed', ['price', 'approve']);
  expect(await post(approval.path, 'ada')).toMatchObject({ status: 204 });
  await runBecomes(name, { phase: 'Succeeded', output: { order: 'routed', price: 'stable', by: 'ada' } });
});

scenario('a failed run is resumed at the step that failed, under the same key', async () => {
  await addRun(t.client, 'refused', 'order', { order: 'refused' });
  const [first] = await callsBecome('refused', ['price', 'approve']);
  expect(await post(`${first.path}/fail`, { errorType: 'Refused' })).toMatchObject({ status: 204 });
  await runBecomes('refused', { phase: 'Failed', errorType: 'Refused' });
  expect(await t.cli('workflow', 'runs', 'resume', '--name', 'refused')).toContain('resumed');
  const [, second] = await callsBecome('refused', ['price', 'approve', 'approve']);
  expect(second.key).toBe(first.key);
  expect(await post(second.path, 'bob')).toMatchObject({ status: 204 });
  await runBecomes('refused', { phase: 'Succeeded', output: { price: 'stable', by: 'bob' } });
});

scenario('a run is cancelled without waiting for its call, and can then be deleted', async () => {
  await using gate = await closedGate(t.target.testHost);
  await addRun(t.client, 'held', 'order', { order: 'held', gate: gate.url });
  await eventually(() => expect(gate.arrivals).toBe(1));
  await t.client.patch(workflowRuns, t.ref('held'), {
    metadata: { annotations: { 'fission.io/cancel-requested': 'true' } },
  });
  await runBecomes('held', { phase: 'Cancelled' });
  await t.client.delete(workflowRuns, t.ref('held'));
  await eventually(async () => expect(await t.client.get(workflowRuns, t.ref('held'))).toBeUndefined());
});
