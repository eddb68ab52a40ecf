/** The stored invocations, within each namespace's bounds. */
import type { Clock } from '@isomer/service';
import type { Queues, Usage } from '@isomer/statestore';
import { LRUCache } from 'lru-cache';
import { encode } from '../activations/record-store.ts';
import { resourceName } from '../entities/names.ts';
import { WhiskError } from '../http/errors.ts';
import type { Job } from './job.ts';

export const QUEUE = 'openwhisk';

/** Counting reads every message, so in between a replica adds only its own. */
const COUNT_EVERY_MS = 1000;

export class Backlog {
  readonly #queues: Queues;
  readonly #most: Usage;
  readonly #clock: Clock;
  readonly #counts = new LRUCache<string, { at: number; usage: Promise<Usage> }>({ max: 10_000 });

  constructor(queues: Queues, most: Usage, clock: Clock) {
    this.#queues = queues;
    this.#most = most;
    this.#clock = clock;
  }

  /** Refuses all of the jobs, or none. They are durable once this resolves. */
  async add(namespace: string, jobs: readonly Job[], delayMs = 0): Promise<void> {
    const usage = await this.#usage(namespace);
    let bytes = 0;
    // Checked one by one, since a trigger's payload is copied for each of its rules.
    const messages = jobs.map((job) => {
      const body = encode(job);
      bytes += body.length;
      if (usage.messages + jobs.length > this.#most.messages || usage.bytes + bytes > this.#most.bytes) {
        const allowed = `${this.#most.messages} of ${this.#most.bytes} bytes in all`;
        throw new WhiskError(
          429,
          `Too many invocations are waiting (allowed: ${allowed}). Try again when some have run.`,
        );
      }
      return { queue: QUEUE, namespace, lane: resourceName(job.action), body, delayMs };
    });
    usage.messages += messages.length;
    usage.bytes += bytes;
    await Promise.all(messages.map((message) => this.#queues.enqueue(message)));
  }

  #usage(namespace: string): Promise<Usage> {
    const at = this.#clock.now();
    const counted = this.#counts.get(namespace);
    if (counted && Math.abs(at - counted.at) < COUNT_EVERY_MS) return counted.usage;
    const usage = this.#queues.stats({ queue: QUEUE, namespace }).then(({ live }) => ({ ...live }));
    this.#counts.set(namespace, { at, usage });
    return usage;
  }
}
