import { type Clock, type Logger, MultiMap } from '@isomer/service';
import type { Store } from '@isomer/statestore';
import { type CursorId, Cursors, MAX_EVENT_BYTES, streamOf, type TopicLimits, Topics } from '@isomer/topics';
import { traceOf } from '../../delivery/tracing.ts';
import type { Metrics } from '../../metrics.ts';
import type { Binding } from '../../triggers/binding.ts';
import { Alarm } from '../alarm.ts';
import type { Broker, Obstacle, OutgoingMessage, Signals, Subscriber } from '../broker.ts';
import { BROKER_REASONS } from '../driver.ts';
import { Candidate } from './candidate.ts';
import { Reader, storeObstacle } from './reader.ts';

/** How often a replica that does not read for a trigger asks whether it could. */
const STANDBY_MS = 1000;

export interface StatestoreBrokerOptions {
  store: Store;
  leaseMs: number;
  limits?: Partial<TopicLimits> | undefined;
  clock: Clock;
  log: Logger;
  metrics: Metrics;
}

const cursorOf = ({ namespace, topic, uid }: Binding): CursorId => ({ namespace, topic, subscriber: uid });

/** The built-in topics. Each has one partition, and its messages have no keys, and no headers but a trace's. */
export class StatestoreBroker implements Broker {
  readonly type = 'statestore';
  readonly maxMessageBytes = MAX_EVENT_BYTES;
  readonly close: () => void;
  readonly #options: StatestoreBrokerOptions;
  readonly #topics: Topics;
  readonly #cursors: Cursors;
  /** By stream. */
  readonly #alarms = new MultiMap<Alarm>();

  constructor(options: StatestoreBrokerOptions) {
    const { store, limits } = options;
    this.#options = options;
    this.#topics = new Topics(store, limits);
    this.#cursors = new Cursors(store.kv);
    this.close = store.log.watch((stream) => {
      for (const alarm of this.#alarms.get(stream)) alarm.ring();
    });
  }

  async subscribe(binding: Binding, subscriber: Subscriber, signals: Signals): Promise<void> {
    const { store, leaseMs, clock, metrics } = this.#options;
    const log = this.#options.log.child({ trigger: `${binding.namespace}/${binding.name}` });
    const [id, stream] = [cursorOf(binding), streamOf(binding)];
    const candidate = new Candidate(binding, store.log, { cursors: this.#cursors, id, leaseMs, clock, signals });
    const alarm = new Alarm(clock);
    this.#alarms.add(stream, alarm);
    while (!signals.stopping.aborted) {
      try {
        const lease = await candidate.tryToLead();
        if (lease) {
          const reader = new Reader({ events: store.log, stream, lease, subscriber, alarm, clock, log, metrics });
          await reader.run().finally(() => lease.release());
        }
        subscriber.report({ isReading: false, obstacle: lease?.failure ? storeObstacle(lease.failure) : undefined });
      } catch (error) {
        subscriber.report({ isReading: false, obstacle: storeObstacle(error) });
      }
      await clock.sleep(STANDBY_MS, signals.stopping).catch(() => {});
    }
    this.#alarms.delete(stream, alarm);
  }

  async publish(namespace: string, topic: string, message: OutgoingMessage): Promise<'published' | Obstacle> {
    if (message.payload.length > MAX_EVENT_BYTES) {
      return { reason: BROKER_REASONS.tooLarge, message: `An event may have ${MAX_EVENT_BYTES} bytes.` };
    }
    const event = { ...message, trace: traceOf(message) };
    if ((await this.#topics.publish(namespace, topic, event)) === 'published') return 'published';
    return { reason: BROKER_REASONS.full, message: await this.#topics.explainFull(namespace, topic) };
  }

  forget(binding: Binding): Promise<void> {
    return this.#cursors.remove(cursorOf(binding));
  }
}
