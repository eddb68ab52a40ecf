import { randomUUID } from 'node:crypto';
import { type EgressJob, egressQueue, type RecordedResponse } from '@isomer/protocol/async-calls';
import { FAILURE_REPLY_BYTES, type Reply } from '@isomer/router-client';
import type { Clock } from '@isomer/service';
import { type Lane, LIMITS, type Store, type Usage } from '@isomer/statestore';
import { z } from 'zod';
import type { Header, Message, Obstacle } from '../brokers/broker.ts';
import type { Binding } from '../triggers/binding.ts';

const MAX_BYTES_PER_TRIGGER = 256 * 1024 * 1024;
/** Counting a lane reads all of it, so in between we add up what we put there. */
const RECOUNT_MS = 5000;
/** If a letter waits longer than this to be laid to rest, it gets one more round of tries first. */
const TICKET_MS = 86_400_000;
/** No topic has a colon in its name, so these lanes are apart from those of async destinations. */
export const TRIGGER_LANE_PREFIX = 'trigger:';

export interface Failure {
  reason: string;
  attempts: number;
  reply: Reply;
}

/** An `EgressJob`. With `trigger` it is a failed message, to be delivered to that trigger alone and not published. */
export const egressJob = z.object({
  topic: z.string(),
  contentType: z.string().optional(),
  payload: z.base64(),
  trigger: z
    .object({
      name: z.string(),
      partition: z.string(),
      offset: z.string(),
      key: z.base64().optional(),
      /** Pairs of a name and base64. Letters from before names could repeat have a map to text. */
      headers: z.union([z.array(z.tuple([z.string(), z.base64()])), z.record(z.string(), z.string())]).optional(),
      isTombstone: z.boolean().optional(),
      publishedAt: z.number().optional(),
      ticket: z.string(),
      reason: z.string(),
      attempts: z.number(),
      response: z.looseObject({}),
    })
    .optional(),
});

export type Origin = NonNullable<z.output<typeof egressJob>['trigger']>;

const base64 = (bytes: Uint8Array) => Buffer.from(bytes).toString('base64');
const tickets = (namespace: string) => ({ namespace, owner: 'mq-trigger', keyspace: 'new-dead-letters' });

/** The message as it was when it failed. */
export function exhumed(origin: Origin, body: Pick<Message, 'payload' | 'contentType'>): Message {
  const { partition, offset, key, headers = [], isTombstone, publishedAt } = origin;
  const pairs = Array.isArray(headers)
    ? headers.map(([name, value]): Header => [name, Buffer.from(value, 'base64')])
    : Object.entries(headers).map(([name, value]): Header => [name, Buffer.from(value)]);
  const keyBytes = key === undefined ? undefined : Buffer.from(key, 'base64');
  return { ...body, partition, offset, key: keyBytes, headers: pairs, isTombstone, publishedAt };
}

export function recorded({ status, callId, contentType, body, isTruncated }: Reply): RecordedResponse {
  const truncated = isTruncated || body.length > FAILURE_REPLY_BYTES;
  return { callId, statusCode: status, contentType, body: base64(body.subarray(0, FAILURE_REPLY_BYTES)), truncated };
}

/**
 * A queue has no way to take a message that is dead already, and a redriven one looks new. So each goes in with a
 * ticket: the queue's consumer kills a letter that still has its ticket, and delivers one that has not.
 */
export class DeadLetters {
  readonly #store: Store;
  readonly #maxPerTrigger: number;
  readonly #clock: Clock;
  readonly #usage = new WeakMap<Binding, Usage & { countedAt: number }>();

  constructor(store: Store, { maxPerTrigger, clock }: { maxPerTrigger: number; clock: Clock }) {
    this.#store = store;
    this.#maxPerTrigger = maxPerTrigger;
    this.#clock = clock;
  }

  async add(binding: Binding, message: Message, { reason, attempts, reply }: Failure): Promise<'published' | Obstacle> {
    const { namespace, name, topic } = binding;
    const lane = { queue: egressQueue(binding.brokerType), namespace, lane: TRIGGER_LANE_PREFIX + name };
    const usage = await this.#usageOf(binding, lane);
    if (usage.messages >= this.#maxPerTrigger || usage.bytes >= MAX_BYTES_PER_TRIGGER) {
      return {
        reason: 'DeadLettersFull',
        message: `The trigger has all the dead letters that it may. Redrive or purge those of queue ${lane.queue}, or set errorTopic.`,
      };
    }
    const { partition, offset, key, isTombstone, publishedAt, contentType, payload } = message;
    const headers = message.headers?.map(([header, value]): [string, string] => [header, base64(value)]);
    const ticket = randomUUID();
    const outcome = { reason, attempts, response: { ...recorded(reply) } };
    const original = { partition, offset, key: key && base64(key), headers, isTombstone, publishedAt };
    const trigger: Origin = { name, ...original, ticket, ...outcome };
    const job: EgressJob = { namespace, topic, contentType, payload: base64(payload) };
    const body = Buffer.from(JSON.stringify({ ...job, trigger }));
    if (body.length > LIMITS.valueBytes) {
      const advice = 'Set errorTopic to one that takes it, or make the function accept it and edit the trigger.';
      return {
        reason: 'DeadLetterTooLarge',
        message: `The message at offset ${offset} is too large for a dead letter. ${advice}`,
      };
    }
    await this.#store.kv.set(tickets(namespace), ticket, new Uint8Array(), { ttlMs: TICKET_MS });
    await this.#store.queues.enqueue({ ...lane, body });
    usage.messages++;
    usage.bytes += body.length;
    return 'published';
  }

  /** True the first time. After a crash between this and the kill, the message is tried again: never lost. */
  async takeTicket(namespace: string, { ticket }: Origin): Promise<boolean> {
    return (await this.#store.kv.delete(tickets(namespace), ticket, { ifVersion: 1 })) === 'deleted';
  }

  async #usageOf(binding: Binding, lane: Lane): Promise<Usage> {
    const known = this.#usage.get(binding);
    if (known && this.#clock.now() - known.countedAt < RECOUNT_MS) return known;
    const { live, dead } = await this.#store.queues.stats(lane);
    const messages = live.messages + dead.messages;
    const usage = { messages, bytes: live.bytes + dead.bytes, countedAt: this.#clock.now() };
    this.#usage.set(binding, usage);
    return usage;
  }
}
