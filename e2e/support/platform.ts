import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { connect, type KubeClient } from '@isomer/controller';
import { type PlatformEndpoints, USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { type InstanceSummary, instancesPath, type LogEntry, logsPath } from '@isomer/protocol/executor-api';
import { eventually } from '@isomer/service/testing';

export const CLI = fileURLToPath(new URL('../../apps/cli/dist/main.js', import.meta.url));

interface Record extends PlatformEndpoints {
  pid: number;
  kubeconfig: string;
  metricsUrl: string;
}

export interface PlatformOptions {
  /** A data directory that the caller keeps. Without it, a temporary one goes with the platform. */
  home?: string;
  variables?: NodeJS.ProcessEnv;
}

/** The built `isomer up`, as a process of its own on free ports. */
export class Platform implements AsyncDisposable {
  readonly record: Record;
  readonly client: KubeClient;
  readonly #child: ChildProcess;
  readonly #cleanUp: () => Promise<void>;

  static async start({ home, variables }: PlatformOptions = {}): Promise<Platform> {
    const directory = home ?? (await mkdtemp(join(tmpdir(), 'isomer-platform-')));
    const child = spawn(process.execPath, ['--disable-warning=ExperimentalWarning', CLI, 'up', '--port', '0'], {
      env: { PATH: process.env.PATH, ISOMER_HOME: directory, ...variables },
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    let errors = '';
    child.stderr.on('data', (chunk) => {
      errors = (errors + chunk).slice(-10_000);
    });
    const record = await eventually(async () => {
      if (child.exitCode !== null) return undefined;
      const found = JSON.parse(await readFile(join(directory, 'platform.json'), 'utf8')) as Record;
      if (found.pid !== child.pid) throw new Error('The record is that of an earlier platform.');
      return found;
    }, 45_000).catch(() => void child.kill('SIGKILL'));
    if (!record) throw new Error(`The platform did not start:\n${errors}`);
    const client = await connect({ kubeconfig: record.kubeconfig });
    return new Platform(record, client, child, async () => (home ? undefined : rm(directory, { recursive: true })));
  }

  private constructor(record: Record, client: KubeClient, child: ChildProcess, cleanUp: () => Promise<void>) {
    this.record = record;
    this.client = client;
    this.#child = child;
    this.#cleanUp = cleanUp;
  }

  get url(): string {
    return this.record.routerUrl;
  }

  async instances(namespace = 'default'): Promise<InstanceSummary[]> {
    return JSON.parse(await this.#askExecutor(instancesPath(namespace)));
  }

  async instancesOf(name: string, namespace = 'default'): Promise<InstanceSummary[]> {
    return (await this.instances(namespace)).filter((instance) => instance.function === name);
  }

  async logsOf(name: string, namespace = 'default'): Promise<LogEntry[]> {
    const lines = (await this.#askExecutor(logsPath(namespace, name))).split('\n');
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  }

  /** The sum of a metric's series for one function. */
  async metric(family: string, functionName: string): Promise<number> {
    const lines = (await (await fetch(this.record.metricsUrl)).text()).split('\n');
    const series = lines.filter(
      (line) => line.startsWith(`${family}{`) && line.includes(`function_name="${functionName}"`),
    );
    return series.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }

  /** Resolves to the exit code. */
  async signal(signal: NodeJS.Signals): Promise<number | null> {
    if (this.#child.exitCode === null && this.#child.signalCode === null) {
      this.#child.kill(signal);
      await once(this.#child, 'exit');
    }
    return this.#child.exitCode;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.client.close();
    await this.signal('SIGTERM');
    await this.#cleanUp();
  }

  async #askExecutor(path: string): Promise<string> {
    const headers = { [USER_TOKEN_HEADER]: (await this.client.bearerToken()) ?? '' };
    const response = await fetch(this.record.executorUrl + path, { headers });
    if (!response.ok) throw new Error(`The executor answered ${response.status}: ${await response.text()}`);
    return response.text();
  }
}
