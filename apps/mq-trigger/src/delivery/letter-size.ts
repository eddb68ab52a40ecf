import type { Message, Obstacle } from '../brokers/broker.ts';

/** The store's largest value. It is not imported, since a connector has no use for the store's drivers. */
export const MAX_LETTER_BYTES = 16 * 2 ** 20;

/** `bytes` is the size of the message as a letter, or less. */
export function letterTooLarge({ partition, offset }: Message, bytes: number): Obstacle | undefined {
  if (bytes <= MAX_LETTER_BYTES) return undefined;
  const failed = `The message at offset ${offset} of partition ${partition} has failed, and is too large for a dead letter.`;
  const advice = 'Set errorTopic to one that takes it, or make the function accept it and edit the trigger.';
  return { reason: 'DeadLetterTooLarge', message: `${failed} ${advice}` };
}

/** By its payload alone, so that a message which waits for hours is not encoded again at every try. */
export const payloadTooLarge = (message: Message) => letterTooLarge(message, (message.payload.length * 4) / 3);
