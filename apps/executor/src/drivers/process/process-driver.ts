import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Environment, Stored } from '@isomer/api';
import type { InstanceSummary } from '@isomer/protocol/executor-api';
import { SPECIALIZE_V2_PATH, type SpecializeRequest } from '@isomer/protocol/runtime';
import type { StorageClient } from '@isomer/protocol/storage';
import { type Clock, describeError, type Logger, type Variables } from '@isomer/service';
import { unlessAborted } from '@isomer/service/abort';
import { z } from 'zod';
import { Problem } from '../../problem.ts';
import {
  hasCode,
  identityOf,
  type NamespaceTerms,
  type Revision,
  type Template,
  type Terms,
  templateFor,
} from '../../revisions/revision.ts';
import type { Adopted, EnterPhase, Instance, InstanceDriver, Output, Pool, ReadyPool, TemplateUse } from '../driver.ts';
import { CodeCache } from './code-cache.ts';
import { fillEveryCore } from './contention.ts';
import { type LocalRuntime, runtimeFor } from './local-runtimes.ts';
import { RuntimeProcess } from './runtime-process.ts';
import { SparePools } from './spare-pools.ts';
import { withStateFile } from './state-file.ts';
import { resetWorkDirectory } from './work-directory.ts';

export interface ProcessDriverOptions {
  /** For code and instances' files. It is emptied at start. */
  directory: string;
  runtimes: readonly LocalRuntime[];
  /** The platform's own variables, of which functions get only the few in `INHERITED`. */
  variables: Variables;
  maxSpares: number;
  storage: StorageClient;
  clock: Clock;
  log: Logger;
}

/** An allow-list, so that no key of the platform's or the user's can reach a function by oversight. */
const INHERITED = ['PATH', 'LANG', 'LC_ALL', 'TZ', 'SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS'];

/** A runtime that drops the connection is exiting; this is how long its reason may take to arrive. */
const EXIT_WAIT_MS = 2000;

const failureBody = z.object({ message: z.string() });

function failureMessage(reply: { status: number; text: string }): string {
  try {
    return failureBody.parse(JSON.parse(reply.text)).message;
  } catch {
    return `The runtime answered ${reply.status}: ${reply.text.slice(0, 1000)}`;
  }
}

function specializeRequest(revision: Revision, filepath: string): SpecializeRequest {
  const { variables: env, slots, onceOnly, timeoutSeconds, streaming } = revision;
  const envVersion = revision.template.environment.spec.version;
  return {
    filepath,
    functionName: envVersion === 1 ? '' : revision.entryPoint,
    url: '',
    FunctionMetadata: identityOf(revision),
    envVersion,
    isomer: { env, slots, onceOnly, timeoutSeconds, streaming, grants: revision.grants },
  };
}

function writeFiles({ files }: Revision, directory: string): void {
  for (const { root, path, base64 } of files) {
    const file = join(directory, root, path);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, base64, { encoding: 'base64', mode: 0o400 });
  }
}

/** Runs instances as child processes of the executor. They are no sandbox: they have its user's rights. */
export class ProcessDriver implements InstanceDriver {
  readonly outlivesExecutor = false;
  readonly #options: ProcessDriverOptions;
  readonly #code: CodeCache;
  readonly #pools: SparePools;
  readonly #live = new Set<RuntimeProcess>();
  /** A pool sets its runtime up only once. After a failure, the next function that needs it tries again. */
  readonly #preparedForPools = new Set<LocalRuntime>();
  #wantedPools: readonly Pool[] = [];

  static async open(options: ProcessDriverOptions): Promise<ProcessDriver> {
    await resetWorkDirectory(options.directory, options.log);
    return new ProcessDriver(options);
  }

  private constructor(options: ProcessDriverOptions) {
    this.#options = options;
    this.#code = new CodeCache(join(options.directory, 'code'), options.storage);
    this.#pools = new SparePools({ ...options, launch: (template) => this.#launch(template) });
  }

