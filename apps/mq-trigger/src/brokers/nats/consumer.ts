import { type Logger, PlatformError } from '@isomer/service';
import {
  AckPolicy,
  type ConsumerConfig,
  type ConsumerInfo,
  DeliverPolicy,
  JetStreamApiCodes,
  type JetStreamManager,
  RetentionPolicy,
  type StreamConfig,
} from '@nats-io/jetstream';
import { millis, nanos } from '@nats-io/transport-node';
import { BROKER_REASONS } from '../driver.ts';
import { apiCodeOf } from './connect.ts';
import { matches } from './messages.ts';

/** For all replicas together. Each has its own bound too. */
const MAX_ACK_PENDING = 10_000;
const UNUSABLE = 'ConsumerUnusable';

export interface Wanted {
  /** Its namespace and name, which stay the same if it is made again. */
  trigger: string;
  subject: string;
  stream: string | undefined;
  name: string;
  ackWaitMs: number;
  isOrdered: boolean;
}

const absent = (code: number) => (error: unknown) => {
  if (apiCodeOf(error) !== code) throw error;
  return undefined;
};

/** What a consumer without a filter may deliver. A stream that copies others, or renames subjects, may hold anything. */
const subjectsIn = ({ subjects, sources, subject_transform: transform }: StreamConfig) =>
  subjects?.length && !sources?.length && !transform ? subjects : ['>'];

/** A trigger's durable pull consumer, which all replicas share. */
export class Durable {
  readonly #api: JetStreamManager;
  readonly #wanted: Wanted;
  readonly #log: Logger;

  constructor(api: JetStreamManager, wanted: Wanted, log: Logger) {
    this.#api = api;
    this.#wanted = wanted;
    this.#log = log;
  }

  /** Makes it, takes it over or brings it up to date. */
  async ensure(): Promise<{ stream: string; ackWaitMs: number }> {
    const { name, subject } = this.#wanted;
    const stream = await this.#findStream();
    if (!stream) {
      const what = this.#wanted.stream ? `stream "${this.#wanted.stream}"` : `single stream with subject "${subject}"`;
      throw new PlatformError(BROKER_REASONS.noTopic, `JetStream has no ${what}. Create it.`);
    }
    let info = await this.#info(stream.name, name);
    if (info?.config.deliver_subject) info = await this.#takeOver(info, stream);
    else info ??= await this.#create(stream.name, name, await this.#markedStart(stream.name));

    const { config } = info;
    const wanted = this.#config();
    if (config.description !== this.#description) this.#checkForeign(config, stream);
    else if (Object.entries(wanted).some(([key, value]) => Reflect.get(config, key) !== value)) {
      info = await this.#api.consumers.update(stream.name, name, wanted);
    }
    const waits = [info.config.ack_wait ?? wanted.ack_wait, ...(info.config.backoff ?? [])];
    return { stream: stream.name, ackWaitMs: millis(Math.min(...waits)) };
  }

  /** Unless that would take messages with it. */
  async remove(): Promise<void> {
    const stream = await this.#findStream();
    const info = stream && (await this.#info(stream.name, this.#wanted.name));
    if (!stream || info?.config.description !== this.#description) return;
    if (stream.retention === RetentionPolicy.Interest && info.num_pending + info.num_ack_pending > 0) {
      this.#log.warn({ stream: stream.name, consumer: info.name }, 'kept a consumer: its messages would go with it');
    } else await this.#delete(stream.name, info.name);
  }

  /** Tells the consumer that we may change from those that another trigger, or somebody else, looks after. */
  get #description(): string {
    return `Made by Isomer for trigger ${this.#wanted.trigger}`;
  }

  #config() {
    const { subject, ackWaitMs, isOrdered } = this.#wanted;
    return { filter_subject: subject, ack_wait: nanos(ackWaitMs), max_ack_pending: isOrdered ? 1 : MAX_ACK_PENDING };
  }

  async #findStream() {
    const { streams } = this.#api;
    const none = absent(JetStreamApiCodes.StreamNotFound);
    const name = this.#wanted.stream ?? (await streams.find(this.#wanted.subject).catch(none));
    return name === undefined ? undefined : (await streams.info(name).catch(none))?.config;
  }

