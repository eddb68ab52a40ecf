import { PlatformError } from '@isomer/service';
import { type TraceContext, traceContextOf } from '@isomer/service/tracing';
import { type EventLog, LIMITS, type LoggedEvent, type Store } from '@isomer/statestore';
import { Cursors } from './cursors.ts';
import { isTopicName, streamOf, type TopicId } from './names.ts';

export const MAX_EVENT_BYTES = 1024 * 1024;
/** Of the payloads that one `peek` returns. */
export const MAX_PEEK_BYTES = 4 * MAX_EVENT_BYTES;
const MAX_CONTENT_TYPE_LENGTH = 256;
const MAX_KNOWN_TOPICS = 10_000;
/** A full topic sheds this share of itself at a time, so that making room is rare. */
const SHED_SHARE = 1 / 16;

export interface TopicLimits {
  /** The most that one topic holds. */
  events: number;
  bytes: number;
  /** The most topics of one namespace. */
  topics: number;
}

export const TOPIC_LIMITS: TopicLimits = { events: 100_000, bytes: 256 * 1024 * 1024, topics: 1000 };

export interface NewTopicEvent {
  contentType?: string | undefined;
  payload: Uint8Array;
  trace?: TraceContext | undefined;
}

/** An event's metadata is a line for each of W3C's two headers. */
export function traceOfEvent({ metadata }: LoggedEvent): TraceContext | undefined {
  const [traceparent, tracestate] = metadata?.split('\n') ?? [];
  return traceContextOf(traceparent, tracestate);
}

/** It is sent on as a header, so it must be fit for one. */
export const isContentType = (text: string): boolean =>
  text.length <= MAX_CONTENT_TYPE_LENGTH && /^[\t\x20-\x7e]*$/.test(text);

function checked(namespace: string, topic: string): TopicId {
  if (/^[^/]+$/.test(namespace) && isTopicName(topic)) return { namespace, topic };
  throw new PlatformError('INVALID_TOPIC', `${JSON.stringify(`${namespace}/${topic}`)} is not a topic's name.`, {
    hint: 'Use 1 to 249 letters, digits, ".", "_" and "-".',
  });
}

/** Topics need no creating. An event's `type` is its content type, or empty. */
export class Topics {
  readonly #log: EventLog;
  readonly #cursors: Cursors;
  readonly #limits: TopicLimits;
  /** Streams that were seen to exist, which spares most publishes a count of the namespace's topics. */
  readonly #known = new Set<string>();
  /** By stream. Publishers that find it full together share one trim. */
  readonly #trims = new Map<string, Promise<boolean>>();

  constructor(store: Pick<Store, 'kv' | 'log'>, limits: Partial<TopicLimits> = {}) {
    this.#log = store.log;
    this.#cursors = new Cursors(store.kv);
    this.#limits = { ...TOPIC_LIMITS, ...limits };
  }

  /**
   * A topic at its limit gives up its oldest events, but none that a subscriber has yet to read: then it is `full`. So
   * is a new topic in a namespace that has too many. A content type that fails `isContentType` is left out.
   */
  async publish(namespace: string, topic: string, event: NewTopicEvent): Promise<'published' | 'full'> {
    const id = checked(namespace, topic);
    const { contentType = '', payload, trace } = event;
    if (payload.length > MAX_EVENT_BYTES) {
      throw new PlatformError(
        'EVENT_TOO_LARGE',
        `An event has at most ${MAX_EVENT_BYTES} bytes, not ${payload.length}.`,
        {
          hint: 'Store the data elsewhere, and publish its address.',
        },
      );
    }
    if (!(await this.#admits(id))) return 'full';
    const metadata = trace && `${trace.traceparent}\n${trace.tracestate ?? ''}`;
    const events = [{ type: isContentType(contentType) ? contentType : '', payload, metadata }];
    const bounds = { maxEvents: this.#limits.events, maxBytes: this.#limits.bytes };
    // Each round removes events, so this ends unless other publishers keep filling the room that it makes.
    for (let shed = true; ; shed = await this.#makeRoom(id, payload.length)) {
      if ((await this.#log.append(streamOf(id), events, bounds)).status === 'appended') return 'published';
      if (!shed) return 'full';
    }
  }

  /** The newest events, oldest first: `limit` of them, or as many as fit in `MAX_PEEK_BYTES`. */
  async peek(namespace: string, topic: string, limit: number): Promise<{ head: number; events: LoggedEvent[] }> {
    const stream = streamOf(checked(namespace, topic));
    const { head, trimmed } = await this.#log.info(stream);
    const events: LoggedEvent[] = [];
    let bytes = 0;
    // A log reads only forwards, so the older events make way as the newer ones come.
    for (let after = Math.max(trimmed, head - Math.min(limit, LIMITS.pageSize)); after < head; ) {
      const page = await this.#log.read(stream, { after, limit: head - after, maxBytes: MAX_PEEK_BYTES });
      for (const event of page.filter(({ seq }) => seq <= head)) {
        events.push(event);
        bytes += event.payload.length;
      }
      while (bytes > MAX_PEEK_BYTES) bytes -= events.shift()?.payload.length ?? bytes;
      after = page.at(-1)?.seq ?? head;
    }
    return { head, events };
  }

  /** Why `publish` said `full`, and what to do about it. */
  async explainFull(namespace: string, topic: string): Promise<string> {
    const { head, trimmed, bytes } = await this.#log.info(streamOf(checked(namespace, topic)));
    return head === 0
      ? `Namespace "${namespace}" has ${this.#limits.topics} topics, which is the most. Use one of them, or wait for an unused one to expire.`
      : `Topic "${topic}" is full, with ${head - trimmed} events (${bytes} bytes) that a trigger has yet to read. Try again later, or repair or delete that trigger.`;
  }

  /** Publishers that race for the last place can each get it, which a bound against runaway names can bear. */
  async #admits(id: TopicId): Promise<boolean> {
    const stream = streamOf(id);
    if (this.#known.has(stream)) return true;
    if ((await this.#log.info(stream)).head === 0) {
      const { topics: limit } = this.#limits;
      return (await this.#log.streams({ prefix: streamOf({ ...id, topic: '' }), limit })).length < limit;
    }
    if (this.#known.size >= MAX_KNOWN_TOPICS) this.#known.clear();
    this.#known.add(stream);
    return true;
  }

  /** The publisher trims for itself, so that no timer sets the pace of a topic. False if nothing can go. */
  #makeRoom(id: TopicId, size: number): Promise<boolean> {
    const stream = streamOf(id);
    const trim = this.#trims.get(stream) ?? this.#shed(id, size).finally(() => this.#trims.delete(stream));
    this.#trims.set(stream, trim);
    return trim;
  }

  async #shed(id: TopicId, size: number): Promise<boolean> {
    const stream = streamOf(id);
    const { events, bytes } = this.#limits;
    const [info, slowest] = await Promise.all([this.#log.info(stream), this.#cursors.slowest(id)]);
    if (info.head - info.trimmed < events && info.bytes + size <= bytes) return true;
    const spare = Math.min(slowest, info.head) - info.trimmed;
    if (spare <= 0) return false;
    const limit = Math.min(spare, Math.ceil(events * SHED_SHARE), LIMITS.pageSize);
    const oldest = await this.#log.read(stream, {
      after: info.trimmed,
      limit,
      maxBytes: Math.ceil(bytes * SHED_SHARE),
    });
    await this.#log.trim(stream, { through: info.trimmed + oldest.length });
    return true;
  }
}
