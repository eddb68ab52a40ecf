import { driverFor } from '@isomer/protocol/state-store';
import { type Clock, PlatformError } from '@isomer/service';
import { Database, type Engine, engineFor } from '@isomer/statestore/sql';
import type { Kysely } from 'kysely';
import { MIGRATIONS } from './migrations.ts';
import type { Tables } from './tables.ts';

export type Queries = Kysely<Tables>;

/** Connects and migrates when first used. Its own failures satisfy `isUnavailable`; a `PlatformError` passes through. */
export class BillingDatabase {
  readonly engine: Engine;
  readonly #database: Database<Tables>;

  /** `dsn` is a PostgreSQL URL, a SQLite file, or `:memory:`. */
  constructor(dsn: string, clock: Clock) {
    this.engine = engineFor({ driver: driverFor(dsn), dsn });
    this.#database = new Database(this.engine, clock, { migrations: MIGRATIONS, ledger: 'billing_migrations' });
  }

  /** SQLite has one connection, so `work` must use only the `db` that it is given. */
  read<T>(work: (db: Queries) => Promise<T>): Promise<T> {
    return this.#database.operate(work).catch((error: Error) => {
      throw error.cause instanceof PlatformError ? error.cause : error;
    });
  }

  /**
   * One transaction, and the only one of all replicas that is writing. Usage comes in large batches, so taking turns
   * costs little, and nobody has to reason about what else might be changing. Keep it short.
   */
  write<T>(work: (transaction: Queries) => Promise<T>): Promise<T> {
    return this.read((db) =>
      db.transaction().execute(async (transaction) => {
        await this.engine.lock(transaction, 'billing');
        return work(transaction);
      }),
    );
  }

  close(): Promise<void> {
    return this.#database.close();
  }
}
