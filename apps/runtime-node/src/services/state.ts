import type { OutgoingHttpHeaders } from 'node:http';
import type { Grants } from '@isomer/protocol/runtime';
import {
  type KeyList,
  keyPath,
  keyProblem,
  MAX_KEY_BYTES,
  STATE_KEYSPACE_HEADER,
  STATE_NAMESPACE_HEADER,
  STATE_PATH,
  STATE_TTL_HEADER,
  STATE_VERSION_HEADER,
  type StateErrorCode,
  type StateFailure,
} from '@isomer/protocol/state-api';
import { Connections, jsonIn, type NoReply, type Reply } from './connections.ts';
import { checkOptions, invalid, ServiceError, type ServiceErrorCode, sentences } from './errors.ts';
import { Turns } from './turns.ts';
import type { Condition, Entry, ReadOptions, State, WriteOptions } from './types.ts';
import { checkFormat, decode, durationOf, encode, wholeNumber } from './values.ts';

const TIMEOUT_MS = 10_000;
const MAX_SOCKETS = 64;
/** With these pauses, an update that never wins gives up after about 5 s. */
const DEFAULT_ATTEMPTS = 50;
const BACKOFF = { baseMs: 2, capMs: 250 };

const NOT_ENABLED =
  'This function has no state. Add "state: {}" to its spec, or run: isomer fn update --name NAME --state. ' +
  'If it has that, the StateAvailable condition in its status says what is missing.';
const TRY_LATER = 'Try again shortly; if it lasts, the operator should check the state service and its database';

const REFUSALS: Partial<Record<StateErrorCode, [code: ServiceErrorCode, fix?: string]>> = {
  bad_request: ['INVALID_ARGUMENT'],
  unauthorized: ['NOT_AUTHORIZED'],
  forbidden: ['NOT_AUTHORIZED', "If the Function's spec.state has just changed, this instance is being replaced"],
  version_conflict: ['STATE_CONFLICT', 'Read it again, or use state.update, which does that for you'],
  quota_value_bytes: ['STATE_VALUE_TOO_LARGE'],
  quota_keys: ['STATE_TOO_MANY_KEYS'],
  quota_stored_bytes: ['STATE_FULL'],
  tenant_suspended: ['NOT_AUTHORIZED'],
};

function refusalIn(reply: Reply): ServiceError {
  const { code = 'internal', error = `The state service answered ${reply.status}` } = jsonIn<StateFailure>(reply);
  const [ours, fix] = REFUSALS[code] ?? ['STATE_UNAVAILABLE', TRY_LATER];
  return new ServiceError(ours, sentences(error, fix));
}

function failureOf({ trouble, detail, sent }: NoReply, isWrite: boolean): ServiceError {
  if (trouble === 'too-large') return new ServiceError('STATE_VALUE_TOO_LARGE', `A function cannot read ${detail}.`);
  const doubt = isWrite && sent ? 'The write may have been made all the same' : undefined;
  return new ServiceError('STATE_UNAVAILABLE', sentences(`The state service failed (${detail})`, doubt, TRY_LATER));
}

function pathOf(key: unknown): string {
  const problem = typeof key === 'string' ? keyProblem(key) : `A key must be a string, not ${typeof key}.`;
  if (problem) throw invalid(problem);
  return keyPath(key as string);
}

function writeHeaders({ ttl, ifVersion }: WriteOptions & Condition, leastVersion: number): OutgoingHttpHeaders {
  return {
    ...(ttl !== undefined && { [STATE_TTL_HEADER]: durationOf(ttl) }),
    ...(ifVersion !== undefined && { 'if-match': wholeNumber('ifVersion', ifVersion, leastVersion) }),
  };
}

const versionIn = ({ headers }: Reply) => Number(headers[STATE_VERSION_HEADER]);
const isAbsence = (reply: Reply) => reply.status === 404 && jsonIn<StateFailure>(reply).code === 'not_found';

/** One function's keyspace. */
export class StateClient implements State {
  readonly #service: { connections: Connections; headers: OutgoingHttpHeaders } | undefined;
  readonly #turns = new Turns();

