import type { LoadHookSync, ModuleHooks, ResolveHookSync } from 'node:module';
import { dirname, extname, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { fs, nodeModule } from '../builtins.ts';
import { mountedPath } from '../mounts.ts';
import type { Mounts } from '../settings.ts';
import { firstFile } from './entry.ts';
import { type Format, formatOf, isTypeScript, toJavaScript } from './source.ts';

export interface PreparedModule {
  format: Format;
  source: string;
}

/** For each error of resolution, what was asked for and by which file. Node's own errors give no line for an import. */
export const failedImports = new WeakMap<object, { specifier: string; importer: string }>();

export function prepareModule(file: string, root: string, typeScript = isTypeScript(file)): PreparedModule {
  const text = fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
  const source = typeScript ? toJavaScript(text, file) : text;
  return { format: formatOf(file, source, root), source };
}

/** Has Node load the package's own files by our rules. `prepared` holds those that have been read already. */
export function hookPackage(root: string, mounts: Mounts, prepared: Map<string, PreparedModule>): ModuleHooks {
  const load: LoadHookSync = (url, context, nextLoad) => {
    if (!url.startsWith('file:')) return nextLoad(url, context);
    const file = fileURLToPath(url);
    const module = prepared.get(file) ?? (isOwnScript(file, root) ? prepareModule(file, root) : undefined);
    if (!module) return nextLoad(url, context);
    if (module.format === 'module' || context.format?.startsWith('module')) return { ...module, shortCircuit: true };
    // Imported CommonJS gets `require.cache` and the like only through Node's own loader. That goes by the nearest
    // package.json, so it is left out above where it would take the file for an ES module.
    return { ...nextLoad(url, { ...context, format: 'commonjs' }), ...module };
  };
  const resolveImport: ResolveHookSync = (specifier, context, nextResolve) => {
    try {
      return nextResolve(specifier, context);
    } catch (error) {
      if (!context.parentURL?.startsWith('file:')) throw error;
      const importer = fileURLToPath(context.parentURL);
      const file = firstFile(alternativesTo(specifier, importer, mounts));
      if (file) return { url: pathToFileURL(file).href, shortCircuit: true };
      if (error instanceof Error) failedImports.set(error, { specifier, importer });
      throw error;
    }
  };
  return nodeModule.registerHooks({ load, resolve: resolveImport });
}

function isOwnScript(file: string, root: string): boolean {
  const isScript = isTypeScript(file) || extname(file) === '.js';
  return isScript && file.startsWith(`${root}/`) && !file.includes('/node_modules/', root.length);
}

/** TypeScript names a file by what it would compile to, or with no extension. */
function alternativesTo(specifier: string, importer: string, mounts: Mounts): string[] {
  const mounted = mountedPath(specifier, mounts);
  if (mounted) return [mounted];
  if (!isTypeScript(importer) || !specifier.startsWith('.')) return [];
  const path = resolve(dirname(importer), specifier);
  return [path.replace(/\.([cm]?)js$/, '.$1ts'), `${path}.ts`, `${path}.js`, `${path}/index.ts`, `${path}/index.js`];
}
