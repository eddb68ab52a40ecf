import type { Clock, Store } from './store.ts';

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

/** Returns at once, even if the database is down. It connects and migrates when first used, and again after a failure. */
export declare function openStore(options: StoreOptions): Store;
