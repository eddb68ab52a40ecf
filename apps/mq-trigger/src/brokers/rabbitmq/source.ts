import { unlessAborted } from '@isomer/service/abort';
import type { Binding } from '../../triggers/binding.ts';
import { Alarm } from '../alarm.ts';
import type { QueuesContext } from '../queues/broker.ts';
import { defaultName, refuseLoop, tooLargeToRead } from '../queues/settings.ts';
import type { Claim, Source } from '../queues/source.ts';
import type { Wire } from '../queues/wire.ts';
import { channelOn, checkQueueName, type RabbitLink, refusal } from './connect.ts';
import { Lanes } from './lanes.ts';
import { messageOf } from './messages.ts';
import { takeTurn } from './turn.ts';

export class RabbitSource implements Source {
  readonly keepMs = 2000;
  readonly #link: RabbitLink;
  readonly #binding: Binding;
  readonly #queue: string;
  readonly #stopping: AbortSignal;
  readonly #context: QueuesContext;
  readonly #arrival: Alarm;
  #lanes: Lanes | undefined;
  /** A connection whose user may not have a queue of ours. */
  #deniedTurn: Wire | undefined;

  constructor(link: RabbitLink, binding: Binding, stopping: AbortSignal, context: QueuesContext) {
    this.#link = link;
    this.#binding = binding;
    this.#queue = binding.topic;
    this.#stopping = stopping;
    this.#context = context;
    this.#arrival = new Alarm(context.clock);
  }

  async take(waitMs: number, inHand: ReadonlySet<Claim>): Promise<Claim | 'nothing' | 'standby'> {
    const lanes = await unlessAborted(this.#join(inHand), this.#stopping).catch((error) => {
      // During a stop, the calls in hand still need their channels.
      if (!this.#stopping.aborted) void this.#lanes?.close(error);
      throw refusal(error, 'read', this.#queue);
    });
    if (!lanes) return 'standby';
    if (lanes.arrived.length === 0) await this.#arrival.wait(waitMs, lanes.stopping);
    lanes.ended.throwIfAborted();
    const arrival = lanes.arrived.shift();
    if (!arrival && lanes.hasOversized) throw tooLargeToRead(this.#context.limits);
    if (!arrival) return 'nothing';
    // A message is given up only when its lanes are ending, and goes back with them.
    const release = async () => {};
    return { message: messageOf(arrival.delivered), stopping: lanes.stopping, settle: arrival.commit, release };
  }

  pause(): void {
    this.#lanes?.pause();
  }

  async keep(): Promise<void> {
    this.#lanes?.ended.throwIfAborted();
  }

  async lag(): Promise<number | undefined> {
    const lanes = this.#lanes;
    if (!lanes || lanes.isCancelled || lanes.ended.aborted) return undefined;
    // A refusal would close a consumer's channel.
    const { client, wire } = await this.#link.get();
    const channel = await channelOn(wire, client.createChannel());
    const counted = await wire.answer(channel.checkQueue(this.#queue)).catch(() => undefined);
    if (counted) await wire.answer(channel.close());
    return counted && counted.messageCount + lanes.unsettled;
  }

  async leave(): Promise<void> {
    await this.#lanes?.close();
  }

  /** Resolves to nothing while it is another replica's turn. */
  async #join(inHand: ReadonlySet<Claim>): Promise<Lanes | undefined> {
    const { limits, log } = this.#context;
    if (this.#lanes?.isCancelled && inHand.size + this.#lanes.arrived.length === 0) await this.leave();
    if (!this.#lanes || this.#lanes.ended.aborted) this.#lanes = await this.#open();
    const lanes = this.#lanes;
    if (limits.concurrent === 1 && lanes.count === 0 && this.#deniedTurn !== lanes.wire) {
      const turn = await takeTurn(lanes.wire, await lanes.nextChannel(), defaultName(this.#binding));
      if (turn === 'taken' || turn === 'raced') return undefined;
      if (turn === 'denied') {
        const permission = 'configure and read on ^isomer-';
        log.warn({ queue: this.#queue, permission }, 'order holds only within each replica');
        this.#deniedTurn = lanes.wire;
        return this.#join(inHand);
      }
    }
    // Each lane may bring a message, so the reader counts those that have come before there is another.
    while (lanes.count < limits.concurrent && lanes.arrived.length === 0 && !lanes.isCancelled) await lanes.add();
    return lanes;
  }

  async #open(): Promise<Lanes> {
    const [queue, stopping, { maxBytes }] = [this.#queue, this.#stopping, this.#context.limits];
    checkQueueName(queue);
    refuseLoop(this.#binding, (output) => output === queue);
    return new Lanes(await this.#link.get(), { queue, maxBytes, stopping, onChange: () => this.#arrival.ring() });
  }
}
