import { type RawBuilder, sql } from 'kysely';
import type { BillingDatabase } from './database.ts';
import type { Tables } from './tables.ts';

/** A block may have 100 KB. */
const ROWS_PER_PAGE = 200;

/** A transaction for each page, so that ingest never waits long. An index must serve `where`. */
export async function deleteInPages(
  database: BillingDatabase,
  table: keyof Tables,
  where: RawBuilder<unknown>,
  signal?: AbortSignal,
): Promise<void> {
  const { rowId, among } = database.engine;
  const page = sql`select ${rowId} from ${sql.table(table)} where ${where} limit ${ROWS_PER_PAGE}`;
  const deletion = sql`delete from ${sql.table(table)} where ${rowId} ${among(page)} returning 1`;
  for (;;) {
    signal?.throwIfAborted();
    const { rows } = await database.write((transaction) => deletion.execute(transaction));
    if (rows.length < ROWS_PER_PAGE) return;
    await new Promise(setImmediate);
  }
}
