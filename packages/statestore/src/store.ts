import type { KeyValues } from './key-values.ts';
import type { EventLog } from './log.ts';
import type { Namespaces } from './namespaces.ts';
import type { Queues } from './queues.ts';

/**
 * Operations are atomic and linearizable unless they say otherwise, and durable once they resolve.
 * An expected outcome, such as a conflict, is a return value. A rejection is a `StoreError`;
 * after `STORE_UNAVAILABLE` a write may or may not have landed.
 */
export interface Store extends AsyncDisposable {
  readonly kv: KeyValues;
  readonly queues: Queues;
  readonly log: EventLog;
  readonly namespaces: Namespaces;
  /** Resolves if the database answers and has its tables. Nothing needs to wait for it. */
  ready(): Promise<void>;
  /** Removes expired keys, results and dead letters, which no read shows anyway. Resolves to their number. */
  sweep(): Promise<number>;
  /** Gives the operations in hand 3 s to finish. Later operations reject with `STORE_CLOSED`. */
  close(): Promise<void>;
}

export interface Clock {
  /** Milliseconds since the Unix epoch. */
  now(): number;
  /** Runs `callback` once after `ms`. Returns the function that cancels it. */
  after(ms: number, callback: () => void): () => void;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, Math.min(ms, 2 ** 31 - 1));
    return () => clearTimeout(timer);
  },
};

export type StoreErrorCode = 'STORE_UNAVAILABLE' | 'STORE_CLOSED' | 'STORE_INVALID_ARGUMENT' | 'STORE_SCHEMA_MISMATCH';

export class StoreError extends Error {
  override readonly name = 'StoreError';
  readonly code: StoreErrorCode;

  constructor(code: StoreErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** Whether the store, rather than the request, is at fault, so that the same request may work later. */
export function isUnavailable(error: unknown): boolean {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return code === 'STORE_UNAVAILABLE' || code === 'STORE_CLOSED' || code === 'STORE_SCHEMA_MISMATCH';
}

/** Past any of these an operation rejects with `STORE_INVALID_ARGUMENT`. Names must be Unicode text without NUL. */
export const LIMITS = {
  /** Of a key, a dedup key, a reason or a stream's name, in UTF-8. */
  keyBytes: 1024,
  /** Of a namespace, an owner, a keyspace, a queue or a lane. */
  nameBytes: 320,
  /** Of a value, a message's body, a result, or all the payloads of one append. */
  valueBytes: 16 * 1024 * 1024,
  /** The most that one call takes or returns. */
  pageSize: 1000,
} as const;
