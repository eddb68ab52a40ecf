import { backoffDelay } from '@isomer/retry-transport';
import { describeError, errorCode, PlatformError } from '@isomer/service';
import type { Obstacle } from '../broker.ts';
import { BROKER_REASONS } from '../driver.ts';

/** A batch that cannot be decoded. Its partition waits, since passing over it would lose its messages. */
export const UNREADABLE = 'MessageUnreadable';

const MAX_CAUSE_LENGTH = 200;
const { invalid, unreachable, notAllowed, noTopic, tooLarge } = BROKER_REASONS;
const OWN_REASONS = new Set<string | undefined>([...Object.values(BROKER_REASONS), UNREADABLE]);

/** By kafkajs's names for Kafka's error codes. */
const REFUSALS: Record<string, (topic: string) => [reason: string, message: string]> = {
  UNKNOWN_TOPIC_OR_PARTITION: (topic) => [noTopic, `Kafka has no topic "${topic}". Create it, or correct the name.`],
  INVALID_TOPIC_EXCEPTION: (topic) => [invalid, `Kafka does not allow the use of a topic named "${topic}".`],
  TOPIC_AUTHORIZATION_FAILED: (topic) => [notAllowed, `Kafka's ACLs do not let this user use topic "${topic}".`],
  GROUP_AUTHORIZATION_FAILED: () => [
    notAllowed,
    `Kafka's ACLs do not let this user read in this consumer group. Allow it, or set "consumerGroup".`,
  ],
  INCONSISTENT_GROUP_PROTOCOL: () => [
    invalid,
    'Another kind of client is in the consumer group. Reading starts once it has left; or change "consumerGroup".',
  ],
  INVALID_SESSION_TIMEOUT: () => [
    invalid,
    `"sessionTimeoutMs" must lie between Kafka's group.min.session.timeout.ms and group.max.session.timeout.ms.`,
  ],
  MESSAGE_TOO_LARGE: (topic) => [tooLarge, `The message exceeds max.message.bytes of topic "${topic}".`],
  RECORD_LIST_TOO_LARGE: (topic) => [tooLarge, `The message exceeds segment.bytes of topic "${topic}".`],
  INVALID_RECORD: (topic) => [invalid, `Topic "${topic}" refuses the message. A compacted topic needs a key.`],
};

/** The name of the error code with which a broker has answered, if it has. */
export function kafkaCode(error: unknown): string | undefined {
  const type: unknown = Reflect.get(Object(error), 'type');
  return typeof type === 'string' ? type : undefined;
}

/** It may repeat what a server has said, so it is made short and printable. */
export function causeOf(error: unknown): string {
  return describeError(error)
    .slice(0, MAX_CAUSE_LENGTH)
    .replace(/[^ -~]/g, '?')
    .replace(/\.$/, '');
}

export function obstacleOf(error: unknown, topic: string): Obstacle {
  const code = errorCode(error);
  if (code && OWN_REASONS.has(code)) return { reason: code, message: describeError(error) };
  const [reason, message] = REFUSALS[kafkaCode(error) ?? '']?.(topic) ?? [
    unreachable,
    `Kafka cannot serve topic "${topic}" for now: ${causeOf(error)}.`,
  ];
  return { reason, message };
}

export const unreadable = (why: string) => new PlatformError(UNREADABLE, why);

/** Leaders and coordinators move in any restart, so a failure shows only once it has come this often in a row. */
const FAILURES_TO_SHOW = 3;
const BACKOFF = { baseMs: 100, capMs: 5000 };

/** The failures of one kind of work since it last succeeded. */
export class Failures {
  obstacle: Obstacle | undefined;
  #count = 0;

  /** Returns how long to wait before the next try. */
  add(obstacle: Obstacle, showsAtOnce = false): number {
    if (++this.#count >= FAILURES_TO_SHOW || showsAtOnce) this.obstacle = obstacle;
    return Math.ceil(backoffDelay(this.#count, BACKOFF));
  }

  clear(): void {
    this.obstacle = undefined;
    this.#count = 0;
  }
}
