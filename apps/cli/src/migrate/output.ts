// Writes a folder that is written again and again, and that its user edits too. A ledger tells our files from theirs.
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describeError, PlatformError } from '@isomer/service/errors';
import { z } from 'zod';

/** Git ignores it, and only its owner may read it. */
export const PRIVATE = 'secrets';
const LEDGER = '.isomer-migration.json';
const STAGING = `${PRIVATE}/.staging`;
const IGNORE_FILE = `${PRIVATE}/.gitignore`;
const IGNORE_ALL = '# Keys and parameters. None of this belongs in Git.\n*\n';
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const isInside = (path: string) =>
  path.split('/').every((step) => /^[\w.-]+$/.test(step) && !/^\.(\.?|git)$/i.test(step));
const isPrivate = (path: string) => path.startsWith(`${PRIVATE}/`);

export const isOutput = (folder: string) => existsSync(join(folder, LEDGER));

const ledger = z.object({
  sources: z.array(z.string()),
  /** A file has a second digest while it is being replaced. */
  files: z.record(z.string().refine(isInside), z.array(z.string())),
});
type Ledger = z.output<typeof ledger>;

export interface Output {
  /** By their paths in the folder. */
  files: ReadonlyMap<string, Buffer | string>;
  /** What was read. A run that lacks some of the last one's would remove their files. */
  sources: readonly string[];
}

export interface Written {
  changed: number;
  /** Edited by the user, where the source has changed or gone since. */
  kept: string[];
}

/** Git on Windows changes line ends, which is no edit. */
function digestOf(content: Buffer | string): string {
  const plain = Buffer.from(content).toString('latin1').replaceAll('\r\n', '\n');
  return createHash('sha256').update(plain, 'latin1').digest('hex');
}

const refusal = (message: string, hint: string) =>
  new PlatformError('IN_THE_WAY', message, { hint: `${hint} Nothing was written.` });

/** A link on the way would lead a write out of the folder. */
function contentOf(folder: string, path: string): Buffer | undefined {
  if (!isInside(path)) throw new Error(`${path} is not a path inside the output.`);
  let at = folder;
  for (const step of path.split('/')) {
    at = join(at, step);
    const found = lstatSync(at, { throwIfNoEntry: false });
    if (!found) return undefined;
    if (found.isSymbolicLink()) throw refusal(`${at} is a link.`, 'Remove it, or choose another --output.');
  }
  return readFileSync(at);
}

/** The digest of a short password can be guessed, so private files have a private ledger. */
function readLedgers(folder: string): Ledger {
  const [open, closed] = [LEDGER, `${PRIVATE}/${LEDGER}`].map((path) => {
    const text = contentOf(folder, path)?.toString();
    try {
      return text === undefined ? undefined : ledger.parse(JSON.parse(text));
    } catch {
      throw refusal(`${join(folder, path)} is damaged.`, 'Restore it from Git, or choose another --output.');
    }
  });
  return { sources: open?.sources ?? [], files: { ...open?.files, ...closed?.files } };
}

function ledgerFiles({ sources, files }: Ledger): [string, string][] {
  const entries = Object.entries(files).sort(([a], [b]) => (a < b ? -1 : 1));
  return [false, true].map((secret) => {
    const own = Object.fromEntries(entries.filter(([path]) => isPrivate(path) === secret));
    return [secret ? `${PRIVATE}/${LEDGER}` : LEDGER, `${JSON.stringify({ sources, files: own }, null, 2)}\n`];
  });
}

function compare(folder: string, { files }: Output, last: Ledger) {
  const plan = { writes: [] as [string, Buffer | string][], removals: [] as string[], kept: [] as string[] };
  const digests: Ledger['files'] = {};
  for (const path of new Set([...files.keys(), ...Object.keys(last.files)])) {
    const [wanted, found, known] = [files.get(path), contentOf(folder, path), last.files[path]];
    const digest = wanted === undefined ? undefined : digestOf(wanted);
    if (digest) digests[path] = [digest];
    if (found && digestOf(found) === digest) continue;
    if (!found || known?.includes(digestOf(found))) {
      if (wanted !== undefined) plan.writes.push([path, wanted]);
      else if (found) plan.removals.push(path);
    } else if (known) {
      if (digest && known.includes(digest)) continue;
      digests[path] = known;
      plan.kept.push(path);
    } else throw refusal(`${join(folder, path)} is a file of your own.`, 'Move it, or choose another --output.');
  }
  return { ...plan, digests };
}

/** Everything is written aside first. What follows is only renames, which no signal but SIGKILL interrupts. */
function commit(folder: string, writes: [string, Buffer | string][], removals: string[]): void {
  const staging = join(folder, STAGING);
  const hold = () => {};
  mkdirSync(folder, { recursive: true });
  rmSync(staging, { recursive: true, force: true });
  mkdirSync(staging, { recursive: true, mode: 0o700 });
  if (!contentOf(folder, IGNORE_FILE)?.length) writeFileSync(join(folder, IGNORE_FILE), IGNORE_ALL, { mode: 0o600 });
  try {
    for (const [index, [path, content]] of writes.entries()) {
      writeFileSync(join(staging, String(index)), content, { mode: isPrivate(path) ? 0o600 : 0o644 });
      mkdirSync(dirname(join(folder, path)), { recursive: true, mode: isPrivate(path) ? 0o700 : 0o755 });
    }
    for (const signal of SIGNALS) process.on(signal, hold);
    for (const [index, [path]] of writes.entries()) {
      // Before the last two, which are the ledgers that forget these files.
      if (index === writes.length - 2) for (const stale of removals) rmSync(join(folder, stale));
      renameSync(join(staging, String(index)), join(folder, path));
    }
  } finally {
    for (const signal of SIGNALS) process.off(signal, hold);
    rmSync(staging, { recursive: true, force: true });
  }
}

function write(folder: string, output: Output, prunes: boolean): Written {
  const last = readLedgers(folder);
  const lost = last.sources.filter((source) => !output.sources.includes(source));
  if (lost.length > 0 && !prunes) {
    const message = `${folder} holds what this run did not read: ${lost.slice(0, 10).join(', ')}.`;
    throw refusal(message, 'Choose another --output, or add --prune to remove it.');
  }
  const rules = contentOf(folder, IGNORE_FILE)?.toString();
  if (rules && !/(^|\n)\*\s*$/.test(rules)) {
    throw refusal(`${join(folder, IGNORE_FILE)} would let secrets into Git.`, 'End it with a line that is only *.');
  }
  const { writes, removals, kept, digests } = compare(folder, output, last);
  const sources = output.sources.toSorted();
  const after = ledgerFiles({ sources, files: digests });
  const changed = writes.length + removals.length;
  const isCurrent = after.every(([path, text]) => digestOf(contentOf(folder, path) ?? '') === digestOf(text));
  if (changed === 0 && isCurrent && rules) return { changed, kept };
  const either = Object.entries(digests).map(([path, now]) => [path, [...(last.files[path] ?? []), ...now]]);
  const during = ledgerFiles({ sources, files: { ...last.files, ...Object.fromEntries(either) } });
  commit(folder, [...during, ...writes, ...after], removals);
  return { changed, kept };
}

export function writeOutput(folder: string, output: Output, prunes = false): Written {
  try {
    return write(folder, output, prunes);
  } catch (cause) {
    if (cause instanceof PlatformError) throw cause;
    const hint = 'Mend that, or choose another --output, and run this again.';
    throw new PlatformError('UNWRITABLE', `Cannot write to ${folder} (${describeError(cause)}).`, { hint, cause });
  }
}
