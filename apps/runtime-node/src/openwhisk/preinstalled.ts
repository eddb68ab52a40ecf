import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Extract } from 'tar-stream';
import { fs, nodeModule } from '../builtins.ts';
import { LIBRARY_FOLDER, PREINSTALLED } from './shipped.ts';

const ownRequire = nodeModule.createRequire(import.meta.url);

/** A runtime that runs from its sources has them in its node_modules. */
function fileOf(name: string): string {
  const bundled = join(import.meta.dirname, LIBRARY_FOLDER, `${name}.cjs`);
  return fs.existsSync(bundled) ? bundled : ownRequire.resolve(name);
}

export const serializeError = (error: unknown): unknown => ownRequire(fileOf('serialize-error')).serializeError(error);
export const tarReader = (): Extract => ownRequire(fileOf('tar-stream')).extract();

/** An action's own copy comes first. */
export function offerPreinstalled(): void {
  nodeModule.registerHooks({
    resolve(specifier, context, nextResolve) {
      try {
        return nextResolve(specifier, context);
      } catch (error) {
        if (!PREINSTALLED.includes(specifier) || context.parentURL === import.meta.url) throw error;
        return { url: pathToFileURL(fileOf(specifier)).href, shortCircuit: true };
      }
    },
  });
}
