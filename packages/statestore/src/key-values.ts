/** Keys in different scopes have nothing to do with each other. */
export interface Scope {
  namespace: string;
  owner: string;
  keyspace: string;
}

export interface Entry {
  value: Uint8Array;
  /** 1 for a new key, and one more with each write. After a delete or an expiry it starts again. */
  version: number;
}

export interface SetOptions {
  /** Write only if the key has this version. 0 means that it must be absent. */
  ifVersion?: number | undefined;
  /** The key is gone from the instant when this much time has passed. Each write replaces it; 0 or none is for ever. */
  ttlMs?: number | undefined;
  /** Refuse to create a key in a scope that has this many. It holds against all writers that name it. */
  maxKeys?: number | undefined;
}

/** A conflict outranks a full scope. */
export type SetResult = { status: 'written'; version: number } | { status: 'conflict' } | { status: 'full' };

export interface KeyPage {
  prefix?: string | undefined;
  /** The last key of the page before. */
  after?: string | undefined;
  /** Default, and the most: 1,000. */
  limit?: number | undefined;
}

export interface KeyValues {
  get(scope: Scope, key: string): Promise<Entry | undefined>;
  set(scope: Scope, key: string, value: Uint8Array, options?: SetOptions): Promise<SetResult>;
  /** With `ifVersion` (1 or more), an absent key is a conflict. */
  delete(scope: Scope, key: string, options?: { ifVersion?: number | undefined }): Promise<'deleted' | 'conflict'>;
  /** In the order of their UTF-8 bytes. */
  list(scope: Scope, page?: KeyPage): Promise<string[]>;
  /** Deletes every key of the scope, though not in one step. */
  clear(scope: Scope): Promise<void>;
  /** The owner's scopes that hold keys, by namespace and keyspace. Keys that await the sweep may count. */
  scopes(owner: string): Promise<Scope[]>;
}
