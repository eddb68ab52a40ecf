// Runs the built `isomer` command as a user does: in a folder of their own, with nothing of this machine's settings.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { eventually } from '@isomer/service/testing';
import { type CommandOptions as Options, ResidentCli } from '../support/resident-cli.ts';

const LAUNCHER = fileURLToPath(new URL('../../apps/cli/bin/isomer', import.meta.url));
const PATH = `${dirname(process.execPath)}:${process.env.PATH}`;

type CommandLine = string | string[];

const wordsOf = (line: CommandLine) => (Array.isArray(line) ? line : line.split(' '));

export const replying = (expression: string) =>
  `module.exports = async (ctx) => ({ status: 200, body: ${expression} });\n`;
export const UNLOADABLE = '// The next line is wrong.\nmodule.exports = (;\n';

export async function textAt(url: string, init?: RequestInit): Promise<string> {
  return (await fetch(url, init)).text();
}

export class User {
  readonly folder = mkdtempSync(join(tmpdir(), 'isomer-user-'));
  readonly home = join(this.folder, '.isomer');
  readonly #running = new Set<ChildProcess>();
  readonly #resident: ResidentCli | undefined;

  /** With `resident`, `run`, `ok` and `json` share one process. `start` and `up` always go through the launcher. */
  constructor({ resident = false } = {}) {
    if (resident) this.#resident = new ResidentCli({ cwd: this.folder, env: { PATH, HOME: this.folder } });
  }

  write(files: Record<string, string | Uint8Array>): void {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.folder, name)), { recursive: true });
      writeFileSync(join(this.folder, name), content);
    }
  }

  start(line: CommandLine, { variables, input }: Options = {}) {
    const child = spawn(LAUNCHER, wordsOf(line), {
      cwd: this.folder,
      env: { PATH, HOME: this.folder, ...variables },
    });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    child.stdin.end(input);
    this.#running.add(child);
    const ended = once(child, 'close').then(([code]) => {
      this.#running.delete(child);
      return { code: code as number | null, ...output };
    });
    return { child, output, ended };
  }

  run(line: CommandLine, options?: Options) {
    if (this.#resident && ResidentCli.canRun(options)) return this.#resident.run(wordsOf(line), options);
    return this.start(line, options).ended;
  }

  /** The standard output of a command that has to succeed. */
  async ok(line: CommandLine, options?: Options): Promise<string> {
    const { code, stdout, stderr } = await this.run(line, options);
    if (code !== 0) throw new Error(`isomer ${line} exited with ${code}:\n${stderr}`);
    return stdout.trimEnd();
  }

  async json(line: string) {
    return JSON.parse(await this.ok(`${line} -o json`));
  }

  async up(flags = '', options?: Options) {
    const platform = this.start(`up --port 0 ${flags}`.trim(), options);
    const url = await eventually(() => {
      const printed = /^Functions: +(\S+)$/m.exec(platform.output.stdout)?.[1];
      if (!printed) throw new Error(`The platform has not started:\n${platform.output.stderr}`);
      return printed;
    }, 45_000);
    return { ...platform, url };
  }

  async leave(): Promise<void> {
    await this.#resident?.[Symbol.asyncDispose]();
    await Promise.all([...this.#running].map((child) => child.kill() && once(child, 'close')));
    rmSync(this.folder, { recursive: true, force: true });
  }
}
