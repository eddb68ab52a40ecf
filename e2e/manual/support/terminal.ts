import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';

const LIMIT_MS = 90_000;

/** One bash, in which variables and the folder last from command to command. */
export class Terminal implements AsyncDisposable {
  readonly #shell: ChildProcessByStdio<Writable, Readable, null>;
  readonly #closed: Promise<unknown>;
  readonly #exitCodes: AsyncIterator<string>;
  readonly #home: string;

  constructor(home: string, variables: NodeJS.ProcessEnv) {
    this.#home = home;
    this.#shell = spawn('bash', ['--norc', '-u', '-o', 'pipefail'], {
      cwd: home,
      env: { ...variables, HOME: home },
      stdio: ['pipe', 'pipe', 'ignore'],
      detached: true,
    });
    this.#closed = once(this.#shell, 'close');
    this.#exitCodes = createInterface(this.#shell.stdout)[Symbol.asyncIterator]();
  }

  /** The output has both streams. There is no exit code if the shell itself ended, or the command took too long. */
  async type(source: string): Promise<{ exitCode?: number; output: string }> {
    writeFileSync(join(this.#home, '.typed'), source);
    this.#shell.stdin.write('. ~/.typed >~/.printed 2>&1 </dev/null; echo $?\n');
    const timer = setTimeout(() => this.#kill(), LIMIT_MS);
    const { done, value } = await this.#exitCodes.next();
    clearTimeout(timer);
    return { exitCode: done ? undefined : Number(value), output: readFileSync(join(this.#home, '.printed'), 'utf8') };
  }

  #kill(): void {
    const { pid, exitCode, signalCode } = this.#shell;
    if (pid && exitCode === null && signalCode === null) process.kill(-pid, 'SIGKILL');
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#kill();
    await this.#closed;
  }
}
