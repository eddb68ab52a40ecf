// RabbitMQ closes a channel whose oldest delivery has gone unacknowledged for consumer_timeout, and nothing extends
// that. But an acknowledgement inside a transaction stops the clock, and reaches the queue only with the commit. So we
// acknowledge on arrival and commit to settle. A commit covers its whole channel, so each message in hand has its own.
import type { Channel, ChannelModel, ConsumeMessage } from 'amqplib';
import type { Session } from '../queues/link.ts';
import type { Wire } from '../queues/wire.ts';
import { boundBodies, withoutBody } from './bodies.ts';
import { channelOn, refusal } from './connect.ts';

/** The class and method numbers of a request. Its reply has the next. amqplib can encode them, but has no calls. */
const TX = { select: (90 << 16) + 10, commit: (90 << 16) + 20 };

function transact(channel: Channel, method: number): Promise<unknown> {
  const inner = channel as unknown as { rpc(method: number, fields: object, reply: number): Promise<unknown> };
  return inner.rpc(method, {}, method + 1);
}

export interface Arrival {
  delivered: ConsumeMessage;
  commit(): Promise<void>;
}

export interface LanesOptions {
  queue: string;
  maxBytes: number;
  stopping: AbortSignal;
  onChange(): void;
}

/** One replica's consumers of a queue. They end together, and RabbitMQ then puts back all that was not committed. */
export class Lanes {
  readonly wire: Wire;
  readonly arrived: Arrival[] = [];
  readonly #ended = new AbortController();
  readonly ended = this.#ended.signal;
  /** Ours, or the subscription's. */
  readonly stopping: AbortSignal;
  /** By the server, or by `pause`. What is in hand can still be settled. */
  isCancelled = false;
  hasOversized = false;
  readonly #client: ChannelModel;
  readonly #options: LanesOptions;
  readonly #channels: Channel[] = [];
  readonly #occupied = new Set<Channel>();
  readonly #consumerTags = new Map<Channel, string>();

  constructor({ client, wire }: Session<ChannelModel>, options: LanesOptions) {
    this.wire = wire;
    this.#client = client;
    this.#options = options;
    this.stopping = AbortSignal.any([options.stopping, this.ended]);
    const whileOpen = { signal: this.ended };
    wire.lost.addEventListener('abort', () => void this.close(wire.lost.reason), whileOpen);
    // Or each message that is finished during a stop would bring another, and use up one of its deliveries.
    options.stopping.addEventListener('abort', () => this.#cancel(), whileOpen);
  }

  get count(): number {
    return this.#consumerTags.size;
  }

  get unsettled(): number {
    return this.#occupied.size;
  }

  /** The channel that the next lane will use. */
  async nextChannel(): Promise<Channel> {
    const spare = this.#channels[this.count];
    if (spare) return spare;
    const { queue, maxBytes } = this.#options;
    const channel = await channelOn(this.wire, this.#client.createChannel());
    this.#channels.push(channel);
    if (this.ended.aborted) await this.close();
    boundBodies(channel, this.wire, maxBytes);
    channel.on('error', (error) => this.#end(refusal(error, 'read', queue)));
    channel.on('close', () => this.#end(this.wire.lost.reason ?? new Error('it closed the channel')));
    return channel;
  }

  async add(): Promise<void> {
    const channel = await this.nextChannel();
    await this.wire.answer(transact(channel, TX.select));
    await this.wire.answer(channel.prefetch(1));
    this.stopping.throwIfAborted();
    const consuming = channel.consume(this.#options.queue, (delivered) => this.#receive(channel, delivered));
    this.#consumerTags.set(channel, (await this.wire.answer(consuming)).consumerTag);
  }

  /** Gives nothing back, which would use up one of a message's deliveries. */
  pause(): void {
    if (!this.isCancelled) this.#cancel();
    this.isCancelled = true;
  }

  async close(cause?: unknown): Promise<void> {
    this.#ended.abort(cause);
    const closing = this.#channels.splice(0).map(async (channel) => channel.close());
    await this.wire.answer(Promise.allSettled(closing)).catch(() => {});
  }

  #end(cause: unknown): void {
    this.#ended.abort(cause);
    // amqplib is in the middle of closing one of them.
    queueMicrotask(() => void this.close());
  }

  #cancel(): void {
    for (const [channel, tag] of this.#consumerTags) channel.cancel(tag).catch(() => {});
  }

  #receive(channel: Channel, delivered: ConsumeMessage | null): void {
    if (!delivered) this.isCancelled = true;
    else if (this.#occupied.has(channel)) this.wire.lose(new Error('it sends more messages than we asked for'));
    else {
      this.#occupied.add(channel);
      channel.ack(delivered);
      if (withoutBody.has(delivered.properties)) this.hasOversized = true;
      else this.arrived.push({ delivered, commit: () => this.#commit(channel) });
    }
    this.#options.onChange();
  }

  async #commit(channel: Channel): Promise<void> {
    if (this.ended.aborted) return;
    this.#occupied.delete(channel);
    // It must never be repeated, for it would then settle the next message. Without it, this one comes again.
    await this.wire.answer(transact(channel, TX.commit)).catch((error) => this.#end(error));
  }
}
