import { PostgresDialect, sql } from 'kysely';
import type { Engine } from './engine.ts';
import { openPool } from './postgres-pool.ts';
import { PostgresRelay } from './postgres-relay.ts';
import { Sockets } from './postgres-sockets.ts';

export function postgresEngine(dsn: string, onError: (error: unknown) => void): Engine {
  const sockets = new Sockets();
  return {
    dialect: new PostgresDialect({ pool: () => openPool(dsn, sockets) }),
    types: {
      integer: 'bigint',
      bytes: 'bytea',
      name: 'text collate "C"',
      // By default a backlog of a million would let 200,000 dead rows gather in front of it.
      tableOptions: 'with (autovacuum_vacuum_scale_factor = 0.02)',
    },
    skipLocked: sql`for update skip locked`,
    rowId: sql`ctid`,
    among: (select) => sql`= any(array(${select}))`,
    async lock(transaction, name) {
      await sql`select pg_advisory_xact_lock(hashtextextended(${`isomer:${name}`}, 0))`.execute(transaction);
    },
    relay: new PostgresRelay(dsn, sockets, onError),
    hangUp: () => sockets.destroy(),
  };
}
