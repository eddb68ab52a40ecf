import { annotatedGeneration, isOptedOut, type Namespace, type Stored, tenants } from '@isomer/api';
import type { Logger } from '@isomer/service';
import type { Clock } from '@isomer/service/clock';
import { describeError } from '@isomer/service/errors';
import type { KubeClient } from './client.ts';

const RETRY_MS = 1000;

type Seen = Stored<Namespace> | undefined;

const eraOf = (namespace: Seen) => `${namespace?.metadata.uid} ${annotatedGeneration(namespace)}`;

export interface HandoversOptions {
  client: KubeClient;
  clock: Clock;
  log: Logger;
  onSettled(name: string): void;
}

/**
 * Tenants and Namespaces have a watch each, and either may be ahead. So while a tenant comes or goes, its namespace can
 * look like one that has none, and whose functions are open to all. This tells the two apart.
 */
export class Handovers {
  readonly #options: HandoversOptions;
  /** By name: the Namespace as it was under its tenant, until it shows that the tenant has left. */
  readonly #held = new Map<string, string>();
  /** By name: those that have lost the label `false`, as they do just before a tenant is admitted. */
  readonly #doubts = new Map<string, symbol>();
  readonly #optedOut = new Set<string>();
  #signal: AbortSignal | undefined;

  constructor(options: HandoversOptions) {
    this.#options = options;
  }

  start(signal: AbortSignal): void {
    this.#signal = signal;
  }

  isUnderWay(name: string): boolean {
    return this.#held.has(name) || this.#doubts.has(name);
  }

  /** After each change to the Namespace or to a tenant that names it. */
  observe(name: string, namespace: Seen, hasTenant: boolean): void {
    const wasOptedOut = this.#optedOut.delete(name);
    if (isOptedOut(namespace)) this.#optedOut.add(name);
    if (!namespace || isOptedOut(namespace)) {
      this.#held.delete(name);
      this.#doubts.delete(name);
    } else if (hasTenant) {
      this.#held.set(name, eraOf(namespace));
      this.#doubts.delete(name);
    } else {
      if (this.#held.get(name) !== eraOf(namespace)) this.#held.delete(name);
      if (wasOptedOut || this.#doubts.has(name)) void this.#askForClaims(name);
    }
  }

  /** A tenant exists before the label is removed for it, so a list that is read afterwards has it. */
  async #askForClaims(name: string): Promise<void> {
    const { client, clock, log, onSettled } = this.#options;
    const signal = this.#signal;
    const doubt = Symbol(name);
    this.#doubts.set(name, doubt);
    while (signal && !signal.aborted && this.#doubts.get(name) === doubt) {
      try {
        const isClaimed = (await client.list(tenants, { signal })).some(({ spec }) => spec.namespace === name);
        if (isClaimed || this.#doubts.get(name) !== doubt) return;
        this.#doubts.delete(name);
        return onSettled(name);
      } catch (error) {
        log.debug({ namespace: name, error: describeError(error) }, 'cannot list tenants; trying again');
        await clock.sleep(RETRY_MS, signal).catch(() => {});
      }
    }
  }
}
