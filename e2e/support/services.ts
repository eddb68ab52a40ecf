import { type ChildProcess, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { connect, type KubeClient } from '@isomer/controller';
import { startEmbeddedApi } from '@isomer/embedded-api';
import { listen, silentLogger } from '@isomer/service';
import { eventually } from '@isomer/service/testing';
import { QUICK_START_FROM_SOURCE } from './quick-start.ts';

const HOST = '127.0.0.1';
export const MASTER = 'shared by all';
const mainOf = (app: string) => fileURLToPath(new URL(`../../apps/${app}/src/main.ts`, import.meta.url));
/** It starts several times faster than its source. */
const BUILT_RUNTIME = fileURLToPath(new URL('../../apps/cli/dist/runtime-node.js', import.meta.url));

export interface RouterProcess {
  process: ChildProcess;
  url: string;
}

/** Below the range that the kernel hands out, so that no other test is given it before a service listens there. */
export async function freePort(): Promise<number> {
  const listener = await eventually(() => listen(createServer(), { host: HOST, port: randomInt(20_000, 32_000) }));
  await listener.close();
  return listener.port;
}

/** Resolves to the exit code. */
export async function stopProcess(child: ChildProcess, signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
  if (child.kill(signal)) await once(child, 'exit');
  return child.exitCode;
}

/** An API server, and services that are each a process of their own. */
export class Services implements AsyncDisposable {
  readonly client: KubeClient;
  readonly #variables: NodeJS.ProcessEnv;
  readonly #started: AsyncDisposableStack;
  readonly #children: ChildProcess[] = [];

  /** Starts no service yet. Every one gets `variables`. */
  static async prepare(variables: NodeJS.ProcessEnv = {}): Promise<Services> {
    const started = new AsyncDisposableStack();
    const home = await mkdtemp(join(tmpdir(), 'isomer-services-'));
    started.defer(() => rm(home, { recursive: true }));
    const api = await startEmbeddedApi({ directory: join(home, 'api'), port: 0, log: silentLogger });
    started.defer(() => api.close());
    const kubeconfig = join(home, 'kubeconfig');
    await writeFile(kubeconfig, api.kubeconfig);
    const client = started.adopt(await connect({ kubeconfig }), (open) => open.close());
    const [storagePort, executorPort] = [await freePort(), await freePort()];
    const listeners = ['METRICS', 'STORAGE', 'EXECUTOR', 'ROUTER', 'ROUTER_INTERNAL', 'BILLING', 'WORKFLOW'];
    return new Services(client, started, {
      ...Object.fromEntries(listeners.map((name) => [`${name}_HOST`, HOST])),
      KUBECONFIG: kubeconfig,
      FISSION_INTERNAL_AUTH_SECRET: MASTER,
      SHUTDOWN_DELAY_SECONDS: '0',
      METRICS_PORT: '0',
      ROUTER_INTERNAL_PORT: '0',
      STORAGE_PORT: String(storagePort),
      STORAGE_URL: `http://${HOST}:${storagePort}`,
      STORAGE_IMPORT_ALLOW_LOOPBACK: 'true',
      STORAGE_DIRECTORY: join(home, 'archives'),
      EXECUTOR_PORT: String(executorPort),
      EXECUTOR_URL: `http://${HOST}:${executorPort}`,
      EXECUTOR_WORK_DIRECTORY: join(home, 'work'),
      NODE_RUNTIME_PATH: BUILT_RUNTIME,
      ...variables,
    });
  }

  private constructor(client: KubeClient, started: AsyncDisposableStack, variables: NodeJS.ProcessEnv) {
    this.client = client;
    this.#started = started;
    this.#variables = variables;
  }

  /** Resolves once it is ready. */
  async run(app: string, variables: NodeJS.ProcessEnv = {}): Promise<ChildProcess> {
    const child = spawn(process.execPath, [...QUICK_START_FROM_SOURCE, mainOf(app)], {
      env: { ...this.#variables, ...variables },
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    this.#children.push(child);
    let log = '';
    await new Promise<void>((resolve, reject) => {
      child.stderr.on('data', (chunk) => {
        log = log.slice(-10_000) + chunk;
        if (log.includes('"ready"')) resolve();
      });
      child.once('close', () => reject(new Error(`The ${app} did not start:\n${log}`)));
    });
    return child;
  }

  runRouter(variables: NodeJS.ProcessEnv = {}): Promise<RouterProcess> {
    return this.runListening('router', variables);
  }

  /** For a service that has replicas: each gets a port of its own. */
  async runListening(app: 'router' | 'workflow', variables: NodeJS.ProcessEnv = {}): Promise<RouterProcess> {
    const port = await freePort();
    const process = await this.run(app, { [`${app.toUpperCase()}_PORT`]: String(port), ...variables });
    return { process, url: `http://${HOST}:${port}` };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#children.map((child) => stopProcess(child)));
    await this.#started.disposeAsync();
  }
}
