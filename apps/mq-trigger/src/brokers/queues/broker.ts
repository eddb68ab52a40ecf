import { describeError, errorCode, PlatformError } from '@isomer/service';
import type { Binding } from '../../triggers/binding.ts';
import type { Obstacle, OutgoingMessage } from '../broker.ts';
import { BROKER_REASONS, type Connection, type DriverContext, type OpenBroker } from '../driver.ts';
import { Reader } from './reader.ts';
import { type Limits, limitsOf, MAX_MESSAGE_BYTES } from './settings.ts';
import type { Source } from './source.ts';

const MAX_EXPLANATION_LENGTH = 600;

/**
 * What differs between brokers that hand out messages one by one. Its methods fail with a PlatformError whose code is
 * the reason of a condition. Anything else is taken to mean that the broker is away.
 */
export interface Queues {
  /** A broker may repeat these in what it says. */
  readonly secrets: readonly (string | undefined)[];
  source(binding: Binding, stopping: AbortSignal): Source;
  publish(topic: string, message: OutgoingMessage): Promise<void>;
  forget(binding: Binding): Promise<void>;
  close(): void;
}

export interface QueuesContext extends DriverContext {
  connection: Connection;
  limits: Limits;
}

function obstacleOf(error: unknown, secrets: Queues['secrets']): Obstacle {
  const isForeseen = error instanceof PlatformError;
  let message = isForeseen ? describeError(error) : `Cannot reach the broker: ${describeError(error)}`;
  for (const secret of secrets) if (secret) message = message.replaceAll(secret, '***');
  return {
    reason: isForeseen ? error.code : BROKER_REASONS.unreachable,
    message: message.slice(0, MAX_EXPLANATION_LENGTH).replace(/\p{Cc}/gu, ' '),
  };
}

/** `create` throws `invalid(…)` for a setting that is wrong. */
export function queueDriver(type: string, create: (context: QueuesContext) => Queues): OpenBroker {
  return (connection, context) => {
    let limits: Limits;
    let queues: Queues;
    try {
      limits = limitsOf(connection);
      queues = create({ ...context, connection, limits });
    } catch (error) {
      if (errorCode(error) !== BROKER_REASONS.invalid) throw error;
      return obstacleOf(error, []);
    }
    const explain = (error: unknown) => obstacleOf(error, queues.secrets);
    const fail = ({ reason, message }: Obstacle): never => {
      throw new PlatformError(reason, message);
    };
    return {
      type,
      maxMessageBytes: MAX_MESSAGE_BYTES,
      subscribe(binding, subscriber, signals) {
        const source = queues.source(binding, signals.stopping);
        return new Reader({ source, ...limits, subscriber, signals, clock: context.clock, explain }).run();
      },
      async publish(_namespace, topic, message) {
        try {
          await queues.publish(topic, message);
          return 'published';
        } catch (error) {
          const obstacle = explain(error);
          return obstacle.reason === BROKER_REASONS.unreachable ? fail(obstacle) : obstacle;
        }
      },
      forget: (binding) => queues.forget(binding).catch((error) => fail(explain(error))),
      close: () => queues.close(),
    };
  };
}

/** The message's headers, with its content type among them. */
export function headersWithType({ headers = [], contentType }: OutgoingMessage) {
  const hasType = headers.some(([name]) => name.toLowerCase() === 'content-type');
  return hasType || !contentType ? headers : [...headers, ['Content-Type', Buffer.from(contentType)] as const];
}
