import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import manifest from '../package.json' with { type: 'json' };
import { run } from './index.ts';

const nearby = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const bundledRuntime = nearby('./runtime-node.js');

// Whoever reads our output may stop early, as `head` does. That is no failure.
const outputClosed = new AbortController();
process.stdout.on('error', (error) => outputClosed.abort(error));
process.stderr.on('error', () => {});

const exitCode = await run(process.argv.slice(2), {
  streams: process,
  outputClosed: outputClosed.signal,
  variables: process.env,
  version: manifest.version,
  nodeRuntime: existsSync(bundledRuntime) ? bundledRuntime : nearby('../../runtime-node/src/main.ts'),
});

await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
process.exit(exitCode);
