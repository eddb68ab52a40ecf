import { namespaces } from '@isomer/api';
import { eventually } from '@isomer/service/testing';
import { connection, createWorld } from './support.ts';

let world;
beforeEach(async () => {
  world = await createWorld();
});
afterEach(() => world.close());

const cursors = async () => (await world.cursors.list('shop')).map(({ topic, subscriber }) => [topic, subscriber]);
const streams = async () => (await world.store.log.streams()).map(({ stream }) => stream);
const savedAt = (seq) =>
  world.until(async () => {
    const [id] = await world.cursors.list('shop');
    expect((await world.cursors.get(id)).cursor.seq).toBe(seq);
  });

/** The function does not answer `text` until the function returned is called. */
function holdUp(text) {
  const gate = Promise.withResolvers();
  world.router.answer = (call) => (call.text === text ? gate.promise : 204);
  return () => gate.resolve(204);
}

describe('a trigger', () => {
  test('gets what was published since its creation, however late it is noticed', async () => {
    await world.publish(['before']);
    await world.clock.advance(1000);
    await world.trigger();
    await world.publish(['after']);
    await world.clock.advance(600_000);
    await world.replica({ TOPIC_RETENTION_BYTES: '1' });
    await world.called(['after']);
  });

  test('has a cursor for its UID and topic, which goes with it', async () => {
    await world.replica();
    const first = await world.trigger();
    await world.publish('ab');
    await world.publish(['too early'], 'refunds');
    await world.called('ab');
    await world.clock.advance(10_000);

    await world.edit({ topic: 'refunds' });
    await world.publish('c', 'refunds');
    await eventually(() => expect(world.router.bodies()).toEqual([...'abc']));
    expect(await cursors()).toEqual([['refunds', first.metadata.uid]]);

    await world.remove();
    await eventually(async () => expect(await cursors()).toEqual([]));
    await world.publish(['for nobody'], 'refunds');
    await world.clock.advance(1000);
    await world.trigger({ topic: 'refunds' });
    await world.publish('d', 'refunds');
    await world.called('abcd');
  });

  test('that is edited finishes its call, however long, and keeps its place', async () => {
    const finish = holdUp('a');
    await world.createFunction('audit');
    await world.trigger();
    await world.publish('ab');
    const replica = await world.replica();
    await world.called('a');
    await world.edit({ functionref: { name: 'audit' } });
    await eventually(async () => expect(await replica.metrics()).toContain('fission_mqt_subscriptions 0'));
    await world.clock.advance(40_000);
    finish();
    await world.called('ab');
    expect(world.router.calls[1].url).toBe('/fission-function/shop/audit');
  });

  test('that cannot be served says why', async () => {
    const cases = [
      [{ messageQueueType: 'gcp-pubsub', mqtkind: 'keda' }, 'NotOwned', 'gcp-pubsub'],
      [{ functionref: undefined }, 'InvalidSpec', 'functionref'],
      [{ errorTopic: 'orders' }, 'InvalidSpec', 'own output'],
      [{ contentType: 'a\nb' }, 'InvalidSpec', 'contentType'],
    ];
    await world.replica();
    for (const [index, [spec, reason, words]] of cases.entries()) {
      await world.trigger(spec, `t${index}`);
      await world.shows({ status: 'False', reason, message: expect.stringContaining(words) }, `t${index}`);
    }
    expect(await cursors()).toEqual([]);
  });

  test('is left to those who serve its namespace', async () => {
    await world.trigger();
    await world.publish('a');
    const other = await world.replica({ FISSION_RESOURCE_NAMESPACES: 'default' });
    await world.clock.advance(3000);
    expect([await cursors(), await other.metrics()]).toEqual([[], expect.not.stringContaining('billing')]);
  });
});

