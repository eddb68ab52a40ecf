import { expect, test } from '@jest/globals';
import { MultiMap } from '../src/index.ts';

test('each key has its own set of values', () => {
  const map = new MultiMap<number>();
  for (const value of [1, 2, 2]) map.add('a', value);
  map.add('b', 1);
  map.delete('b', 1);
  map.delete('c', 1);
  expect(['a', 'b', 'c'].map((key) => [...map.get(key)])).toEqual([[1, 2], [], []]);
});
