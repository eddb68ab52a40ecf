import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';

const root = fileURLToPath(new URL('../..', import.meta.url));

/** `fc.assert` returns a promise. Unless that is awaited or returned, its test passes whatever the property says. */
const dropsItsVerdict = (source) => /(?<!(?:await|return|=>)\s+)\bfc\.assert\(/.test(source);

test('no property test drops its verdict', () => {
  const call = ['fc', 'assert(property)'].join('.');
  expect([`{ ${call} }`, `await ${call}`, `() =>\n  ${call}`].map(dropsItsVerdict)).toEqual([true, false, false]);
  const files = globSync('{apps,packages}/*/test/**/*.ts', { cwd: root });
  expect(files.length).toBeGreaterThan(0);
  expect(files.filter((file) => dropsItsVerdict(readFileSync(join(root, file), 'utf8')))).toEqual([]);
});
