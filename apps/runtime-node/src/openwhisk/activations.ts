import { MAX_LOG_BYTES } from '@isomer/protocol/openwhisk';
import { flushOutput, watchOutput } from '../calls/output.ts';
import { type Scope, scopes } from '../calls/scope.ts';

type Variables = Record<string, string | undefined>;

interface Running {
  variables: Variables;
  logs: string[];
  logBytes: number;
}

const logLine = (stream: string, text: string) => `${new Date().toISOString().padEnd(30)} ${stream}: ${text}`;

/** Gives each running call its own variables and its own log. */
export class Activations {
  readonly #running = new Map<Scope | undefined, Running>();
  readonly #environment: NodeJS.ProcessEnv;
  /** Of any call so far, so that one binding's `init` variables reach no other caller. */
  readonly #names = new Set<string>();

  constructor(environment: NodeJS.ProcessEnv, mayOverlap: boolean) {
    this.#environment = environment;
    watchOutput((stream, line, scope) => this.#log(stream, line, scope));
    if (!mayOverlap) return;
    process.env = new Proxy(environment, {
      get: (target, name) => {
        const own = this.#of(scopes.getStore())?.variables;
        return own && typeof name === 'string' && this.#names.has(name) ? own[name] : Reflect.get(target, name);
      },
      set: (target, name, value) => Reflect.set(target, name, value),
    });
  }

  async run<T>(variables: Variables, work: () => Promise<T>): Promise<T & { logs: string[] }> {
    const scope = scopes.getStore();
    const running: Running = { variables, logs: [], logBytes: 0 };
    for (const name of Object.keys(variables)) this.#names.add(name);
    for (const name of this.#names) {
      const value = variables[name];
      if (value === undefined) delete this.#environment[name];
      else this.#environment[name] = value;
    }
    this.#running.set(scope, running);
    try {
      return { ...(await work()), logs: running.logs };
    } finally {
      if (scope) flushOutput(scope);
      this.#running.delete(scope);
    }
  }

  /** A connection that an earlier call opened keeps that call's scope, though it now works for the one that runs. */
  #of(scope: Scope | undefined): Running | undefined {
    return this.#running.get(scope) ?? (this.#running.size === 1 ? this.#running.values().next().value : undefined);
  }

  #log(stream: string, text: string, scope: Scope | undefined): void {
    const running = this.#of(scope);
    if (!running || running.logBytes > MAX_LOG_BYTES) return;
    const line = logLine(stream, text);
    running.logBytes += Buffer.byteLength(line);
    const notice = `The log is cut at ${MAX_LOG_BYTES} bytes. "isomer fn logs" has the rest.`;
    running.logs.push(running.logBytes > MAX_LOG_BYTES ? logLine('stderr', notice) : line);
  }
}
