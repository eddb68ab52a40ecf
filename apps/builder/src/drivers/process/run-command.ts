import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { PlatformError } from '@isomer/service';

/**
 * Beside the command, a shell waits on a pipe whose other end only this process holds. However this process ends, the
 * pipe closes and the shell kills the process group. The command's words reach `exec` as they are.
 */
const TETHER = '(read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&- 2>&1';

/** After the exit, how long to go on reading. A child that left the group could hold the pipe for ever. */
const LAST_OUTPUT_MS = 1000;

const HINTS: Record<number, string> = {
  126: 'A program could not be run. A script needs a first line such as #!/bin/sh.',
  127: 'A program was not found. Name a script of the source by its path, as in ./build.sh, and save it with LF line ends.',
};

export interface Invocation {
  command: readonly string[];
  cwd: string;
  env: Record<string, string>;
  signal: AbortSignal;
  output(text: string): void;
}

/** Nothing that the command started is left running when this settles. */
export async function runCommand({ command, cwd, env, signal, output }: Invocation): Promise<void> {
  signal.throwIfAborted();
  const child = spawn('/bin/sh', ['-c', TETHER, 'build', ...command], {
    cwd,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore', 'pipe'],
  });
  const killGroup = () => {
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // It is gone already.
    }
  };
  const closed = new Promise((resolve) => child.once('close', resolve));
  child.stdout?.setEncoding('utf8').on('data', output);
  child.stdio?.[3]?.on('error', () => {});
  signal.addEventListener('abort', killGroup);
  const [code, killedBy] = await once(child, 'exit').finally(() => signal.removeEventListener('abort', killGroup));
  killGroup();
  await Promise.race([closed, delay(LAST_OUTPUT_MS, undefined, { ref: false })]);
  for (const stream of child.stdio) stream?.destroy();
  signal.throwIfAborted();
  if (code === 0) return;
  const how = killedBy ? `was killed by ${killedBy}` : `exited with status ${code}`;
  throw new PlatformError('BUILD_FAILED', `The command "${command.join(' ')}" ${how}.`, { hint: HINTS[code] });
}
