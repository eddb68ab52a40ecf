import { connect, createServer } from 'node:net';
import { listen } from '@isomer/service';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { open, openStreams } from '../../apps/mq-trigger/src/brokers/redis/index.ts';
import { brokerConformance } from './brokers/conformance.ts';
import { brokerFaults } from './brokers/faults.ts';
import { createTrigger, messagesOf, numbered } from './brokers/harness.ts';
import { called, isWell, NEVER, queueCases, shows, soon } from './brokers/queue-cases.ts';
import { HOST } from './daemon.ts';
import { LISTS_CAN, STREAMS_CAN, startRedisBroker } from './redis-broker.ts';

let [lists, streams] = [];
// A server each, so that the tests that fill or kill one can run side by side.
beforeAll(async () => {
  ({ lists } = await startRedisBroker());
  ({ streams } = await startRedisBroker());
}, 300_000);
afterAll(() => Promise.all([lists, streams].map((server) => server?.[Symbol.asyncDispose]())));

const KINDS = [
  { name: 'lists', open, fixture: () => lists, can: LISTS_CAN },
  { name: 'streams', open: openStreams, fixture: () => streams, can: STREAMS_CAN },
];
const withKeys = (trigger, keys) => trigger.replica({ settings: { ...trigger.metadata, ...keys } });
const keysOf = ({ topic }) => lists.client.keys(`${topic}*`);

/** Passes all on, but cuts the connection in place of the first reply that holds `text`. */
async function losingReply({ address }, text) {
  let cuts = 0;
  const server = createServer((near) => {
    const far = connect(Number(address.split(':')[1]), HOST);
    for (const socket of [near, far]) socket.on('error', () => {}).on('close', () => near.destroy() && far.destroy());
    near
      .pipe(far)
      .on('data', (chunk) => (cuts === 0 && chunk.includes(text) && ++cuts ? near.destroy() : near.write(chunk)));
  });
  const { port } = await listen(server, { host: HOST, port: 0 });
  return { address: `${HOST}:${port}`, cuts: () => cuts, [Symbol.dispose]: () => void server.close() };
}

const onLists = (options?) => createTrigger(lists, open, options);

test.concurrent("lists: a dead replica's messages come back in order under their ids, and equal ones have two", async () => {
  await using trigger = await onLists({ answer: () => (trigger.calls.length <= 4 ? NEVER : 204) });
  await trigger.produce(messagesOf(['a', 'b', 'b', 'c', 'd']));
  const dying = withKeys(trigger, { concurrent: '4' });
  await soon(() => expect(trigger.calls).toHaveLength(4));
  // One renewal gives them all the same deadline.
  const deadlines = async () =>
    (await lists.client.zrange(`${trigger.topic}:isomer:leases`, 0, -1, 'WITHSCORES')).flat();
  await soon(async () => expect(new Set((await deadlines()).filter((_, at) => at % 2)).size).toBe(1));
  dying.broker.close();
  trigger.replica();
  await soon(() => expect(trigger.texts().slice(4)).toEqual(['a', 'b', 'b', 'c', 'd']));
  const ids = trigger.calls.map(({ headers }) => headers['ce-id']);
  expect([new Set(ids).size, ids.slice(4, 8).sort()]).toEqual([5, ids.slice(0, 4).sort()]);
  await soon(async () => expect(await keysOf(trigger)).toEqual([]));
});

test.concurrent('lists: forgetting a trigger puts back what it held, and leaves only the list', async () => {
  await using trigger = await onLists({ answer: () => NEVER });
  await trigger.produce(messagesOf(['a', 'b']));
  const dying = withKeys(trigger, { ackwait: '1h' });
  await called(trigger, ['a']);
  dying.broker.close();
  const other = trigger.replica();
  await other.subscription.stop(0);
  await other.broker.forget(trigger.binding);
  expect([await keysOf(trigger), await lists.client.lrange(trigger.topic, 0, -1)]).toEqual([
    [trigger.topic],
    ['a', 'b'],
  ]);
});

test.concurrent('lists: a user and a database are heeded, and neither a wrong one nor a denial loses anything', async () => {
  await using trigger = await onLists();
  await lists.client.multi().select(3).rpush(trigger.topic, 'in three').select(0).exec();
  await trigger.produce(messagesOf(['in zero']));
  await lists.client.acl('SETUSER', 'narrow', 'on', '>n4rrow', `~${trigger.topic}*`, '+@all', '-hset');
  const login = { username: 'narrow', passwordFromEnv: 'REDIS_PASSWORD', REDIS_PASSWORD: 'n4rrow' };
  await shows(withKeys(trigger, { databaseIndex: '99' }), 'BrokerRefused', 'SELECT');
  await shows(withKeys(trigger, { ...login, databaseIndex: '3' }), 'NotAuthorized', 'hset');
  await lists.client.acl('SETUSER', 'narrow', '+hset');
  await called(trigger, ['in three']);
});

