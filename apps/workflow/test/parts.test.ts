import { setImmediate as nextTurn } from 'node:timers/promises';
import { ManualClock } from '@isomer/service/testing';
import { enter } from '../src/core/enter.ts';
import { Pacer } from '../src/engine/pacer.ts';
import { SLOT_BYTES, Slots } from '../src/engine/slots.ts';
import { expiredAmong } from '../src/resources/retention.ts';

test('one namespace cannot take every slot, and waiting ones take turns', async () => {
  const slots = new Slots(4);
  const [granted, releases] = [[], []];
  const leaving = new AbortController();
  const take = (namespace, signal = new AbortController().signal) =>
    slots.take(namespace, 0, signal).then((release) => granted.push(namespace) && releases.push(release));
  for (const namespace of 'aaaaabbc') void take(namespace);
  const left = take('d', leaving.signal);
  leaving.abort(new Error('gone'));
  await expect(left).rejects.toThrow('gone');
  expect(granted.join('')).toBe('aabc');
  while (releases.length > 0) {
    releases.shift()();
    await nextTurn();
  }
  expect(granted.toSorted().join('')).toBe('aaaaabbc');
  expect(granted.lastIndexOf('b')).toBeLessThan(granted.lastIndexOf('a'));
});

test('a namespace rests after slow work, while others go on', async () => {
  const clock = new ManualClock();
  let spentMs = 0;
  const pacer = new Pacer({ now: () => clock.now() + spentMs, sleep: (ms) => clock.sleep(ms) });
  const done = [];
  const work = (namespace, ms) =>
    pacer.run(namespace, () => {
      done.push(namespace);
      spentMs += ms;
    });
  void [work('a', 100), work('a', 100), work('a', 100), work('b', 1), work('b', 1)];
  await clock.advance(99);
  expect(done.join('')).toBe('abb');
  await clock.advance(1);
  expect(done.join('')).toBe('abba');
});

test('large documents take more slots, and leave some to others', async () => {
  const slots = new Slots(16);
  const granted = [];
  for (const namespace of 'aaaab') void slots.take(namespace, 99 * SLOT_BYTES).then(() => granted.push(namespace));
  await nextTurn();
  expect(granted.join('')).toBe('aab');
});

test.each([
  [{ defaultCount: 0 }, ['r2', 'r3', 'r4']],
  [{ defaultCount: 0, of: () => ({ maxCount: 3 }) }, ['r4']],
  [{ defaultCount: 0, of: () => ({ maxAge: '1h' }) }, []],
  [{ maxRuns: 2 }, ['r3', 'r4']],
  [{ maxRuns: 0 }, ['r2', 'r3', 'r4']],
  [{ maxBytes: 50, unfinishedBytes: 10 }, ['r4']],
  [{ of: () => ({ maxCount: 0 }) }, ['r1', 'r2', 'r3', 'r4']],
  [{ of: () => ({ maxAge: '100s' }) }, ['r3', 'r4']],
])('retention of %j deletes %j', (given, expected) => {
  const runs = [4, 1, 3, 2].map((age) => ({ name: `r${age}`, workflow: 'w', finishedAt: -age * 40_000, bytes: 10 }));
  const retention = { of: () => undefined, defaultCount: 9, maxRuns: 9, maxBytes: 999, unfinishedBytes: 0, ...given };
  expect(expiredAmong(runs, 0, retention).map(({ name }) => name)).toEqual(expected);
});

test.each([{ maxRuns: 3 }, { maxBytes: 40 }])("at %j, a busy workflow does not push out another's runs", (given) => {
  const runs = ['busy', 'busy', 'busy', 'rare'].map((workflow, index) => {
    return { name: `r${index}`, workflow, finishedAt: -(index + 1) * 100_000, bytes: 10 };
  });
  const retention = { of: () => undefined, defaultCount: 9, maxRuns: 9, maxBytes: 999, unfinishedBytes: 0, ...given };
  expect(expiredAmong(runs, 0, retention).map(({ name }) => name)).toEqual(['r2']);
});

test.each([
  [{ type: 'Choice', choices: [], default: 'only' }, null, 'leads back to itself'],
  [{ type: 'Choice', choices: [] }, null, 'has no default'],
  [{ type: 'Map', itemsPath: '$' }, Array(101).fill(0), 'selects 101 items'],
  [{ type: 'Map', itemsPath: '$.none' }, {}, 'selects no array'],
])('entering %j fails with a reason', (only, document, cause) => {
  const position = { machine: { states: { only } }, lane: { is: 'ready', state: 'only', step: '1', document } };
  expect(enter(position, 0, 'me')).toMatchObject({ type: 'StepFailed', cause: expect.stringContaining(cause) });
});

test('a chain of costly Choices has one budget', () => {
  const choices = [{ variable: '$..absent', isPresent: true, next: 'end' }];
  const chain = Array.from({ length: 99 }, (_, at) => [`c${at}`, { type: 'Choice', choices, default: `c${at + 1}` }]);
  const machine = { states: { ...Object.fromEntries(chain), c99: { type: 'Succeed' } } };
  const from = (state) => ({ machine, lane: { is: 'ready', state, step: '1', document: Array(50_000).fill({}) } });
  expect(enter(from('c98'), 0, 'me')).toMatchObject({ type: 'StepSucceeded' });
  expect(enter(from('c0'), 0, 'me')).toMatchObject({ type: 'StepFailed', errorType: 'Fission.InvalidPath' });
});
