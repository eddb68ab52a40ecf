// Fetches and runs a real server on loopback. Benchmarks use it too, so nothing here needs jest.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { listen } from '@isomer/service';

export const HOST = '127.0.0.1';
const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Runs a line of toolchain.sh or programs.sh, and resolves to the tool cache. */
export async function fetchProgram(line: string): Promise<string> {
  const script = `. apps/cli/bin/toolchain.sh && . e2e/tools/programs.sh && ${line} && printf %s "$cache_directory"`;
  return (await promisify(execFile)('bash', ['-c', script], { cwd: ROOT })).stdout;
}

export async function freePorts(count: number): Promise<number[]> {
  const open = () => listen(createServer(), { host: HOST, port: 0 });
  const listeners = await Promise.all(Array.from({ length: count }, open));
  await Promise.all(listeners.map(({ close }) => close()));
  return listeners.map(({ port }) => port);
}

/** A server that says `ready` once it can be used, and does not outlive this process. */
export function daemon(program: string, args: string[], options: { ready: string; cwd: string; env?: object }) {
  let child: ChildProcess | undefined;
  return {
    async start(): Promise<void> {
      const env = { PATH: process.env.PATH, ...options.env };
      const started = spawn(program, args, { cwd: options.cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
      const abandon = () => started.kill('SIGKILL');
      child = started;
      process.once('exit', abandon);
      let log = '';
      await new Promise<void>((resolve, reject) => {
        const read = (chunk: Buffer) => {
          log = log.slice(-8000) + chunk;
          if (log.includes(options.ready)) resolve();
        };
        started.stdout.on('data', read);
        started.stderr.on('data', read);
        started.once('error', reject).once('exit', () => {
          process.off('exit', abandon);
          reject(new Error(`${program} did not start:\n${log}`));
        });
      });
    },
    async kill(): Promise<void> {
      if (child?.kill('SIGKILL')) await once(child, 'exit');
    },
    signal: (name: NodeJS.Signals) => void child?.kill(name),
  };
}
