import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PlatformError } from '@isomer/service/errors';
import ignore, { type Ignore } from 'ignore';
import { readTextFile } from './text.ts';

export const IGNORE_FILE = '.isomerignore';

/** `path` is relative to the folder, with `/` between its parts. */
export type Include = (path: string, isDirectory: boolean) => boolean;

/** No rule can bring these back: history and credentials never belong in a package. */
const ALWAYS_LEFT_OUT = /(^|\/)(\.git(\/|$)|\.env)/i;

const MAX_RULE_LENGTH = 1024;
const MAX_WILDCARDS = 10;

/** The library makes a regular expression of each rule, which a long one breaks and each wildcard slows. */
export function compileRules(lines: readonly string[], { ignoreCase }: { ignoreCase: boolean }): Ignore {
  const rules = lines.filter((line) => !line.startsWith('#'));
  const excessive = rules.find((rule) => rule.length > MAX_RULE_LENGTH || rule.split(/\*+/).length > MAX_WILDCARDS + 1);
  if (excessive === undefined) return ignore({ ignoreCase, allowRelativePaths: true }).add(rules);
  const problem = `has more than ${MAX_RULE_LENGTH} characters or ${MAX_WILDCARDS} wildcards`;
  throw new PlatformError(
    'BAD_IGNORE_RULE',
    `The rule that starts ${JSON.stringify(excessive.slice(0, 60))} ${problem}.`,
    {
      hint: 'Write it as several shorter rules.',
    },
  );
}

/** Rules are those of `.gitignore`, except that letter case and the space around a line do not count. */
export function parseIgnoreRules(text: string): Include {
  // A rule that silently matched nothing would publish the file, so `./secrets` and `secrets\keys` work too.
  const lines = text.split('\n').map((line) =>
    line
      .replace(/(?<=[\w.])\\(?=[\w.*]|\s*$)/g, '/')
      .replace(/\s#.*/, '')
      .trim()
      .replace(/^(!?)\.\//, '$1/'),
  );
  const rules = compileRules(
    lines.map((line) => line.normalize()),
    { ignoreCase: true },
  );
  return (path, isDirectory) =>
    !ALWAYS_LEFT_OUT.test(path) && !rules.ignores((isDirectory ? `${path}/` : path).normalize());
}

export async function readIgnoreRules(directory: string): Promise<Include> {
  const file = join(directory, IGNORE_FILE);
  return parseIgnoreRules(existsSync(file) ? await readTextFile(file) : '');
}
