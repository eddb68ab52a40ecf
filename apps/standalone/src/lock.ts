import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

// SQLite is Node's one way to a lock that the kernel releases however its holder ends.

const SQLITE_BUSY = 5;
/** Outlasts another process's look at the lock. */
const LOCK_WAIT_MS = 500;

const lockPath = (dataDirectory: string) => join(dataDirectory, 'lock');
const isBusy = (error: unknown) => Reflect.get(Object(error), 'errcode') === SQLITE_BUSY;

/** Takes the data directory for this process. Undefined if another has it. */
export function tryLock(dataDirectory: string): Disposable | undefined {
  const database = new DatabaseSync(lockPath(dataDirectory), { timeout: LOCK_WAIT_MS });
  try {
    database.exec('pragma journal_mode = memory; begin exclusive');
    return { [Symbol.dispose]: () => database.close() };
  } catch (error) {
    database.close();
    if (isBusy(error)) return undefined;
    throw error;
  }
}

export function isLocked(dataDirectory: string): boolean {
  if (!existsSync(lockPath(dataDirectory))) return false;
  using database = new DatabaseSync(lockPath(dataDirectory), { readOnly: true });
  try {
    database.exec('select count(*) from sqlite_schema');
    return false;
  } catch (error) {
    if (isBusy(error)) return true;
    throw error;
  }
}
