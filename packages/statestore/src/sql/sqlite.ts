import { existsSync, writeFileSync } from 'node:fs';
import type { DatabaseSync, SQLInputValue } from 'node:sqlite';
import {
  CompiledQuery,
  type DatabaseConnection,
  type SqliteDatabase,
  SqliteDialect,
  SqliteDriver,
  type SqliteStatement,
  sql,
} from 'kysely';
import { StoreError } from '../store.ts';
import type { Engine } from './engine.ts';

export const IN_MEMORY = ':memory:';
/** How long to wait for another process's write. The event loop stands still meanwhile. */
const BUSY_MS = 5000;
const SQLITE_BUSY = 5;
/** The prepared statements that a connection keeps: how many, how long, and with how much bound to each. */
const KEPT = { statements: 64, characters: 4096, boundBytes: 128 * 1024 };

/** Processes that switch a new file to WAL together get "busy" at once, whatever the timeout. */
async function useWal(database: DatabaseSync): Promise<void> {
  for (let waitedMs = 0; ; waitedMs += 20) {
    try {
      return database.exec('pragma journal_mode = wal; pragma synchronous = full');
    } catch (error) {
      if ((Number(Object(error).errcode) & 0xff) !== SQLITE_BUSY || waitedMs >= BUSY_MS) throw error;
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  }
}

async function openFile(file: string): Promise<DatabaseSync> {
  const { DatabaseSync } = process.getBuiltinModule('node:sqlite');
  let database: DatabaseSync | undefined;
  try {
    // SQLite gives its log the mode of this file.
    if (file !== IN_MEMORY && !existsSync(file)) writeFileSync(file, '', { mode: 0o600, flag: 'a' });
    database = new DatabaseSync(file, { timeout: BUSY_MS });
    await useWal(database);
    return database;
  } catch (cause) {
    database?.close();
    const advice = 'Name a file that you can write to; if it is damaged, restore it or move it away.';
    throw new StoreError('STORE_UNAVAILABLE', `Cannot open ${file}: ${Object(cause).message}. ${advice}`, { cause });
  }
}

/** `node:sqlite` binds an empty array whose memory was never allocated as null. */
const NO_BYTES = new Uint8Array(new ArrayBuffer(1), 0, 0);
const bindable = (parameters: readonly unknown[]) =>
  parameters.map((value) => (ArrayBuffer.isView(value) && value.byteLength === 0 ? NO_BYTES : value) as SQLInputValue);

const sizeOf = (value: unknown) =>
  typeof value === 'string' ? value.length : ArrayBuffer.isView(value) ? value.byteLength : 0;

function adapt(database: DatabaseSync): SqliteDatabase {
  /** By their text, the one that was used longest ago first. */
  const kept = new Map<string, SqliteStatement>();

  function prepare(text: string): SqliteStatement {
    const statement = database.prepare(text);
    const bind = (parameters: readonly unknown[]) => {
      // A statement holds a copy of its last values.
      if (parameters.reduce<number>((sum, value) => sum + sizeOf(value), 0) > KEPT.boundBytes) kept.delete(text);
      return bindable(parameters);
    };
    return {
      reader: statement.columns().length > 0,
      // Its rows have no prototype.
      all: (parameters) => statement.all(...bind(parameters)).map((row) => ({ ...row })),
      run: (parameters) => statement.run(...bind(parameters)),
      iterate: (parameters) => database.prepare(text).iterate(...bindable(parameters)),
    };
  }

  return {
    close: () => database.close(),
    prepare(text) {
      if (text.length > KEPT.characters) return prepare(text);
      const statement = kept.get(text) ?? prepare(text);
      kept.delete(text);
      kept.set(text, statement);
      if (kept.size > KEPT.statements) kept.delete(kept.keys().next().value ?? '');
      return statement;
    },
  };
}

/** Takes the write lock at the start. A transaction that has read first could not wait for it, only fail. */
class ImmediateDriver extends SqliteDriver {
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw('begin immediate'));
  }

  /** After a full disk SQLite has rolled back by itself, and a second refusal would hide the cause. */
  override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    await super.rollbackTransaction(connection).catch(() => {});
  }
}

export function sqliteEngine(file: string): Engine {
  const config = { database: async () => adapt(await openFile(file)) };
  return {
    dialect: Object.assign(new SqliteDialect(config), { createDriver: () => new ImmediateDriver(config) }),
    types: { integer: 'integer', bytes: 'blob', name: 'text', tableOptions: 'strict' },
    // There is only ever one writer.
    skipLocked: sql``,
    rowId: sql`rowid`,
    among: (select) => sql`in (${select})`,
    lock: async () => {},
  };
}
