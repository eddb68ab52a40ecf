import { type RawBuilder, sql } from 'kysely';
import { LIMITS } from '../store.ts';
import type { Database } from './database.ts';

export interface Doomed {
  table: 'isomer_keys' | 'isomer_messages';
  where: RawBuilder<unknown>;
  /** An order that an index has. */
  orderBy: string;
}

/**
 * A page at a time, so that no statement runs long or holds many locks. A row that another transaction is changing is
 * passed by. Resolves to the number of rows.
 */
export async function deleteRows(database: Database, doomed: Doomed, most = Number.POSITIVE_INFINITY): Promise<number> {
  const table = sql.table(doomed.table);
  const { rowId, among, skipLocked } = database.engine;
  let total = 0;
  for (;;) {
    const size = Math.min(LIMITS.pageSize, most - total);
    const { rows } = await database.operate((db) =>
      sql`
        with doomed as materialized (
          select ${rowId} as place from ${table} where ${doomed.where}
          order by ${sql.raw(doomed.orderBy)} limit ${size} ${skipLocked}
        )
        delete from ${table} where ${rowId} ${among(sql`select place from doomed`)} returning 1`.execute(db),
    );
    total += rows.length;
    if (rows.length < size || total >= most) return total;
    await new Promise(setImmediate);
  }
}
