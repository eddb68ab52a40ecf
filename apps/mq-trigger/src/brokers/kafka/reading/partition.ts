import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Clock, describeError, errorCode } from '@isomer/service';
import type { Obstacle, Signals, Subscriber } from '../../broker.ts';
import { MAX_BATCH_BYTES } from '../limits.ts';
import { Failures, UNREADABLE, unreadable } from '../obstacles.ts';
import { decompress } from '../wire/codecs.ts';
import { Cursor } from '../wire/cursor.ts';
import { type Batch, batchesOf, type FetchedPartition, readRecord } from '../wire/records.ts';
import type { Held } from './held.ts';

/** The one in hand, and the next. */
const MAX_CHUNKS = 2;
/** Of batches or records that are passed over without a call, and so without a pause for other triggers. */
const SKIPS_PER_TURN = 1000;
const UNREADABLE_PAUSE_MS = 5000;

/** What the partitions of one subscription share. */
export interface Shared {
  topic: string;
  clock: Clock;
  subscriber: Subscriber;
  held: Held;
  /** The latest turn of the event loop that a partition has asked for. */
  lastTurn: Promise<void>;
  /** Partitions that wait for the group or for memory. Each is called and removed when that may have changed. */
  waiting: Set<() => void>;
  mayStart(): boolean;
  onRoom(): void;
}

export function wakeAll({ waiting }: Shared): void {
  for (const wake of waiting) wake();
  waiting.clear();
}

/** A turn of the event loop for one partition alone, so that thousands together hold the process up no longer than one. */
function ownTurn(shared: Shared): Promise<void> {
  shared.lastTurn = shared.lastTurn.then(() => nextTurn());
  return shared.lastTurn;
}

/** What one fetch has brought. */
interface Chunk extends Pick<FetchedPartition, 'batches' | 'aborted'> {
  from: bigint;
}

const sizeOf = ({ batches, aborted }: Pick<Chunk, 'batches' | 'aborted'>) => batches.length + aborted.length;

/** One partition while this member owns it: it hands the fetched messages on, one at a time. */
export class Partition {
  readonly id: number;
  /** All before this offset is settled. */
  settled: bigint;
  committed: bigint | undefined;
  /** The offset to fetch from. */
  next: bigint;
  /** Where the partition ended when it was last looked at. */
  end: bigint | undefined;
  /** Its fetches. */
  readonly failures = new Failures();
  /** It is not fetched before this time. */
  restsUntil = 0;
  /** It was in a fetch whose answer was over the limit, and is fetched alone until one is not. */
  isSuspect = false;
  hasEnded = false;
  readonly ended: Promise<void>;
  readonly #shared: Shared;
  readonly #chunks: Chunk[] = [];
  readonly #stopping = new AbortController();
  readonly #cut = new AbortController();
  readonly #signals: Signals = { stopping: this.#stopping.signal, cut: this.#cut.signal };
  #unreadable: Obstacle | undefined;
  #wake = () => {};

  /** Without a commit it was added after the group began, so all of it is new. */
  constructor(id: number, committed: bigint | undefined, shared: Shared) {
    this.id = id;
    this.committed = committed;
    this.settled = this.next = committed ?? 0n;
    this.#shared = shared;
    this.ended = this.#run();
  }

  get isStopping(): boolean {
    return this.#stopping.signal.aborted;
  }

  get hasRoom(): boolean {
    return this.#chunks.length < MAX_CHUNKS && !this.isStopping;
  }

  get obstacle(): Obstacle | undefined {
    return this.#unreadable ?? this.failures.obstacle;
  }

  /** Takes the answer to a fetch from `next`. */
  accept(fetched: FetchedPartition): void {
    const { held } = this.#shared;
    this.end = fetched.end;
    // What is left out is fetched again.
    if (this.isStopping || fetched.batches.length === 0 || !held.mayFetch()) return;
    const from = this.next;
    try {
      for (const { nextOffset } of batchesOf(fetched)) if (nextOffset > this.next) this.next = nextOffset;
      if (this.next === from) return;
    } catch {
      // Reading the chunk fails in the same way, once the batches before that one are settled.
    }
    // Copies, since a view would keep the whole response for as long as this partition is stuck.
    this.#add({ from, batches: Buffer.from(fetched.batches), aborted: Buffer.from(fetched.aborted) });
  }

