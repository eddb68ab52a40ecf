import { FIRST_CREATED_ANNOTATION, messageQueueTriggers, type Namespace, namespaces, type Stored } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { egressQueue } from '@isomer/protocol/async-calls';
import { type Clock, describeError, type Logger } from '@isomer/service';
import type { Store, StreamInfo } from '@isomer/statestore';
import { allTopics, type CursorId, Cursors, retain, streamOf, type TopicId } from '@isomer/topics';
import type { Metrics } from '../../metrics.ts';
import type { MqTriggerSettings } from '../../settings.ts';
import type { Pauses } from '../../triggers/pauses.ts';
import { BROKER_TYPES } from '../drivers.ts';

const SWEEP_MS = 60_000;
/** Between the API server's clock and the store's. */
const SKEW_MS = 5000;

export interface JanitorOptions {
  client: KubeClient;
  store: Store;
  settings: MqTriggerSettings;
  pauses: Pauses;
  clock: Clock;
  log: Logger;
  metrics: Metrics;
}

/** The UIDs of the triggers that read each stream. */
type Readers = ReadonlyMap<string, readonly string[]>;

const createdAt = ({ metadata }: Stored<Namespace>) =>
  Date.parse(metadata.annotations?.[FIRST_CREATED_ANNOTATION] ?? '') || Date.parse(metadata.creationTimestamp);

/** Applies retention, and removes what has lost its trigger or namespace. Every replica may do so at once. */
export class Janitor {
  readonly #options: JanitorOptions;
  readonly #cursors: Cursors;

  constructor(options: JanitorOptions) {
    this.#options = options;
    this.#cursors = new Cursors(options.store.kv);
  }

  async run(signal: AbortSignal): Promise<void> {
    const { clock, log } = this.#options;
    while (!signal.aborted) {
      await this.#sweep(signal).catch((error) => {
        if (!signal.aborted) log.warn({ cause: describeError(error) }, 'cannot tidy the topics; trying again later');
      });
      await clock.sleep(SWEEP_MS, signal).catch(() => {});
    }
  }

  /** It reads the store first and then the API server itself, so that nothing new can be taken for an orphan. */
  async #sweep(signal: AbortSignal): Promise<void> {
    const { client, store } = this.#options;
    const topics = await Array.fromAsync(allTopics(store.log));
    const cursors: CursorId[] = [];
    for (const namespace of await this.#cursors.namespaces()) cursors.push(...(await this.#cursors.list(namespace)));
    if (topics.length + cursors.length === 0) return;

    // Those of namespaces that we do not serve count too: in a rollout that adds one, a newer replica reads for them.
    const triggers = (await client.list(messageQueueTriggers, { signal })).filter(
      ({ spec }) => spec.messageQueueType === 'statestore',
    );
    const uids = new Set(triggers.map(({ metadata }) => metadata.uid));
    for (const id of cursors) if (!uids.has(id.subscriber)) await this.#cursors.remove(id);

    const readers = new Map<string, string[]>();
    for (const { metadata, spec } of triggers) {
      const stream = streamOf({ namespace: metadata.namespace, topic: spec.topic });
      readers.set(stream, [...(readers.get(stream) ?? []), metadata.uid]);
    }
    for (const [name, owned] of Map.groupBy(topics, ({ namespace }) => namespace)) {
      const namespace = await client.get(namespaces, { name }, { signal });
      for (const type of namespace ? [] : BROKER_TYPES)
        await store.queues.purge({ queue: egressQueue(type), namespace: name });
      const expiry = namespace ? await this.#expiryIn(name, createdAt(namespace)) : 0;
      for (const topic of owned) {
        signal.throwIfAborted();
        if (namespace) await this.#retain(topic, expiry, readers);
        else await store.log.remove(topic.stream);
      }
    }
  }

  /** The time before which events go. After a pause, triggers get a whole retention period to catch up. */
  async #expiryIn(namespace: string, since: number): Promise<number> {
    const { settings, pauses, clock } = this.#options;
    const aged = clock.now() - settings.TOPIC_RETENTION_SECONDS * 1000;
    const wasPaused = (await pauses.lastAt(namespace, clock.now())) > Math.max(aged, 0);
    // Events that are older than their namespace belong to a deleted one of the same name.
    return Math.max(wasPaused ? 0 : aged, since - SKEW_MS);
  }

  async #retain(topic: TopicId & StreamInfo, before: number, readers: Readers): Promise<void> {
    const { store, settings, metrics } = this.#options;
    const subscribers = readers.get(topic.stream) ?? [];
    // A topic that retention has emptied gives its place back to the namespace.
    if (topic.head === topic.trimmed) {
      return subscribers.length === 0 ? store.log.remove(topic.stream, { ifHead: topic.head }) : undefined;
    }
    const stored = await Promise.all(subscribers.map((subscriber) => this.#cursors.get({ ...topic, subscriber })));
    const { age, size } = await retain(store.log, topic, {
      before,
      events: settings.TOPIC_RETENTION_EVENTS,
      bytes: settings.TOPIC_RETENTION_BYTES,
      // A trigger that has no cursor yet may need any of them.
      through: Math.min(topic.head, ...stored.map((found) => found?.cursor.seq ?? 0)),
    });
    metrics.trimmed.inc({ reason: 'age' }, age);
    metrics.trimmed.inc({ reason: 'size' }, size);
  }
}