test.concurrent('lists: a key of another kind is named', async () => {
  await using trigger = await onLists();
  await lists.client.xadd(trigger.topic, '*', 'a', 'b');
  await shows(trigger.replica(), 'InvalidSpec', 'redis-streams');
});

const onStreams = (options?) => createTrigger(streams, openStreams, options);
const groupsOf = async ({ topic }) => (await streams.client.xinfo('GROUPS', topic)).map(([, name]) => name);

test.concurrent('streams: a missing stream is named, and an entry without a payload comes as JSON', async () => {
  await using trigger = await onStreams({ outputs: true, answer: () => 500 });
  const stream = `${trigger.topic}:later`;
  await shows(withKeys(trigger, { stream }), 'TopicNotFound', stream);
  const id = await streams.client.xadd(stream, '*', 'order', '7', 'note', 'größe');
  await called(trigger, ['{"order":"7","note":"größe"}']);
  expect(trigger.calls[0].headers).toMatchObject({
    'content-type': 'application/json',
    'x-fission-mqtrigger-offset': id,
  });
  await soon(async () =>
    expect((await streams.read(trigger.errorTopic))[0].headers).toContainEqual(['order', Buffer.from('7')]),
  );
});

test.concurrent("streams: a group goes on from what another program's dead consumer held, past a trimmed entry", async () => {
  await using trigger = await onStreams();
  await trigger.produce(messagesOf(numbered(4)));
  await streams.client.xgroup('CREATE', trigger.topic, 'workers', '0');
  await streams.client.xreadgroup('GROUP', 'workers', 'old', 'COUNT', 3, 'STREAMS', trigger.topic, '>');
  await streams.client.xtrim(trigger.topic, 'MAXLEN', 3);
  const replica = withKeys(trigger, { consumerGroup: 'workers' });
  await called(trigger, ['1', '2', '3']);
  await soon(() => expect(replica.subscription.state.dropped).toBe(1));
  await replica.subscription.stop();
  await replica.broker.forget(trigger.binding);
  expect((await streams.client.xinfo('CONSUMERS', trigger.topic, 'workers')).map(([, name]) => name)).toEqual(['old']);
});

test.concurrent('streams: the key `stream` wins, but not to read what the trigger writes', async () => {
  await using trigger = await onStreams({ outputs: true });
  await shows(withKeys(trigger, { stream: trigger.respTopic }), 'InvalidSpec', 'own output');
});

test.concurrent('streams: forgetting a trigger removes its group, and no entry', async () => {
  await using trigger = await onStreams();
  await trigger.produce(messagesOf(['a']));
  const replica = trigger.replica();
  await called(trigger, ['a']);
  await replica.subscription.stop();
  expect(await groupsOf(trigger)).toEqual([`isomer-${trigger.binding.uid}`]);
  await replica.broker.forget(trigger.binding);
  expect([await groupsOf(trigger), await streams.client.xlen(trigger.topic)]).toEqual([[], 1]);
});

for (const kind of KINDS) {
  const create = (options?) => createTrigger(kind.fixture(), kind.open, options);

  test.concurrent(`${kind.name}: a reply that is lost on the way neither strands its message nor repeats it`, async () => {
    using proxy = await losingReply(kind.fixture(), 'second');
    await using trigger = await create();
    await trigger.produce(messagesOf(['first', 'second', 'third']));
    withKeys(trigger, { address: proxy.address, ackwait: '1h' });
    await called(trigger, ['first', 'second', 'third']);
    expect(proxy.cuts()).toBe(1);
  });

  queueCases(kind);
  brokerConformance(kind);
}

describe('alone', () => {
  test.concurrent.each(KINDS)('$name: a full Redis can still be read, and says why it takes nothing', async (kind) => {
    const { client } = kind.fixture();
    await using trigger = await createTrigger(kind.fixture(), kind.open);
    const joining = trigger.replica();
    await isWell(joining);
    await joining.stop();
    await trigger.produce(messagesOf(['a', 'b']));
    await using full = new AsyncDisposableStack();
    full.adopt(await client.config('SET', 'maxmemory', 1), () => client.config('SET', 'maxmemory', 0));
    const { broker } = trigger.replica();
    await called(trigger, ['a', 'b']);
    expect(await broker.publish('shop', trigger.respTopic, messagesOf(['c'])[0])).toMatchObject({
      reason: 'TopicFull',
    });
  });
});

brokerFaults(...KINDS);
