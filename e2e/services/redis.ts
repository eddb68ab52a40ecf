// A real Redis on loopback, which keeps nothing on disk unless it is told to.

import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { daemon, fetchProgram, freePorts, HOST } from './daemon.ts';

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

const FETCH = 'fetch_tool redis-8 "Redis 8" redis-server=8 https://redis.io/downloads/';

const run = promisify(execFile);

/** `more` are arguments of `redis-server`. */
export async function startRedis(more: readonly string[] = []): Promise<RedisServer> {
  const cache = await fetchProgram(FETCH);
  const program = (name: string) => join(cache, 'redis-8', 'bin', name);
  const password = randomUUID();
  const [port] = await freePorts(1);
  const args = ['--bind', HOST, '--port', String(port), '--requirepass', password, '--save', '', ...more];
  const options = { ready: 'Ready to accept connections', cwd: tmpdir() };
  const { start, kill, signal } = daemon(program('redis-server'), args, options);
  await start();
  return {
    url: `redis://:${password}@${HOST}:${port}`,
    async command(...words) {
      const env = { REDISCLI_AUTH: password };
      return (await run(program('redis-cli'), ['-h', HOST, '-p', String(port), ...words], { env })).stdout.trim();
    },
    kill,
    start,
    hang: () => signal('SIGSTOP'),
    resume: () => signal('SIGCONT'),
    [Symbol.asyncDispose]: kill,
  };
}
