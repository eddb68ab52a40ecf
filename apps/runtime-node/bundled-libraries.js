import { createRequire } from 'node:module';
import { join } from 'node:path';
import { LIBRARY_FOLDER, SHIPPED } from './src/openwhisk/shipped.ts';

const { resolve } = createRequire(import.meta.url);

/** Most of the runtime's source, which few functions need. Bundled in, every process would parse and hold them. */
const HEAVY = ['mime-types', 'sucrase', 'ws'];
const HEAVY_FOLDER = 'libraries';

function oneFileEach(names, outdir) {
  return {
    absWorkingDir: import.meta.dirname,
    entryPoints: Object.fromEntries(names.map((name) => [name, resolve(name)])),
    outdir,
    outExtension: { '.js': '.cjs' },
    bundle: true,
    platform: 'node',
    target: 'node24',
    format: 'cjs',
    logLevel: 'warning',
  };
}

/** esbuild's options for the libraries of OpenWhisk actions. They lie beside the runtime, which so never parses them. */
export const actionLibraries = (runtimeFolder) => oneFileEach(SHIPPED, join(runtimeFolder, LIBRARY_FOLDER));

/** The same for the runtime's own heavy libraries, if it was bundled with `withoutHeavyLibraries`. */
export const heavyLibraries = (runtimeFolder) => oneFileEach(HEAVY, join(runtimeFolder, HEAVY_FOLDER));

/** esbuild's options for a runtime that reads those files on first use. */
export const withoutHeavyLibraries = {
  alias: Object.fromEntries(HEAVY.map((name) => [name, `./${HEAVY_FOLDER}/${name}.cjs`])),
  external: [`./${HEAVY_FOLDER}/*`],
};
