import { extname, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { nodeModule } from '../builtins.ts';
import type { LoadedHandler } from '../calls/instance.ts';
import type { Mounts } from '../settings.ts';
import { type Entry, listOf } from './entry.ts';
import { hookPackage, type PreparedModule, prepareModule } from './hooks.ts';
import { describeLoadError } from './load-error.ts';
import { compilesAsCommonJs, mayBeTypeScript } from './source.ts';

/** Loads the function, or throws an error whose message is for its author. The hooks stay on for later imports. */
export async function loadHandler(entry: Entry, mounts: Mounts): Promise<{ handler: LoadedHandler; unhook(): void }> {
  const prepared = new Map<string, PreparedModule>();
  const hooks = hookPackage(entry.root, mounts, prepared);
  try {
    const { exported } = await loadModule(entry, prepared).catch((error) => {
      const message = describeLoadError(error, entry);
      console.error(error);
      throw new Error(message, { cause: error });
    });
    return { handler: pickHandler(exported, entry), unhook: () => hooks.deregister() };
  } catch (error) {
    hooks.deregister();
    throw error;
  }
}

async function loadModule(
  { file, root }: Entry,
  prepared: Map<string, PreparedModule>,
): Promise<{ exported: unknown }> {
  const evaluate = async (module: PreparedModule, query = '') => {
    prepared.set(file, module);
    if (module.format === 'commonjs') return { exported: nodeModule.createRequire(file)(file) };
    return { exported: await import(pathToFileURL(file).href + query) };
  };
  const module = prepareModule(file, root);
  try {
    return await evaluate(module);
  } catch (error) {
    // With no extension to go by, a file is JavaScript until it fails to parse as that. None of it has run by then.
    const unparsed = error instanceof SyntaxError && !compilesAsCommonJs(module.source);
    if (/^\.[cm]?[jt]s$/.test(extname(file)) || !unparsed || !mayBeTypeScript(module.source)) throw error;
    // Node remembers a failed import by its URL.
    return evaluate(prepareModule(file, root, true), '?typescript');
  }
}

function pickHandler(exported: unknown, entry: Entry): LoadedHandler {
  const handler = entry.exportNames.map((name) => functionNamed(name, exported)).find(Boolean);
  if (handler) return handler;
  throw new Error(describeMissingExport(exported, entry));
}

function functionNamed(name: string, exported: unknown): LoadedHandler | undefined {
  // A compiler turns `export default` into `exports.default`, and an object of functions may be the default export.
  const candidates = [memberOf(exported, name), memberOf(memberOf(exported, 'default'), name)];
  if (name === 'default') candidates.unshift(exported);
  return candidates.find((candidate): candidate is LoadedHandler => typeof candidate === 'function');
}

function describeMissingExport(exported: unknown, { root, file, exportNames }: Entry): string {
  const path = relative(root, file);
  const keys = [exported, memberOf(exported, 'default')].filter(isObject).flatMap(Object.keys);
  const names = [...new Set(typeof exported === 'function' ? ['default', ...keys] : keys)];
  const wanted = exportNames.includes('default') ? 'as its default export' : `named "${exportNames[0]}"`;
  const usable = names.find((name) => functionNamed(name, exported));
  const stem = path.slice(0, path.length - extname(path).length);
  const fix = usable
    ? `Name one in the entry point, such as ${usable === 'default' ? stem : `${stem}.${usable}`}.`
    : 'Write module.exports = async (context) => ({ status: 200 }), or use export default.';
  return `${path} has no function ${wanted}. It exports ${names.length > 0 ? listOf(names) : 'nothing'}. ${fix}`;
}

function isObject(value: unknown): value is object {
  return (typeof value === 'object' && value !== null) || typeof value === 'function';
}

function memberOf(value: unknown, name: string): unknown {
  // Members of a class's instance count, but not those that every object or function has.
  const inherited = isObject(value) && !Object.hasOwn(value, name) && name in Function.prototype;
  return isObject(value) && !inherited ? Reflect.get(value, name) : undefined;
}
