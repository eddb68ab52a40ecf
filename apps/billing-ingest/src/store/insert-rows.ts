import { CompiledQuery } from 'kysely';
import { isPostgres, postgresArray } from './arrays.ts';
import type { Queries } from './database.ts';
import { pagesOf } from './pages.ts';
import type { Tables } from './tables.ts';

/** SQLite keeps short statements prepared, and for PostgreSQL each is a round trip. */
const ROWS_PER_STATEMENT = { sqlite: 100, postgres: 5000 };

type Row = Record<string, unknown>;

function sqliteInsert(table: string, columns: string[], rows: readonly Row[], ending: string): CompiledQuery {
  const tuple = `(${columns.map(() => '?').join()})`;
  const values: unknown[] = [];
  for (const row of rows) for (const column in row) values.push(row[column]);
  // With `or fail` it journals no pages to undo this statement alone. The transaction undoes it.
  const text = `insert or fail into ${table} (${columns.join()}) values ${`${tuple},`.repeat(rows.length - 1)}${tuple}`;
  return CompiledQuery.raw(`${text} ${ending}`, values);
}

function postgresInsert(table: string, columns: string[], rows: readonly Row[], ending: string): CompiledQuery {
  const arrays = columns.map((column) => {
    const values = rows.map((row) => row[column]);
    if (ArrayBuffer.isView(values[0])) return { type: 'bytea', parameter: values };
    return { type: typeof values[0] === 'number' ? 'bigint' : 'text', parameter: postgresArray(values) };
  });
  const source = arrays.map(({ type }, index) => `unnest($${index + 1}::${type}[])`).join();
  return CompiledQuery.raw(
    `insert into ${table} (${columns.join()}) select ${source} ${ending}`,
    arrays.map(({ parameter }) => parameter),
  );
}

/**
 * Inserts many rows, all with the same keys in the same order, and with nulls only in place of text. The query builder
 * would spend longer on each value than the database does. `ending` is SQL.
 */
export async function insertRows<Table extends keyof Tables>(
  transaction: Queries,
  table: Table,
  rows: readonly Tables[Table][],
  ending = '',
): Promise<void> {
  const columns = Object.keys(rows[0] ?? {});
  const [insert, size] = isPostgres(transaction)
    ? [postgresInsert, ROWS_PER_STATEMENT.postgres]
    : [sqliteInsert, ROWS_PER_STATEMENT.sqlite];
  for (const page of pagesOf(rows, size)) await transaction.executeQuery(insert(table, columns, page, ending));
}
