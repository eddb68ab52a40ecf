import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { QUICK_START } from './quick-start.ts';

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface CommandOptions {
  variables?: Record<string, string>;
  input?: string;
}

/** The CLI reads these from what a command is given. Others, such as HOME, Node reads from the process. */
const OWN_VARIABLE = /^(ISOMER_|FISSION_|KUBECONFIG$)/;

/** The built CLI, loaded once in a process that runs many commands. Loading is most of what a command costs. */
export class ResidentCli implements AsyncDisposable {
  readonly #child: ChildProcess;
  readonly #closed: Promise<unknown>;
  readonly #waiting = new Map<number, (outcome: Outcome) => void>();
  #commands = 0;
  /** What Node itself printed, such as a warning or a crash. It counts as the next command's. */
  #stray = '';

  static canRun({ variables = {} }: CommandOptions = {}): boolean {
    return Object.keys(variables).every((name) => OWN_VARIABLE.test(name));
  }

  constructor(options: { cwd?: string; env: NodeJS.ProcessEnv }) {
    const execArgv = [...QUICK_START, '--disable-warning=ExperimentalWarning'];
    this.#child = fork(join(import.meta.dirname, 'resident-main.js'), { ...options, execArgv, silent: true });
    this.#closed = once(this.#child, 'close');
    for (const stream of [this.#child.stdout, this.#child.stderr]) {
      stream?.on('data', (chunk) => {
        this.#stray += chunk;
      });
    }
    this.#child.on('message', ({ id, ...outcome }: Outcome & { id: number }) => this.#waiting.get(id)?.(outcome));
  }

  async run(args: string[], options: CommandOptions = {}): Promise<Outcome> {
    const id = ++this.#commands;
    const answer = new Promise<Outcome>((resolve) => this.#waiting.set(id, resolve));
    // A message that cannot be sent shows as the end of the process.
    this.#child.send({ id, args, ...options }, () => {});
    const outcome = await Promise.race([answer, this.#closed.then(() => undefined)]);
    this.#waiting.delete(id);
    if (!outcome) throw new Error(`The CLI's process ended before "isomer ${args.join(' ')}" did:\n${this.#stray}`);
    const stderr = this.#stray + outcome.stderr;
    this.#stray = '';
    return { ...outcome, stderr };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#child.kill();
    await this.#closed;
  }
}
