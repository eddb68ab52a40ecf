// A transformer. Jest links every module anew for each test file, so a library of hundreds is given to it as one.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { buildSync } from 'esbuild';

/** By entry file, the names that the bundle has. */
const EXPORTS = {
  '@kubernetes/client-node/dist/index.js': "export { KubeConfig } from './config.js';",
  'kysely/dist/index.js': "export * from './index.js';",
  'zod/index.js': "export * from './index.js';",
};

/** A pattern for those entry files. */
export const BUNDLED = `/node_modules/(${Object.keys(EXPORTS).join('|')})$`;

const OWN_SOURCE = readFileSync(import.meta.filename);

export default {
  // pnpm puts the library's version in its path.
  getCacheKey: (_source, path) => createHash('sha256').update(OWN_SOURCE).update(path).digest('hex'),
  process(_source, path) {
    const { outputFiles } = buildSync({
      stdin: { contents: EXPORTS[new RegExp(BUNDLED).exec(path)[1]], resolveDir: dirname(path) },
      bundle: true,
      packages: 'external',
      format: 'esm',
      platform: 'node',
      write: false,
    });
    return { code: outputFiles[0].text };
  },
};
