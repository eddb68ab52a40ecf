import { mkdtempDisposableSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { LogFile } from '../src/log-file.ts';
import { logPaths } from '../src/record.ts';

test('the newest lines are kept in two bounded, private files, across restarts', () => {
  using home = mkdtempDisposableSync(join(tmpdir(), 'isomer-log-'));
  for (const lines of ['abcd', 'efg']) {
    using file = new LogFile(home.path, 6);
    for (const line of lines) file.write(`${line}\n`);
  }
  const paths = Object.values(logPaths(home.path));
  expect(paths.map((path) => readFileSync(path, 'utf8'))).toEqual(['d\ne\nf\n', 'g\n']);
  expect(paths.map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600]);
});

test('a line that cannot be written costs only itself', () => {
  using home = mkdtempDisposableSync(join(tmpdir(), 'isomer-log-'));
  using file = new LogFile(home.path);
  writeFileSync(join(home.path, 'logs'), '');
  file.write('lost\n');
  rmSync(join(home.path, 'logs'));
  file.write('kept\n');
  expect(readFileSync(logPaths(home.path).current, 'utf8')).toBe('kept\n');
});
