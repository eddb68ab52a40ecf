import { ManualClock } from '@isomer/service/testing';
import { openStore } from '@isomer/statestore';
import * as fc from 'fast-check';
import { Cursors, isTopicName, MAX_EVENT_BYTES, positionAt, retain, streamOf, Topics } from '../src/index.ts';

const clock = new ManualClock();
const store = openStore({ driver: 'memory', clock, sweepMs: 0 });
const cursors = new Cursors(store.kv);
afterAll(() => store.close());

let count = 0;
function fresh(limits?) {
  const id = { namespace: `n${++count}`, topic: 'orders' };
  const topics = new Topics(store, limits);
  return {
    id,
    topics,
    publish: (text) => topics.publish(id.namespace, id.topic, { payload: Buffer.from(text) }),
    peek: async (limit = 100) => (await topics.peek(id.namespace, id.topic, limit)).events.map(({ seq }) => seq),
    info: () => store.log.info(streamOf(id)),
    async readTo(seq, subscriber = 'a') {
      const cursor = { ...id, subscriber };
      const version = (await cursors.get(cursor))?.version ?? 0;
      await cursors.save(cursor, { seq, dropped: 0, generation: 1, wantedAt: 0 }, version);
    },
  };
}

test('names are checked, and so is the size', async () => {
  expect(['a', 'A.b_c-1', 'x'.repeat(249)].filter(isTopicName)).toHaveLength(3);
  expect(['', 'a/b', 'a b', 'a\n', 'é', 'x'.repeat(250)].filter(isTopicName)).toEqual([]);
  const { topics, publish } = fresh();
  await expect(topics.publish('a/b', 'c', { payload: Buffer.of() })).rejects.toMatchObject({ code: 'INVALID_TOPIC' });
  await expect(topics.peek('a', 'b/c', 1)).rejects.toMatchObject({ code: 'INVALID_TOPIC' });
  await expect(publish('x'.repeat(MAX_EVENT_BYTES + 1))).rejects.toMatchObject({ code: 'EVENT_TOO_LARGE' });
});

test('peek shows the newest events, with content types that are fit for a header', async () => {
  const { id, topics } = fresh();
  for (const contentType of ['a/old', 'text/plain', undefined, 'a\r\nb: c']) {
    await topics.publish(id.namespace, id.topic, { contentType, payload: Buffer.of(0, 255) });
  }
  const { head, events } = await topics.peek(id.namespace, id.topic, 3);
  expect([head, events.map(({ type }) => type), [...events[0].payload]]).toEqual([4, ['text/plain', '', ''], [0, 255]]);
  expect(await topics.peek('another', id.topic, 3)).toEqual({ head: 0, events: [] });
});

test('peek keeps the newest of what is too large to return', async () => {
  const { publish, peek } = fresh();
  for (let n = 0; n < 6; n++) await publish('x'.repeat(MAX_EVENT_BYTES));
  expect(await peek()).toEqual([3, 4, 5, 6]);
});

test('a full topic refuses for its slowest subscriber, and takes events as soon as that moves', async () => {
  const { id, topics, publish, peek, readTo } = fresh({ events: 3 });
  await readTo(0, 'slow');
  for (const text of 'abc') await publish(text);
  await readTo(3, 'quick');
  expect(await publish('d')).toBe('full');
  expect(await topics.explainFull(id.namespace, id.topic)).toContain('3 events');
  await readTo(1, 'slow');
  expect([await publish('d'), await publish('e'), await peek()]).toEqual(['published', 'full', [2, 3, 4]]);
});

test('publishers that race on a full topic without subscribers all get in', async () => {
  const { publish, info } = fresh({ events: 16 });
  const outcomes = await Promise.all(Array.from({ length: 60 }, () => publish('x')));
  expect(new Set(outcomes)).toEqual(new Set(['published']));
  const { head, trimmed } = await info();
  expect([head, head - trimmed <= 16]).toEqual([60, true]);
});

test('a namespace has only so many topics', async () => {
  const { id, topics } = fresh({ topics: 2 });
  const outcomes = [];
  for (const topic of 'abca') outcomes.push(await topics.publish(id.namespace, topic, { payload: Buffer.of() }));
  expect(outcomes).toEqual(['published', 'published', 'full', 'published']);
  expect(await topics.explainFull(id.namespace, 'c')).toContain('has 2 topics');
  expect(await topics.publish(`${id.namespace}x`, 'c', { payload: Buffer.of() })).toBe('published');
});

test('a topic stays within its limits, and refuses only when the unread events leave no room', async () => {
  const steps = fc.array(fc.record({ size: fc.nat(40), reads: fc.nat(2) }), { minLength: 10, maxLength: 25 });
  const property = fc.asyncProperty(steps, fc.boolean(), async (steps, isSubscribed) => {
    const { publish, info, readTo } = fresh({ events: 5, bytes: 100 });
    const sizes = [];
    let position = 0;
    for (const { size, reads } of steps) {
      position = isSubscribed ? Math.min(position + (reads >> 1), sizes.length) : sizes.length;
      if (isSubscribed) await readTo(position);
      const unread = [...sizes.slice(position), size];
      const fits = unread.length <= 5 && unread.reduce((a, b) => a + b) <= 100;
      expect(await publish('x'.repeat(size))).toBe(fits ? 'published' : 'full');
      if (fits) sizes.push(size);
      const { head, trimmed, bytes } = await info();
      expect([trimmed <= position, head - trimmed <= 5, bytes <= 100]).toEqual([true, true, true]);
    }
  });
  await fc.assert(property, { numRuns: 15 });
});

test.each([
  [{}, 0, 0],
  [{ age: 2500 }, 3, 0],
  [{ age: 2500, through: 0 }, 3, 0],
  [{ events: 2 }, 0, 3],
  [{ bytes: 35 }, 0, 2],
  [{ bytes: 1, through: 1 }, 0, 1],
  [{ age: 4500, events: 3, bytes: 20 }, 1, 2],
])('of five events, retention by %j removes %i for age and %i for size', async (rule, age, size) => {
  const { id, publish, info } = fresh();
  const start = clock.now();
  for (let n = 0; n < 5; n++) await publish('0123456789').then(() => clock.advance(1000));
  const before = clock.now() - (rule.age ?? 9000);
  expect(await retain(store.log, await info(), { before, events: 9, bytes: 99, through: 5, ...rule })).toEqual({
    age,
    size,
  });
  expect((await info()).trimmed).toBe(age + size);
  for (let n = 0; n <= 5; n++) expect(await positionAt(store.log, id, start + n * 1000)).toBe(Math.max(n, age + size));
});
