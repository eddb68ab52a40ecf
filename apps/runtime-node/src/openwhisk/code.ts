import { dirname, join } from 'node:path';
import { garbageCollector } from '@isomer/service/memory';
import { fs, nodeModule } from '../builtins.ts';
import { firstFile } from '../load/entry.ts';
import { hookPackage } from '../load/hooks.ts';
import { describeLoadError } from '../load/load-error.ts';
import type { Mounts } from '../settings.ts';
import { offerPreinstalled } from './preinstalled.ts';
import { isGzip, untar } from './untar.ts';

export type Main = (argument: unknown) => unknown;

interface Place {
  root: string;
  /** Set if the action is this one file. */
  script: string | undefined;
}

const PROPERTY_PATH = /^[\p{ID_Start}$_][\p{ID_Continue}$]*(?:\.[\p{ID_Continue}$]+)*$/u;

/** An action's code, loaded by OpenWhisk's rules. */
export class ActionCode {
  readonly #filepath: string;
  readonly #name: string;
  readonly #mounts: Mounts;
  #place: Place | undefined;

  constructor(filepath: string, name: string, mounts: Mounts) {
    this.#filepath = filepath;
    this.#name = name;
    this.#mounts = mounts;
  }

  /** Throws an error whose message is for the author. It may then be tried again. */
  async load(): Promise<Main> {
    this.#place ??= await this.#settle();
    const { root, script } = this.#place;
    const [module, path] = script ? [script, this.#name] : archiveEntry(root, this.#name);
    let main: unknown;
    try {
      main = script ? evaluate(script, path) : memberAt(nodeModule.createRequire(join(root, 'index.js'))(module), path);
    } catch (error) {
      console.error(error);
      const file = module === root ? join(root, 'index.js') : module;
      throw new Error(describeLoadError(error, { root, file, exportNames: [] }));
    }
    if (typeof main === 'function') return main as Main;
    throw new Error(`The action has no function "${this.#name}". ${script ? 'Define' : 'Export'} it, or name another.`);
  }

  async #settle(): Promise<Place> {
    const path = fs.realpathSync.native(this.#filepath);
    const folder = fs.statSync(path).isDirectory() ? path : isGzip(path) && (await untar(path));
    const place = folder ? { root: folder, script: undefined } : { root: dirname(path), script: path };
    process.chdir(place.root);
    process.env.PWD = place.root;
    offerPreinstalled();
    // OpenWhisk starts Node.js with `--expose-gc`.
    globalThis.gc ??= (() => garbageCollector()()) as NodeJS.GCFunction;
    hookPackage(place.root, this.#mounts, new Map());
    return place;
  }
}

/** `f` is an export of the archive as a whole, and `file.a.b` a path within one module's exports. */
function archiveEntry(root: string, name: string): [module: string, path: string] {
  const dot = name.indexOf('.');
  if (dot > 0) return [join(root, name.slice(0, dot)), name.slice(dot + 1)];
  if (firstFile([join(root, 'package.json'), join(root, 'index.js')])) return [root, name];
  throw new Error("The archive has neither package.json nor index.js at its root. Pack the folder's contents.");
}

function memberAt(exported: unknown, path: string): unknown {
  return path.split('.').reduce((value, key) => Object(value)[key], exported);
}

/** Runs the text as a function's body, so that its top-level names can be reached without being exported. */
function evaluate(file: string, name: string): unknown {
  const text = fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
  const lookUp = PROPERTY_PATH.test(name) ? `try { return ${name}; } catch {}` : '';
  const module = Object.assign(new nodeModule.Module(file), { filename: file, paths: [] });
  // All on the first line, which keeps the lines of errors right.
  const source = `return [(function () {${text.replace(/^#!/, '//')}\n;${lookUp}})(), exports];`;
  const [declared, exported] = Reflect.get(module, '_compile').call(module, source, file, 'commonjs');
  return declared ?? memberAt(module.exports, name) ?? memberAt(exported, name);
}