  constructor(grant: Grants['state']) {
    this.#service = grant && {
      connections: new Connections(grant.url, MAX_SOCKETS),
      headers: {
        authorization: `Bearer ${grant.token}`,
        [STATE_NAMESPACE_HEADER]: grant.namespace,
        [STATE_KEYSPACE_HEADER]: grant.keyspace,
      },
    };
  }

  async get<T>(key: string, options?: ReadOptions): Promise<T | undefined> {
    return (await this.getWithVersion<T>(key, options))?.value;
  }

  async getWithVersion<T>(key: string, options: ReadOptions = {}): Promise<Entry<T> | undefined> {
    checkOptions(options, ['as']);
    checkFormat(options.as);
    const reply = await this.#send('GET', pathOf(key));
    return isAbsence(reply)
      ? undefined
      : { value: decode(key, reply.body, options.as) as T, version: versionIn(reply) };
  }

  async set(key: string, value: unknown, options: WriteOptions & Condition = {}): Promise<{ version: number }> {
    checkOptions(options, ['as', 'ttl', 'ifVersion']);
    checkFormat(options.as);
    const reply = await this.#send('PUT', pathOf(key), writeHeaders(options, 0), encode(value, options.as));
    return { version: versionIn(reply) };
  }

  async delete(key: string, options: Condition = {}): Promise<void> {
    checkOptions(options, ['ifVersion']);
    await this.#send('DELETE', pathOf(key), writeHeaders(options, 1));
  }

  async list(options: Parameters<State['list']>[0] = {}): Promise<KeyList> {
    checkOptions(options, ['prefix', 'cursor', 'limit']);
    const query = new URLSearchParams();
    for (const name of ['prefix', 'cursor'] as const) {
      const text = `${options[name] ?? ''}`;
      if (Buffer.byteLength(text) > MAX_KEY_BYTES)
        throw invalid(`"${name}" is ${MAX_KEY_BYTES} bytes at most, like a key.`);
      if (text) query.set(name, text);
    }
    if (options.limit !== undefined) query.set('limit', wholeNumber('limit', options.limit, 1));
    const { keys, cursor } = jsonIn<KeyList>(await this.#send('GET', `${STATE_PATH}?${query}`));
    return { keys: keys ?? [], ...(cursor && { cursor }) };
  }

  async update<T>(
    key: string,
    change: (value: T | undefined) => T | PromiseLike<T>,
    options: WriteOptions & { attempts?: number } = {},
  ): Promise<T> {
    checkOptions(options, ['as', 'ttl', 'attempts']);
    if (typeof change !== 'function') throw invalid('update takes a key and a function from the old value to the new.');
    const { attempts = DEFAULT_ATTEMPTS, ...writing } = options;
    wholeNumber('attempts', attempts, 1);
    return this.#turns.take(key, async () => {
      for (let attempt = 1; ; attempt++) {
        const entry = await this.getWithVersion<T>(key, writing.as && { as: writing.as });
        const value = await change(entry?.value);
        if (value === undefined)
          throw invalid("update's function must return the new value. To remove a key, use delete.");
        if (await this.#swap(key, value, { ...writing, ifVersion: entry?.version ?? 0 })) return value;
        if (attempt >= attempts) {
          const problem = `Other writes to ${JSON.stringify(key)} came first in each of ${attempts} attempts`;
          throw new ServiceError(
            'STATE_CONFLICT',
            sentences(problem, 'Spread them over more keys, or raise "attempts"'),
          );
        }
        const pauseMs = Math.random() * Math.min(BACKOFF.capMs, BACKOFF.baseMs * 2 ** attempt);
        await new Promise((resolve) => setTimeout(resolve, pauseMs));
      }
    });
  }

  /** Only a conflict is tried again: after any other failure the write may have been made. */
  async #swap(key: string, value: unknown, options: WriteOptions & Condition): Promise<boolean> {
    try {
      await this.set(key, value, options);
      return true;
    } catch (error) {
      if (error instanceof ServiceError && error.code === 'STATE_CONFLICT') return false;
      throw error;
    }
  }

  async #send(method: string, path: string, more?: OutgoingHttpHeaders, body?: Buffer): Promise<Reply> {
    if (!this.#service) throw new ServiceError('STATE_NOT_ENABLED', NOT_ENABLED);
    const { connections, headers } = this.#service;
    const isRead = method === 'GET';
    const request = { method, path, headers: { ...headers, ...more }, body, timeoutMs: TIMEOUT_MS, repeatable: isRead };
    const reply = await connections.send(request);
    if ('trouble' in reply) throw failureOf(reply, !isRead);
    if (reply.status < 300 || (isRead && isAbsence(reply))) return reply;
    throw refusalIn(reply);
  }
}
