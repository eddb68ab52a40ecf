import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { open } from '../../apps/mq-trigger/src/brokers/nats/index.ts';
import { brokerConformance } from './brokers/conformance.ts';
import { brokerFaults } from './brokers/faults.ts';
import { createTrigger, messagesOf, numbered } from './brokers/harness.ts';
import { called, isWell, NEVER, queueCases, shows, soon } from './brokers/queue-cases.ts';
import { NATS_CAN, startNats, streamOf } from './nats.ts';

let nats;
beforeAll(async () => {
  nats = await startNats();
}, 300_000);
afterAll(() => nats?.[Symbol.asyncDispose]());

const fixture = () => nats;
const create = ({ retention, ...options } = {}) =>
  createTrigger({ ...nats, topic: () => nats.topic({ retention }) }, open, options);
const withKeys = (trigger, keys) => trigger.replica({ settings: { ...trigger.metadata, ...keys } });
const consumersOf = async ({ topic }) =>
  (await nats.api().consumers.list(streamOf(topic)).next()).map(({ name }) => name);
const storedIn = async ({ topic }) => (await nats.api().streams.info(streamOf(topic))).state.messages;

/** As Fission's connector: it gets 0 to 4, and acknowledges 0, 1 and 3. */
async function pushConsumer(trigger) {
  const inbox = `_INBOX.${streamOf(trigger.topic)}`;
  const config = {
    durable_name: 'fission',
    deliver_subject: inbox,
    ack_policy: 'explicit',
    filter_subject: trigger.topic,
  };
  await nats.api().consumers.add(streamOf(trigger.topic), config);
  const callback = (_, message) => ['0', '1', '3'].includes(message.string()) && message.respond('+ACK');
  const subscription = nats.client().subscribe(inbox, { callback });
  await trigger.produce(messagesOf(numbered(5)));
  const info = () => nats.api().consumers.info(streamOf(trigger.topic), 'fission');
  await soon(async () => expect(await info()).toMatchObject({ num_ack_pending: 2, num_pending: 0 }));
  return subscription;
}

test.concurrent('a push consumer is left alone while in use, then replaced where it stood', async () => {
  await using trigger = await create();
  const connector = await pushConsumer(trigger);
  const replicas = [1, 2].map(() => withKeys(trigger, { consumer: 'fission' }));
  await shows(replicas[0], 'ConsumerUnusable', "Fission's connector");
  await connector.drain();
  await called(trigger, ['2', '3', '4']);
  await Promise.all(replicas.map(isWell));
  expect(await consumersOf(trigger)).toEqual(['fission']);
});

test.concurrent('a replacement that was cut short goes on from its bookmark', async () => {
  await using trigger = await create();
  await trigger.produce(messagesOf(numbered(4)));
  const start = { deliver_policy: 'by_start_sequence', opt_start_seq: 3, ack_policy: 'explicit' };
  await nats.api().consumers.add(streamOf(trigger.topic), { durable_name: 'fission-isomer-bookmark', ...start });
  withKeys(trigger, { consumer: 'fission' });
  await called(trigger, ['2', '3']);
  expect(await consumersOf(trigger)).toEqual(['fission']);
});

test.concurrent('on a work queue, the replacement gets just what was not acknowledged', async () => {
  await using trigger = await create({ retention: 'workqueue' });
  await (await pushConsumer(trigger)).drain();
  withKeys(trigger, { consumer: 'fission' });
  await called(trigger, ['2', '4']);
});

test.concurrent('on an interest stream it is not replaced, and the advice loses nothing', async () => {
  await using trigger = await create({ retention: 'interest' });
  await (await pushConsumer(trigger)).drain();
  await shows(withKeys(trigger, { consumer: 'fission' }), 'ConsumerUnusable', 'Set consumer to a new name');
  withKeys(trigger, { consumer: 'isomer' });
  await called(trigger, ['2', '4']);
});

test.concurrent("somebody else's pull consumer is used as it is, unless it could lose messages", async () => {
  await using trigger = await create();
  const add = (config) => nats.api().consumers.add(streamOf(trigger.topic), { ack_policy: 'explicit', ...config });
  const { config } = await add({ durable_name: 'theirs', max_ack_pending: 7 });
  await add({ durable_name: 'hasty', max_deliver: 2 });
  await trigger.produce(messagesOf(['a']));
  await shows(withKeys(trigger, { consumer: 'hasty' }), 'ConsumerUnusable', 'max_deliver');
  const replica = withKeys(trigger, { consumer: 'theirs' });
  await called(trigger, ['a']);
  await replica.broker.forget(trigger.binding);
  expect((await nats.api().consumers.info(streamOf(trigger.topic), 'theirs')).config).toEqual(config);
});

