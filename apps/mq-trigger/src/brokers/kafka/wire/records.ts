// What a fetch returns. It is decoded a record at a time, when that record's turn has come.
import type { Header, Message } from '../../broker.ts';
import { MAX_HEADERS } from '../limits.ts';
import { unreadable } from '../obstacles.ts';
import { Cursor } from './cursor.ts';

const ATTRIBUTES = { codec: 0x07, logAppendTime: 0x08, transactional: 0x10, control: 0x20 };
const BATCH = { prefixBytes: 12, format: 2 };
const ABORTED_ENTRY_BYTES = 16;
const EMPTY = Buffer.alloc(0);
/** A producer may claim any time, and a later one is not a Date. */
const MAX_DATE_MS = 8.64e15;

export interface FetchedPartition {
  partition: number;
  errorCode: number;
  /** The first offset that is not committed yet. */
  end: bigint;
  /** The producer and first offset of each aborted transaction, still encoded. */
  aborted: Buffer;
  batches: Buffer;
}

export interface Batch {
  baseOffset: bigint;
  nextOffset: bigint;
  /** False for the marker of a transaction's end, and for the records of an aborted one. */
  isForReaders: boolean;
  codec: number;
  count: number;
  timestamp: number;
  /** The broker has set the time, so the records' own do not count. */
  isBrokerTime: boolean;
  records: Buffer;
}

export function decodeFetch(raw: Buffer, maxPartitions: number) {
  const input = new Cursor(raw);
  const [clientSideThrottleTime, errorCode] = [input.int32(), input.int16(), input.int32()];
  const partitions: FetchedPartition[] = [];
  if (input.int32() > 0) {
    input.skip(input.int16());
    for (let count = Math.min(input.int32(), maxPartitions); count > 0; count--) {
      const [partition, errorCode, , end] = [input.int32(), input.int16(), input.int64(), input.int64(), input.int64()];
      const aborted = input.bytes(Math.max(input.int32(), 0) * ABORTED_ENTRY_BYTES);
      partitions.push({ partition, errorCode, end, aborted, batches: input.bytes(Math.max(input.int32(), 0)) });
    }
  }
  return { clientSideThrottleTime, errorCode, partitions };
}

/** The whole batches. A fetch may end in the middle of one. */
export function* batchesOf({ batches, aborted }: Pick<FetchedPartition, 'batches' | 'aborted'>): Generator<Batch> {
  const entries = new Cursor(aborted);
  const upcoming = Array.from({ length: aborted.length / ABORTED_ENTRY_BYTES }, () => ({
    producer: entries.int64(),
    firstOffset: entries.int64(),
  })).sort((a, b) => Number(b.firstOffset - a.firstOffset));
  const aborting = new Set<bigint>();

  for (const all = new Cursor(batches); all.left >= BATCH.prefixBytes; ) {
    const [baseOffset, length] = [all.int64(), all.int32()];
    if (length > all.left) return;
    const input = new Cursor(all.bytes(length));
    const [, format] = [input.skip(4), input.byte(), input.skip(4)];
    if (format !== BATCH.format) throw unreadable(`it has message format ${format}, and only 2 (Kafka 0.11) is read`);
    const [attributes, lastOffset] = [input.int16(), baseOffset + BigInt(input.int32())];
    const [firstTime, lastTime, producer] = [input.int64(), input.int64(), input.int64(), input.skip(6)];
    const count = input.int32();

    for (let next = upcoming.at(-1); next && next.firstOffset <= lastOffset; next = upcoming.at(-1)) {
      aborting.add(next.producer);
      upcoming.pop();
    }
    const isMarker = (attributes & ATTRIBUTES.control) !== 0;
    const isAborted = (attributes & ATTRIBUTES.transactional) !== 0 && aborting.has(producer);
    if (isMarker) aborting.delete(producer);
    const isBrokerTime = (attributes & ATTRIBUTES.logAppendTime) !== 0;
    yield {
      baseOffset,
      nextOffset: lastOffset + 1n,
      isForReaders: !isMarker && !isAborted && count > 0,
      codec: attributes & ATTRIBUTES.codec,
      count,
      timestamp: Number(isBrokerTime ? lastTime : firstTime),
      isBrokerTime,
      records: input.bytes(input.left),
    };
  }
}

/** The next record of a batch, from its decompressed records. */
export function readRecord(records: Cursor, batch: Batch, partition: string): { offset: bigint; message: Message } {
  const input = new Cursor(records.bytes(records.varint()));
  input.skip(1);
  const [laterMs, offset] = [input.varint(), batch.baseOffset + BigInt(input.varint())];
  const [key, value, headerCount] = [input.nullableBytes(), input.nullableBytes(), input.varint()];
  if (headerCount > MAX_HEADERS) throw unreadable(`a message has more than ${MAX_HEADERS} headers`);
  const headers: Header[] = [];
  while (headers.length < headerCount) {
    headers.push([input.bytes(input.varint()).toString(), input.nullableBytes() ?? EMPTY]);
  }
  const time = batch.timestamp + (batch.isBrokerTime ? 0 : laterMs);
  const publishedAt = time >= 0 && time <= MAX_DATE_MS ? time : undefined;
  const payload = value ?? EMPTY;
  return {
    offset,
    message: { partition, offset: String(offset), payload, isTombstone: !value, key, headers, publishedAt },
  };
}
