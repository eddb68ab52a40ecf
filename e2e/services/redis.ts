// A real Redis on loopback, which keeps nothing on disk unless it is told to.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { listen } from '@isomer/service';

export interface RedisServer extends AsyncDisposable {
  readonly url: string;
  /** Resolves to what `redis-cli` prints. */
  command(...words: string[]): Promise<string>;
  /** A crash, which loses all that it held only in memory. */
  kill(): Promise<void>;
  /** On the same port. Resolves once it takes commands. */
  start(): Promise<void>;
  /** Until `resume`, it takes connections and answers nothing. */
  hang(): void;
  resume(): void;
}

const HOST = '127.0.0.1';
const TOOLCHAIN = fileURLToPath(new URL('../../apps/cli/bin/toolchain.sh', import.meta.url));
const FETCH = 'fetch_tool redis-8 "Redis 8" redis-server=8 https://redis.io/downloads/';

const run = promisify(execFile);

/** `more` are arguments of `redis-server`. */
export async function startRedis(more: readonly string[] = []): Promise<RedisServer> {
  const { stdout: cache } = await run('sh', ['-c', `. "$0" && ${FETCH} && printf %s "$cache_directory"`, TOOLCHAIN]);
  const program = (name: string) => join(cache, 'redis-8', 'bin', name);
  const password = randomUUID();
  const { port, close } = await listen(createServer(), { host: HOST, port: 0 });
  await close();
  let child: ChildProcess | undefined;

  async function start(): Promise<void> {
    const args = ['--bind', HOST, '--port', String(port), '--requirepass', password, '--save', '', ...more];
    const started = spawn(program('redis-server'), args, { cwd: tmpdir(), stdio: ['ignore', 'pipe', 'ignore'] });
    const abandon = () => started.kill('SIGKILL');
    child = started;
    process.once('exit', abandon);
    let log = '';
    await new Promise<void>((resolve, reject) => {
      started.stdout.on('data', (chunk) => {
        log = log.slice(-4000) + chunk;
        if (log.includes('Ready to accept connections')) resolve();
      });
      started.once('error', reject).once('close', () => {
        process.off('exit', abandon);
        reject(new Error(`Redis did not start:\n${log}`));
      });
    });
  }

  async function kill(): Promise<void> {
    if (child?.kill('SIGKILL')) await once(child, 'close');
  }

  await start();
  return {
    url: `redis://:${password}@${HOST}:${port}`,
    async command(...words) {
      const env = { REDISCLI_AUTH: password };
      return (await run(program('redis-cli'), ['-h', HOST, '-p', String(port), ...words], { env })).stdout.trim();
    },
    kill,
    start,
    hang: () => void child?.kill('SIGSTOP'),
    resume: () => void child?.kill('SIGCONT'),
    [Symbol.asyncDispose]: kill,
  };
}