  /** Goes on from another offset, after what is already fetched. */
  moveTo(offset: bigint): void {
    this.next = offset;
    if (!this.isStopping) this.#add({ from: offset, batches: Buffer.alloc(0), aborted: Buffer.alloc(0) });
  }

  /** Starts no other call. */
  stop(): void {
    this.#stopping.abort();
    this.#wake();
  }

  cut(): void {
    this.stop();
    this.#cut.abort();
  }

  explain(error: unknown, offset: bigint): Obstacle {
    const batch = `The batch at offset ${offset} of partition ${this.id} of topic "${this.#shared.topic}"`;
    const message = `${batch} cannot be read: ${describeError(error)}. Delete it, or move the group's offset past it.`;
    return { reason: errorCode(error) ?? UNREADABLE, message };
  }

  #add(chunk: Chunk): void {
    this.#shared.held.add('fetched', sizeOf(chunk));
    this.#chunks.push(chunk);
    this.#wake();
  }

  #drop(count: number): void {
    for (const chunk of this.#chunks.splice(0, count)) this.#shared.held.add('fetched', -sizeOf(chunk));
    this.#shared.onRoom();
  }

  async #pause(waiting?: Shared['waiting']): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#wake = resolve;
    waiting?.add(resolve);
    await promise;
    waiting?.delete(resolve);
  }

  async #run(): Promise<void> {
    while (!this.isStopping) {
      const [chunk] = this.#chunks;
      if (!chunk) {
        await this.#pause();
        continue;
      }
      try {
        await this.#readChunk(chunk);
        this.#drop(1);
      } catch (error) {
        if (this.isStopping) break;
        this.#unreadable = this.explain(error, this.settled);
        // It is fetched again now and then, so that reading goes on once it has been deleted.
        this.next = this.settled;
        this.restsUntil = this.#shared.clock.now() + UNREADABLE_PAUSE_MS;
        this.#drop(this.#chunks.length);
      }
    }
    this.#drop(this.#chunks.length);
    this.hasEnded = true;
  }

  async #readChunk(chunk: Chunk): Promise<void> {
    this.settled = chunk.from;
    let count = 0;
    for (const batch of batchesOf(chunk)) {
      if (++count % SKIPS_PER_TURN === 0) await ownTurn(this.#shared);
      if (batch.nextOffset <= this.settled) continue;
      if (batch.isForReaders) await this.#readBatch(batch);
      this.settled = batch.nextOffset;
    }
    this.#unreadable = undefined;
  }

  async #awaitTurnToDecompress(): Promise<void> {
    const { held, waiting } = this.#shared;
    await ownTurn(this.#shared);
    while (!this.isStopping && !held.mayDecompress()) {
      await this.#pause(waiting);
      await ownTurn(this.#shared);
    }
  }

  async #readBatch(batch: Batch): Promise<void> {
    const shared = this.#shared;
    const { stopping } = this.#signals;
    if (batch.codec !== 0) await this.#awaitTurnToDecompress();
    stopping.throwIfAborted();
    const bytes = batch.codec === 0 ? batch.records : decompress(batch.codec, batch.records, MAX_BATCH_BYTES);
    const size = batch.codec === 0 ? 0 : bytes.length;
    const [records, name] = [new Cursor(bytes), String(this.id)];
    shared.held.add('decompressed', size);
    try {
      for (let [index, least] = [1, batch.baseOffset]; index <= batch.count; index++) {
        const { offset, message } = readRecord(records, batch, name);
        if (offset < least || offset >= batch.nextOffset) throw unreadable('its offsets do not rise within its range');
        least = offset + 1n;
        if (offset < this.settled) {
          if (index % SKIPS_PER_TURN === 0) await ownTurn(shared);
          continue;
        }
        while (!shared.mayStart() && !stopping.aborted) await this.#pause(shared.waiting);
        stopping.throwIfAborted();
        this.#unreadable = undefined;
        await shared.subscriber.handle(message, this.#signals);
        this.settled = least;
      }
    } finally {
      shared.held.add('decompressed', -size);
      if (size > 0) wakeAll(shared);
    }
  }
}
