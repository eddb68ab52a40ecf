import type { Allowance } from '../delivery/budget.ts';
import type { Binding } from '../triggers/binding.ts';

/** A name may repeat, and a value is any bytes. */
export type Header = readonly [name: string, value: Uint8Array];

export interface OutgoingMessage {
  payload: Uint8Array;
  /** It has no value at all, which Kafka tells from an empty one. */
  isTombstone?: boolean | undefined;
  contentType?: string | undefined;
  /** A broker without keys or headers leaves them out. */
  key?: Uint8Array | undefined;
  headers?: readonly Header[] | undefined;
}

export interface Message extends OutgoingMessage {
  /** `0` where a broker has none. */
  partition: string;
  /** Names the message within its partition, and stays the same if it is delivered again. */
  offset: string;
  /** When it was published, in milliseconds since the epoch, if the broker says. */
  publishedAt?: number | undefined;
}

/** What holds a trigger up, as the reason and message of a condition. */
export interface Obstacle {
  reason: string;
  message: string;
}

export interface Signals {
  /** Start nothing more, but finish the call in hand. */
  stopping: AbortSignal;
  /** Give that up too. `stopping` has then aborted as well. */
  cut: AbortSignal;
}

export interface ReadingState {
  /** False while another replica reads, or none can. */
  isReading: boolean;
  obstacle?: Obstacle | undefined;
  /** By partition. */
  lag?: Readonly<Record<string, number>> | undefined;
  /** How many messages the broker has discarded before this trigger read them. */
  dropped?: number | undefined;
}

export interface Subscriber {
  /** A reader fetches only while this has room, and counts what it holds. Without it, its own bounds are all. */
  readonly memory?: Allowance | undefined;
  /**
   * Resolves once the message may be settled, however long that takes, and rejects only after a signal has aborted.
   * Call it for one message of a partition at a time, in order. Partitions may run side by side, and so may the
   * messages of a queue whose trigger has given up order by setting `concurrent`.
   */
  handle(message: Message, signals: Signals): Promise<void>;
  report(state: ReadingState): void;
}

export interface Broker {
  /** The `messageQueueType` that it serves. */
  readonly type: string;
  readonly maxMessageBytes: number;
  /**
   * Reads until `stopping` aborts, and never rejects: it reports its troubles and tries again. Of all the replicas that
   * subscribe for a trigger, one at a time reads each partition.
   */
  subscribe(binding: Binding, subscriber: Subscriber, signals: Signals): Promise<void>;
  /** Resolves once the message is durable, or to why it is refused for now. Rejects if the broker is away. */
  publish(namespace: string, topic: string, message: OutgoingMessage): Promise<'published' | Obstacle>;
  /** Removes what the broker keeps for a trigger that was deleted. */
  forget(binding: Binding): Promise<void>;
  close(): void | Promise<void>;
}
