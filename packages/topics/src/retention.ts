import { type EventLog, LIMITS, type StreamInfo } from '@isomer/statestore';
import { STREAM_PREFIX, streamOf, type TopicId, topicOf } from './names.ts';

const PAGE_BYTES = 4 * 1024 * 1024;

export interface Retention {
  /** Events from before this time go, read or not. */
  before: number;
  /** The oldest events beyond either of these go, but none after `through`. */
  events: number;
  bytes: number;
  through: number;
}

/** How many events went, by cause. */
export interface Trimmed {
  age: number;
  size: number;
}

/** Those of one namespace, or of all. */
export async function* allTopics(log: EventLog, namespace?: string): AsyncGenerator<TopicId & StreamInfo> {
  const prefix = namespace === undefined ? STREAM_PREFIX : streamOf({ namespace, topic: '' });
  for (let after: string | undefined; ; ) {
    const page = await log.streams({ prefix, after });
    for (const info of page) yield { ...topicOf(info.stream), ...info };
    if (page.length < LIMITS.pageSize) return;
    after = page.at(-1)?.stream;
  }
}

/** The last event that must go to bring a stream within both sizes. */
async function lastExcess(log: EventLog, info: StreamInfo, { events, bytes, through }: Retention): Promise<number> {
  let last = info.trimmed;
  for (let excess = info.bytes - bytes; excess > 0 && last < through; ) {
    const page = await log.read(info.stream, { after: last, maxBytes: Math.min(excess, PAGE_BYTES) });
    // Somebody else is trimming too, so the excess is no longer known.
    if (page[0]?.seq !== last + 1) break;
    last += page.length;
    for (const { payload } of page) excess -= payload.length;
  }
  return Math.min(Math.max(last, info.head - events), through);
}

export async function retain(log: EventLog, found: StreamInfo, retention: Retention): Promise<Trimmed> {
  const { stream, head } = found;
  if (head === found.trimmed) return { age: 0, size: 0 };
  await log.trim(stream, { through: head, before: retention.before });
  const aged = await log.info(stream);
  const through = Math.max(await lastExcess(log, aged, retention), aged.trimmed);
  const size = through - aged.trimmed;
  if (size > 0) await log.trim(stream, { through });
  return { age: Math.max(aged.trimmed - found.trimmed, 0), size };
}

/** The position from which a reader gets every remaining event that was published at or after `time`. */
export async function positionAt(log: EventLog, id: TopicId, time: number): Promise<number> {
  const stream = streamOf(id);
  let { trimmed: low, head: high } = await log.info(stream);
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const [event] = await log.read(stream, { after: middle, limit: 1 });
    if (event && event.at < time) low = middle + 1;
    else high = middle;
  }
  return low;
}
