import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { open } from '../../apps/mq-trigger/src/brokers/rabbitmq/index.ts';
import { brokerConformance } from './brokers/conformance.ts';
import { brokerFaults } from './brokers/faults.ts';
import { createTrigger, messagesOf } from './brokers/harness.ts';
import { called, isWell, NEVER, queueCases, shows, soon } from './brokers/queue-cases.ts';
import { MAX_MESSAGE_BYTES, RABBITMQ_CAN, startRabbitmq } from './rabbitmq.ts';

let rabbit;
beforeAll(async () => {
  rabbit = await startRabbitmq();
}, 300_000);
afterAll(() => rabbit?.[Symbol.asyncDispose]());

const fixture = () => rabbit;
const quorum = () => ({ ...rabbit, topic: () => rabbit.topic({ queueType: 'quorum' }) });
const create = (options?) => createTrigger(rabbit, open, options);
const declare = (queue, options = {}) => rabbit.channel().assertQueue(queue, { durable: true, ...options });

test.concurrent("the server's consumer_timeout does end an ordinary consumer", async () => {
  const [{ topic }, channel] = [await rabbit.topic(), await rabbit.expendableChannel()];
  await rabbit.produce(topic, messagesOf(['a']));
  const ended = new Promise((resolve) => channel.on('error', resolve));
  await channel.consume(topic, () => {});
  expect(await ended).toMatchObject({ code: 406 });
});

test.concurrent('a reply that no queue takes waits for one, and is then persistent', async () => {
  await using trigger = await create({ outputs: true, answer: () => [200, 'reply', { 'content-type': 'text/csv' }] });
  await rabbit.channel().deleteQueue(trigger.respTopic);
  await trigger.produce(messagesOf(['a']));
  const replica = trigger.replica();
  await shows(replica, 'TopicNotFound', trigger.respTopic);
  await declare(trigger.respTopic);
  await isWell(replica);
  const replies = (await rabbit.read(trigger.respTopic)).map(({ properties }) => properties);
  expect([trigger.texts(), replies]).toMatchObject([['a'], [{ deliveryMode: 2, contentType: 'text/csv' }]]);
});

test.concurrent('settling one message settles no other that is in hand', async () => {
  await using trigger = await createTrigger(quorum(), open, { answer: ({ text }) => (text === 'a' ? NEVER : 204) });
  await trigger.produce(messagesOf(['a', 'b', 'c', 'd']));
  const first = trigger.replica({ settings: { ...trigger.metadata, concurrent: '2' } });
  await soon(() => expect(first.subscription.settled).toBe(3));
  await first.stop(0);
  await soon(async () => expect((await rabbit.read(trigger.topic)).map(({ payload }) => `${payload}`)).toEqual(['a']));
});

test.concurrent('a queue that is deleted under the consumer is named, and read again once it is back', async () => {
  await using trigger = await create();
  const replica = trigger.replica();
  await isWell(replica);
  await rabbit.channel().deleteQueue(trigger.topic);
  await shows(replica, 'TopicNotFound', trigger.topic);
  await declare(trigger.topic);
  await trigger.produce(messagesOf(['a']));
  await called(trigger, ['a']);
});

test.concurrent('headers of every type and the properties reach the function and the error queue', async () => {
  await using trigger = await create({ outputs: true, answer: () => 500 });
  const headers = { count: 3, tags: ['x', 'y'], nested: { ok: true }, raw: Buffer.of(0xff, 0), CC: ['nowhere'] };
  rabbit.channel().sendToQueue(trigger.topic, Buffer.from('a'), { headers, correlationId: 'c7', contentType: 'a/b' });
  trigger.replica();
  await called(trigger, ['a']);
  const seen = { count: '3', tags: 'x, y', nested: '{"ok":true}', 'amqp-correlation-id': 'c7' };
  expect(trigger.calls[0].headers).toMatchObject(seen);
  const { properties } = await soon(async () => ({
    properties: (await rabbit.read(trigger.errorTopic))[0].properties,
  }));
  expect(properties).toMatchObject({ correlationId: 'c7', contentType: 'a/b' });
  expect(properties.headers).toMatchObject({ tags: ['x', 'y'], raw: Buffer.of(0xff, 0), 'Original-CC': 'nowhere' });
});

test.concurrent('each of several publishes at once gets its own outcome', async () => {
  await using trigger = await create();
  const { broker } = trigger.replica();
  const full = `${trigger.topic}.full`;
  await declare(full, { arguments: { 'x-max-length': 0, 'x-overflow': 'reject-publish' } });
  const publish = (queue, size, headers?) => broker.publish('shop', queue, { payload: Buffer.alloc(size), headers });
  const outcomes = await Promise.all([
    publish(trigger.respTopic, MAX_MESSAGE_BYTES + 1),
    publish(trigger.respTopic, 1, [['long', Buffer.alloc(70_000, 'x')]]),
    publish('nowhere', 1),
    publish(full, 1),
    publish(trigger.respTopic, 1),
  ]);
  const reasons = ['MessageTooLarge', 'MessageTooLarge', 'TopicNotFound', 'TopicFull', 'published'];
  expect(outcomes.map((outcome) => outcome.reason ?? outcome)).toEqual(reasons);
  expect(await Promise.all(reasons.map(() => publish(trigger.respTopic, 1)))).toEqual(reasons.map(() => 'published'));
});

test.concurrent('a user who may only read its queue is served, and told what else is refused', async () => {
  await using trigger = await create();
  const as = (keys, edit?) => trigger.replica({ settings: { host: rabbit.readerUrl, ...keys }, edit });
  await trigger.produce(messagesOf(['a']));
  await shows(as({ vhostName: 'other' }), 'NotAuthorized', '"other"');
  await shows(as({}, { topic: trigger.respTopic }), 'NotAuthorized', trigger.respTopic);
  const { broker } = as({});
  await called(trigger, ['a']);
  expect(await broker.publish('shop', trigger.respTopic, messagesOf(['b'])[0])).toMatchObject({
    reason: 'NotAuthorized',
  });
});

test.concurrent('forgetting a trigger removes our queue, and leaves theirs with its messages', async () => {
  await using trigger = await create({ answer: () => NEVER });
  const check = async (queue) => (await rabbit.expendableChannel()).checkQueue(queue);
  await trigger.produce(messagesOf(['a', 'b']));
  const replica = trigger.replica();
  await called(trigger, ['a']);
  const ours = `isomer-${trigger.binding.uid}`;
  expect(await check(ours)).toMatchObject({ consumerCount: 1 });
  await replica.subscription.stop(0);
  await replica.broker.forget(trigger.binding);
  await expect(check(ours)).rejects.toMatchObject({ code: 404 });
  await soon(async () => expect(await check(trigger.topic)).toMatchObject({ messageCount: 2 }));
});

queueCases({ open, fixture, name: 'classic' });
queueCases({ open, fixture: quorum, name: 'quorum' });
brokerConformance({ open, fixture, can: RABBITMQ_CAN });
brokerFaults({ open, fixture });
