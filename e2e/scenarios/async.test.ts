import { createHmac, randomBytes } from 'node:crypto';
import { expect } from '@jest/globals';
import { running } from '../support/code.ts';
import { closedGate } from '../support/gate.ts';
import { eventually } from '../support/patience.ts';
import { scenario, useStage } from '../support/stage.ts';

const t = useStage('async', { poolsize: 1 });

async function enqueue(fn, rest = '', { headers, body } = {}) {
  const reply = await fn.call(rest, {
    method: 'POST',
    body,
    headers: { 'X-Fission-Invoke-Mode': 'async', ...headers },
  });
  expect(reply.status).toBe(202);
  return JSON.parse(reply.text).invocationId;
}

const statusBecomes = (id, expected) =>
  eventually(async () => {
    const status = await t.cliJson('fn', 'result', id);
    expect(status).toMatchObject(expected);
    return status;
  });

scenario("a webhook's signature still verifies, at 6 MiB, and a failure is retried", async () => {
  const code = running(`
    const { headers, rawBody, path } = ctx.request;
    if (headers['x-fission-invocation-attempt'] === '1') throw new Error('not yet');
    const expected = require('node:crypto').createHmac('sha256', 'key').update(rawBody).digest('hex');
    return [expected === headers['hub-signature'], headers.authorization, path, query.q].join()`);
  const fn = await t.deploy('webhook', code, { invocation: { retry: { backoffBase: '10ms' } } });
  const body = randomBytes(6 * 1024 * 1024);
  const headers = { 'Hub-Signature': createHmac('sha256', 'key').update(body).digest('hex'), Authorization: 'Basic x' };
  const id = await enqueue(fn, '/push?q=1', { body, headers });
  await statusBecomes(id, { status: 'succeeded', attempts: 2, response: { body: btoa('true,Basic x,/push,1') } });
});

scenario(
  'a job whose instance is killed runs again under its id, and its destination is told once it is done',
  async () => {
    const code = running(`
    const id = ctx.request.headers['x-fission-invocation-id'];
    if (!query.gate) return console.log('told of', ctx.request.body.requestContext.invocationId);
    await fetch(query.gate);
    return id`);
    const fn = await t.deploy('job', code, { invocation: { onSuccess: { function: { type: 'name', name: 'job' } } } });
    await using gate = await closedGate(t.target.testHost);
    const id = await enqueue(fn, `?${new URLSearchParams({ gate: gate.url })}`);
    await eventually(() => expect(gate.arrivals).toBe(1));
    await statusBecomes(id, { status: 'running' });
    await t.target.kill((await fn.instanceIds())[0]);
    await eventually(() => expect(gate.arrivals).toBe(2));
    gate.open();
    await statusBecomes(id, { status: 'succeeded', attempts: 2, response: { body: btoa(id) } });
    await eventually(async () => expect((await fn.logs()).map(({ text }) => text)).toContain(`told of ${id}`));
  },
);
