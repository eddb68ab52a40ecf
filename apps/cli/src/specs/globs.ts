// Which files an ArchiveUploadSpec names, and what each is called in the zip.
import { existsSync } from 'node:fs';
import { basename, join, posix, relative, resolve } from 'node:path';
import { DEFAULT_LIMITS, type Include, type Source } from '@isomer/archive';
import { PlatformError } from '@isomer/service/errors';
import { globIterate, hasMagic } from 'glob';
import { compileRules } from '../input/ignore-rules.ts';

/** Go's globs, in which a star matches names that start with a dot too, and `**`. */
const SYNTAX = { dot: true, nobrace: true, noext: true, nocase: false, posix: true };

/** As a spec that was written on Windows has it. A backslash before a wildcard in `\[` or `\?` stays an escape. */
const withSlashes = (pattern: string) => pattern.replace(/\\(?![[\]?\\])/g, '/');

async function expand(pattern: string, folder: string): Promise<string[]> {
  // A name such as `[id].js` is no character class when there is such a file.
  if (existsSync(resolve(folder, pattern))) return [pattern];
  const matches: string[] = [];
  const skipsHistory = { childrenIgnored: ({ name }: { name: string }) => name === '.git' };
  for await (const match of globIterate(pattern, { ...SYNTAX, cwd: resolve(folder), ignore: skipsHistory })) {
    if (matches.push(match) <= DEFAULT_LIMITS.maxEntries) continue;
    throw new PlatformError('TOO_LARGE', `${pattern} matches more than ${DEFAULT_LIMITS.maxEntries} files.`, {
      hint: 'Narrow it.',
    });
  }
  return matches.sort();
}

/** Each match goes under its base name, as in Fission. From a `**` on, it keeps its folders. */
export async function matchPattern(root: string, pattern: string): Promise<Source[]> {
  const plain = existsSync(resolve(root, pattern)) ? pattern : withSlashes(pattern);
  // Folders go in whole, so this is the same as `/*`, which leaves the links inside them as links.
  const steps = plain.replace(/(^|\/)(\*\*\/)*\*\*(\/\*)?\/?$/, '$1*').split('/');
  const deep = steps.indexOf('**');
  if (deep < 0) {
    const paths = (await expand(steps.join('/'), root)).map((match) => resolve(root, match));
    return paths.map((path) => ({ path, name: basename(path) }));
  }
  const sources: Source[] = [];
  for (const start of await expand(steps.slice(0, deep).join('/') || '.', root)) {
    const folder = resolve(root, start);
    for (const name of await expand(steps.slice(deep).join('/'), folder)) {
      sources.push({ path: join(folder, name), name });
    }
  }
  return sources;
}

/** The part of a pattern before its first wildcard: a file, or the folder that holds all its matches. */
export function fixedPartOf(root: string, pattern: string): string {
  if (existsSync(resolve(root, pattern))) return resolve(root, pattern);
  const steps = withSlashes(pattern).split('/');
  const wild = steps.findIndex((step) => hasMagic(step, SYNTAX));
  return resolve(root, (wild < 0 ? steps : steps.slice(0, wild)).join('/'));
}

export type Exclusion = (path: string, isDirectory: boolean) => boolean;

/** Patterns are those of `.gitignore`, from `root`. Git's own folder changes at each commit, and never goes in. */
export function exclusionOf(root: string, patterns: readonly string[]): Exclusion {
  // Paths outside the root start with `..`, which must be a name like any other here.
  const inside = (path: string) => path.replace(/(?<=^|[!/])\.\.(?=\/|$)/g, '\u2025').normalize();
  const lines = patterns.map((pattern) => inside(withSlashes(pattern).replace(/^(!?)\.\//, '$1/')));
  const rules = compileRules([...lines, '.git'], { ignoreCase: false });
  return (path, isDirectory) => {
    const way = inside(relative(resolve(root), path));
    return way !== '' && rules.ignores(isDirectory ? `${way}/` : way);
  };
}

function* ancestorsOf(name: string): Iterable<string> {
  for (let at = posix.dirname(name); at !== '.' && at !== '/'; at = posix.dirname(at)) yield at;
}

/** Without repeats, and without what is inside another source at the same place. */
export function distinct(sources: readonly Source[]): Source[] {
  const keyOf = (name: string, path: string) => `${name}\0${path}`;
  const all = new Map(sources.map((source) => [keyOf(source.name, source.path), source]));
  const isCovered = ({ name, path }: Source) =>
    [...ancestorsOf(name)].some((above) => all.has(keyOf(above, path.slice(0, above.length - name.length))));
  return [...all.values()].filter((source) => !isCovered(source));
}

/** For packing, which asks about names in the zip. */
export function includeOf(sources: readonly Source[], isExcluded: Exclusion): Include {
  const byName = Map.groupBy(sources, ({ name }) => name);
  return (name, isDirectory) => {
    const paths = [...ancestorsOf(name)].flatMap((above) =>
      (byName.get(above) ?? []).map(({ path }) => path + name.slice(above.length)),
    );
    return !paths.some((path) => isExcluded(path, isDirectory) && (paths.length === 1 || existsSync(path)));
  };
}
