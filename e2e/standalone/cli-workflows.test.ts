// examples/order, as its README has it. Each CLI process costs half a second, so runs start at the route and serve several ends.
import { fileURLToPath } from 'node:url';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { User } from './cli-support.ts';

const SPECS = fileURLToPath(new URL('../../examples/order/specs', import.meta.url));
const user = new User({ resident: true });
let router: string;
beforeAll(async () => {
  router = (await user.up()).url;
  await user.ok(['spec', 'apply', '--wait', '--specdir', SPECS]);
}, 90_000);
afterAll(() => user.leave());

const order = (item: string, country = 'CH') => JSON.stringify({ item, quantity: 1, country });
const runIn = (text: string) => /workflow run '(.+)' started/.exec(text)?.[1];

async function post(key: string, body: string) {
  const response = await fetch(`${router}/orders`, { method: 'POST', headers: { 'idempotency-key': key }, body });
  expect(response.status).toBe(202);
  return (await response.json()).name;
}

async function answerOnceAsked(follower: string, run: string, answer: string) {
  const { output, ended } = user.start(follower);
  await eventually(() => expect(output.stderr).toMatch(/waits for an answer\nTo answer it yourself/), 30_000);
  await user.ok(`wf runs answer ${run} ${answer}`);
  return ended;
}

test('a large order that is sent twice is one run, which is refused, resumed, approved and shipped', async () => {
  const run = await post('a', order('samovar'));
  expect(await post('a', order('samovar'))).toBe(run);
  const refused = await answerOnceAsked(`wf runs watch ${run}`, run, '--error No\x1b[2J');
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('in state "approve": No\\x1b[2J') });
  const { code, stdout } = await answerOnceAsked(`wf runs resume ${run} --follow`, run, '--result {"approved":true}');
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ payment: { cents: 90_000 }, shipment: { to: 'CH' } });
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

test('an order is cancelled', async () => {
  const run = await post('b', order('samovar'));
  await user.ok(`wf runs cancel ${run}`);
  await eventually(async () => expect(await user.ok(`wf runs describe ${run}`)).toMatch(/^Phase: +Cancelled$/m));
});

test('a workflow may be created before its function', async () => {
  const input = 'startAt: a\nstates:\n  a: {type: Task, function: {name: step}, end: true}\n';
  expect(await user.run('wf create one -f -', { input })).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/stdin:3:\d+: warning: .*Function "step"/),
  });
});
