import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { request } from 'node:http';
import { join } from 'node:path';
import { CONTROL_HEADER, LISTENING_PREFIX, PROBE_PATH, RUNTIME_VARIABLES } from '@isomer/protocol/runtime';
import { errorCode, MAX_TIMER_MS } from '@isomer/service';
import { readStart } from '@isomer/service/reply';
import { readLines } from '../../logs/lines.ts';
import { Problem } from '../../problem.ts';
import { runtimeContainers, type Template } from '../../revisions/revision.ts';
import type { Instance, Output } from '../driver.ts';
import { memoryOf, watchMemory } from './memory.ts';

/**
 * Beside the runtime, a shell waits on a pipe whose other end only the executor holds. However the executor ends, the
 * pipe closes and the shell kills the process group, even if the runtime is stuck or has children of its own.
 */
const TETHER = '(read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-';

const HOST = '127.0.0.1';
const LISTEN_TIMEOUT_MS = 30_000;
/** After the exit, how long to go on reading output. A child that left the group could hold the pipes for ever. */
const LAST_OUTPUT_MS = 1000;
const REMEMBERED_LINES = 5;

export interface LaunchOptions {
  template: Template;
  command: string[];
  /** Each process gets a folder below this. */
  root: string;
  /** All that a function inherits from the platform's environment. */
  inherited: Readonly<Record<string, string>>;
}

function literalVariables({ environment }: Template): Record<string, string> {
  const variables = runtimeContainers(environment).flatMap((container) => container.env ?? []);
  return Object.fromEntries(
    variables.flatMap(({ name, value, valueFrom }) => (valueFrom ? [] : [[name, value ?? '']])),
  );
}

function spawnTethered(command: string[], directory: string, env: Record<string, string>): ChildProcess {
  try {
    mkdirSync(join(directory, 'tmp'), { recursive: true, mode: 0o700 });
    return spawn('/bin/sh', ['-c', TETHER, 'isomer-instance', ...command], {
      cwd: directory,
      env,
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    });
  } catch (error) {
    rmSync(directory, { recursive: true, force: true });
    if (errorCode(error) !== 'E2BIG') throw error;
    throw new Problem(
      'RuntimeUnavailable',
      "The Environment's variables are too large for a process. Use a ConfigMap.",
    );
  }
}

/** One runtime as a child process, from its launch as a spare to its end. */
export class RuntimeProcess implements Instance {
  readonly id: string;
  readonly host = HOST;
  readonly refuses = true;
  readonly template: Template;
  readonly directory: string;
  readonly startedAt = new Date();
  /** 0 until it listens. */
  port = 0;
  readonly listening: Promise<void>;
  readonly ended: Promise<string>;
  output: Output | undefined;
  /** What it last printed to standard error: the only explanation that a runtime which dies early leaves. */
  readonly lastErrors: string[] = [];
  readonly #token = randomBytes(24).toString('base64url');
  readonly #child: ChildProcess;
  readonly #onExit: (() => void)[] = [];
  #exited = false;
  #cause: string | undefined;

