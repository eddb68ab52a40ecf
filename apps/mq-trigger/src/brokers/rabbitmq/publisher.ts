import { describeError, PlatformError } from '@isomer/service';
import { unlessAborted } from '@isomer/service/abort';
import type { ChannelModel, ConfirmChannel } from 'amqplib';
import type { OutgoingMessage } from '../broker.ts';
import { bufferOf } from '../bytes.ts';
import { BROKER_REASONS } from '../driver.ts';
import type { Session } from '../queues/link.ts';
import { ANSWER_MS } from '../queues/wire.ts';
import { boundBodies } from './bodies.ts';
import { channelOn, checkQueueName, noQueue, type RabbitLink, REPLY_CODES, refusal, replyCodeOf } from './connect.ts';
import { optionsFor } from './messages.ts';

const blocked = () =>
  new PlatformError(
    BROKER_REASONS.full,
    'RabbitMQ takes no messages while it is short of memory or disk. See its alarms.',
  );
const tooLarge = (queue: string) =>
  new PlatformError(BROKER_REASONS.tooLarge, `RabbitMQ takes no message or headers this large for queue "${queue}".`);

/**
 * The channels of one connection. Each carries one message at a time, because neither a return nor a refusal says
 * which message it is about.
 */
class Channels {
  readonly session: Session<ChannelModel>;
  readonly #idle = new Set<ConfirmChannel>();
  #unblocked = new AbortController();

  constructor(session: Session<ChannelModel>) {
    this.session = session;
    session.client.on('blocked', () => this.#unblocked.abort(blocked()));
    session.client.on('unblocked', () => {
      this.#unblocked = new AbortController();
    });
  }

  /** It gives up as soon as the server stops reading, which may be for hours. */
  async publish(queue: string, message: OutgoingMessage): Promise<void> {
    const { signal } = this.#unblocked;
    signal.throwIfAborted();
    const sending = unlessAborted(this.#send(queue, message), signal);
    await this.session.wire.answer(sending, 3 * ANSWER_MS);
  }

  async #send(queue: string, message: OutgoingMessage): Promise<void> {
    const [idle] = this.#idle;
    const channel = idle ?? (await this.#open());
    this.#idle.delete(channel);
    let [isReturned, isNacked, isClosed] = [false, false, false];
    let refused: unknown;
    const listeners = Object.entries({
      return: () => (isReturned = true),
      error: (error: unknown) => (refused = error),
      close: () => (isClosed = true),
    });
    for (const [event, listener] of listeners) channel.on(event, listener);
    try {
      const [body, options] = [bufferOf(message.payload), optionsFor(message)];
      isNacked = await new Promise((resolve) => channel.sendToQueue(queue, body, options, (error) => resolve(!!error)));
    } catch (error) {
      throw Reflect.get(Object(error), 'name') === 'RangeError' ? tooLarge(queue) : error;
    } finally {
      for (const [event, listener] of listeners) channel.off(event, listener);
      if (!isClosed) this.#idle.add(channel);
    }
    const isOverSize = replyCodeOf(refused) === REPLY_CODES.preconditionFailed && /size/.test(describeError(refused));
    if (isOverSize) throw tooLarge(queue);
    if (isClosed) throw refusal(refused ?? new Error('it closed the connection'), 'publish to', queue);
    if (isReturned) throw noQueue(queue);
    if (isNacked)
      throw new PlatformError(BROKER_REASONS.full, `Queue "${queue}" refused a message. It may be at its max-length.`);
  }

  async #open(): Promise<ConfirmChannel> {
    const { client, wire } = this.session;
    const channel = await channelOn(wire, client.createConfirmChannel());
    // A message that comes back is not needed.
    boundBodies(channel, wire, 0);
    return channel.on('close', () => this.#idle.delete(channel));
  }
}

/** It has a connection to itself: RabbitMQ stops reading a publisher's during an alarm, acknowledgements included. */
export function publisherOn(link: RabbitLink) {
  let channels: Channels | undefined;
  return async (queue: string, message: OutgoingMessage): Promise<void> => {
    checkQueueName(queue);
    const session = await link.get();
    if (channels?.session !== session) channels = new Channels(session);
    await channels.publish(queue, message);
  };
}
