// For order, one replica consumes at a time: the one that is the only consumer of an empty queue of ours. Being the
// exclusive consumer of the user's queue would shut their other consumers out, and quorum queues do not offer it.
import type { Channel } from 'amqplib';
import type { Wire } from '../queues/wire.ts';
import { REPLY_CODES, replyCodeOf } from './connect.ts';

/** RabbitMQ removes the queue this long after the last replica has gone. */
const EXPIRES_MS = 60_000;

/** The turn ends with the channel. `raced` and `denied` have closed it. */
export async function takeTurn(wire: Wire, channel: Channel, name: string) {
  const isRefused = (error: unknown) => replyCodeOf(error) === REPLY_CODES.accessRefused;
  const options = { durable: true, expires: EXPIRES_MS, arguments: { 'x-queue-type': 'classic' } };
  let isDeclared = false;
  try {
    // Asking first keeps a refusal a second out of the server's log.
    if ((await wire.answer(channel.assertQueue(name, options))).consumerCount > 0) return 'taken';
    isDeclared = true;
    await wire.answer(channel.consume(name, () => {}, { exclusive: true, noAck: true }));
    return 'ours';
  } catch (error) {
    if (!isRefused(error)) throw error;
    // One code stands both for a rival and for a permission that is missing.
    return isDeclared && /exclusive use/.test(Object(error).message) ? 'raced' : 'denied';
  }
}
