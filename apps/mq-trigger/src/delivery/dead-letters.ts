import { randomUUID } from 'node:crypto';
import { type EgressJob, egressQueue, TRIGGER_LANE_PREFIX } from '@isomer/protocol/async-calls';
import { type Reply, recorded } from '@isomer/router-client';
import type { Clock } from '@isomer/service';
import type { Lane, Store, Usage } from '@isomer/statestore';
import type { Message, Obstacle } from '../brokers/broker.ts';
import { base64 } from '../brokers/bytes.ts';
import { BROKER_TYPES } from '../brokers/drivers.ts';
import type { Binding } from '../triggers/binding.ts';
import type { Origin } from './egress-job.ts';
import { letterTooLarge, payloadTooLarge } from './letter-size.ts';

const MAX_BYTES_PER_TRIGGER = 256 * 1024 * 1024;
/** What a row and its index entries take besides its contents. */
const ROW_BYTES = 300;
/** Counting letters reads them all, so in between we add up what we put there. */
const RECOUNT_MS = 5000;
/** If a letter waits longer than this to be laid to rest, it gets one more round of tries first. */
const TICKET_MS = 86_400_000;

export interface Failure {
  reason: string;
  attempts: number;
  reply: Reply;
}

const sum = (parts: Usage[]): Usage =>
  parts.reduce((all, { messages, bytes }) => ({ messages: all.messages + messages, bytes: all.bytes + bytes }));
const tickets = (namespace: string) => ({ namespace, owner: 'mq-trigger', keyspace: 'new-dead-letters' });

export interface DeadLetterOptions {
  maxPerTrigger: number;
  maxNamespaceBytes?: number | undefined;
  isStorageFull?: ((namespace: string) => boolean) | undefined;
  clock: Clock;
}

const full = (cause: string, fix: string): Obstacle => ({
  reason: 'DeadLettersFull',
  message: `${cause} ${fix}, or set errorTopic.`,
});

/**
 * A queue has no way to take a message that is dead already, and a redriven one looks new. So each goes in with a
 * ticket: the queue's consumer kills a letter that still has its ticket, and delivers one that has not.
 */
export class DeadLetters {
  readonly #store: Store;
  readonly #options: DeadLetterOptions;
  /** By namespace or lane, the oldest first. */
  readonly #counts = new Map<string, { usage: Promise<Usage>; countedAt: number }>();

  constructor(store: Store, options: DeadLetterOptions) {
    this.#store = store;
    this.#options = options;
  }

  async add(binding: Binding, message: Message, { reason, attempts, reply }: Failure): Promise<'published' | Obstacle> {
    const { maxPerTrigger, maxNamespaceBytes = Number.POSITIVE_INFINITY, isStorageFull } = this.#options;
    const { namespace, name, topic } = binding;
    const hopeless = payloadTooLarge(message);
    if (hopeless) return hopeless;
    if (isStorageFull?.(namespace)) {
      return full('The tenant has reached quotas.storedBytes, so no dead letter is stored.', 'Free some space');
    }
    const lane = { queue: egressQueue(binding.brokerType), namespace, lane: TRIGGER_LANE_PREFIX + name };
    const [own, all] = await Promise.all([
      this.#counted(JSON.stringify(lane), () => this.#countLane(lane)),
      this.#counted(namespace, () => this.#countNamespace(namespace)),
    ]);
    if (own.messages >= maxPerTrigger || own.bytes >= MAX_BYTES_PER_TRIGGER) {
      return full('The trigger has all the dead letters that it may.', `Redrive or purge those of queue ${lane.queue}`);
    }
    if (all.bytes + all.messages * ROW_BYTES >= maxNamespaceBytes) {
      const cause = `Namespace "${namespace}" has ${maxNamespaceBytes / 2 ** 20} MiB of dead letters, deleted triggers' included.`;
      return full(cause, 'Redrive or purge those of the queues mq-egress-TYPE');
    }
    const { partition, offset, key, isTombstone, publishedAt, contentType, payload } = message;
    const headers = message.headers?.map(([header, value]): [string, string] => [header, base64(value)]);
    const ticket = randomUUID();
    const outcome = { reason, attempts, response: { ...recorded(reply) } };
    const original = { partition, offset, key: key && base64(key), headers, isTombstone, publishedAt };
    const trigger: Origin = { name, ...original, ticket, ...outcome };
    const job: EgressJob = { namespace, topic, contentType, payload: base64(payload) };
    const body = Buffer.from(JSON.stringify({ ...job, trigger }));
    const tooLarge = letterTooLarge(message, body.length);
    if (tooLarge) return tooLarge;
    // Before it is stored, or all that arrive together would find room.
    for (const usage of [own, all]) {
      usage.messages++;
      usage.bytes += body.length;
    }
    await this.#store.kv.set(tickets(namespace), ticket, new Uint8Array(), { ttlMs: TICKET_MS });
    await this.#store.queues.enqueue({ ...lane, body });
    return 'published';
  }

  /** True the first time. After a crash between this and the kill, the message is tried again: never lost. */
  async takeTicket(namespace: string, { ticket }: Origin): Promise<boolean> {
    return (await this.#store.kv.delete(tickets(namespace), ticket, { ifVersion: 1 })) === 'deleted';
  }

  #counted(key: string, count: () => Promise<Usage>): Promise<Usage> {
    const now = this.#options.clock.now();
    for (const [old, { countedAt }] of this.#counts) {
      if (now - countedAt < RECOUNT_MS) break;
      this.#counts.delete(old);
    }
    const known = this.#counts.get(key) ?? { usage: count(), countedAt: now };
    this.#counts.set(key, known);
    return known.usage;
  }

  async #countLane(lane: Lane): Promise<Usage> {
    const { live, dead } = await this.#store.queues.stats(lane);
    return sum([live, dead]);
  }

  /** Without what is still live there, which is mostly async destinations' and has a bound of its own. */
  async #countNamespace(namespace: string): Promise<Usage> {
    const stats = BROKER_TYPES.map((type) => this.#store.queues.stats({ queue: egressQueue(type), namespace }));
    return sum((await Promise.all(stats)).map(({ dead }) => dead));
  }
}
