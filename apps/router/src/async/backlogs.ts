import { ASYNC_QUEUE, egressQueue } from '@isomer/protocol/async-calls';
import type { Clock } from '@isomer/service';
import type { Queues } from '@isomer/statestore';

/** The brokers that a destination can name. */
export const EGRESS_TYPES = ['statestore', 'kafka'];
const QUEUES = [ASYNC_QUEUE, ...EGRESS_TYPES.map(egressQueue)];

/** What a row and its index entries take besides its contents. */
const ROW_BYTES = 300;
/** Each router counts again when it has used this share of what was left, so that many can overshoot only a little. */
const SHARE = 1 / 8;
const MIN_AGE_MS = 1000;
const MAX_AGE_MS = 300_000;
/** Counting may keep the database busy for a twentieth of the time. */
const REST_FACTOR = 20;

export interface Amounts {
  /** Calls that are queued, running or dead. */
  messages: number;
  bytes: number;
  resultBytes: number;
}

const KINDS = ['messages', 'bytes', 'resultBytes'] as const;
const nothing = (): Amounts => ({ messages: 0, bytes: 0, resultBytes: 0 });

interface Backlog {
  counted: Amounts;
  /** By this router, since. */
  added: Amounts;
  countedAt: number;
  restUntil: number;
}

/** Bounds what each namespace keeps in the store. A count reads its whole backlog, so no call waits for one. */
export class Backlogs {
  readonly #queues: Queues;
  readonly #limits: Amounts;
  readonly #clock: Clock;
  readonly #backlogs = new Map<string, Backlog>();

  constructor(queues: Queues, limits: Amounts, clock: Clock) {
    this.#queues = queues;
    this.#limits = limits;
    this.#clock = clock;
  }

  /** The limit that the namespace has reached, if any. */
  limitReached(namespace: string): string | undefined {
    const { counted, added } = this.#current(namespace);
    const { messages, bytes } = this.#limits;
    if (counted.messages + added.messages >= messages) return `${messages} calls`;
    return counted.bytes + added.bytes >= bytes ? `${bytes / 2 ** 20} MiB` : undefined;
  }

  addMessage(namespace: string, bytes: number): void {
    const { added } = this.#current(namespace);
    added.messages++;
    added.bytes += bytes + ROW_BYTES;
  }

  addResult(namespace: string, bytes: number): void {
    this.#current(namespace).added.resultBytes += bytes + ROW_BYTES;
  }

  #current(namespace: string): Backlog {
    const now = this.#clock.now();
    const backlog = this.#backlogs.get(namespace) ?? {
      counted: nothing(),
      added: nothing(),
      countedAt: 0,
      restUntil: 0,
    };
    const { counted, added, countedAt, restUntil } = backlog;
    const isStale =
      now - countedAt > MAX_AGE_MS || KINDS.some((kind) => added[kind] >= (this.#limits[kind] - counted[kind]) * SHARE);
    if (isStale && now >= restUntil) {
      for (const [name, other] of this.#backlogs) if (now - other.restUntil > MAX_AGE_MS) this.#backlogs.delete(name);
      this.#backlogs.set(namespace, backlog);
      void this.#recount(namespace, backlog);
    }
    return backlog;
  }

  async #recount(namespace: string, backlog: Backlog): Promise<void> {
    const startedAt = this.#clock.now();
    const seen = { ...backlog.added };
    backlog.restUntil = Number.POSITIVE_INFINITY;
    try {
      backlog.counted = await this.#count(namespace);
      backlog.countedAt = startedAt;
      for (const kind of KINDS) backlog.added[kind] -= seen[kind];
    } catch {
      // The call that caused the count meets the same failure, and reports it.
    }
    const now = this.#clock.now();
    backlog.restUntil = now + Math.min(Math.max(MIN_AGE_MS, (now - startedAt) * REST_FACTOR), 30_000);
  }

  /** Results past their limit are dropped, the oldest first, to well below it. */
  async #count(namespace: string): Promise<Amounts> {
    const amounts = nothing();
    for (const queue of QUEUES) {
      const { live, dead, done } = await this.#queues.stats({ queue, namespace });
      const messages = live.messages + dead.messages;
      const resultBytes = done.bytes + done.messages * ROW_BYTES;
      const kept = resultBytes > this.#limits.resultBytes ? (0.75 * this.#limits.resultBytes) / resultBytes : 1;
      if (kept < 1) await this.#queues.dropResults({ queue, namespace }, Math.ceil(done.messages * (1 - kept)));
      amounts.messages += messages;
      amounts.bytes += live.bytes + dead.bytes + messages * ROW_BYTES;
      amounts.resultBytes += resultBytes * kept;
    }
    return amounts;
  }
}
