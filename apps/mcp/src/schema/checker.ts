import { type Context, createContext, Script } from 'node:vm';
import { type Clock, errorCode, Ration } from '@isomer/service';
import { mistakesIn } from './explain.ts';

const LIMIT_MS = 250;
/** In milliseconds of checking: a tenth of the thread for each namespace. */
const RATE = { burst: 4 * LIMIT_MS, perSecond: 100 };
/** What fits this fits every tool that has no schema of its own. */
export const ANY_ARGUMENTS = '{"type":"object"}';

export interface Objection {
  outcome: 'invalid' | 'unchecked' | 'busy';
  text: string;
}

/**
 * Checks arguments against tenants' schemas. The validator interprets them, so none becomes code. A pattern or a web of
 * references can still ask for endless work, so each check has a deadline and each namespace a ration of time.
 */
export class ArgumentChecker {
  readonly #clock: Clock;
  readonly #rations = new Map<string, Ration>();
  /** Only a script can be interrupted, with all that it calls. This one is fixed, and is no sandbox. */
  readonly #script = new Script('work()');
  #context: Context | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  forget(namespace: string): void {
    this.#rations.delete(namespace);
  }

  objectionTo(args: unknown, schemaText: string, namespace: string): Objection | undefined {
    if (schemaText === ANY_ARGUMENTS) return undefined;
    const ration = this.#rations.get(namespace) ?? new Ration(RATE);
    this.#rations.set(namespace, ration);
    if (!ration.take(this.#clock.now(), LIMIT_MS)) {
      const text =
        "function invocation failed: server busy checking this namespace's arguments; try again in 3 seconds";
      return { outcome: 'busy', text };
    }
    this.#context ??= createContext({});
    this.#context.work = () => mistakesIn(args, JSON.parse(schemaText));
    const began = performance.now();
    try {
      const mistakes: string[] = this.#script.runInContext(this.#context, { timeout: LIMIT_MS });
      if (mistakes.length === 0) return undefined;
      const lines = ['invalid arguments; the function was not called. Correct these and call again:', ...mistakes];
      return { outcome: 'invalid', text: lines.join('\n- ') };
    } catch (error) {
      const cause =
        errorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT'
          ? `it took more than ${LIMIT_MS} ms`
          : String((error as Error).message).slice(0, 100);
      const text = `the arguments could not be checked (${cause}), so the function was not called. Send smaller or simpler ones, or have the tool's owner simplify its inputSchema.`;
      return { outcome: 'unchecked', text };
    } finally {
      this.#context.work = undefined;
      ration.take(this.#clock.now(), performance.now() - began - LIMIT_MS);
    }
  }
}
