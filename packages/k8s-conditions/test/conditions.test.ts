import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { findCondition, isConditionTrue, MAX_MESSAGE_BYTES, removeCondition, setCondition } from '../src/index.ts';

const noon = new Date('2026-01-01T12:00:00.987Z');
const later = new Date('2026-01-01T13:00:00Z');
const ready = { type: 'Ready', status: 'True', reason: 'Available', observedGeneration: 2 };
const messageOf = (message) => setCondition([], { ...ready, message })[0].message;

test.each([[null], [undefined], [[]]])('starts from %j, with the time to the second', (list) => {
  expect(setCondition(list, ready, noon)).toEqual([
    { ...ready, message: '', lastTransitionTime: '2026-01-01T12:00:00Z' },
  ]);
  expect(findCondition(list, 'Ready')).toBeUndefined();
  expect(isConditionTrue(list, 'Ready')).toBe(false);
  expect(removeCondition(list, 'Ready')).toEqual([]);
});

test.each([{ reason: 'Other' }, { message: 'New' }, { observedGeneration: 3 }])('%j is no transition', (change) => {
  const list = setCondition([], ready, noon);
  expect(setCondition(list, { ...ready, ...change }, later)).toEqual([{ ...list[0], ...change }]);
});

test('a new status is a transition', () => {
  const list = setCondition(setCondition([], ready, noon), { ...ready, status: 'Unknown' }, later);
  expect(list).toMatchObject([{ status: 'Unknown', lastTransitionTime: '2026-01-01T13:00:00Z' }]);
});

test('an update without a generation drops the old one', () => {
  const list = setCondition(setCondition([], ready), { ...ready, observedGeneration: undefined });
  expect(list[0]).not.toHaveProperty('observedGeneration');
});

test('empty values that a Go client left out are no change', () => {
  const stored = [{ type: 'Ready', status: 'True', reason: 'Available', lastTransitionTime: '2026-01-01T12:00:00Z' }];
  expect(setCondition(stored, { ...ready, observedGeneration: 0 })).toBe(stored);
});

test('a stored condition without a time gets one', () => {
  const [repaired] = setCondition([{ ...ready, message: '', lastTransitionTime: null }], ready, later);
  expect(repaired.lastTransitionTime).toBe('2026-01-01T13:00:00Z');
});

test('a condition is true only for the generations that it has seen', () => {
  const list = setCondition([], ready);
  expect([undefined, 1, 2, 3].map((at) => isConditionTrue(list, 'Ready', at))).toEqual([true, true, true, false]);
  expect(isConditionTrue([{ type: 'Ready', status: 'True' }], 'Ready', 1)).toBe(false);
  expect(isConditionTrue([{ type: 'Ready', status: 'Unknown' }], 'Ready')).toBe(false);
});

test('removes one type, and returns the same list if it is absent', () => {
  const list = Object.freeze(setCondition(setCondition([], ready), { ...ready, type: 'Built' }));
  expect(removeCondition(list, 'Ready')).toEqual([list[1]]);
  expect(removeCondition(list, 'Other')).toBe(list);
});

test('a message at the limit stays whole', () => {
  expect(messageOf('a'.repeat(32_768))).toBe('a'.repeat(32_768));
});

test.each(['a', 'é', '日', '😀'])('a long message of %s is cut between characters', (character) => {
  const message = messageOf(character.repeat(MAX_MESSAGE_BYTES + 1));
  expect(message).toBe(`${character.repeat(Math.floor(32_765 / Buffer.byteLength(character)))}...`);
});

test('half a surrogate pair becomes what the server would store', () => {
  expect(messageOf('a\ud83d')).toBe('a\ufffd');
});

test('any history keeps the order of types and the time of each last change of status', async () => {
  const update = fc.record({
    type: fc.constantFrom('A', 'B', 'C'),
    status: fc.constantFrom('True', 'False', 'Unknown'),
    reason: fc.constantFrom('X', 'Y'),
    message: fc.string(),
  });
  await fc.assert(
    fc.property(fc.array(update), (updates) => {
      const model = new Map();
      let list = [];
      for (const [second, next] of updates.entries()) {
        const now = new Date(second * 1000);
        const before = model.get(next.type);
        const time = before?.status === next.status ? before.lastTransitionTime : now.toISOString().replace('.000', '');
        model.set(next.type, { ...next, lastTransitionTime: time });
        list = setCondition(Object.freeze(list.map(Object.freeze)), next, now);
        expect(list).toEqual([...model.values()]);
        expect(setCondition(list, next, later)).toBe(list);
      }
    }),
  );
});