  #info(stream: string, name: string): Promise<ConsumerInfo | undefined> {
    return this.#api.consumers.info(stream, name).catch(absent(JetStreamApiCodes.ConsumerNotFound));
  }

  async #delete(stream: string, name: string): Promise<void> {
    await this.#api.consumers.delete(stream, name).catch(absent(JetStreamApiCodes.ConsumerNotFound));
  }

  /** A consumer of this name remembers where to start while the real one is being replaced. */
  get #bookmark(): string {
    return `${this.#wanted.name}-isomer-bookmark`;
  }

  async #markedStart(stream: string): Promise<number | undefined> {
    return (await this.#info(stream, this.#bookmark))?.config.opt_start_seq;
  }

  async #create(stream: string, name: string, start: number | undefined): Promise<ConsumerInfo> {
    const info = await this.#api.consumers.add(stream, {
      ...this.#config(),
      ...(start && { deliver_policy: DeliverPolicy.StartSequence, opt_start_seq: start }),
      durable_name: name,
      description: this.#description,
      ack_policy: AckPolicy.Explicit,
    });
    if (start && name !== this.#bookmark) await this.#delete(stream, this.#bookmark);
    return info;
  }

  /**
   * Fission's connector leaves a push consumer, which replicas cannot share and no update turns into a pull consumer.
   * KEDA knows it by name, so another of that name starts at its first message without an acknowledgement.
   */
  async #takeOver(push: ConsumerInfo, of: StreamConfig): Promise<ConsumerInfo> {
    const [{ name }, { name: stream, retention }] = [push, of];
    const refuse = (why: string) => new PlatformError(UNUSABLE, `Consumer "${name}" is a push consumer ${why}`);
    if (push.push_bound) {
      throw refuse(
        "that is in use, perhaps by Fission's connector. Stop that, and the trigger goes on where it ended.",
      );
    }
    this.#checkFilter(push.config, of);
    if (retention === RetentionPolicy.Interest) {
      throw refuse(
        `whose messages stream "${stream}" would drop with it. Set consumer to a new name, then delete this one.`,
      );
    }
    // A work queue holds only what is not acknowledged, and allows neither a second consumer nor a later start.
    const done = push.num_ack_pending > 0 ? push.ack_floor : push.delivered;
    const start = retention === RetentionPolicy.Workqueue ? undefined : done.stream_seq + 1;
    if (start) {
      if ((await this.#markedStart(stream)) !== start) await this.#delete(stream, this.#bookmark);
      await this.#create(stream, this.#bookmark, start);
    }
    await this.#delete(stream, name);
    const info = await this.#create(stream, name, start);
    this.#log.warn({ stream, consumer: name, start }, 'replaced a push consumer with a pull consumer of the same name');
    return info;
  }

  #checkFilter({ filter_subject: filter, filter_subjects: filters }: ConsumerConfig, stream: StreamConfig): void {
    const { name, subject } = this.#wanted;
    const own = filters ?? (filter ? [filter] : []);
    const subjects = own.length > 0 ? own : subjectsIn(stream);
    if (subjects.every((read) => (own.length > 0 ? read === subject : matches(subject, read)))) return;
    const message = `Consumer "${name}" reads ${subjects.join(', ')}, and the trigger just "${subject}". Set consumer to a new name.`;
    throw new PlatformError(UNUSABLE, message);
  }

  #checkForeign(config: ConsumerConfig, stream: StreamConfig): void {
    const { name, isOrdered } = this.#wanted;
    this.#checkFilter(config, stream);
    const fault = [
      config.ack_policy !== AckPolicy.Explicit && 'its ack_policy is not explicit',
      config.headers_only && 'it delivers headers only',
      (config.max_deliver ?? -1) > 0 && 'it gives a message up after max_deliver restarts',
    ].find(Boolean);
    if (fault) {
      const message = `Consumer "${name}" could lose messages: ${fault}. Change that, or set consumer to a new name.`;
      throw new PlatformError(UNUSABLE, message);
    }
    if (isOrdered && config.max_ack_pending !== 1) {
      this.#log.warn({ consumer: name }, 'order holds across replicas and restarts only if max_ack_pending is 1');
    }
  }
}
