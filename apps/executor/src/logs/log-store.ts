import { namespaceOf } from '@isomer/api';
import type { LogEntry } from '@isomer/protocol/executor-api';
import { splitCallTag } from '@isomer/protocol/log-line';
import { type Clock, MultiMap } from '@isomer/service';

export interface LogLimits {
  bytesPerFunction: number;
  totalBytes: number;
  /** The most for the functions of one namespace, where that is less than the total. */
  bytesFor?(namespace: string): number | undefined;
}

type Follower = (entry: LogEntry | undefined) => void;

/** About what an entry takes in memory besides its text. */
const ENTRY_OVERHEAD_BYTES = 200;
const sizeOf = ({ text, requestId = '', traceId = '' }: LogEntry) =>
  ENTRY_OVERHEAD_BYTES + text.length + requestId.length + traceId.length;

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

/** Some functions' tails, by key. The one that has been quiet longest comes first. */
class Group {
  readonly tails = new Map<string, Tail>();
  bytes = 0;

  touch(key: string, tail: Tail): void {
    this.tails.delete(key);
    this.tails.set(key, tail);
  }
}

/** Recent output of each function, in memory. It outlasts the instances, but not the executor. */
export class LogStore {
  readonly #limits: LogLimits;
  readonly #clock: Clock;
  readonly #all = new Group();
  readonly #namespaces = new Map<string, Group>();
  readonly #followers = new MultiMap<Follower>();
  #sequence = 0;

  constructor(limits: LogLimits, clock: Clock) {
    this.#limits = limits;
    this.#clock = clock;
  }

  append(
    functionKey: string,
    instance: string,
    stream: LogEntry['stream'],
    line: string,
    printedAt?: number,
    version?: string,
  ): void {
    const time = new Date(printedAt ?? this.#clock.now()).toISOString();
    const entry: LogEntry = { sequence: ++this.#sequence, time, instance, stream, ...splitCallTag(line) };
    if (version) entry.version = version;
    const namespace = namespaceOf(functionKey);
    const own = this.#namespaces.get(namespace) ?? new Group();
    const tail = own.tails.get(functionKey) ?? new Tail();
    this.#namespaces.set(namespace, own);
    tail.push(entry);
    for (const group of [own, this.#all]) {
      group.touch(functionKey, tail);
      group.bytes += sizeOf(entry);
    }
    const { bytesPerFunction, totalBytes, bytesFor } = this.#limits;
    if (tail.bytes > bytesPerFunction) this.#trim(functionKey, bytesPerFunction);
    this.#trimQuietest(own, bytesFor?.(namespace) ?? totalBytes);
    this.#trimQuietest(this.#all, totalBytes);
    for (const follower of this.#followers.get(functionKey)) follower(entry);
  }

  /** In the order in which they were printed: pods' lines are stored a pod at a time. */
  read(functionKey: string): LogEntry[] {
    const entries = this.#all.tails.get(functionKey)?.entries() ?? [];
    return entries.sort((a, b) => (a.time < b.time ? -1 : Number(a.time > b.time)));
  }

  /** `follower` hears each new line, and `undefined` when the function is deleted. Returns the way to stop. */
  follow(functionKey: string, follower: Follower): () => void {
    this.#followers.add(functionKey, follower);
    return () => this.#followers.delete(functionKey, follower);
  }

  forget(functionKey: string): void {
    this.#trim(functionKey, 0);
    for (const follower of this.#followers.get(functionKey)) follower(undefined);
  }

  #trimQuietest(group: Group, mostBytes: number): void {
    if (group.bytes <= mostBytes) return;
    for (const [key, tail] of group.tails) {
      this.#trim(key, Math.max(0, tail.bytes - (group.bytes - mostBytes)));
      if (group.bytes <= mostBytes) return;
    }
  }

  #trim(functionKey: string, toBytes: number): void {
    const namespace = namespaceOf(functionKey);
    const own = this.#namespaces.get(namespace);
    const tail = own?.tails.get(functionKey);
    if (!own || !tail) return;
    let freed = 0;
    while (tail.bytes > toBytes) freed += tail.dropOldest();
    for (const group of [own, this.#all]) {
      group.bytes -= freed;
      if (tail.bytes === 0) group.tails.delete(functionKey);
    }
    if (own.tails.size === 0) this.#namespaces.delete(namespace);
  }
}
