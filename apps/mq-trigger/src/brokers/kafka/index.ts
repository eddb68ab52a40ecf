import { PlatformError } from '@isomer/service';
import type { Binding } from '../../triggers/binding.ts';
import type { Broker, Obstacle, OutgoingMessage, Signals, Subscriber } from '../broker.ts';
import { BROKER_REASONS, type OpenBroker } from '../driver.ts';
import { MAX_BATCH_BYTES } from './limits.ts';
import { kafkaCode, obstacleOf } from './obstacles.ts';
import { Producer } from './producer.ts';
import { Consumer } from './reading/consumer.ts';
import { startOf } from './reading/start.ts';
import { settingsOf } from './settings.ts';
import { Cluster } from './wire/cluster.ts';
import type { LinkOptions } from './wire/link.ts';

type Options = Omit<LinkOptions, 'arriving'>;

const clusterOf = (options: Options, memory?: Subscriber['memory']) =>
  new Cluster({ ...options, arriving: { bytes: 0, memory } });

class KafkaBroker implements Broker {
  readonly type = 'kafka';
  readonly maxMessageBytes = MAX_BATCH_BYTES;
  readonly #options: Options;
  /** For all but reading. Each subscription has connections of its own. */
  readonly #cluster: Cluster;
  readonly #producer: Producer;

  constructor(options: Options) {
    this.#options = options;
    this.#cluster = clusterOf(options);
    this.#producer = new Producer(this.#cluster, options.clock);
  }

  async subscribe(binding: Binding, subscriber: Subscriber, signals: Signals): Promise<void> {
    if (signals.stopping.aborted) return;
    const { settings, clock } = this.#options;
    // The uid is also Fission's name for the group, so a trigger that is taken over keeps its offsets.
    const { group: groupId = binding.uid, sessionTimeoutMs } = settings;
    const cluster = clusterOf(this.#options, subscriber.memory);
    const group = { cluster, clock, groupId, topic: binding.topic, sessionTimeoutMs };
    await new Consumer({ ...group, start: startOf(binding, settings, clock.now()), subscriber, signals }).run();
  }

  async publish(_namespace: string, topic: string, message: OutgoingMessage): Promise<'published' | Obstacle> {
    if (message.payload.length > MAX_BATCH_BYTES) {
      return { reason: BROKER_REASONS.tooLarge, message: `A message may have ${MAX_BATCH_BYTES} bytes at most.` };
    }
    try {
      await this.#producer.publish(topic, message);
      return 'published';
    } catch (error) {
      const obstacle = obstacleOf(error, topic);
      if (obstacle.reason !== BROKER_REASONS.unreachable) return obstacle;
      throw new PlatformError(obstacle.reason, obstacle.message);
    }
  }

  /** A group that the user has named is the user's to delete. */
  async forget({ uid }: Binding): Promise<void> {
    if (this.#options.settings.group && this.#options.settings.group !== uid) return;
    const coordinator = await this.#cluster.coordinator(uid);
    const { results } = await coordinator.call((protocol) => protocol.deleteGroups([uid]));
    const error = results[0]?.error;
    // A group with members is deleted by the last replica to leave it, and Kafka expires one that may not be deleted.
    const harmless = ['GROUP_ID_NOT_FOUND', 'NON_EMPTY_GROUP', 'GROUP_AUTHORIZATION_FAILED'];
    if (error && !harmless.includes(kafkaCode(error) ?? '')) throw error;
  }

  close(): void {
    this.#cluster.close();
  }
}

export const open: OpenBroker = (connection, { clock }) => {
  try {
    const resolve = (host: string, port: number) => connection.resolve(host, port);
    return new KafkaBroker({ settings: settingsOf(connection), resolve, clock });
  } catch (error) {
    if (error instanceof PlatformError) return { reason: error.code, message: error.message };
    throw error;
  }
};
