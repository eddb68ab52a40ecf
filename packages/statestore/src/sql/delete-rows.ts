import { type RawBuilder, sql } from 'kysely';
import { LIMITS } from '../store.ts';
import type { Database } from './database.ts';

export interface Doomed {
  table: keyof typeof PRIMARY_KEYS;
  where: RawBuilder<unknown>;
  /** An order that an index has. */
  orderBy: string;
}

const PRIMARY_KEYS = { isomer_keys: 'owner, namespace, keyspace, key', isomer_messages: 'id' };

/**
 * A page at a time, so that no statement runs long or holds many locks. A row that another transaction is changing is
 * passed by. Resolves to the number of rows.
 */
export async function deleteRows(database: Database, doomed: Doomed, most = Number.POSITIVE_INFINITY): Promise<number> {
  const table = sql.table(doomed.table);
  const key = sql.raw(PRIMARY_KEYS[doomed.table]);
  let total = 0;
  for (;;) {
    const size = Math.min(LIMITS.pageSize, most - total);
    const { rows } = await database.operate((db) =>
      sql`
        with doomed as materialized (
          select ${key} from ${table} where ${doomed.where}
          order by ${sql.raw(doomed.orderBy)} limit ${size} ${database.engine.skipLocked}
        )
        delete from ${table} where (${key}) in (select ${key} from doomed) returning 1`.execute(db),
    );
    total += rows.length;
    if (rows.length < size || total >= most) return total;
    await new Promise(setImmediate);
  }
}