describe('of two replicas', () => {
  test('one delivers, a call longer than the lease runs once, and a clean stop hands over at once', async () => {
    const finish = holdUp('a');
    await world.trigger();
    await world.publish('ab');
    const first = await world.replica();
    await world.called('a');
    await world.replica();
    await world.clock.advance(45_000);
    expect(world.router.bodies()).toEqual(['a']);

    const stopped = first.stop();
    finish();
    await stopped;
    await world.clock.advance(1000);
    await eventually(() => expect(world.router.bodies()).toEqual(['a', 'b']));
  });

  test('the other takes over within 30 s of a crash, and the first cannot move the cursor afterwards', async () => {
    const finish = holdUp('b');
    await world.trigger();
    await world.publish('abc');
    const first = await world.replica();
    await world.called('ab');
    await savedAt(1);
    await world.replica();
    world.router.answer = () => 204;
    first.link.isDown = true;
    await world.clock.advance(30_000);
    await eventually(() => expect(world.router.bodies()).toEqual([...'abbc']));
    await savedAt(3);

    finish();
    first.link.isDown = false;
    await world.until(async () => expect(await first.metrics()).toContain('fission_mqt_subscriptions 0'));
    await world.publish('d');
    await world.called('abbcd');
    await savedAt(4);
    await world.shows({ status: 'True' });
  });

  test('neither repeats a call that spans an outage of the store', async () => {
    const finish = holdUp('a');
    await world.trigger({ respTopic: 'paid' });
    await world.publish('ab');
    const link = connection(world.store);
    link.isDown = true;
    await world.replica({}, { link });
    await world.shows({ type: 'BindingReady', status: 'False', reason: 'StoreUnavailable' });
    link.isDown = false;
    await world.called('a');
    await world.replica({}, { link });
    await world.clock.advance(2000);

    link.isDown = true;
    finish();
    await world.clock.advance(40_000);
    link.isDown = false;
    await savedAt(2);
    expect([world.router.bodies(), await world.held('paid')]).toEqual([
      ['a', 'b'],
      ['', ''],
    ]);
    await world.shows({ status: 'True' });
  });

  test('a call that outlasts the drain is cut, and made again by the other', async () => {
    holdUp('a');
    await world.trigger();
    await world.publish('a');
    const first = await world.replica({ MQ_DRAIN_SECONDS: '2' });
    await world.called('a');
    world.router.answer = () => 204;
    await first.stop();
    await world.replica();
    await eventually(() => expect(world.router.bodies()).toEqual(['a', 'a']));
  });
});

describe('retention', () => {
  const sweep = (check) => world.until(check, 20_000);

  test('leaves delivered events to peek at, and trims by size only what nobody awaits', async () => {
    await world.trigger();
    await world.trigger({ topic: 'stuck', functionref: { type: 'name', name: 'absent' } }, 'stuck');
    for (const topic of ['orders', 'stuck', 'unread']) await world.publish('abc', topic);
    await world.replica({ TOPIC_RETENTION_EVENTS: '2' });
    await world.called('abc');
    const held = () =>
      Promise.all(['orders', 'stuck', 'unread'].map(async (topic) => (await world.held(topic)).join('')));
    await sweep(async () => expect(await held()).toEqual(['bc', 'abc', 'bc']));
  });

  test('counts what it takes unread in the status, even while the trigger is held up', async () => {
    await world.trigger({ functionref: { type: 'name', name: 'later' } });
    await world.publish('a');
    const replica = await world.replica({ TOPIC_RETENTION_SECONDS: '30' });
    await world.shows({ reason: 'FunctionNotFound' });
    await world.shows({ type: 'EventsDropped', status: 'False' });
    await world.publish('bc');
    await sweep(async () => expect(await world.held('orders')).toEqual([]));
    const loss = { type: 'EventsDropped', status: 'True', message: expect.stringContaining('removed 2 ') };
    await world.shows(loss);

    await world.createFunction('later');
    await world.publish('d');
    await world.called('ad');
    expect(await replica.metrics()).toContain('fission_eventing_gap_events_total 2');
    await world.edit({ maxRetries: 1 });
    await world.shows(loss);
  });

  test('spares the place and the unread events of a trigger that only another replica serves', async () => {
    await world.trigger();
    await world.publish('a');
    const serving = await world.replica();
    await savedAt(1);
    await serving.stop();
    await world.publish('bc');
    await world.publish('xy', 'unread');
    await world.replica({ FISSION_RESOURCE_NAMESPACES: 'default', TOPIC_RETENTION_EVENTS: '1' });
    await sweep(async () => expect(await world.held('unread')).toEqual(['y']));
    expect([(await cursors()).length, await world.held('orders')]).toEqual([1, ['b', 'c']]);
  });

  test('removes empty topics, those of deleted namespaces, and the cursors of triggers that went unnoticed', async () => {
    const { client, topics } = world;
    await world.trigger();
    const first = await world.replica();
    await world.shows({ status: 'True' });
    await first.stop();
    await world.remove();
    await world.publish('a', 'old');
    for (const name of ['gone', 'reborn']) await client.create(namespaces, { metadata: { name } });
    const annotations = { 'isomer.dev/first-created': new Date(world.clock.now()).toISOString() };
    await world.clock.advance(3_600_000);
    for (const name of ['gone', 'reborn', 'restored', 'shop'])
      await topics.publish(name, 'new', { payload: Buffer.of(1) });
    for (const name of ['gone', 'reborn']) await client.delete(namespaces, { name });
    await world.clock.advance(10_000);
    await eventually(() => client.create(namespaces, { metadata: { name: 'reborn' } }));
    await client.create(namespaces, { metadata: { name: 'restored', annotations } });

    await world.replica({ TOPIC_RETENTION_SECONDS: '3000' });
    const kept = ['topic/restored/new', 'topic/shop/new'];
    await sweep(async () => expect([await streams(), await cursors()]).toEqual([kept, []]));
  });
});
