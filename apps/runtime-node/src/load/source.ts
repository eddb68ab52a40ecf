import { dirname, extname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compileFunction } from 'node:vm';
import { nodeModule } from '../builtins.ts';
import { libraries } from '../libraries.cjs';
import { readManifest } from './entry.ts';

export type Format = 'commonjs' | 'module';

const COMMONJS_SCOPE = ['exports', 'require', 'module', '__filename', '__dirname'];
const MODULE_SYNTAX = /(?:^|[;}])\s*(?:import|export)\b\s*[\w{*'"]|\bimport\.meta\b/m;
const NAMESPACE = /(?:^|[;}])[ \t]*(?:export[ \t]+)?namespace[ \t]+([\w$.]+)\s*\{/m;

export function isTypeScript(file: string): boolean {
  return /\.[cm]?ts$/.test(file);
}

/**
 * Node's rules, but for two things. A package.json above the package has no say, since that is only where the package
 * happens to be kept. And TypeScript goes by its syntax, since it is written with `export` whatever it compiles to.
 */
export function formatOf(file: string, javaScript: string, root: string): Format {
  const extension = extname(file);
  if (extension === '.mjs' || extension === '.mts') return 'module';
  if (extension === '.cjs' || extension === '.cts') return 'commonjs';
  const declared = extension === '.js' ? declaredType(dirname(file), root) : undefined;
  if (declared === 'module' || declared === 'commonjs') return declared;
  return compilesAsCommonJs(javaScript) || !MODULE_SYNTAX.test(javaScript) ? 'commonjs' : 'module';
}

function declaredType(folder: string, root: string): unknown {
  const manifest = readManifest(folder);
  if (manifest) return manifest.type;
  return folder.length > root.length ? declaredType(dirname(folder), root) : undefined;
}

export function compilesAsCommonJs(source: string): boolean {
  try {
    compileFunction(source, COMMONJS_SCOPE);
    return true;
  } catch {
    return false;
  }
}

/** Blanking the types keeps every position. Only syntax that emits code, such as an enum, needs a source map. */
export function toJavaScript(source: string, file: string): string {
  const sourceUrl = pathToFileURL(file).href;
  try {
    return withoutWarning(() => nodeModule.stripTypeScriptTypes(source, { sourceUrl }));
  } catch (error) {
    if (codeOf(error) !== 'ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX') throw error;
  }
  try {
    nodeModule.setSourceMapsSupport(true);
    return nodeModule.stripTypeScriptTypes(source, { mode: 'transform', sourceMap: true, sourceUrl });
  } catch (error) {
    if (codeOf(error) !== 'ERR_INVALID_ARG_VALUE') throw error;
    return transformWithoutNode(source);
  }
}

/** For Node 26 and later, which only blank types. Sucrase keeps the lines, but would drop a namespace in silence. */
export function transformWithoutNode(source: string): string {
  const namespace = NAMESPACE.exec(source)?.[1];
  if (namespace) throw new SyntaxError(`The namespace ${namespace} needs Node 24 or a build step. Make it a module.`);
  const options = { disableESTransforms: true, keepUnusedImports: true };
  return libraries.sucrase().transform(source, { transforms: ['typescript'], ...options }).code;
}

/** Whether source that failed as JavaScript has, or may have, TypeScript in it. */
export function mayBeTypeScript(source: string): boolean {
  try {
    return withoutWarning(() => nodeModule.stripTypeScriptTypes(source)) !== source;
  } catch {
    // TypeScript's parser knows both languages, so its error is the one to report.
    return true;
  }
}

export function codeOf(error: unknown): unknown {
  return typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;
}

/** Node warns that this API is experimental, which is nothing that a function's author can act on. */
function withoutWarning<T>(action: () => T): T {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return action();
  } finally {
    process.emitWarning = emitWarning;
  }
}
