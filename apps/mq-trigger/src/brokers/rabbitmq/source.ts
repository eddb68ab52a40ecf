import type { Channel, ChannelModel, ConsumeMessage } from 'amqplib';
import type { Binding } from '../../triggers/binding.ts';
import type { QueuesContext } from '../queues/broker.ts';
import { defaultName, refuseLoop, tooLargeToRead, topicOf } from '../queues/settings.ts';
import type { Claim, Source } from '../queues/source.ts';
import { type Session, unlessAborted, type Wire } from '../queues/wire.ts';
import { Alarm } from '../statestore/alarm.ts';
import { boundBodies, withoutBody } from './bodies.ts';
import { channelOn, checkQueueName, type RabbitLink, refusal } from './connect.ts';
import { messageOf } from './messages.ts';
import { takeTurn } from './turn.ts';

/**
 * Nothing extends a delivery's deadline, so our consumer has its own in place of the server's consumer_timeout.
 * Heartbeats still find a replica that has died. The server heeds it only as a 64-bit number.
 */
const CONSUMER_ARGUMENTS = { 'x-consumer-timeout': { '!': 'long', value: 30 * 24 * 3_600_000 } };

/** One channel. When it ends, RabbitMQ puts all that it had delivered back in the queue. */
interface Tenure {
  channel: Channel;
  wire: Wire;
  ended: AbortController;
  /** Ours, or the subscription's. */
  stopping: AbortSignal;
  consumerTag?: string;
  /** The server has cancelled the consumer. What is in hand can still be acknowledged. */
  isCancelled: boolean;
  arrived: ConsumeMessage[];
  unacknowledged: number;
  hasOversized: boolean;
}

export class RabbitSource implements Source {
  readonly keepMs = 2000;
  readonly #link: RabbitLink;
  readonly #binding: Binding;
  readonly #queue: string;
  readonly #stopping: AbortSignal;
  readonly #context: QueuesContext;
  readonly #arrival: Alarm;
  #tenure: Tenure | undefined;
  /** A connection whose user may not have a queue of ours. */
  #deniedTurn: Wire | undefined;

  constructor(link: RabbitLink, binding: Binding, stopping: AbortSignal, context: QueuesContext) {
    this.#link = link;
    this.#binding = binding;
    this.#queue = topicOf(context.connection, binding);
    this.#stopping = stopping;
    this.#context = context;
    this.#arrival = new Alarm(context.clock);
    // Or each message that is finished during a stop would bring another, and use up one of its deliveries.
    stopping.addEventListener('abort', () => {
      const { channel, consumerTag } = this.#tenure ?? {};
      if (consumerTag) channel?.cancel(consumerTag).catch(() => {});
    });
  }

  async take(waitMs: number, inHand: ReadonlySet<Claim>): Promise<Claim | 'nothing' | 'standby'> {
    const tenure = await unlessAborted(this.#join(inHand), this.#stopping).catch((error) => {
      throw refusal(error, 'read', this.#queue);
    });
    if (!tenure?.consumerTag) return 'standby';
    if (tenure.arrived.length === 0) await this.#arrival.wait(waitMs, tenure.stopping);
    tenure.ended.signal.throwIfAborted();
    const delivered = tenure.arrived.shift();
    if (delivered) return this.#claimOf(tenure, delivered);
    if (tenure.hasOversized) throw tooLargeToRead(this.#context.limits);
    return 'nothing';
  }

  async keep(): Promise<void> {
    this.#tenure?.ended.signal.throwIfAborted();
  }

  async lag(): Promise<number | undefined> {
    const tenure = this.#tenure;
    if (!tenure || tenure.isCancelled || tenure.ended.signal.aborted) return undefined;
    // A refusal would close the consumer's channel.
    const { client, wire } = await this.#link.get();
    const channel = await channelOn(wire, client.createChannel());
    const counted = await wire.answer(channel.checkQueue(this.#queue)).catch(() => undefined);
    if (counted) await wire.answer(channel.close());
    return counted && counted.messageCount + tenure.unacknowledged;
  }

  /** Once the channel is closed, the server has every acknowledgement that went before. */
  async leave(): Promise<void> {
    const tenure = this.#tenure;
    this.#tenure = undefined;
    if (tenure && !tenure.ended.signal.aborted) await tenure.wire.answer(tenure.channel.close());
  }

  #claimOf(tenure: Tenure, delivered: ConsumeMessage): Claim {
    return {
      message: messageOf(delivered),
      stopping: tenure.stopping,
      async settle() {
        // Its number meant something only on that channel. It comes again.
        if (tenure.ended.signal.aborted) return;
        tenure.unacknowledged--;
        tenure.channel.ack(delivered);
      },
      // Only a channel that is ending gives messages up, and they go back with it, in order.
      release: async () => {},
    };
  }

  async #join(inHand: ReadonlySet<Claim>): Promise<Tenure | undefined> {
    checkQueueName(this.#queue);
    refuseLoop(this.#binding, (output) => output === this.#queue);
    const { isCancelled, arrived } = this.#tenure ?? {};
    if (isCancelled && inHand.size === 0 && arrived?.length === 0) await this.leave();
    if (!this.#tenure || this.#tenure.ended.signal.aborted) this.#tenure = await this.#open(await this.#link.get());
    const tenure = this.#tenure;
    const { channel, wire } = tenure;
    if (tenure.consumerTag) return tenure;

    if (this.#context.limits.concurrent === 1 && this.#deniedTurn !== wire) {
      const turn = await takeTurn(wire, channel, defaultName(this.#binding));
      if (turn === 'taken' || turn === 'raced') return undefined;
      if (turn === 'denied') {
        const permission = 'configure and read on ^isomer-';
        this.#context.log.warn({ queue: this.#queue, permission }, 'order holds only within each replica');
        this.#deniedTurn = wire;
        return this.#join(inHand);
      }
    }
    this.#stopping.throwIfAborted();
    await wire.answer(channel.prefetch(this.#context.limits.concurrent));
    const onDelivery = (delivered: ConsumeMessage | null) => this.#receive(tenure, delivered);
    const consuming = channel.consume(this.#queue, onDelivery, { arguments: CONSUMER_ARGUMENTS });
    tenure.consumerTag = (await wire.answer(consuming)).consumerTag;
    return tenure;
  }

  async #open({ client, wire }: Session<ChannelModel>): Promise<Tenure> {
    const channel = await channelOn(wire, client.createChannel());
    const ended = new AbortController();
    boundBodies(channel, wire, this.#context.limits.maxBytes);
    const lose = () => ended.abort(wire.lost.reason ?? new Error('it closed the channel'));
    channel.on('error', (error) => ended.abort(refusal(error, 'read', this.#queue))).on('close', lose);
    wire.lost.addEventListener('abort', lose, { signal: ended.signal });
    const stopping = AbortSignal.any([this.#stopping, ended.signal]);
    return { channel, wire, ended, stopping, isCancelled: false, arrived: [], unacknowledged: 0, hasOversized: false };
  }

  #receive(tenure: Tenure, delivered: ConsumeMessage | null): void {
    if (!delivered) tenure.isCancelled = true;
    else if (++tenure.unacknowledged > this.#context.limits.concurrent) {
      tenure.wire.lose(new Error('it sends more messages than we asked for'));
    } else if (withoutBody.has(delivered.properties)) tenure.hasOversized = true;
    else tenure.arrived.push(delivered);
    this.#arrival.ring();
  }
}
