// examples/order, as its README has it.
import { fileURLToPath } from 'node:url';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { replying, User } from './cli-support.ts';

const SPECS = fileURLToPath(new URL('../../examples/order/specs', import.meta.url));
const user = new User();
let router: string;
beforeAll(async () => {
  router = (await user.up()).url;
  await user.ok(['spec', 'apply', '--wait', '--specdir', SPECS]);
}, 90_000);
afterAll(() => user.leave());

const order = (item: string, country = 'CH') => JSON.stringify({ item, quantity: 1, country });
const runIn = (text: string) => /workflow run '(.+)' started/.exec(text)?.[1];

test('a small order, sent twice to the route, is shipped by one run', async () => {
  const post = () =>
    fetch(`${router}/orders`, { method: 'POST', headers: { 'idempotency-key': 'a' }, body: order('tea') });
  expect([(await post()).status, (await post()).status]).toEqual([202, 202]);
  const runs = await user.json('wf runs list --workflow order');
  expect(runs).toHaveLength(1);
  const result = JSON.parse(await user.ok(`wf runs watch ${runs[0].metadata.name}`));
  expect(result).toMatchObject({ payment: { cents: 250 }, shipment: { from: 'north', to: 'CH' } });
});

test('a large order waits for its approval', async () => {
  const { output, ended } = user.start(`wf run order --follow --input ${order('samovar')}`);
  await eventually(() => expect(output.stderr).toContain('approve: waits for an answer'), 30_000);
  const run = runIn(output.stderr);
  expect(await user.ok(['completion', 'words', '--', 'wf', 'runs', 'answer', 'order-'])).toContain(run);
  expect(await user.ok(`wf runs describe ${run}`)).toMatch(/check\[1\].stock +done.*\napprove +waiting/s);
  await user.ok(`wf runs answer ${run} --result {"approved":true}`);
  expect((await ended).code).toBe(0);
  expect(JSON.parse(output.stdout)).toMatchObject({ approval: { approved: true }, payment: { cents: 90_000 } });
});

test('an order that cannot be shipped is refunded', async () => {
  const { code, stderr } = await user.run(`wf run order --follow --input ${order('tea', 'AQ')}`);
  expect([code, stderr]).toEqual([2, expect.stringContaining('ship: failed with NoCarrier')]);
  const events = await user.json(`wf runs history ${runIn(stderr)} --io`);
  const { output } = events.find(({ type, state }) => type === 'StepSucceeded' && state === 'refund');
  expect(output.refund).toEqual({ payment: expect.stringMatching(/.+/), cents: 250 });
  expect(output.refund.payment).toBe(output.payment.id);
  expect(await user.ok(`wf runs graph ${runIn(stderr)}`)).toContain('["ship<br>order-ship"]:::failed');
});

test('a waiting order is cancelled, and deleted', async () => {
  const run = runIn(await user.ok(`wf run order --input ${order('samovar')}`));
  await user.ok(`wf runs cancel ${run}`);
  expect(await user.run(`wf runs watch ${run}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Cancelled'),
  });
  await user.ok(`wf runs delete ${run}`);
  await eventually(async () => expect(await user.ok('wf runs list')).not.toContain(run));
});

test('a failed run is resumed once its function is mended', async () => {
  user.write({
    'step.js': 'module.exports = async () => ({ status: 400 });',
    'one.yaml': 'startAt: a\nstates:\n  a: {type: Task, function: {name: step}, end: true}\n',
  });
  expect((await user.run('wf create one -f one.yaml')).stderr).toMatch(/one.yaml:3:\d+: warning: .*Function "step"/);
  await user.ok('deploy step.js');
  const { code, stderr } = await user.run('wf run one --follow');
  expect([code, stderr]).toEqual([2, expect.stringContaining('The function answered 400.')]);
  user.write({ 'step.js': replying('[1]') });
  await user.ok('deploy step.js');
  expect(JSON.parse(await user.ok(`wf runs resume ${runIn(stderr)} --follow`))).toEqual([1]);
});
