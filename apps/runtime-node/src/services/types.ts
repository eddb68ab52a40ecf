// What a function's author sees of `context.state`, `context.invoke` and `context.invocationStatus`.
import type { Answer } from './answer.ts';

/** How a value is stored. `json` by default, but bytes are always written as they are. */
export type Format = 'json' | 'text' | 'bytes';

export interface ReadOptions {
  as?: Format;
}

export interface WriteOptions extends ReadOptions {
  /** Seconds, or a duration such as `'10m'`; 0 is for ever. Each write replaces the key's, by default with the keyspace's. */
  ttl?: number | string;
}

export interface Condition {
  /** Fail with `STATE_CONFLICT` unless the key has this version. On `set`, 0 means that it must be absent. */
  ifVersion?: number;
}

export interface Entry<T> {
  value: T;
  version: number;
}

export interface State {
  get<T = unknown>(key: string, options?: ReadOptions): Promise<T | undefined>;
  getWithVersion<T = unknown>(key: string, options?: ReadOptions): Promise<Entry<T> | undefined>;
  set(key: string, value: unknown, options?: WriteOptions & Condition): Promise<{ version: number }>;
  delete(key: string, options?: Condition): Promise<void>;
  /** One page, in byte order. `cursor` is present if there is another. */
  list(options?: { prefix?: string; cursor?: string; limit?: number }): Promise<{ keys: string[]; cursor?: string }>;
  /** Stores and returns what `change` makes of the value. It is called again whenever another write came between. */
  update<T = unknown>(
    key: string,
    change: (value: T | undefined) => T | PromiseLike<T>,
    options?: WriteOptions & { attempts?: number },
  ): Promise<T>;
}

type Scalar = string | number | boolean;

export interface InvokeOptions {
  /** `POST` with a body, and otherwise `GET`. */
  method?: string;
  path?: string;
  query?: string | URLSearchParams | Record<string, Scalar | readonly Scalar[] | undefined>;
  headers?: Record<string, Scalar | readonly string[] | undefined> | Iterable<readonly [string, string]>;
  /** Text, bytes, a `Blob` and forms are sent as they are, and anything else as JSON. */
  body?: unknown;
  async?: boolean;
  /** With `async`: while a call with this key is queued or running, its id is returned and no other is made. */
  dedupKey?: string;
  signal?: AbortSignal;
}

export interface Invoke {
  (name: string, options: InvokeOptions & { async: true }): Promise<{ invocationId: string }>;
  (name: string, options?: InvokeOptions & { async?: false }): Promise<Answer>;
  (name: string, options?: InvokeOptions): Promise<Answer | { invocationId: string }>;
}

export interface Invocation {
  invocationId: string;
  function: string;
  status: 'queued' | 'running' | 'succeeded' | 'failed';
  attempts: number;
  enqueuedAt: string;
  finishedAt?: string;
  /** Why it failed for good. */
  reason?: string;
  /** The answer to the last attempt that ended. */
  response?: Answer;
  /** The answer's body was too long to be kept whole. */
  truncated?: boolean;
  /** Why that attempt got no answer. */
  error?: string;
}

export type InvocationStatus = (invocationId: string) => Promise<Invocation | undefined>;
