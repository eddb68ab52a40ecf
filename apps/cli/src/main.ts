import { existsSync } from 'node:fs';
import { enableCompileCache } from 'node:module';
import { fileURLToPath } from 'node:url';
import manifest from '../package.json' with { type: 'json' };

const nearby = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const bundledRuntime = nearby('./runtime-node.js');
const isBundled = existsSync(bundledRuntime);

// Beside the code, the cache is as trusted as the code and goes with it. Where that is read-only, Node does without.
if (isBundled) enableCompileCache(nearby('./compile-cache'));
const { run } = await import('./index.ts');

// Whoever reads our output may stop early, as `head` does. That is no failure.
const outputClosed = new AbortController();
process.stdout.on('error', (error) => outputClosed.abort(error));
process.stderr.on('error', () => {});

const exitCode = await run(process.argv.slice(2), {
  streams: process,
  outputClosed: outputClosed.signal,
  variables: process.env,
  version: manifest.version,
  nodeRuntime: isBundled ? bundledRuntime : nearby('../../runtime-node/src/main.ts'),
  pythonRuntime: nearby(isBundled ? './runtime-python' : '../../runtime-python/src'),
});

await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
process.exit(exitCode);
