import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { findViolation } from './checker.ts';
import { queueModel } from './queue-model.ts';
import { deterministic } from './workload.ts';

const register = {
  initial: 0,
  step: deterministic((state, { write }) => (write === undefined ? [state, state] : [null, write])),
};
const write = (value, calledAt, returnedAt?) => ({ input: { write: value }, output: null, calledAt, returnedAt });
const read = (output, calledAt, returnedAt) => ({ input: {}, output, calledAt, returnedAt });

test.each([
  ['nothing', true, []],
  ['a read that overlaps a write sees either value', true, [write(1, 0, 9), read(0, 1, 2), read(1, 3, 4)]],
  ['calls that touch overlap', true, [write(1, 0, 1), read(0, 1, 2)]],
  ['a stale read', false, [write(1, 0, 1), read(0, 2, 3)]],
  ['a value that comes back', false, [write(1, 0, 9), read(1, 1, 2), read(0, 3, 4)]],
  ['an unanswered write that never lands', true, [write(1, 0), read(0, 8, 9)]],
  ['an unanswered write that lands late', true, [write(1, 0), write(2, 1, 2), read(2, 3, 4), read(1, 5, 6)]],
  ['an unanswered write that lands twice', false, [write(1, 0), read(1, 1, 2), write(2, 3, 4), read(1, 5, 6)]],
  ['an unanswered write that lands before its call', false, [read(1, 0, 1), write(1, 2)]],
])('%s: linearizable is %s', (_, isLinearizable, history) => {
  expect(findViolation(register, history) === undefined).toBe(isLinearizable);
});

test('a violation says where the longest legal order ends', () => {
  const stale = read(1, 4, 5);
  const history = [write(1, 0, 1), write(2, 2, 3), stale, read(2, 6, 7)];
  expect(findViolation(register, history)).toEqual({ ordered: 2, state: 2, stuck: [stale] });
});

test('a search that is cut short gives no verdict', () => {
  const history = [...[1, 2, 3, 4, 5, 6].map((value) => write(value, 0, 1)), read(7, 2, 3)];
  expect(() => findViolation(register, history, 50)).toThrow('No verdict');
  expect(findViolation(register, history)).toMatchObject({ ordered: 6 });
});

/** The definition itself: tries every order, and remembers nothing. */
function byBruteForce(state, rest): boolean {
  if (rest.every(({ returnedAt }) => returnedAt === undefined)) return true;
  return rest.some(
    (first, index) =>
      !rest.some(({ returnedAt }) => returnedAt < first.calledAt) &&
      register.step(state, first).some((after) => byBruteForce(after, rest.toSpliced(index, 1))),
  );
}

test('its verdict on any short history is that of trying every order', async () => {
  const operation = fc
    .tuple(fc.constantFrom(read, write), fc.nat(2), fc.nat(12), fc.option(fc.nat(6), { freq: 3 }))
    .map(([make, value, at, length]) => make(value, at, length === null ? undefined : at + length));
  const verdicts = { true: 0, false: 0 };
  await fc.assert(
    fc.property(fc.array(operation, { minLength: 3, maxLength: 8 }), (history) => {
      const expected = byBruteForce(0, history);
      verdicts[`${expected}`]++;
      return (findViolation(register, history) === undefined) === expected;
    }),
    { numRuns: 2000 },
  );
  expect(Math.min(verdicts.true, verdicts.false)).toBeGreaterThan(300);
});

describe("the queue's model", () => {
  const delivery = (epoch, attempts = epoch) => ({ id: 'm', body: 'a', epoch, attempts, failures: 0 });
  const enqueue = [
    { op: 'enqueue', body: 'a', dedupKey: 'k' },
    { id: 'm', duplicate: false },
  ];
  const lease = (epoch, forMs = 1, attempts = epoch) => [{ op: 'lease', max: 1, forMs }, [delivery(epoch, attempts)]];
  const ack = (epoch, output, followUp?) => [{ op: 'ack', id: 'm', epoch, followUp }, output];
  const drain = (...deliveries) => [{ op: 'drain' }, deliveries];
  const unanswered = ([input]) => [input];

  test.each([
    ['a takeover', true, [enqueue, lease(1), lease(2), ack(1, 'stale'), ack(2, 'accepted'), drain()]],
    ['an unanswered enqueue that landed', true, [unanswered(enqueue), drain(delivery(1))]],
    ['an unanswered lease that landed', true, [enqueue, lease(1), unanswered(lease(2)), ack(1, 'stale')]],
    ['an old receipt accepted', false, [enqueue, lease(1), lease(2), ack(1, 'accepted')]],
    ['the latest receipt refused', false, [enqueue, lease(1), ack(1, 'stale')]],
    ['a running lease taken over', false, [enqueue, lease(1, 1000), lease(2)]],
    ['an epoch used twice', false, [enqueue, lease(1), lease(1, 1, 2)]],
    ['an attempt not counted', false, [enqueue, lease(1), lease(2, 1, 1)]],
    ['a message lost', false, [enqueue, drain()]],
    ['a done message delivered', false, [enqueue, lease(1), ack(1, 'accepted'), lease(2)]],
    ['an ack without its follow-up', false, [enqueue, lease(1), unanswered(ack(1, '', 'b')), drain()]],
    [
      'a dedup key held twice',
      false,
      [
        enqueue,
        [
          { ...enqueue[0], body: 'b' },
          { id: 'n', duplicate: false },
        ],
      ],
    ],
  ])('%s: allowed is %s', (_, isAllowed, calls) => {
    const history = calls.map(([input, output], n) => {
      return { input, output, calledAt: 10 * n, returnedAt: output && 10 * n + 5 };
    });
    expect(findViolation(queueModel, history) === undefined).toBe(isAllowed);
  });
});
