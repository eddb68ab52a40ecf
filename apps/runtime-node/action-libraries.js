import { createRequire } from 'node:module';
import { join } from 'node:path';
import { LIBRARY_FOLDER, SHIPPED } from './src/openwhisk/shipped.ts';

const { resolve } = createRequire(import.meta.url);

/** esbuild's options for the libraries of OpenWhisk actions. They lie beside the runtime, which so never parses them. */
export function actionLibraries(runtimeFolder) {
  return {
    absWorkingDir: import.meta.dirname,
    entryPoints: Object.fromEntries(SHIPPED.map((name) => [name, resolve(name)])),
    outdir: join(runtimeFolder, LIBRARY_FOLDER),
    outExtension: { '.js': '.cjs' },
    bundle: true,
    platform: 'node',
    target: 'node24',
    format: 'cjs',
    logLevel: 'warning',
  };
}
