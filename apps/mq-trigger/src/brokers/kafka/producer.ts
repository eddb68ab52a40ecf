import { type Clock, PlatformError } from '@isomer/service';
import type { OutgoingMessage } from '../broker.ts';
import { bufferOf } from '../bytes.ts';
import { BROKER_REASONS } from '../driver.ts';
import { MAX_UNSENT_BYTES } from './limits.ts';
import { kafkaCode } from './obstacles.ts';
import { type Cluster, type Leaders, noLeader } from './wire/cluster.ts';
import { murmur2, type OutgoingRecord } from './wire/kafkajs.ts';

/** How long the leader waits for the other replicas. */
const REPLICATION_MS = 10_000;
const LEADERS_MS = 60_000;
const MAX_TOPICS = 1024;
/** Messages that wait for the same partition go as one batch of up to this size. */
const BATCH_BYTES = 256 * 1024;
const RECORD_OVERHEAD_BYTES = 64;
const CODECS = { none: 0, gzip: 1 };
/** The pauses before a message is sent again, after a refusal that shows that it was not written. */
const MOVED_PAUSES_MS = [0, 100, 400];
const MOVED = ['LEADER_NOT_AVAILABLE', 'NOT_LEADER_FOR_PARTITION', 'UNKNOWN_TOPIC_OR_PARTITION'];
const TOO_LARGE = ['MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE'];

interface Waiting extends PromiseWithResolvers<void> {
  record: OutgoingRecord;
  size: number;
}

function recordOf({ payload, isTombstone, key, headers = [], contentType }: OutgoingMessage): OutgoingRecord {
  const list = headers.map(([name, value]) => ({ key: name, value: bufferOf(value) }));
  if (contentType && !list.some(({ key }) => key.toLowerCase() === 'content-type')) {
    list.push({ key: 'content-type', value: Buffer.from(contentType) });
  }
  return { key: key ? bufferOf(key) : null, value: isTombstone ? null : bufferOf(payload), headers: list };
}

function sizeOf({ key, value, headers }: OutgoingRecord): number {
  const own = RECORD_OVERHEAD_BYTES + (key?.length ?? 0) + (value?.length ?? 0);
  return headers.reduce((sum, header) => sum + header.key.length + header.value.length, own);
}

/** Publishes with acks=all. It has no connection before its first message, and no timer between messages. */
export class Producer {
  readonly #cluster: Cluster;
  readonly #clock: Clock;
  readonly #topics = new Map<string, { leaders: Promise<Leaders>; at: number }>();
  /** By topic and partition, while a batch is on its way there. */
  readonly #queues = new Map<string, Waiting[]>();
  #unsentBytes = 0;
  #turn = 0;

  constructor(cluster: Cluster, clock: Clock) {
    this.#cluster = cluster;
    this.#clock = clock;
  }

  async publish(topic: string, message: OutgoingMessage): Promise<void> {
    const record = recordOf(message);
    const size = sizeOf(record);
    if (this.#unsentBytes + size > MAX_UNSENT_BYTES) {
      throw new PlatformError(BROKER_REASONS.unreachable, 'Kafka takes messages more slowly than they are published.');
    }
    this.#unsentBytes += size;
    try {
      for (let tries = 0; ; tries++) {
        try {
          return await this.#enqueue(topic, await this.#leadersOf(topic), { record, size, ...Promise.withResolvers() });
        } catch (error) {
          this.#topics.delete(topic);
          const pauseMs = MOVED_PAUSES_MS[tries];
          if (pauseMs === undefined || !MOVED.includes(kafkaCode(error) ?? '')) throw error;
          await this.#clock.sleep(pauseMs);
        }
      }
    } finally {
      this.#unsentBytes -= size;
    }
  }

  #leadersOf(topic: string): Promise<Leaders> {
    const known = this.#topics.get(topic);
    const at = this.#clock.now();
    if (known && at - known.at < LEADERS_MS) return known.leaders;
    if (this.#topics.size >= MAX_TOPICS) this.#topics.clear();
    const leaders = this.#cluster.leaders(topic, true);
    this.#topics.set(topic, { leaders, at });
    return leaders;
  }

  /** A key goes where Java's producer would put it. The rest take turns among the partitions that have a leader. */
  #partitionOf({ key }: OutgoingRecord, leaders: Leaders): number {
    if (key) return (murmur2(key) & 0x7fffffff) % leaders.length;
    for (let skipped = 0; skipped < leaders.length; skipped++) if (leaders[++this.#turn % leaders.length]) break;
    return this.#turn % leaders.length;
  }

  #enqueue(topic: string, leaders: Leaders, waiting: Waiting): Promise<void> {
    const partition = this.#partitionOf(waiting.record, leaders);
    const leader = leaders[partition];
    if (!leader) throw noLeader(topic, partition);
    const name = `${topic} ${partition}`;
    const queue = this.#queues.get(name);
    if (queue) queue.push(waiting);
    else {
      void this.#drain(name, [waiting], (batch, compression) => {
        const topicData = [{ topic, partitions: [{ partition, messages: batch.map(({ record }) => record) }] }];
        const request = { acks: -1, timeout: REPLICATION_MS, compression, topicData } as const;
        return this.#cluster.link(leader, 'produce').call((protocol) => protocol.produce(request), REPLICATION_MS);
      });
    }
    return waiting.promise;
  }

  async #drain(name: string, queue: Waiting[], send: Send): Promise<void> {
    this.#queues.set(name, queue);
    try {
      while (queue.length > 0) {
        let bytes = 0;
        const over = queue.findIndex(({ size }) => {
          bytes += size;
          return bytes > BATCH_BYTES;
        });
        const batch = queue.slice(0, over === -1 ? queue.length : Math.max(over, 1));
        await deliver(batch, send);
        queue.splice(0, batch.length);
      }
    } catch (error) {
      for (const { reject } of queue) reject(error);
    }
    this.#queues.delete(name);
  }
}

type Send = (batch: Waiting[], compression: number) => Promise<unknown>;

/** Settles each message that is written or is itself at fault. Throws if the partition is. */
async function deliver(batch: Waiting[], send: Send, codec = CODECS.none): Promise<void> {
  try {
    await send(batch, codec);
    for (const { resolve } of batch) resolve();
  } catch (error) {
    const code = kafkaCode(error) ?? '';
    if (!TOO_LARGE.includes(code) && code !== 'INVALID_RECORD') throw error;
    if (batch.length > 1) for (const one of batch) await deliver([one], send);
    // The limit counts compressed bytes, so an original that came compressed may fit its error topic only in that form.
    else if (codec === CODECS.none && TOO_LARGE.includes(code)) await deliver(batch, send, CODECS.gzip);
    else batch[0]?.reject(error);
  }
}
