import type { Dialect, Kysely, RawBuilder } from 'kysely';
import type { Lane } from '../queues.ts';

/** Something that a consumer may be waiting for. */
export type Hint = { lane: Lane } | { stream: string };

export interface TypeNames {
  integer: string;
  bytes: string;
  /** Text that sorts by its bytes. */
  name: string;
  /** Follows the columns of every table. */
  tableOptions: string;
}

/** All that differs between databases. */
export interface Engine {
  dialect: Dialect;
  types: TypeNames;
  /** Ends a `select` whose rows are about to be changed, so that rivals pass them by. */
  skipLocked: RawBuilder<unknown>;
  /** The column that says where a row is stored. */
  rowId: RawBuilder<unknown>;
  /**
   * `in (select …)`, such that each value is looked up. A planner that last saw the table nearly empty would make a join
   * of it, and walk the whole table.
   */
  among(select: RawBuilder<unknown>): RawBuilder<unknown>;
  /** Waits for every other transaction that has asked for this name. */
  lock<Schema>(transaction: Kysely<Schema>, name: string): Promise<void>;
  /** Carries hints between processes. */
  relay?: Relay;
  /** Drops every connection for good, without a word to the server, so that whatever waits for one fails. */
  hangUp?(): void;
}

export interface Relay {
  send(hint: Hint): void;
  /** Called at most once. */
  listen(listener: (hint: Hint) => void): void;
  close(): Promise<void>;
}
