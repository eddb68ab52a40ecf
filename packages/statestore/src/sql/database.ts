import { Kysely } from 'kysely';
import { type Clock, StoreError } from '../store.ts';
import type { Engine, Hint } from './engine.ts';
import { migrate } from './migrate.ts';
import { MIGRATIONS, type Migration } from './migrations.ts';
import type { Tables } from './tables.ts';

export type Queries = Kysely<Tables>;

/** Operations that may be under way, most of them waiting for a connection or a batch. */
const MAX_PENDING = 50_000;
/** For the operations in hand when the store is closed. */
const CLOSE_MS = 3000;

function explain(cause: unknown): StoreError {
  if (cause instanceof StoreError) return cause;
  const { message, code } = Object(cause) as { message?: string; code?: string };
  return new StoreError('STORE_UNAVAILABLE', `The database failed: ${message || code || cause}.`, { cause });
}

export interface Schema {
  migrations: readonly Migration[];
  /** The table that records which have been applied. */
  ledger?: string;
}

/** What keys, queues and logs share: a migrated connection, the time, and hints. */
export class Database<OwnTables = Tables> {
  readonly engine: Engine;
  /** Only for use within `operate`. */
  readonly queries: Kysely<OwnTables>;
  readonly #schema: Schema;
  readonly #clock: Clock;
  readonly #listeners = new Set<(hint: Hint) => void>();
  #migrated: Promise<void> | undefined;
  #isListening = false;
  #pending = 0;
  readonly #idle = Promise.withResolvers<void>();
  #closed: Promise<void> | undefined;

  constructor(engine: Engine, clock: Clock, schema: Schema = { migrations: MIGRATIONS }) {
    this.#schema = schema;
    this.engine = engine;
    this.queries = new Kysely<OwnTables>({ dialect: engine.dialect });
    this.#clock = clock;
  }

  now(): number {
    return Math.floor(this.#clock.now());
  }

  /** One of the store's operations, which `close` waits for. */
  async operate<T>(work: (db: Kysely<OwnTables>) => Promise<T>): Promise<T> {
    if (this.#closed) throw new StoreError('STORE_CLOSED', 'The store has been closed.');
    if (this.#pending >= MAX_PENDING) {
      throw new StoreError('STORE_UNAVAILABLE', `${MAX_PENDING} operations are waiting for the database. Try again.`);
    }
    this.#pending++;
    try {
      await this.#migrate();
      return await work(this.queries);
    } catch (error) {
      throw explain(error);
    } finally {
      if (--this.#pending === 0 && this.#closed) this.#idle.resolve();
    }
  }

  hint(hint: Hint): void {
    this.#tell(hint);
    this.engine.relay?.send(hint);
  }

  watch(listener: (hint: Hint) => void): () => void {
    if (!this.#isListening && !this.#closed) this.engine.relay?.listen((hint) => this.#tell(hint));
    this.#isListening = true;
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  close(): Promise<void> {
    this.#closed ??= (async () => {
      const cancelLimit = this.#clock.after(CLOSE_MS, () => this.engine.hangUp?.());
      if (this.#pending > 0) await this.#idle.promise;
      await this.engine.relay?.close();
      await this.queries.destroy();
      cancelLimit();
      // The pool does not wait for its goodbyes, and one that goes unanswered would keep the process alive.
      this.engine.hangUp?.();
    })();
    return this.#closed;
  }

  /** A listener's mistake must not look like a failure of the write that it heard of. */
  #tell(hint: Hint): void {
    for (const listener of this.#listeners) queueMicrotask(() => listener(hint));
  }

  #migrate(): Promise<void> {
    const { migrations, ledger } = this.#schema;
    this.#migrated ??= migrate(this.queries, this.engine, migrations, ledger).catch((error: unknown) => {
      this.#migrated = undefined;
      throw error;
    });
    return this.#migrated;
  }
}
