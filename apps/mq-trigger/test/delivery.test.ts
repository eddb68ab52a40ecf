import { eventually } from '@isomer/service/testing';
import { MAX_EVENT_BYTES, Topics } from '@isomer/topics';
import { startTracing } from '../../../e2e/support/tracing.ts';
import { MAX_EGRESS_AGE_MS } from '../src/delivery/egress.ts';
import { createWorld, QUEUE, textOf } from './support.ts';

describe('on a running service', () => {
  let world;
  beforeEach(async () => {
    world = await createWorld();
  });
  afterEach(() => world.close());

  const attempts = () => world.router.calls.map(({ headers }) => Number(headers['x-fission-mqtrigger-attempt']));
  const enqueue = (job) =>
    world.store.queues.enqueue({
      queue: QUEUE,
      namespace: 'shop',
      lane: 'out',
      body: Buffer.from(JSON.stringify(job)),
    });
  const deadLetters = (count) =>
    world.until(async () => {
      const letters = await world.deadLetters();
      expect(letters).toHaveLength(count);
      return letters;
    });
  /** Fills a topic for a subscriber that reads nothing. The function returned lets that one catch up. */
  async function clog(topic) {
    const { metadata } = await world.trigger({ topic, functionref: { type: 'name', name: 'absent' } }, 'stuck');
    const cursor = { seq: 0, dropped: 0, generation: 1, wantedAt: 0 };
    await world.cursors.save({ namespace: 'shop', topic, subscriber: metadata.uid }, cursor, 0);
    await world.publish(['x'], topic);
    // The store is real, but a hundred thousand events would be slow to write.
    const append = world.store.log.append.bind(world.store.log);
    world.store.log.append = (stream, events, options) =>
      append(stream, events, stream.endsWith(topic) ? { maxEvents: 1 } : options);
    const info = world.store.log.info.bind(world.store.log);
    world.store.log.info = async (stream) => ({
      ...(await info(stream)),
      ...(stream.endsWith(topic) && { bytes: 2 ** 30 }),
    });
    return () => Object.assign(world.store.log, { append, info });
  }

  test('events arrive in order with no time passing, and their replies are published', async () => {
    const { router, topics } = world;
    router.answer = ({ text }) => [200, `re ${text}`];
    await world.trigger({ respTopic: 'paid', contentType: 'application/json' });
    const replica = await world.replica();
    await world.shows({ status: 'True', reason: 'Subscribed' });
    await topics.publish('shop', 'orders', { contentType: 'image/png', payload: Buffer.of(0, 255) });
    await topics.publish('default', 'orders', { payload: Buffer.from("another namespace's") });
    const texts = Array.from({ length: 70 }, (_, n) => String(n));
    await world.publish(texts);
    await eventually(async () => expect((await world.held('paid')).slice(1)).toEqual(texts.map((n) => `re ${n}`)));

    expect(router.calls).toHaveLength(71);
    expect([router.calls[0].url, ...router.calls[0].bytes]).toEqual(['/fission-function/shop/pay', 0, 255]);
    expect(router.calls[0].headers['content-type']).toBe('image/png');
    expect(router.calls[1].headers).toMatchObject({
      'content-type': 'application/json',
      'x-fission-mqtrigger-topic': 'orders',
      'x-fission-mqtrigger-resptopic': 'paid',
      'x-fission-mqtrigger-errortopic': '',
      'x-fission-mqtrigger-offset': '2',
      'x-isomer-trigger': expect.stringMatching(/^queue\/[\w-]+$/),
    });
    expect((await topics.peek('shop', 'paid', 1)).events[0].type).toBe('text/x');
    await eventually(async () => {
      const metrics = await replica.metrics();
      expect(metrics).toContain(
        'fission_mqt_messages_processed_total{trigger_name="billing",trigger_namespace="shop"} 71',
      );
      expect(metrics).toContain('fission_eventing_lag{namespace="shop",trigger="billing"} 0');
    });

    replica.link.isDeaf = true;
    await world.publish(['polled']);
    await world.until(() => expect(router.bodies().at(-1)).toBe('polled'));
  });

  test("a function's failures use up its tries; then the original is on the error topic and the next goes", async () => {
    const routers = (status, component, reason) => [
      status,
      JSON.stringify({ component, reason }),
      { 'x-isomer-call-id': 'c', 'x-fission-component': component },
    ];
    const answers = [500, 404, routers(504, 'timeout', 'function_timeout'), routers(500, 'function', 'function_error')];
    world.router.answer = () => answers.shift() ?? 204;
    await world.trigger({ maxRetries: 3, errorTopic: 'failed' });
    await world.publish(['bad', 'good']);
    await world.replica();
    await world.called(['bad', 'bad', 'bad', 'bad', 'good']);
    expect([attempts(), await world.held('failed'), await world.deadLetters()]).toEqual([[1, 2, 3, 4, 1], ['bad'], []]);
  });

  test('no kind of outage uses up a try, and each shows in the status', async () => {
    const own = { 'x-isomer-call-id': 'c' };
    const outages = [
      ['RouterUnavailable', (_, response) => void response.destroy()],
      [
        'FunctionUnavailable',
        () => [429, '{"reason":"capacity_exceeded"}', { ...own, 'x-fission-component': 'executor' }],
      ],
      ['FunctionNotFound', () => [404, '', { 'x-fission-route-miss': '1' }]],
      ['FunctionUnavailable', () => [500, 'executor_unavailable\n', { ...own, 'x-fission-component': 'executor' }]],
      ['RouterUnavailable', () => [503, '{"reason":"spool_full"}', { ...own, 'x-fission-component': 'router' }]],
      ['FunctionNotFound', () => [404, '', { 'x-fission-route-miss': '1' }]],
      ['RouterUnavailable', () => [502, 'a proxy in between', {}]],
    ];
    await world.trigger({ errorTopic: 'failed', respTopic: 'paid' });
    await world.replica();
    for (const [index, [reason, answer]] of outages.entries()) {
      world.router.answer = answer;
      if (index === 0) await world.publish(['a']);
      await world.shows({ status: 'False', reason });
    }
    world.router.answer = () => [200, 'done'];
    await world.shows({ status: 'True' });
    await world.until(async () => expect(await world.held('paid')).toEqual(['done']));
    expect([new Set(attempts()), await world.held('failed')]).toEqual([new Set([1]), []]);
  });

  test("a function's own failure uses up a try, even in the words of the router", async () => {
    world.router.answer = () => [429, 'capacity_exceeded\n'];
    await world.trigger({ errorTopic: 'failed' });
    await world.publish(['a']);
    await world.replica();
    await world.until(async () => expect(await world.held('failed')).toEqual(['a']));
    expect(world.router.bodies()).toEqual(['a']);
  });

  test('a wrong master is named, and costs no event', async () => {
    await world.trigger();
    await world.publish(['a']);
    const wrong = await world.replica({}, { key: { current: 'w'.repeat(32) } });
    await world.shows({ message: expect.stringContaining('FISSION_INTERNAL_AUTH_SECRET') });
    await wrong.stop();
    await world.replica();
    await world.called('a');
  });

  test("a missing function's events wait, and do not go to the default function named like its namespace", async () => {
    await world.createFunction('shop', 'default');
    await world.trigger({ functionref: { type: 'name', name: 'later' } });
    await world.publish(['a']);
    await world.replica();
    await world.shows({ reason: 'FunctionNotFound' });
    expect(world.router.calls).toEqual([]);
    await world.createFunction('later');
    await world.called('a');
    expect(world.router.calls[0].headers['x-isomer-namespace']).toBe('shop');
  });

  test('a reply that breaks off twice, or is too large for the response topic, is a failure', async () => {
    world.router.answer = ({ text }, response) => {
      if (text !== 'cut') return [200, 'x'.repeat(MAX_EVENT_BYTES + Number(text))];
      response.writeHead(200, { 'x-isomer-call-id': 'c' }).write('half', () => response.destroy());
    };
    await world.trigger({ respTopic: 'paid', errorTopic: 'failed' });
    await world.publish(['cut', '1', '0']);
    await world.replica();
    await world.until(async () =>
      expect((await world.held('paid')).map(({ length }) => length)).toEqual([MAX_EVENT_BYTES]),
    );
    expect(world.router.bodies()).toEqual(['cut', 'cut', '1', '0']);
    expect(await world.held('failed')).toEqual(['cut', '1']);
  });

  test('a reply that its topic never took has a failed span', async () => {
    await using tracing = await startTracing('mq-trigger');
    await clog('paid');
    await world.trigger({ respTopic: 'paid' });
    await world.publish('a');
    const replica = await world.replica({}, { deps: { tracer: tracing.tracer } });
    await world.shows({ status: 'False', reason: 'TopicFull' });
    await replica.stop();
    await eventually(() => {
      const { traceId } = tracing.spans.find(({ name }) => name === 'process orders');
      expect(tracing.outline(traceId)).toEqual(['process orders', '  publish paid !']);
    });
  });

  test('a full response topic holds the trigger back, without a second call', async () => {
    const unclog = await clog('paid');
    world.router.answer = ({ text }) => [200, `re ${text}`];
    await world.trigger({ respTopic: 'paid' });
    await world.publish('ab');
    await world.replica();
    await world.shows({ status: 'False', reason: 'TopicFull' });
    expect(world.router.bodies()).toEqual(['a']);
    unclog();
    await world.until(async () => expect(await world.held('paid')).toEqual(['x', 're a', 're b']));
    expect(world.router.bodies()).toEqual(['a', 'b']);
  });

  test('without an error topic a failure is a dead letter, and redriving it reaches that trigger alone', async () => {
    const { router, store } = world;
    const large = 'x'.repeat(MAX_EVENT_BYTES);
    const callsTo = (name) => router.calls.filter(({ url }) => url.endsWith(name)).length;
    router.answer = ({ url }) => (url.endsWith('pay') ? [500, 'no card'] : 204);
    await world.createFunction('audit');
    await world.trigger({ respTopic: 'paid' });
    await world.trigger({ functionref: { type: 'name', name: 'audit' } }, 'auditing');
    await world.publish([large]);
    await world.replica();

    const [{ id, ...letter }] = await deadLetters(1);
    expect(letter).toMatchObject({ namespace: 'shop', lane: 'trigger:billing', reason: 'retries exhausted' });
    const { body, result } = await store.queues.get(id);
    expect(JSON.parse(textOf(body))).toMatchObject({ namespace: 'shop', topic: 'orders', payload: btoa(large) });
    expect(JSON.parse(textOf(result))).toMatchObject({ statusCode: 500, callId: 'c1', body: btoa('no card') });
    expect(callsTo('pay')).toBe(1);

    await store.queues.redrive({ queue: QUEUE }, [id]);
    expect([(await deadLetters(1))[0].id, callsTo('pay')]).toEqual([id, 2]);

    const answers = [[503, '', {}]];
    router.answer = () => answers.shift() ?? [200, 'paid'];
    await store.queues.redrive({ queue: QUEUE }, [id]);
    await world.until(async () => expect(await store.queues.get(id)).toBeUndefined());
    expect([await world.held('paid'), callsTo('pay'), callsTo('audit')]).toEqual([['paid'], 4, 1]);
  });

  test('a trigger with too many dead letters waits until they are purged', async () => {
    world.router.answer = () => 500;
    await world.trigger();
    await world.publish('abc');
    await world.replica({ MQ_MAX_DEAD_LETTERS: '2' });
    await world.shows({ reason: 'DeadLettersFull' });
    await deadLetters(2);
    await world.store.queues.purge({ queue: QUEUE });
    const [{ id }] = await deadLetters(1);
    expect(world.router.bodies()).toEqual(['a', 'b', 'c']);

    await world.remove();
    await world.until(async () => expect(await world.cursors.list('shop')).toEqual([]));
    await world.store.queues.redrive({ queue: QUEUE }, [id]);
    expect((await deadLetters(1))[0].reason).toBe('trigger "billing" does not exist');
  });

  test("an async destination's job is published, waits for a full topic, and is a dead letter in the end", async () => {
    const unclog = await clog('out');
    await world.replica();
    const job = { namespace: 'shop', topic: 'out', contentType: 'application/json', payload: btoa('{}') };
    await enqueue({ ...job, topic: 'a/b' });
    await enqueue('nonsense');
    const { id } = await enqueue(job);
    await world.until(async () => expect((await world.store.queues.get(id)).failures).toBeGreaterThan(1));
    expect((await deadLetters(2)).map(({ reason }) => reason)).toEqual(Array(2).fill('undecodable_envelope'));

    world.clock.leapt += MAX_EGRESS_AGE_MS;
    expect((await deadLetters(3)).find((letter) => letter.id === id).reason).toBe('expired');
    unclog();
    await world.store.queues.redrive({ queue: QUEUE }, [id]);
    await world.until(async () => expect(await world.held('out')).toEqual(['x', '{}']));
    expect((await new Topics(world.store).peek('shop', 'out', 1)).events[0].type).toBe('application/json');
  });
});
