import { sql } from 'kysely';
import { invalid } from './arguments.ts';
import { Database } from './sql/database.ts';
import { deleteRows } from './sql/delete-rows.ts';
import type { Engine } from './sql/engine.ts';
import { SqlKeyValues } from './sql/key-values.ts';
import { SqlEventLog } from './sql/log.ts';
import { SqlNamespaces } from './sql/namespaces.ts';
import { postgresEngine } from './sql/postgres.ts';
import { SqlQueues } from './sql/queues.ts';
import { IN_MEMORY, sqliteEngine } from './sql/sqlite.ts';
import { type Clock, type Store, systemClock } from './store.ts';

export interface StoreOptions {
  driver: 'memory' | 'sqlite' | 'postgres';
  /** A file for SQLite, and a connection URL for PostgreSQL. */
  dsn?: string | undefined;
  clock?: Clock | undefined;
  /** How often to `sweep`. Default 10 s; 0 is never. */
  sweepMs?: number | undefined;
  /** Hears what fails in the background: a sweep, or the connection that wakes consumers. */
  onError?: ((error: unknown) => void) | undefined;
}

export function engineFor({ driver, dsn, onError = () => {} }: StoreOptions): Engine {
  if (driver === 'memory') return sqliteEngine(IN_MEMORY);
  if (driver === 'sqlite') {
    if (dsn) return sqliteEngine(dsn);
    throw invalid('The sqlite driver needs the path of a file as its DSN.');
  }
  if (driver !== 'postgres') throw invalid(`There is no driver "${driver}". Use memory, sqlite or postgres.`);
  // A DSN from a file often ends in a line break. It holds a password, so it stays out of the message.
  const url = dsn?.trim() ?? '';
  if (/^postgres(ql)?:\/\//i.test(url)) return postgresEngine(url, onError);
  throw invalid('The postgres driver needs a URL as its DSN: postgres://USER:PASSWORD@HOST:PORT/DATABASE.');
}

async function sweep(database: Database): Promise<number> {
  const expired = { where: sql`expires_at <= ${database.now()}`, orderBy: 'expires_at' };
  const keys = await deleteRows(database, { table: 'isomer_keys', ...expired });
  return keys + (await deleteRows(database, { table: 'isomer_messages', ...expired }));
}

/** Returns at once, even if the database is down. It connects and migrates when first used, and again after a failure. */
export function openStore(options: StoreOptions): Store {
  const { clock = systemClock, sweepMs = 10_000, onError } = options;
  const database = new Database(engineFor(options), clock);
  let isOpen = true;
  let cancelSweep: (() => void) | undefined;
  function sweepLater(): void {
    if (!isOpen || sweepMs === 0) return;
    cancelSweep = clock.after(sweepMs, () =>
      sweep(database)
        .catch((error: unknown) => isOpen && onError?.(error))
        .finally(sweepLater),
    );
  }
  function close(): Promise<void> {
    isOpen = false;
    cancelSweep?.();
    return database.close();
  }

  sweepLater();
  return {
    kv: new SqlKeyValues(database),
    queues: new SqlQueues(database),
    log: new SqlEventLog(database),
    namespaces: new SqlNamespaces(database),
    ready: () => database.operate(async (db) => void (await sql`select 1`.execute(db))),
    sweep: () => sweep(database),
    close,
    [Symbol.asyncDispose]: close,
  };
}
