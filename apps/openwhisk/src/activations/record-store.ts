/** Each namespace's activation records, in the state store, where a tenant's export and purge find them. */
import { timeInHex } from '@isomer/protocol/call-id';
import { type Clock, describeError, type Logger } from '@isomer/service';
import { type KeyValues, LIMITS, type Scope } from '@isomer/statestore';
import { shortHash } from '../entities/names.ts';
import type { ActivationRecord, ActivationSummary } from './record.ts';

export interface Retention {
  keepMs: number;
  maxRecords: number;
  maxBytes: number;
}

export interface Filter {
  path?: string | undefined;
  /** Of the start, both included. */
  since: number;
  upto: number;
}

/** All that a list needs to select and order records is in their index's keys, so it reads only those it shows. */
export interface IndexEntry {
  key: string;
  start: number;
  activationId: string;
  pathHash: string;
  bytes: number;
}

export const END_OF_TIME = 2 ** 48 - 1;
/** A replica trims a namespace whenever it has added this share of either bound. */
const TRIM_SHARE = 0.05;
const MAX_COUNTED_NAMESPACES = 10_000;

export const scopeOf = (namespace: string, keyspace: string): Scope => ({ namespace, owner: 'openwhisk', keyspace });
const recordsOf = (namespace: string) => scopeOf(namespace, 'activations');
const indexOf = (namespace: string) => scopeOf(namespace, 'activation-index');

const newestFirst = (at: number) => timeInHex(END_OF_TIME - at);
export const encode = (value: unknown) => Buffer.from(JSON.stringify(value));
export const decode = <T>(bytes: Uint8Array): T => JSON.parse(new TextDecoder().decode(bytes));

function entryIn(key: string): IndexEntry {
  const [time = '', activationId = '', pathHash = '', bytes] = key.split('.');
  return { key, start: END_OF_TIME - Number.parseInt(time, 16), activationId, pathHash, bytes: Number(bytes) };
}

export class RecordStore {
  readonly #kv: KeyValues;
  readonly #retention: Retention;
  readonly #clock: Clock;
  readonly #log: Logger;
  /** By namespace, the share of its bounds that this replica has added since it last trimmed. */
  readonly #added = new Map<string, number>();
  readonly #trimming = new Map<string, Promise<void>>();

  constructor(kv: KeyValues, retention: Retention, { clock, log }: { clock: Clock; log: Logger }) {
    this.#kv = kv;
    this.#retention = retention;
    this.#clock = clock;
    this.#log = log;
  }

  /** The first record of an id stands, and is returned. A repeat mends an index that a crash left without it. */
  async put(namespace: string, given: ActivationRecord): Promise<ActivationRecord> {
    const ttlMs = Math.max(1, given.start + this.#retention.keepMs - this.#clock.now());
    const written = await this.#kv.set(recordsOf(namespace), given.activationId, encode(given), {
      ifVersion: 0,
      ttlMs,
    });
    const record = (written.status === 'conflict' && (await this.get(namespace, given.activationId))) || given;
    const { result, logs, logsOf, ...summary } = record;
    const value = encode(summary);
    const bytes = encode(record).length + value.length;
    const key = [newestFirst(record.start), record.activationId, shortHash(record.path), bytes].join('.');
    await this.#kv.set(indexOf(namespace), key, value, { ttlMs });
    await this.#count(namespace, bytes);
    return record;
  }

  async get(namespace: string, activationId: string): Promise<ActivationRecord | undefined> {
    const entry = await this.#kv.get(recordsOf(namespace), activationId);
    return entry && decode(entry.value);
  }

  async summary(namespace: string, { key }: IndexEntry): Promise<ActivationSummary | undefined> {
    const entry = await this.#kv.get(indexOf(namespace), key);
    return entry && decode(entry.value);
  }

  /** Newest first. */
  async find(namespace: string, { path, since, upto }: Filter, most: number): Promise<IndexEntry[]> {
    const pathHash = path === undefined ? undefined : shortHash(path);
    const found: IndexEntry[] = [];
    for await (const entry of this.#entries(namespace, upto)) {
      if (entry.start < since || found.length >= most) break;
      if (pathHash === undefined || entry.pathHash === pathHash) found.push(entry);
    }
    return found;
  }

  async idle(): Promise<void> {
    await Promise.all(this.#trimming.values());
  }

  async *#entries(namespace: string, upto: number): AsyncGenerator<IndexEntry> {
    for (let after: string | undefined = newestFirst(upto); after; ) {
      const keys: string[] = await this.#kv.list(indexOf(namespace), { after });
      yield* keys.map(entryIn);
      after = keys[LIMITS.pageSize - 1];
    }
  }

  /** Writers wait only if the last trim has not ended when the next is due, so that they cannot outrun it. */
  async #count(namespace: string, bytes: number): Promise<void> {
    const { maxRecords, maxBytes } = this.#retention;
    if (this.#added.size >= MAX_COUNTED_NAMESPACES) this.#added.clear();
    // What was added before a restart is not known.
    const added = (this.#added.get(namespace) ?? TRIM_SHARE) + Math.max(1 / maxRecords, bytes / maxBytes);
    this.#added.set(namespace, added);
    if (added < TRIM_SHARE) return;
    await this.#trimming.get(namespace);
    if (this.#trimming.has(namespace)) return;
    this.#added.set(namespace, 0);
    const trimming = this.#trim(namespace)
      .catch((error) => this.#log.warn({ namespace, cause: describeError(error) }, 'cannot trim activation records'))
      .finally(() => this.#trimming.delete(namespace));
    this.#trimming.set(namespace, trimming);
  }

  async #trim(namespace: string): Promise<void> {
    let { maxRecords: recordsLeft, maxBytes: bytesLeft } = this.#retention;
    for await (const { key, activationId, bytes } of this.#entries(namespace, END_OF_TIME)) {
      recordsLeft -= 1;
      bytesLeft -= bytes;
      if (recordsLeft >= 0 && bytesLeft >= 0) continue;
      await this.#kv.delete(recordsOf(namespace), activationId);
      await this.#kv.delete(indexOf(namespace), key);
    }
  }
}
