import { globSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { POLICIES } from '../scripts/cel/kinds.ts';
import { chartFiles, folder, GENERATE_COMMAND } from '../scripts/chart-files.ts';
import { fissionResources } from '../src/index.ts';

test(`the chart's CRDs and policies are what \`${GENERATE_COMMAND}\` writes`, () => {
  const wanted = chartFiles().map(({ file, text }) => ({ path: fileURLToPath(file), text }));
  expect(globSync(`${fileURLToPath(folder)}{crds,policies}/*`).sort()).toEqual(wanted.map(({ path }) => path).sort());
  const stale = wanted.filter(({ path, text }) => readFileSync(path, 'utf8').replaceAll('\r\n', '\n') !== text);
  expect(stale.map(({ path }) => path)).toEqual([]);
});

test('every kind that has rules has them in CEL too', () => {
  const kinds = fissionResources.filter(({ rules }) => rules).map(({ kind }) => kind);
  expect(new Set(Object.values(POLICIES).flatMap((policy) => policy.kinds))).toEqual(new Set(kinds));
});
