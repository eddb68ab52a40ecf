// The process of a ResidentCli. It does for each message what the CLI's main.ts does for its one command line.
import { enableCompileCache } from 'node:module';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import manifest from '../../apps/cli/package.json' with { type: 'json' };

const dist = join(import.meta.dirname, '../../apps/cli/dist');
enableCompileCache(join(dist, 'compile-cache'));
const loading = import(join(dist, 'index.js'));

process.on('disconnect', () => process.exit());
process.on('message', async ({ id, args, variables, input }) => {
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const printed = Promise.all([text(stdout), text(stderr)]);
  const code = await (await loading).run(args, {
    streams: { stdin: Readable.from(input ? [Buffer.from(input)] : [], { objectMode: false }), stdout, stderr },
    outputClosed: new AbortController().signal,
    variables: { ...process.env, ...variables },
    version: manifest.version,
    nodeRuntime: join(dist, 'runtime-node.js'),
    pythonRuntime: join(dist, 'runtime-python'),
  });
  stdout.end();
  stderr.end();
  const [out, errors] = await printed;
  process.send({ id, code, stdout: out, stderr: errors });
});
