import { execFile } from 'node:child_process';
import { relative } from 'node:path';
import { promisify } from 'node:util';
import type { Terminal } from '../output/terminal.ts';
import type { Specs } from './model.ts';

const MAX_GIT_OUTPUT_BYTES = 16 * 2 ** 20;
const GIT_TIMEOUT_MS = 60_000;
/** A label has at most 63 characters, and a SHA-256 repository's ids have 64. */
const ID_LENGTH = 40;

async function labellerFor(directory: string): Promise<(file: string) => string> {
  const git = async (...args: string[]) => {
    const options = { cwd: directory, maxBuffer: MAX_GIT_OUTPUT_BYTES, timeout: GIT_TIMEOUT_MS };
    return (await promisify(execFile)('git', args, options)).stdout;
  };
  const names = async (...args: string[]) => new Set((await git(...args, '-z')).split('\0'));
  const changed = (...args: string[]) => names('diff', '--name-only', '--relative', '--no-renames', ...args);
  const tracked = await names('ls-files');
  const [unstaged, staged, added, head] = await Promise.all([
    changed(),
    changed('--cached'),
    changed('--cached', '--diff-filter=A'),
    // Before the first commit there is none, and every file is added or untracked.
    git('rev-parse', 'HEAD').catch(() => ''),
  ]);
  const id = head.trim().slice(0, ID_LENGTH);
  return (file) => {
    const name = relative(directory, file);
    if (!tracked.has(name)) return 'untracked';
    if (added.has(name)) return 'staged';
    if (unstaged.has(name)) return `${id}-unstaged`;
    return staged.has(name) ? `${id}-staged` : id;
  };
}

/** Gives each object the label `commit`, which says how its file stands in Git. */
export async function labelWithCommit({ directory, objects }: Specs, terminal: Terminal): Promise<void> {
  const labelOf = await labellerFor(directory).catch(() => undefined);
  if (!labelOf) return terminal.warn(`There is no commit label, as \`git ls-files\` fails in ${directory}.`);
  for (const { object, document } of objects) {
    object.metadata.labels = { ...object.metadata.labels, commit: labelOf(document.placeOf().file) };
  }
}
