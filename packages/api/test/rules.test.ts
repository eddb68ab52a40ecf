import { describe, expect, test } from '@jest/globals';
import { cases, immutables } from './cases.ts';
import { judge, problemsOf } from './samples.ts';

describe.each(Object.keys(cases))('%s', (kind) => {
  const rows = cases[kind].map(([changes, ...fields]) => [JSON.stringify(changes).slice(0, 110), fields, changes]);
  test.each(rows)('%s refuses %j', (_, fields, changes) => {
    expect(problemsOf(kind, changes).map(({ field }) => field)).toEqual(fields);
  });
});

test.each(immutables)('a stored %s %j cannot take %j', (kind, stored, changes, field) => {
  const previous = judge(kind, stored).object;
  expect(problemsOf(kind, { ...stored, 'metadata.labels': { a: 'b' } }, previous)).toEqual([]);
  expect(problemsOf(kind, { ...stored, ...changes }, previous)).toEqual([
    { field, message: expect.stringContaining('immutable') },
  ]);
});
