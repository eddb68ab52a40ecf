import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Clock, Logger, Variables } from '@isomer/service';
import { readLines } from '../../logs/lines.ts';
import { Problem } from '../../problem.ts';
import type { LocalRuntime } from './local-runtimes.ts';

export interface LocalPythonOptions {
  /** The Python runtime's folder. */
  directory: string;
  /** The platform's own, which tell the set-up where its cache, its programs and PyPI are. */
  variables: Variables;
  clock: Clock;
  log: Logger;
}

const SET_UP_TIMEOUT_MS = 15 * 60_000;
/** A failure stands for this long, so that calls do not each run pip while the network is down. */
export const RETRY_AFTER_MS = 5000;
const REMEMBERED_LINES = 3;
/** Starts the set-up's own reports, unlike those of pip and conda. */
const REPORT = 'isomer: ';

/** Python with the runtime's packages and pip, which the runtime's `setup.sh` makes when they are first needed. */
export class LocalPython implements LocalRuntime, Disposable {
  readonly imageName = 'python-env';
  readonly #options: LocalPythonOptions;
  readonly #listeners = new Set<(report: string) => void>();
  #path: string | undefined;
  #attempt: Promise<string> | undefined;
  #lastReport: string | undefined;
  #interrupt: (() => void) | undefined;

  constructor(options: LocalPythonOptions) {
    this.#options = options;
  }

  /** Someone may empty the cache under a running platform. */
  get isPrepared(): boolean {
    return this.#path !== undefined && existsSync(this.#path);
  }

  command(): string[] {
    return [this.#path ?? 'python3', this.#options.directory];
  }

  prepare(onReport?: (report: string) => void): Promise<unknown> {
    return this.interpreter(onReport);
  }

  /** The path of `python`, in a folder that also has `python3`, `pip` and `pip3`. `onReport` hears of a slow set-up. */
  async interpreter(onReport: (report: string) => void = () => {}): Promise<string> {
    if (this.#path && this.isPrepared) return this.#path;
    this.#attempt ??= this.#try();
    if (this.#lastReport) onReport(this.#lastReport);
    this.#listeners.add(onReport);
    return this.#attempt.finally(() => this.#listeners.delete(onReport));
  }

  /** Ends a set-up that is under way. The next starts afresh. */
  [Symbol.dispose](): void {
    this.#interrupt?.();
  }

  async #try(): Promise<string> {
    const forget = () => {
      this.#attempt = undefined;
    };
    try {
      this.#path = await this.#setUp();
      if (this.#lastReport) this.#report('Python is ready.');
      forget();
      return this.#path;
    } catch (error) {
      this.#options.clock.after(RETRY_AFTER_MS, forget);
      throw error;
    } finally {
      this.#lastReport = undefined;
    }
  }

  #report(text: string): void {
    this.#lastReport = text;
    // `isomer up` shows nothing below a warning, and its user is left waiting for this.
    this.#options.log.warn(text);
    for (const listener of this.#listeners) listener(text);
  }

  async #setUp(): Promise<string> {
    const { directory, variables, clock } = this.#options;
    const child = spawn('/bin/sh', [join(directory, 'setup.sh')], {
      env: { HOME: homedir(), ...variables },
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    let path = '';
    let verdict = 'Its set-up ended without a word.';
    const details: string[] = [];
    const end = (why: string) => {
      verdict = why;
      if (child.pid && child.exitCode === null && !child.signalCode) process.kill(-child.pid, 'SIGKILL');
    };
    this.#interrupt = () => end('The platform is stopping.');
    const cancelTimer = clock.after(SET_UP_TIMEOUT_MS, () =>
      end(`It took over ${SET_UP_TIMEOUT_MS / 60_000} minutes.`),
    );
    readLines(child.stdout, (line) => {
      path = line;
    });
    readLines(child.stderr, (line) => {
      if (line.startsWith(REPORT)) {
        verdict = line.slice(REPORT.length);
        this.#report(verdict);
      } else if (line.trim() && details.push(line.slice(0, 300)) > REMEMBERED_LINES) details.shift();
    });
    const code = await new Promise((resolve) => child.once('error', resolve).once('close', resolve));
    cancelTimer();
    if (code === 0) return path;
    throw new Problem('RuntimeUnavailable', [`Python could not be set up. ${verdict}`, ...details].join('\n'));
  }
}
