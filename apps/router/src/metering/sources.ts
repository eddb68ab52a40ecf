import type { CallSource } from '@isomer/protocol/usage';
import type { Origin } from './usage.ts';

/** For one function. Past it the cache starts afresh, which costs only a few more blocks in a batch. */
export const MAX_SOURCES = 256;

/** One function's sources. The spool groups calls by their identity, and finding one must make no string. */
export class Sources {
  readonly #namespace: string;
  readonly #function: string;
  /** By the trigger's name, which few of them share. */
  readonly #byName = new Map<string, CallSource[]>();
  #size = 0;

  constructor(namespace: string, name: string) {
    this.#namespace = namespace;
    this.#function = name;
  }

  get({ trigger, triggerName }: Origin, version: string): CallSource {
    const known = this.#byName.get(triggerName);
    if (known) for (const source of known) if (source.version === version && source.trigger === trigger) return source;
    if (++this.#size > MAX_SOURCES) {
      this.#byName.clear();
      this.#size = 1;
    }
    const source = { namespace: this.#namespace, function: this.#function, version, trigger, triggerName };
    this.#byName.set(triggerName, [source, ...(this.#byName.get(triggerName) ?? [])]);
    return source;
  }
}
