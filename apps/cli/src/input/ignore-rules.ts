import { existsSync } from 'node:fs';
import { join } from 'node:path';
import ignore from 'ignore';
import { readTextFile } from './text.ts';

export const IGNORE_FILE = '.isomerignore';

/** `path` is relative to the folder, with `/` between its parts. */
export type Include = (path: string, isDirectory: boolean) => boolean;

/** No rule can bring these back: history and credentials never belong in a package. */
const ALWAYS_LEFT_OUT = /(^|\/)(\.git(\/|$)|\.env)/i;

/** Rules are those of `.gitignore`, except that letter case and the space around a line do not count. */
export function parseIgnoreRules(text: string): Include {
  // A rule that silently matched nothing would publish the file, so `./secrets` and `secrets\keys` work too.
  const lines = text.split('\n').map((line) =>
    line
      .replace(/(?<=[\w.])\\(?=[\w.*]|\s*$)/g, '/')
      .replace(/\s+#.*/, '')
      .trim()
      .replace(/^(!?)\.\//, '$1/'),
  );
  const rules = ignore({ allowRelativePaths: true }).add(lines.map((line) => line.normalize()));
  return (path, isDirectory) =>
    !ALWAYS_LEFT_OUT.test(path) && !rules.ignores((isDirectory ? `${path}/` : path).normalize());
}

export async function readIgnoreRules(directory: string): Promise<Include> {
  const file = join(directory, IGNORE_FILE);
  return parseIgnoreRules(existsSync(file) ? await readTextFile(file) : '');
}
