import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { messagesOf, numbered } from '../brokers/harness.ts';
import { administer, called, committed, reads, relayTo, shows, soon, triggerOn } from './support.ts';

const run = promisify(execFile);
const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const latest = ({ metadata }) => ({ settings: { ...metadata, offsetResetPolicy: undefined } });

export function groupCases(fixture) {
  const create = (options?) => triggerOn(fixture(), options);

  test.concurrent('rebalances under load lose nothing, repeat nothing and keep the order', async () => {
    let pauseMs = 20;
    await using trigger = await create({ partitions: 6, answer: () => delay(pauseMs, 204) });
    const sent = numbered(6).map(() => []);
    let isLoading = true;
    const load = (async () => {
      while (isLoading) {
        const round = sent.flatMap((texts, id) => {
          const more = numbered(10, `${id}:${texts.length}:`);
          texts.push(...more);
          return messagesOf(more, id);
        });
        await trigger.produce(round);
        await delay(200);
      }
    })();
    const works = ({ subscription }) => soon(() => expect(subscription.settled).toBeGreaterThan(0));
    try {
      const first = trigger.replica();
      await works(first);
      const second = trigger.replica();
      await Promise.all([reads(first, 3), reads(second, 3), works(second)]);
      const third = trigger.replica();
      await first.stop();
      await Promise.all([reads(second, 3), reads(third, 3), works(third)]);
      await second.stop();
      await reads(third, 6);
    } finally {
      [isLoading, pauseMs] = [false, 0];
      await load;
    }
    const of = (id) => trigger.texts().filter((text) => text.startsWith(`${id}:`));
    await soon(() => expect(sent.map((_, id) => of(id))).toEqual(sent));
  });

  test.concurrent('a stuck call holds up neither a rebalance nor other partitions, and moves when it ends', async () => {
    const gate = Promise.withResolvers();
    await using trigger = await create({
      partitions: 4,
      answer: ({ text }) => (text === 'stuck' ? gate.promise : 204),
    });
    await trigger.produce(messagesOf(['stuck', 'after'], 3));
    const first = trigger.replica();
    await called(trigger, ['stuck']);
    // Partitions 2 and 3 are to move, but only 2 can.
    const second = trigger.replica();
    await Promise.all([reads(first, 3), reads(second, 1)]);
    await trigger.produce([0, 1, 2].flatMap((id) => messagesOf(['other'], id)));
    await trigger.produce(messagesOf(numbered(3), 3));
    await called(trigger, ['stuck', 'other', 'other', 'other']);
    await soon(() => expect(first.subscription.state.lag).toEqual({ 0: 0, 1: 0, 3: 5 }));
    await soon(async () => expect(await committed(fixture(), trigger)).toEqual([1, 1, 1, 0]));
    gate.resolve(204);
    await called(trigger, ['stuck', 'other', 'other', 'other', 'after', ...numbered(3)]);
    await soon(() => expect(second.subscription.state.lag).toEqual({ 2: 0, 3: 0 }));
  });

  test.concurrent('a reader that is cut off starts nothing that it has fetched, and joins again later', async () => {
    const gate = Promise.withResolvers();
    await using trigger = await create({ answer: () => (trigger.calls.length === 1 ? gate.promise : 204) });
    await using relay = await relayTo(fixture().server.brokers.sasl, '127.0.0.3');
    await trigger.produce(messagesOf(['a', 'b']));
    const first = trigger.replica({ resolve: relay.resolve });
    await called(trigger, ['a']);
    await relay.close();
    const second = trigger.replica();
    await called(trigger, ['a', 'a', 'b']);
    gate.resolve(204);
    await soon(() => expect(first.subscription.settled).toBe(1));
    await second.stop();
    await trigger.produce(messagesOf(['c']));
    await relay.open();
    await called(trigger, ['a', 'a', 'b', 'c']);
  });

  test.concurrent('a new group skips the past, and its start is committed before it is ready', async () => {
    await using trigger = await create({ partitions: 2 });
    await trigger.produce(messagesOf(['old', 'older']));
    const first = trigger.replica(latest(trigger));
    await reads(first, 2);
    expect(await committed(fixture(), trigger)).toEqual([2, 0]);
    await first.stop(0);
    await trigger.produce([...messagesOf(['new']), ...messagesOf(['new'], 1)]);
    trigger.replica(latest(trigger));
    await called(trigger, ['new', 'new']);
  });

  test.concurrent('a new group reads what came between the creation of its trigger and its first start', async () => {
    await using trigger = await create();
    await trigger.produce(messagesOf(['before']));
    await delay(5);
    trigger.binding.createdAt = Date.now();
    await trigger.produce(messagesOf(['after']));
    await delay(5);
    trigger.replica(latest(trigger));
    await called(trigger, ['after']);
  });

  test.concurrent('an edit before the first start skips nothing, and a change of topic counts from then', async () => {
    await using trigger = await create();
    const settings = { ...latest(trigger).settings, consumerGroup: '' };
    const edit = { generation: 2, createdAt: Date.now() };
    await trigger.produce(messagesOf(['before the edit']));
    await fixture().produce(trigger.respTopic, messagesOf(['old']));
    await delay(5);
    const first = trigger.replica({ settings, edit });
    await called(trigger, ['before the edit']);
    await first.stop();
    await reads(trigger.replica({ settings, edit: { ...edit, generation: 3, topic: trigger.respTopic } }), 1);
    await fixture().produce(trigger.respTopic, messagesOf(['new']));
    await called(trigger, ['before the edit', 'new']);
  });

  test.concurrent('a partition that is added is read from its start, while reading or not', async () => {
    await using trigger = await create();
    const grow = async (count) => {
      await administer(fixture(), (admin) =>
        admin.createPartitions({ topicPartitions: [{ topic: trigger.topic, count }] }),
      );
      const ends = () => administer(fixture(), (admin) => admin.fetchTopicOffsets(trigger.topic));
      await soon(async () => expect(await ends()).toHaveLength(count));
      // The fixture's producer would not know the new partition.
      const producer = fixture().server.client.producer();
      await producer.connect();
      const messages = [{ partition: count - 1, value: `in ${count}` }];
      await producer.send({ topic: trigger.topic, messages }).finally(() => producer.disconnect());
      expect(await ends()).toContainEqual(expect.objectContaining({ partition: count - 1, high: '1' }));
    };
    const first = trigger.replica(latest(trigger));
    await reads(first, 1);
    await grow(2);
    await called(trigger, ['in 2']);
    await first.stop();
    await grow(3);
    trigger.replica(latest(trigger));
    await called(trigger, ['in 2', 'in 3']);
  });

  test.concurrent("another client's group keeps its offsets, and its unread partitions start anew", async () => {
    await using trigger = await create({ partitions: 2 });
    await trigger.produce([...messagesOf(['done', 'due']), ...messagesOf(['old'], 1)]);
    const [groupId, partitions] = [trigger.metadata.consumerGroup, [{ partition: 0, offset: '1' }]];
    await administer(fixture(), (admin) => admin.setOffsets({ groupId, topic: trigger.topic, partitions }));
    trigger.replica(latest(trigger));
    await soon(async () => expect(await committed(fixture(), trigger)).toEqual([2, 1]));
    expect(trigger.texts()).toEqual(['due']);
  });

  test.concurrent('an offset out of range goes to the oldest message, and what retention took is counted', async () => {
    await using trigger = await create({ partitions: 2 });
    const { topic, metadata } = trigger;
    await trigger.produce([...messagesOf(numbered(5)), ...messagesOf(['again'], 1)]);
    await administer(fixture(), async (admin) => {
      const partitions = ['1', '99'].map((offset, partition) => ({ partition, offset }));
      await admin.setOffsets({ groupId: metadata.consumerGroup, topic, partitions });
      await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: '3' }] });
    });
    const { subscription } = trigger.replica(latest(trigger));
    await soon(async () => expect(await committed(fixture(), trigger)).toEqual([5, 1]));
    expect([trigger.texts().sort(), subscription.state.dropped]).toEqual([['3', '4', 'again'], 2]);
  });

  test.concurrent('a missing topic is named, and read from its start once it is there', async () => {
    await using trigger = await create();
    const topic = `${trigger.topic}-late`;
    const replica = trigger.replica({ ...latest(trigger), edit: { topic } });
    await shows(replica, 'TopicNotFound', topic);
    const outcome = await replica.broker.publish('shop', topic, messagesOf(['a'])[0]);
    expect(outcome).toMatchObject({ reason: 'TopicNotFound' });
    await fixture().server.createTopics({ [topic]: 1 });
    await fixture().produce(topic, messagesOf(['first']));
    await called(trigger, ['first']);
  });

  test.concurrent("the group is named after the trigger's uid, and goes with it; a user's group stays", async () => {
    await using trigger = await create();
    const replicas = [trigger.replica({ settings: { ...trigger.metadata, consumerGroup: '' } }), trigger.replica()];
    const offsets = async () => [
      await committed(fixture(), trigger, trigger.binding.uid),
      await committed(fixture(), trigger),
    ];
    await Promise.all(replicas.map((replica) => reads(replica, 1)));
    await Promise.all(replicas.map(({ subscription }) => subscription.stop()));
    expect(await offsets()).toEqual([[0], [0]]);
    for (const { broker } of [...replicas, ...replicas]) await broker.forget(trigger.binding);
    expect(await offsets()).toEqual([[-1], [0]]);
  });

  test.concurrent('bundled and idle, it wakes about once a second, and leaves nothing running', async () => {
    await using trigger = await create({ partitions: 3 });
    const folder = await mkdtemp(join(tmpdir(), 'isomer-idle-'));
    await using _removal = { [Symbol.asyncDispose]: () => rm(folder, { recursive: true }) };
    const bundle = join(folder, 'idle.mjs');
    const banner = "import { createRequire as r } from 'node:module'; const require = r(import.meta.url);";
    const flags = ['--bundle', '--platform=node', '--format=esm', `--banner:js=${banner}`, `--outfile=${bundle}`];
    await run(pathOf('../../../node_modules/.bin/esbuild'), [pathOf('idle.ts'), ...flags]);
    const settings = { ...trigger.metadata, sessionTimeoutMs: undefined };
    const input = JSON.stringify({ settings, binding: trigger.binding, idleMs: 2000 });
    const { stdout } = await run(process.execPath, [bundle, input], { timeout: 50_000 });
    // Unpatched, each of the four connections fires a thousand timers a second.
    expect(Number(stdout)).toBeGreaterThan(0);
    expect(Number(stdout)).toBeLessThan(20);
  });
}
