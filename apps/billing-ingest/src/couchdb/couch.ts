import { PlatformError } from '@isomer/service';
import { z } from 'zod';
import { type Answer, type Connection, reasonIn } from './http.ts';
import type { Cause } from './tables.ts';

export interface Document {
  _id: string;
  [field: string]: unknown;
}

export interface Setback {
  cause: Cause;
  reason: string;
}

const isDocument = (value: unknown) => typeof Object(value)._id === 'string';
/** `doc` is null for a deleted document, and absent with the `error` of one that never was. */
const foundRows = z.object({
  rows: z.array(z.object({ doc: z.custom<Document>(isDocument).nullish(), error: z.literal('not_found').optional() })),
});
const listedRows = z.object({ rows: z.array(z.object({ id: z.string() })) });
const writeResults = z.array(z.looseObject({ id: z.string(), error: z.unknown().optional() }));

/** Answers to a write that one document can cause. Nothing has then been written. */
const CAUSE_BY_STATUS: Record<number, Cause> = { 400: 'rejected', 413: 'too_large' };

function causeOf(error: unknown): Cause {
  if (error === 'conflict') return 'conflict';
  return error === 'forbidden' || error === 'unauthorized' ? 'forbidden' : 'rejected';
}

/** What the export needs of a CouchDB database. */
export class Couch {
  readonly #connection: Connection;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Those that exist, by id. */
  async read(ids: readonly string[]): Promise<Map<string, Document>> {
    const answer = await this.#connection.request('POST', '/_all_docs?include_docs=true', { keys: ids });
    const { rows } = this.#expect(answer, foundRows);
    if (rows.length !== ids.length) throw this.#connection.failure(answer);
    return new Map(rows.flatMap(({ doc }) => (doc ? [[doc._id, doc]] : [])));
  }

  /** From `from` on, and below `below`. */
  async listIds(from: string, below: string, limit: number): Promise<string[]> {
    const range = { start_key: JSON.stringify(from), end_key: JSON.stringify(below), inclusive_end: 'false' };
    const query = new URLSearchParams({ ...range, limit: String(limit) });
    const answer = await this.#connection.request('GET', `/_all_docs?${query}`);
    return this.#expect(answer, listedRows).rows.map(({ id }) => id);
  }

  /** Resolves to those that are not safely stored, by id. */
  async write(docs: readonly Document[]): Promise<Map<string, Setback>> {
    const [first] = docs;
    if (!first) return new Map();
    const answer = await this.#connection.request('POST', '/_bulk_docs', { docs });
    const cause = CAUSE_BY_STATUS[answer.status];
    if (cause && docs.length === 1) return new Map([[first._id, { cause, reason: reasonIn(answer.body) }]]);
    if (cause) {
      const half = Math.ceil(docs.length / 2);
      return new Map([...(await this.write(docs.slice(0, half))), ...(await this.write(docs.slice(half)))]);
    }
    const results = new Map(this.#expect(answer, writeResults).map((result) => [result.id, result]));
    const setbacks = new Map<string, Setback>();
    for (const { _id: id } of docs) {
      const result = results.get(id);
      if (!result) throw this.#connection.failure(answer);
      if (result.error !== undefined) setbacks.set(id, { cause: causeOf(result.error), reason: reasonIn(result) });
      else if (answer.status === 202) setbacks.set(id, { cause: 'unconfirmed', reason: '' });
    }
    return setbacks;
  }

  /** A local document is not replicated, listed or validated. One that does not fit `schema` counts as absent. */
  async readLocal<T>(name: string, schema: z.ZodType<T>): Promise<T | undefined> {
    const answer = await this.#connection.request('GET', `/_local/${name}`);
    if (answer.status === 404) return undefined;
    return schema.safeParse(this.#expect(answer, z.custom(isDocument))).data;
  }

  async writeLocal(name: string, fields: object): Promise<void> {
    this.#expect(await this.#connection.request('PUT', `/_local/${name}`, fields), z.object({ ok: z.literal(true) }));
  }

  /** Asks first, since a user who may not create databases is refused even for one that exists. */
  async createIfMissing(): Promise<void> {
    const found = await this.#connection.request('GET', '');
    if (found.status !== 404) return void this.#expect(found, z.object({ db_name: z.string() }));
    const answer = await this.#connection.request('PUT', '');
    if (answer.status === 401 || answer.status === 403) {
      const message = `The CouchDB database ${this.#connection.url} does not exist, and this user may not create it.`;
      throw new PlatformError('COUCHDB_NO_DATABASE', message, {
        hint: 'Create it with the user as a member, or correct BILLING_COUCHDB_DATABASE.',
      });
    }
    // With 412, another replica was first.
    if (answer.status !== 412) this.#expect(answer, z.object({ ok: z.literal(true) }));
  }

  #expect<T>(answer: Answer, schema: z.ZodType<T>): T {
    const result = schema.safeParse(answer.body);
    if (answer.status >= 300 || !result.success) throw this.#connection.failure(answer);
    return result.data;
  }
}