  templateFor(environment: Stored<Environment>, use?: TemplateUse, terms?: NamespaceTerms): Template {
    const template = templateFor(environment, use?.fn, terms);
    runtimeFor(this.#options.runtimes, template);
    return template;
  }

  setPools(pools: readonly Pool[]): void {
    const runtimeOf = ({ template }: Pool) => runtimeFor(this.#options.runtimes, template);
    this.#wantedPools = pools;
    this.#pools.set(pools.filter((pool) => runtimeOf(pool).isPrepared !== false));
    for (const runtime of pools.map(runtimeOf)) {
      if (runtime.isPrepared !== false || this.#preparedForPools.has(runtime)) continue;
      this.#preparedForPools.add(runtime);
      this.#prepare(runtime).catch(() => {}); // It has been logged.
    }
  }

  spares(namespace: string): InstanceSummary[] {
    return this.#pools
      .all()
      .filter(({ template }) => template.environment.metadata.namespace === namespace)
      .map(({ id, host, port, pid, template, startedAt }) => ({
        name: id,
        state: port === 0 ? 'starting' : 'spare',
        environment: template.environment.metadata.name,
        executorType: 'poolmgr',
        address: port === 0 ? undefined : `${host}:${port}`,
        pid,
        memoryLimitBytes: template.memoryLimitBytes,
        runningCalls: 0,
        startedAt: startedAt.toISOString(),
      }));
  }

  readyPools(): ReadyPool[] {
    return this.#pools.ready();
  }

  async start(revision: Revision, output: Output, signal: AbortSignal, enter?: EnterPhase): Promise<Instance> {
    const local = runtimeFor(this.#options.runtimes, revision.template);
    if (local.isPrepared === false) {
      const preparing = this.#prepare(local, (report) => output(local.imageName, 'stderr', report));
      await unlessAborted(preparing, signal).catch((error: unknown) => {
        if (!signal.aborted) throw error;
        throw new Problem(
          'RuntimeUnavailable',
          'The runtime is still being set up, which happens once. Try again shortly.',
        );
      });
    }
    enter?.('fetch');
    const filepath = await unlessAborted(this.#code.pathOf(revision), signal);
    signal.throwIfAborted();
    enter?.('instance');
    const runtime = this.#pools.take(revision.template);
    const stop = () => runtime.stop(0);
    signal.addEventListener('abort', stop);
    try {
      runtime.output = output;
      await this.#awaitListening(runtime);
      enter?.('load');
      await this.#specialize(runtime, revision, filepath, signal);
      return runtime;
    } catch (error) {
      stop();
      await runtime.ended;
      throw error;
    } finally {
      signal.removeEventListener('abort', stop);
    }
  }

  /** No process outlives its executor, so there is none to adopt or to end. */
  adopt(): Adopted[] {
    return [];
  }

  keepOnly(): void {}

  isSaturatedBy(instances: readonly Instance[]): boolean {
    return fillEveryCore(instances.flatMap(({ pid }) => pid ?? []));
  }

  retain(functionUid: string, revisions: readonly Terms[]): void {
    this.#code.retain(functionUid, revisions.filter(hasCode));
  }

  async close(): Promise<void> {
    this.setPools([]);
    await Promise.all([...this.#live].map(({ ended }) => ended));
  }

  async #prepare(runtime: LocalRuntime, onReport?: (report: string) => void): Promise<void> {
    await runtime.prepare?.(onReport);
    this.setPools(this.#wantedPools);
  }

  #launch(template: Template): RuntimeProcess {
    const { runtimes, directory, variables } = this.#options;
    const inherited = Object.fromEntries(
      INHERITED.flatMap((name) => (variables[name] ? [[name, variables[name]]] : [])),
    );
    const command = runtimeFor(runtimes, template).command(template.memoryLimitBytes);
    const runtime = new RuntimeProcess({ template, command, inherited, root: join(directory, 'instances') });
    this.#live.add(runtime);
    void runtime.ended.then(() => this.#live.delete(runtime));
    return runtime;
  }

  async #awaitListening(runtime: RuntimeProcess): Promise<void> {
    await runtime.listening.catch((error: unknown) => {
      const message = `${describeError(error)} Check the Environment's variables and memory.`;
      throw new Problem('RuntimeUnavailable', [message, ...runtime.lastErrors].join('\n'));
    });
  }

  async #specialize(runtime: RuntimeProcess, revision: Revision, filepath: string, signal: AbortSignal): Promise<void> {
    const explained = (message: string) => [message, ...runtime.lastErrors].join('\n');
    writeFiles(revision, runtime.directory);
    const request = specializeRequest(withStateFile(revision, runtime.directory), filepath);
    runtime.enforceMemoryLimit();
    const reply = await runtime.control('POST', SPECIALIZE_V2_PATH, request, signal).catch(async () => {
      runtime.stop(EXIT_WAIT_MS);
      throw new Problem('LoadFailed', explained(`The instance ${await runtime.ended} while loading the code.`));
    });
    if (reply.status >= 300) throw new Problem('LoadFailed', failureMessage(reply));
    await runtime.checkMemoryNow();
    signal.throwIfAborted();
  }
}
