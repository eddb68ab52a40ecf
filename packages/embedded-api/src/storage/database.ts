import { chmodSync, existsSync, writeFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { describeError, PlatformError } from '@isomer/service';

/** The schema's version, kept in `user_version`, is the number of these that have run. Only ever append. */
const MIGRATIONS = [
  `create table objects (
     id integer primary key,
     resource text not null,
     key text not null,
     namespace text not null,
     uid text not null unique,
     deleting integer not null,
     written_at integer not null,
     labels text not null,
     json text not null,
     unique (resource, key)
   ) strict;
   create index objects_by_namespace on objects (namespace, deleting);
   create index objects_being_deleted on objects (uid) where deleting = 1;
   create table owners (
     owner text not null,
     dependent text not null,
     blocks integer not null,
     primary key (owner, dependent)
   ) strict, without rowid;
   create index owners_by_dependent on owners (dependent);
   create table revisions (resource text primary key, revision integer not null) strict, without rowid;`,
];

const SQLITE_BUSY = 5;
const SQLITE_CORRUPT = 11;
const SQLITE_NOTADB = 26;

export function inTransaction<T>(database: DatabaseSync, work: () => T): T {
  database.exec('begin immediate');
  try {
    const result = work();
    database.exec('commit');
    return result;
  } finally {
    if (database.isTransaction) database.exec('rollback');
  }
}

function migrate(database: DatabaseSync, file: string): void {
  const version = Number(database.prepare('pragma user_version').get()?.user_version);
  if (version > MIGRATIONS.length) {
    const versions = `its schema is version ${version}, and this release knows up to ${MIGRATIONS.length}`;
    throw new PlatformError('DATABASE_TOO_NEW', `A newer Isomer wrote ${file}: ${versions}.`, {
      hint: 'Upgrade Isomer, or use another data directory.',
    });
  }
  for (const [index, statements] of MIGRATIONS.entries()) {
    if (index >= version) database.exec(`${statements}; pragma user_version = ${index + 1}`);
  }
}

function explain(cause: unknown, file: string): unknown {
  // The low byte is the primary result code.
  switch (Number(Object(cause).errcode) & 0xff) {
    case SQLITE_BUSY:
      return new PlatformError('ALREADY_RUNNING', `Another process is using ${file}.`, {
        hint: 'Stop it, or use another data directory.',
        cause,
      });
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return new PlatformError('DATABASE_DAMAGED', `Cannot read ${file}: ${describeError(cause)}.`, {
        hint: 'Restore it from a backup, or move it away to start empty.',
        cause,
      });
    default:
      return cause;
  }
}

/** Opens the database for this process alone, readable by its user alone, with every commit synced to disk. */
export function openDatabase(file: string): DatabaseSync {
  // SQLite gives its log the mode of this file. Never open an existing one here: closing it would drop our locks.
  if (existsSync(file)) chmodSync(file, 0o600);
  else writeFileSync(file, '', { mode: 0o600, flag: 'a' });
  const database = new DatabaseSync(file);
  try {
    // Watches are fed from memory, so a second writer would go unseen. The lock dies with the process.
    database.exec('pragma locking_mode = exclusive; pragma journal_mode = wal; pragma synchronous = full');
    inTransaction(database, () => migrate(database, file));
    return database;
  } catch (error) {
    database.close();
    throw explain(error, file);
  }
}
