import type { LookupAddress } from 'node:dns';
import { type Clock, PlatformError } from '@isomer/service';
import { type Resolve, resolveBySystem } from './platform-endpoints.ts';

/** Names of one namespace that wait. A Kafka may have 256 brokers. */
const MAX_NAMES = 512;
/** How long a failure stands that took a place for `SLOW_MS` or more. A quick one is cheap to repeat. */
const FAILURE_MS = 30_000;
const SLOW_MS = 2000;

interface Asker {
  answers: Map<string, Promise<LookupAddress[]>>;
  /** The first is running, or is in line for a place. */
  queue: (() => Promise<void>)[];
}

/**
 * Looks up the names that tenants choose. The system's resolver, which alone knows the hosts file and the search list,
 * runs on half of libuv's threads and cannot be cancelled. So each namespace has one lookup at a time, namespaces take
 * turns, and one thread is left for the service's own names.
 */
export class Lookups {
  readonly #clock: Clock;
  readonly #resolve: Resolve;
  readonly #askers = new Map<string, Asker>();
  readonly #line: Asker[] = [];
  /** By namespace and name, the oldest first. */
  readonly #failures = new Map<string, { error: unknown; at: number }>();
  #free: number;

  constructor(threads: number, clock: Clock, resolve: Resolve = resolveBySystem) {
    this.#free = Math.max(Math.ceil(threads / 2) - 1, 1);
    this.#clock = clock;
    this.#resolve = resolve;
  }

  resolverFor(namespace: string): Resolve {
    return async (host) => {
      for (const [key, { at }] of this.#failures) {
        if (this.#clock.now() - at < FAILURE_MS) break;
        this.#failures.delete(key);
      }
      const failure = this.#failures.get(`${namespace}/${host}`);
      if (failure) throw failure.error;
      return this.#askers.get(namespace)?.answers.get(host) ?? this.#ask(namespace, host);
    };
  }

  #ask(namespace: string, host: string): Promise<LookupAddress[]> {
    const asker: Asker = this.#askers.get(namespace) ?? { answers: new Map(), queue: [] };
    if (asker.answers.size >= MAX_NAMES) {
      const message = `${host} cannot be looked up: namespace "${namespace}" has ${MAX_NAMES} names that do not answer.`;
      throw new PlatformError('TOO_MANY_LOOKUPS', message);
    }
    const { promise, resolve, reject } = Promise.withResolvers<LookupAddress[]>();
    const lookUp = async () => {
      const startedAt = this.#clock.now();
      await this.#resolve(host).then(resolve, (error) => {
        const at = this.#clock.now();
        if (at - startedAt >= SLOW_MS) this.#failures.set(`${namespace}/${host}`, { error, at });
        reject(error);
      });
      asker.answers.delete(host);
      if (asker.answers.size === 0) this.#askers.delete(namespace);
    };
    this.#askers.set(namespace, asker);
    asker.answers.set(host, promise);
    if (asker.queue.push(lookUp) === 1) this.#line.push(asker);
    if (this.#free > 0) void this.#work();
    return promise;
  }

  async #work(): Promise<void> {
    this.#free--;
    for (let asker = this.#line.shift(); asker; asker = this.#line.shift()) {
      await asker.queue[0]?.();
      asker.queue.shift();
      if (asker.queue.length > 0) this.#line.push(asker);
    }
    this.#free++;
  }
}
