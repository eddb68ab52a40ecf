import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { connect, type KubeClient } from '@isomer/controller';
import type { PlatformEndpoints } from '@isomer/protocol/discovery';
import type { InstanceSummary, LogEntry } from '@isomer/protocol/executor-api';
import { eventually } from '@isomer/service/testing';
import { ExecutorClient } from './executor-client.ts';
import { sumOf } from './metrics.ts';
import { QUICK_START } from './quick-start.ts';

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
  readonly executor: ExecutorClient;
  readonly #child: ChildProcess;
  readonly #cleanUp: () => Promise<void>;

  static async start({ home, variables }: PlatformOptions = {}): Promise<Platform> {
    const directory = home ?? (await mkdtemp(join(tmpdir(), 'isomer-platform-')));
    const child = spawn(
      process.execPath,
      [...QUICK_START, '--disable-warning=ExperimentalWarning', CLI, 'up', '--port', '0'],
      {
        env: { PATH: process.env.PATH, ISOMER_HOME: directory, ...variables },
        stdio: ['ignore', 'ignore', 'pipe'],
      },
    );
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
    this.executor = new ExecutorClient(record.executorUrl, () => client.bearerToken());
    this.#child = child;
    this.#cleanUp = cleanUp;
  }

  get url(): string {
    return this.record.routerUrl;
  }

  instances(namespace = 'default'): Promise<InstanceSummary[]> {
    return this.executor.instances(namespace);
  }

  async instancesOf(name: string, namespace = 'default'): Promise<InstanceSummary[]> {
    return (await this.instances(namespace)).filter((instance) => instance.function === name);
  }

  logsOf(name: string, namespace = 'default'): Promise<LogEntry[]> {
    return this.executor.logs(namespace, name);
  }

  async metrics(): Promise<string> {
    return (await fetch(this.record.metricsUrl)).text();
  }

  async metric(family: string, name: string): Promise<number> {
    return sumOf(await this.metrics(), family, { name, namespace: 'default' });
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
}
