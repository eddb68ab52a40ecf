import { CompiledQuery, PostgresAdapter } from 'kysely';
import type { Queries } from './database.ts';
import type { Tables } from './tables.ts';

/** Both databases take 32,766 parameters, and no table has 60 columns. */
const ROWS_PER_STATEMENT = 500;

/**
 * Inserts many rows, all with the same keys in the same order. The query builder would spend longer on each value than
 * the database does. `ending` is SQL; if it has a `returning`, those rows are the result.
 */
export async function insertRows<Table extends keyof Tables, Returned = never>(
  db: Queries,
  table: Table,
  rows: readonly Tables[Table][],
  ending = '',
): Promise<Returned[]> {
  const columns = Object.keys(rows[0] ?? {});
  const isPostgres = db.getExecutor().adapter instanceof PostgresAdapter;
  const returned: Returned[] = [];
  for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT) {
    const page = rows.slice(start, start + ROWS_PER_STATEMENT);
    let count = 0;
    const tuples = page.map(() => `(${columns.map(() => (isPostgres ? `$${++count}` : '?')).join()})`);
    const text = `insert into ${table} (${columns.join()}) values ${tuples.join()} ${ending}`;
    const result = await db.executeQuery<Returned>(CompiledQuery.raw(text, page.flatMap(Object.values)));
    returned.push(...result.rows);
  }
  return returned;
}
