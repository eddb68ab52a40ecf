import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Variables } from '@isomer/service';
import { errorCode } from '@isomer/service/errors';
import type { GlobalValues } from './global-flags.ts';
import type { Streams, Terminal } from './output/terminal.ts';
import type { Target } from './target/target.ts';

/** All that a command may know of the process that runs it. */
export interface Host {
  streams: Streams;
  /** Aborts when nobody reads standard output any more. */
  outputClosed: AbortSignal;
  variables: Variables;
  version: string;
  /** The entry file of the Node runtime, which `up` starts instances from. */
  nodeRuntime: string;
  pythonRuntime?: string;
}

/** One run of one command. */
export class Session {
  readonly host: Host;
  readonly terminal: Terminal;
  /** Fission's flags for each kind's namespace are folded into `namespace`, so that no command can overlook them. */
  readonly globals: GlobalValues;
  #target: Promise<Target> | undefined;

  constructor(host: Host, terminal: Terminal, globals: GlobalValues) {
    this.host = host;
    this.terminal = terminal;
    this.globals = { ...globals, namespace: globals.fnNamespace || globals.namespace, fnNamespace: undefined };
  }

  get dataDirectory(): string {
    const chosen = this.globals['data-dir'] || this.host.variables.ISOMER_HOME || '~/.isomer';
    // A shell leaves the tilde of `--data-dir=~/x` alone.
    return resolve(/^~(\/|$)/.test(chosen) ? join(homedir(), chosen.slice(1)) : chosen);
  }

  /** The namespace that the user asked for, if any. */
  get chosenNamespace(): string | undefined {
    return this.globals.namespace || this.host.variables.FISSION_DEFAULT_NAMESPACE || undefined;
  }

  /** Where a new object goes. A command that only writes YAML has no target. */
  namespaceOn(target?: Target): string {
    return target?.namespace ?? this.chosenNamespace ?? 'default';
  }

  target(): Promise<Target> {
    this.#target ??= import('./target/choose.ts').then(({ chooseTarget }) => chooseTarget(this));
    return this.#target;
  }

  /** Nobody should change a cluster in the belief that it is their laptop. */
  async targetToChange(namespace?: string): Promise<Target> {
    const chosen = await this.target();
    const target = namespace ? { ...chosen, namespace } : chosen;
    if (target.kind === 'cluster') {
      this.terminal.note(`Target: ${target.description}, namespace "${target.namespace}".`);
    }
    return target;
  }

  /** The same, for a change that is not of one namespace. */
  async platformToChange(): Promise<Target> {
    const target = await this.target();
    if (target.kind === 'cluster') this.terminal.note(`Target: ${target.description}.`);
    return target;
  }

  /** The error to show for a failure: a lost connection to a standalone platform may mean that it has stopped. */
  async explain(error: unknown): Promise<unknown> {
    if (!errorCode(error)?.endsWith('UNREACHABLE')) return error;
    const target = await this.#target?.catch(() => undefined);
    if (target?.kind !== 'standalone') return error;
    return (await import('./target/standalone.ts')).explainLostConnection(this.dataDirectory, error);
  }

  /** Closes the connection. The next use chooses the target afresh. */
  async disconnect(): Promise<void> {
    const target = await this.#target?.catch(() => undefined);
    this.#target = undefined;
    await target?.client.close();
  }
}
