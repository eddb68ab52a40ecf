import { basename, dirname, extname, join, resolve } from 'node:path';
import { fs } from '../builtins.ts';

/** Where a function is. Paths are real ones, as Node reports them in errors. */
export interface Entry {
  /** The package's folder. */
  root: string;
  file: string;
  /** The exports to try, in order. */
  exportNames: string[];
}

const DEFAULT = 'default';
const TYPESCRIPT = ['.ts', '.mts', '.cts'];
const USUAL_ENTRIES = [
  'index.js',
  'index.mjs',
  'index.cjs',
  'main.js',
  'index.ts',
  'index.mts',
  'index.cts',
  'main.ts',
];

/** Follows Fission's rules for an entry point. Where those find nothing, it tries what the name most likely meant. */
export function findEntry(filepath: string, entryPoint: string, preferCommonJs: boolean): Entry {
  const extensions = ['.js', ...(preferCommonJs ? ['.cjs', '.mjs'] : ['.mjs', '.cjs']), ...TYPESCRIPT];
  const path = resolve(filepath);
  if (statOf(path)?.isDirectory()) {
    const root = fs.realpathSync.native(path);
    const { file, exportNames } = entryPoint
      ? namedEntry(root, entryPoint, extensions)
      : { file: defaultFile(root, extensions), exportNames: [DEFAULT] };
    return { root, file: fs.realpathSync.native(file), exportNames };
  }
  const found = firstFile(['', ...extensions].map((extension) => path + extension));
  if (!found) throw new Error(`There is no code at ${path}.`);
  const file = fs.realpathSync.native(found);
  return { root: dirname(file), file, exportNames: exportNamesInFile(entryPoint, extensions) };
}

function exportNamesInFile(entryPoint: string, extensions: string[]): string[] {
  const [first, second] = basename(entryPoint).split('.');
  if (!second) return first ? [DEFAULT, first] : [DEFAULT];
  return extensions.includes(extname(entryPoint)) ? [second, DEFAULT] : [second];
}

function namedEntry(root: string, entryPoint: string, extensions: string[]): Omit<Entry, 'root'> {
  const folder = join(root, dirname(entryPoint));
  const name = basename(entryPoint);
  const [stem = '', exportName] = name.split('.');
  const script = (base: string) => findScript(join(folder, base), extensions);
  const namesFile = extensions.includes(extname(name)) && firstFile([join(folder, name)]);
  if (namesFile) return { file: namesFile, exportNames: [exportName ?? DEFAULT, DEFAULT] };
  const file = script(stem);
  if (file) return { file, exportNames: [exportName || DEFAULT] };
  const dottedFile = exportName && script(basename(name, extname(name)));
  if (dottedFile) return { file: dottedFile, exportNames: [extname(name).slice(1)] };
  const scripts = scriptsIn(root, extensions);
  throw new Error(
    `The entry point "${entryPoint}" names no file in the package. Write it as FILE or FILE.EXPORT, such as ` +
      `index.handler. ${scripts.length > 0 ? `The package's scripts are: ${listOf(scripts)}.` : contentsOf(root)}`,
  );
}

function defaultFile(root: string, extensions: string[]): string {
  const scripts = scriptsIn(root, extensions);
  const main = scripts.length === 1 ? undefined : readManifest(root)?.main;
  const mainFile =
    typeof main === 'string' && (firstFile([join(root, main)]) ?? findScript(join(root, main), extensions));
  if (mainFile) return mainFile;
  const name =
    USUAL_ENTRIES.find((usual) => scripts.includes(usual)) ??
    scripts.find((script) => !TYPESCRIPT.includes(extname(script))) ??
    scripts[0];
  if (name) return join(root, name);
  throw new Error(
    'The package has no script at its top level. Add index.js, set "main" in package.json, or give an entry point ' +
      `such as src/app.handler. ${contentsOf(root)}`,
  );
}

/** A folder's package.json, if it has one. A broken one is left for Node to report. */
export function readManifest(folder: string): { main?: unknown; type?: unknown } | undefined {
  const file = firstFile([join(folder, 'package.json')]);
  try {
    return file ? JSON.parse(fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, '')) : undefined;
  } catch {
    return {};
  }
}

function findScript(base: string, extensions: string[]): string | undefined {
  return firstFile([base, join(base, 'index')].flatMap((stem) => extensions.map((extension) => stem + extension)));
}

function scriptsIn(folder: string, extensions: string[]): string[] {
  const isScript = (name: string) => extensions.includes(extname(name)) && !/^\.|\.d\.[cm]?ts$/.test(name);
  const names = fs.readdirSync(folder).filter(isScript);
  return names.filter((name) => statOf(join(folder, name))?.isFile()).sort();
}

export function firstFile(paths: string[]): string | undefined {
  return paths.find((path) => statOf(path)?.isFile());
}

function statOf(path: string) {
  // `existsSync` also covers a path that leads through a file, for which `statSync` throws.
  return fs.existsSync(path) ? fs.statSync(path) : undefined;
}

function contentsOf(root: string): string {
  const names = fs.readdirSync(root).sort();
  return names.length > 0 ? `The package holds: ${listOf(names)}.` : 'The package is empty.';
}

export function listOf(names: string[]): string {
  const shown = names.slice(0, 20).join(', ');
  return names.length > 20 ? `${shown} and ${names.length - 20} more` : shown;
}
