/** Many values as one parameter. The query builder and the driver would spend longer on each than the database does. */
import { PostgresAdapter, type RawBuilder, sql } from 'kysely';
import type { Queries } from './database.ts';

export const isPostgres = (db: Queries) => db.getExecutor().adapter instanceof PostgresAdapter;

/** A parameter for a PostgreSQL array of texts or numbers. Where JSON escapes nothing, only the brackets differ. */
export function postgresArray(values: readonly unknown[]): unknown {
  const json = JSON.stringify(values);
  return json.includes('\\') ? values : `{${json.slice(1, -1)}}`;
}

/** Follows a column: it is one of these. */
export function amongTexts(db: Queries, texts: readonly string[]): RawBuilder<unknown> {
  return isPostgres(db)
    ? sql`= any(${postgresArray(texts)}::text[])`
    : sql`in (select value from json_each(${JSON.stringify(texts)}))`;
}
