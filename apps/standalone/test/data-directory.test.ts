import { lstatSync, mkdtempDisposableSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { loadSecret } from '../src/data-directory.ts';

test('a missing secret is made once', async () => {
  using home = mkdtempDisposableSync(join(tmpdir(), 'isomer-data-'));
  const path = join(home.path, 'master-key');
  const made = await loadSecret(path);
  expect(made).toHaveLength(43);
  expect(await loadSecret(path)).toBe(made);
});

test.each([
  // Unlike a file's mode, a link to itself stops root too.
  ['cannot be read', (path) => symlinkSync(path, path), 'ELOOP'],
  ['is empty', (path) => writeFileSync(path, '\n'), 'it is empty'],
])('a secret that %s is reported, and left as it is', async (_, spoil, problem) => {
  using home = mkdtempDisposableSync(join(tmpdir(), 'isomer-data-'));
  const path = join(home.path, 'master-key');
  spoil(path);
  const { ino } = lstatSync(path);
  const error = await loadSecret(path).catch((thrown) => thrown);
  expect(error.message).toContain(`Cannot use ${path}: ${problem}`);
  expect(error.hint).toContain('delete it');
  expect(lstatSync(path).ino).toBe(ino);
});
