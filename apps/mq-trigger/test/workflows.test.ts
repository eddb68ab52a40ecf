import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { startHeaders } from '../src/delivery/headers.ts';
import { createWorld } from './support.ts';

const functionref = { type: 'workflow', name: 'order' };
const STARTED = [202, '{"name":"order-1"}', {}];
const refused = (status, reason) => [
  status,
  JSON.stringify({ reason, message: 'Why.' }),
  { 'x-fission-component': 'router' },
];
let world;
beforeEach(async () => {
  world = await createWorld();
  await world.replica();
});
afterEach(() => world.close());

test("a message waits out the platform's troubles under one key, with no retries to spend", async () => {
  await world.trigger({ functionref, respTopic: 'runs' });
  await world.shows({ reason: 'Subscribed' });
  world.router.answer = () => [503, '', {}];
  await world.publish(['a', 'a']);
  for (const [answer, reason] of [
    [refused(501, 'workflows_disabled'), 'WorkflowsDisabled'],
    [refused(503, 'workflows_unavailable'), 'WorkflowUnavailable'],
    [refused(404, 'workflow_not_found'), 'WorkflowNotFound'],
    [refused(409, 'workflow_invalid'), 'WorkflowInvalid'],
    [refused(429, 'too_many_runs'), 'TooManyRuns'],
    [refused(403, 'tenant_suspended'), 'TenantSuspended'],
    [[404, '404 page not found', {}], 'RouterUnavailable'],
  ]) {
    world.router.answer = () => answer;
    await world.shows({ status: 'False', reason });
  }
  world.router.answer = () => STARTED;
  await world.until(async () => expect(await world.held('runs')).toEqual([STARTED[1], STARTED[1]]));
  const keys = world.router.calls.map(({ headers }) => headers['idempotency-key']);
  expect([new Set(keys.slice(0, -1)).size, new Set(keys).size]).toEqual([1, 2]);
  expect(world.router.calls[0]).toMatchObject({ url: '/isomer-workflow/shop/order', text: 'a' });
  expect(await world.deadLetters()).toEqual([]);
});

test('an input that is too large is a dead letter at once', async () => {
  await world.trigger({ functionref, maxRetries: 3 });
  await world.shows({ reason: 'Subscribed' });
  world.router.answer = ({ text }) => (text === 'large' ? refused(413, 'input_too_large') : STARTED);
  await world.publish(['large', 'small']);
  await world.until(async () => expect(await world.deadLetters()).toMatchObject([{ reason: 'input too large' }]));
  await world.called(['large', 'small']);
});

test("a message's key tells it from one at the same place in a topic that was made anew", () => {
  const binding = { uid: 'u', topic: 'orders' };
  const message = { partition: '0', offset: '1', publishedAt: 5, payload: Buffer.from('a') };
  const changes = [{}, { partition: '1' }, { offset: '2' }, { publishedAt: 6 }, { payload: Buffer.from('b') }];
  expect(new Set(changes.map((change) => startHeaders(binding, { ...message, ...change })[1])).size).toBe(5);
  const claiming = { ...message, headers: [['Idempotency-Key', Buffer.from('mine')]] };
  expect(startHeaders(binding, claiming)).toEqual(startHeaders(binding, message));
});