  constructor({ template, command, root, inherited }: LaunchOptions) {
    this.id = `${template.environment.metadata.name.slice(0, 40).replace(/[-.]+$/, '')}-${randomBytes(5).toString('hex')}`;
    this.template = template;
    this.directory = join(root, this.id);
    const env = { ...inherited, HOME: this.directory, ...literalVariables(template), ...this.#ownVariables() };
    this.#child = spawnTethered(command, this.directory, env);
    this.ended = this.#watchExit();
    this.listening = this.#readOutput();
    this.listening.catch(() => {}); // Nobody may be waiting for a spare.
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  enforceMemoryLimit(): void {
    const limit = this.template.memoryLimitBytes;
    if (!limit || !this.pid || this.#exited) return;
    this.#onExit.push(watchMemory(this.pid, limit, () => this.#kill(this.#outOfMemory())));
  }

  /** Code can load between two checks, and must not pass for working if the next would kill it. */
  async checkMemoryNow(): Promise<void> {
    const limit = this.template.memoryLimitBytes;
    const isOver = limit && this.pid && (await memoryOf(this.pid)) > limit;
    // One that a check has killed since it answered holds no memory any more.
    const cause = isOver ? this.#outOfMemory() : this.#cause;
    if (cause) throw new Problem('LoadFailed', `The instance ${cause} while loading the code.`);
  }

  async probe(signal: AbortSignal): Promise<void> {
    const { status } = await this.control('GET', PROBE_PATH, undefined, signal);
    if (status !== 204) throw new Error(`the probe was answered with ${status}`);
  }

  control(method: string, path: string, body: unknown, signal: AbortSignal): Promise<{ status: number; text: string }> {
    const headers = { [CONTROL_HEADER]: this.#token, ...(body ? { 'content-type': 'application/json' } : {}) };
    return new Promise((resolve, reject) => {
      request({ host: HOST, port: this.port, method, path, headers, signal, agent: false }, (response) => {
        readStart(response).then((text) => resolve({ status: response.statusCode ?? 0, text }), reject);
      })
        .on('error', reject)
        .end(body ? JSON.stringify(body) : undefined);
    });
  }

  stop(graceMs: number): void {
    if (this.#exited) return;
    if (graceMs <= 0) return this.#kill('was stopped');
    this.#child.kill('SIGTERM');
    const cause = `was killed, as it had not finished after ${graceMs / 1000} s`;
    const timer = setTimeout(() => this.#kill(cause), Math.min(graceMs, MAX_TIMER_MS));
    this.#onExit.push(() => clearTimeout(timer));
  }

  #ownVariables(): Record<string, string> {
    return {
      TMPDIR: join(this.directory, 'tmp'),
      [RUNTIME_VARIABLES.host]: HOST,
      [RUNTIME_VARIABLES.port]: '0',
      [RUNTIME_VARIABLES.controlToken]: this.#token,
      [RUNTIME_VARIABLES.secretsDirectory]: join(this.directory, 'secrets'),
      [RUNTIME_VARIABLES.configsDirectory]: join(this.directory, 'configs'),
    };
  }

  #outOfMemory(): string {
    const limit = this.template.memoryLimitBytes;
    if (!limit) return 'ran out of memory';
    const amount = limit < 2 ** 20 ? `${limit} bytes` : `${Math.round(limit / 2 ** 20)} MiB`;
    return `exceeded its memory limit of ${amount} (raise it with --maxmemory)`;
  }

  #kill(cause: string): void {
    if (this.#exited) return;
    this.#cause ??= cause;
    this.#killGroup();
  }

  #killGroup(): void {
    try {
      if (this.pid) process.kill(-this.pid, 'SIGKILL');
    } catch {
      // The group has already gone.
    }
  }

  async #watchExit(): Promise<string> {
    const child = this.#child;
    const closed = new Promise((resolve) => child.once('close', resolve));
    const how = await new Promise<string>((resolve) => {
      child.on('error', (error) => resolve(`could not be started: ${error.message}`));
      child.once('exit', (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`));
    });
    this.#exited = true;
    this.#killGroup();
    for (const cleanUp of this.#onExit) cleanUp();
    const giveUp = setTimeout(() => {
      for (const stream of child.stdio) stream?.destroy();
    }, LAST_OUTPUT_MS);
    if (this.pid) await closed;
    clearTimeout(giveUp);
    await rm(this.directory, { recursive: true, force: true }).catch(() => {});
    return this.#cause ?? how;
  }

  #readOutput(): Promise<void> {
    const { stdout, stderr, stdio } = this.#child;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(
        () => this.#kill(`did not listen within ${LISTEN_TIMEOUT_MS / 1000} s`),
        LISTEN_TIMEOUT_MS,
      );
      this.#onExit.push(() => clearTimeout(timer));
      void this.ended.then((cause) => reject(new Error(`The runtime ${cause}.`)));
      if (!stdout || !stderr) return;
      stdio[3]?.on('error', () => {});
      readLines(stdout, (line) => {
        if (this.port !== 0 || !line.startsWith(LISTENING_PREFIX)) return this.output?.(this.id, 'stdout', line);
        this.port = Number(line.slice(LISTENING_PREFIX.length));
        clearTimeout(timer);
        resolve();
      });
      readLines(stderr, (line) => {
        if (line.startsWith('FATAL ERROR:') && line.includes('out of memory')) this.#cause ??= this.#outOfMemory();
        if (line.trim() && this.lastErrors.push(line) > REMEMBERED_LINES) this.lastErrors.shift();
        this.output?.(this.id, 'stderr', line);
      });
    });
  }
}
