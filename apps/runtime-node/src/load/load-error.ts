import { relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { runInNewContext } from 'node:vm';
import { fs, util } from '../builtins.ts';
import type { Entry } from './entry.ts';
import { failedImports } from './hooks.ts';
import { codeOf, isTypeScript } from './source.ts';

interface Place {
  file: string;
  line: number | undefined;
}

/** The heading that Node puts above the stack of a syntax error, and a frame of any stack. */
const HEADING = /^((?:file:\/\/)?\/.*):(\d+)$/;
const FRAME = /^\s+at (?:.*? \(|async )?((?:file:\/\/)?\/.*):(\d+):\d+\)?$/;

/** `file:line: message`, with every path relative to the package. */
export function describeLoadError(error: unknown, { root, file }: Entry): string {
  if (!(error instanceof Error)) return `${relative(root, file)}: it threw ${util.inspect(error)} while loading.`;
  const place = importPlace(error) ?? syntaxPlace(error) ?? stackPlace(error, root) ?? { file, line: undefined };
  const message = missingModule(error) ?? explain(error, place);
  const text = `${relative(root, place.file)}${place.line ? `:${place.line}` : ''}: ${message}`;
  return text.replaceAll(`${pathToFileURL(root).href}/`, '').replaceAll(`${root}/`, '');
}

/** As Windows PowerShell's `>` saves a file. */
function isUtf16(file: string): boolean {
  return fs.existsSync(file) && ['fffe', 'feff'].includes(fs.readFileSync(file).toString('hex', 0, 2));
}

function explain(error: Error, place: Place): string {
  if (error.name === 'SyntaxError' && isUtf16(place.file)) return 'The file is in UTF-16. Save it as UTF-8.';
  const message = `${error.name}: ${error.message}`;
  const mayBeType = isTypeScript(place.file) && /does not provide an export named|Named export/.test(error.message);
  return mayBeType ? `${message}. If that is a type, import it with "import type".` : message;
}

export function missingModule(error: Error): string | undefined {
  const specifier = failedImports.get(error)?.specifier;
  const code = codeOf(error);
  if (!specifier || (code !== 'MODULE_NOT_FOUND' && code !== 'ERR_MODULE_NOT_FOUND')) return undefined;
  const missing = `Cannot find module '${specifier}'.`;
  if (/^(?:[./#]|file:)/.test(specifier)) {
    const extension = code === 'ERR_MODULE_NOT_FOUND' ? ' and extension' : '';
    return `${missing} Check its path, letter case${extension}, and deploy the whole directory so that it is included.`;
  }
  const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
  return `${missing} Run "npm install ${name}" in the function's directory, and deploy that with its node_modules.`;
}

/** A failed `require` has its place in the stack. A static import has none, so its line is found by its text. */
function importPlace(error: Error): Place | undefined {
  const failed = failedImports.get(error);
  if (!failed || !fs.existsSync(failed.importer)) return undefined;
  const frame = framesOf(error).find(({ file }) => file === failed.importer);
  if (frame) return frame;
  const lines = fs.readFileSync(failed.importer, 'utf8').split('\n');
  const quoted = [`'${failed.specifier}'`, `"${failed.specifier}"`];
  const index = lines.findIndex(
    (line) => !/^\s*(?:\/\/|\/?\*)/.test(line) && quoted.some((text) => line.includes(text)),
  );
  return { file: failed.importer, line: index < 0 ? undefined : index + 1 };
}

function syntaxPlace(error: Error): Place | undefined {
  if (error.name !== 'SyntaxError') return undefined;
  const heading = () => placeIn(error.stack?.split('\n', 1)[0] ?? '', HEADING);
  if (!heading() && error.stack?.includes('at compileSourceTextModule')) revealHeading(error);
  return heading();
}

/** Node keeps an ES module's heading aside, and adds it to the stack only when the error passes out of a script. */
function revealHeading(error: Error): void {
  try {
    runInNewContext('throw error', { error }, { displayErrors: true });
  } catch {
    // The same error, now with its heading.
  }
}

/** The innermost frame in the author's own files; failing that, in a dependency. */
function stackPlace(error: Error, root: string): Place | undefined {
  const frames = framesOf(error).filter(({ file }) => file.startsWith(`${root}/`));
  return frames.find(({ file }) => !file.includes('/node_modules/', root.length)) ?? frames[0];
}

function framesOf(error: Error): Place[] {
  return (error.stack ?? '').split('\n').flatMap((line) => placeIn(line, FRAME) ?? []);
}

function placeIn(text: string, pattern: RegExp): Place | undefined {
  const [, location, line] = pattern.exec(text) ?? [];
  if (!location) return undefined;
  return { file: location.startsWith('file:') ? fileURLToPath(location) : location, line: Number(line) };
}