test.concurrent("another trigger's consumer is not rewritten, but a trigger that is made again has its own", async () => {
  await using trigger = await create();
  const [stream, paid] = [streamOf(trigger.topic), `${trigger.topic}.paid`];
  await nats.api().streams.update(stream, { subjects: [trigger.topic, paid] });
  const settings = { ...trigger.metadata, consumer: 'shared' };
  const first = trigger.replica({ settings });
  await isWell(first);
  const copy = trigger.replica({ settings, edit: { name: 'copy', uid: 'u2', topic: paid } });
  await shows(copy, 'ConsumerUnusable', `reads ${trigger.topic},`);
  await trigger.produce(messagesOf(['new']));
  await called(trigger, ['new']);
  await Promise.all([first.stop(), copy.stop()]);
  await isWell(trigger.replica({ settings, edit: { uid: 'u3', topic: paid } }));
  expect((await nats.api().consumers.info(stream, 'shared')).config.filter_subject).toBe(paid);
});

test.concurrent("somebody else's consumer that reads more than the subject is refused", async () => {
  await using trigger = await create();
  const [stream, subjects] = [streamOf(trigger.topic), [trigger.topic, `${trigger.topic}.paid`]];
  await nats.api().streams.update(stream, { subjects });
  for (const [consumer, filter] of Object.entries({ all: {}, both: { filter_subjects: subjects } })) {
    await nats.api().consumers.add(stream, { durable_name: consumer, ack_policy: 'explicit', ...filter });
    await shows(withKeys(trigger, { consumer }), 'ConsumerUnusable', subjects[1]);
  }
});

test.concurrent('a missing stream is named, in and out, until it is there', async () => {
  await using trigger = await create({ outputs: true, answer: () => [200, 'reply'] });
  const subjects = [trigger.topic, trigger.respTopic];
  for (const subject of subjects) await nats.api().streams.delete(streamOf(subject));
  const replica = trigger.replica();
  for (const subject of subjects) {
    await shows(replica, 'TopicNotFound', subject);
    await nats.api().streams.add({ name: streamOf(subject), subjects: [subject] });
    if (subject === trigger.topic) await trigger.produce(messagesOf(['a']));
  }
  await isWell(replica);
  expect([trigger.texts(), (await nats.read(trigger.respTopic)).length]).toEqual([['a'], 1]);
});

test.concurrent('a consumer that is deleted is made again', async () => {
  await using trigger = await create();
  await isWell(trigger.replica());
  await nats.api().consumers.delete(streamOf(trigger.topic), `isomer-${trigger.binding.uid}`);
  await trigger.produce(messagesOf(['a']));
  await called(trigger, ['a']);
});

test.concurrent('headers that the server obeys are renamed, and a full or narrow stream says so', async () => {
  await using trigger = await create();
  const { broker } = trigger.replica();
  const limits = { max_msgs: 2, discard: 'new', max_msg_size: 1000 };
  await nats.api().streams.update(streamOf(trigger.respTopic), limits);
  const headers = [['Nats-Msg-Id', Buffer.from('7')]];
  const publish = (size) => broker.publish('shop', trigger.respTopic, { payload: Buffer.alloc(size), headers });
  const outcomes = [];
  for (const size of [2000, 3_000_000, 1, 1, 1]) outcomes.push(await publish(size));
  const reasons = ['MessageTooLarge', 'MessageTooLarge', 'published', 'published', 'TopicFull'];
  expect(outcomes.map((outcome) => outcome.reason ?? outcome)).toEqual(reasons);
  expect((await nats.read(trigger.respTopic))[1].headers).toEqual([['Original-Nats-Msg-Id', Buffer.from('7')]]);
});

test.concurrent('a wildcard reads its subjects, under a user key; a permission that is missing is named', async () => {
  await using trigger = await create();
  await trigger.produce(messagesOf(['a']));
  const blind = withKeys(trigger, { username: 'blind' });
  await shows(blind, 'NotAuthorized', '$JS.API.CONSUMER.MSG.NEXT');
  await blind.stop();
  const topic = trigger.topic.replace('.in', '.*');
  trigger.replica({
    settings: { natsServer: nats.address, nkey: nats.seed, stream: streamOf(trigger.topic) },
    edit: { topic },
  });
  await shows(trigger.replica({ edit: { topic, respTopic: trigger.respTopic } }), 'InvalidSpec', 'own output');
  await called(trigger, ['a']);
  expect(trigger.calls[0].headers['nats-subject']).toBe(trigger.topic);
});

test.concurrent('a server that requires TLS is verified without being asked', async () => {
  await using strict = await startNats({ requiresTls: true });
  await using trigger = await createTrigger(strict, open);
  await trigger.produce(messagesOf(['a']));
  await shows(trigger.replica(), 'CertificateInvalid');
  withKeys(trigger, strict.certificates);
  await called(trigger, ['a']);
});

test.concurrent.each([
  ['limits', 0],
  ['workqueue', 0],
  ['interest', 1],
])('forgetting a trigger on a %s stream keeps its messages', async (retention, consumersLeft) => {
  await using trigger = await create({ retention, answer: () => NEVER });
  const replica = trigger.replica();
  await isWell(replica);
  await trigger.produce(messagesOf(['a', 'b']));
  await replica.subscription.stop(0);
  await replica.broker.forget(trigger.binding);
  await replica.broker.forget(trigger.binding);
  expect([(await consumersOf(trigger)).length, await storedIn(trigger)]).toEqual([consumersLeft, 2]);
});

queueCases({ open, fixture });
brokerConformance({ open, fixture, can: NATS_CAN });
brokerFaults({ open, fixture });
