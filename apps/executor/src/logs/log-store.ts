import type { LogEntry } from '@isomer/protocol/executor-api';
import { splitCallTag } from '@isomer/protocol/log-line';
import { type Clock, MultiMap } from '@isomer/service';

export interface LogLimits {
  bytesPerFunction: number;
  totalBytes: number;
}

type Follower = (entry: LogEntry | undefined) => void;

/** About what an entry takes in memory besides its text. */
const ENTRY_OVERHEAD_BYTES = 200;
const sizeOf = (entry: LogEntry) => ENTRY_OVERHEAD_BYTES + entry.text.length;

/** One function's lines, oldest first. */
class Tail {
  bytes = 0;
  #entries: (LogEntry | undefined)[] = [];
  #start = 0;

  push(entry: LogEntry): void {
    this.#entries.push(entry);
    this.bytes += sizeOf(entry);
  }

  /** Returns the bytes that it freed. */
  dropOldest(): number {
    const oldest = this.#entries[this.#start];
    this.#entries[this.#start++] = undefined;
    if (this.#start * 2 > this.#entries.length) {
      this.#entries = this.#entries.slice(this.#start);
      this.#start = 0;
    }
    const freed = oldest ? sizeOf(oldest) : 0;
    this.bytes -= freed;
    return freed;
  }

  entries(): LogEntry[] {
    return this.#entries.filter((entry) => entry !== undefined);
  }
}

/** Recent output of each function, in memory. It outlasts the instances, but not the executor. */
export class LogStore {
  readonly #limits: LogLimits;
  readonly #clock: Clock;
  /** By function key; the one that has been quiet longest comes first. */
  readonly #tails = new Map<string, Tail>();
  readonly #followers = new MultiMap<Follower>();
  #bytes = 0;
  #sequence = 0;

  constructor(limits: LogLimits, clock: Clock) {
    this.#limits = limits;
    this.#clock = clock;
  }

  append(functionKey: string, instance: string, stream: LogEntry['stream'], line: string, printedAt?: number): void {
    const time = new Date(printedAt ?? this.#clock.now()).toISOString();
    const entry: LogEntry = { sequence: ++this.#sequence, time, instance, stream, ...splitCallTag(line) };
    const tail = this.#tails.get(functionKey) ?? new Tail();
    this.#tails.delete(functionKey);
    this.#tails.set(functionKey, tail);
    tail.push(entry);
    this.#bytes += sizeOf(entry);
    while (tail.bytes > this.#limits.bytesPerFunction) this.#bytes -= tail.dropOldest();
    if (this.#bytes > this.#limits.totalBytes) this.#trimQuietest();
    for (const follower of this.#followers.get(functionKey)) follower(entry);
  }

  /** In the order in which they were printed: pods' lines are stored a pod at a time. */
  read(functionKey: string): LogEntry[] {
    const entries = this.#tails.get(functionKey)?.entries() ?? [];
    return entries.sort((a, b) => (a.time < b.time ? -1 : Number(a.time > b.time)));
  }

  /** `follower` hears each new line, and `undefined` when the function is deleted. Returns the way to stop. */
  follow(functionKey: string, follower: Follower): () => void {
    this.#followers.add(functionKey, follower);
    return () => this.#followers.delete(functionKey, follower);
  }

  forget(functionKey: string): void {
    this.#bytes -= this.#tails.get(functionKey)?.bytes ?? 0;
    this.#tails.delete(functionKey);
    for (const follower of this.#followers.get(functionKey)) follower(undefined);
  }

  #trimQuietest(): void {
    for (const [key, tail] of this.#tails) {
      while (tail.bytes > 0 && this.#bytes > this.#limits.totalBytes) this.#bytes -= tail.dropOldest();
      if (tail.bytes > 0) return;
      this.#tails.delete(key);
    }
  }
}
