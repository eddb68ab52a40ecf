import { sql } from 'kysely';
import type { Queries } from '../store/database.ts';
import { insertRows } from '../store/insert-rows.ts';
import type { Setback } from './couch.ts';
import type { Cause } from './tables.ts';

export const RETRY_MS = 60_000;

/** What happened, and what to do. */
const EXPLANATIONS: Record<Cause, [string, string]> = {
  forbidden: ['refused by a validation function', 'Let it accept them, and the deletion of usage.'],
  too_large: ['too large', "Raise CouchDB's max_document_size, or remove fields that were added to them."],
  rejected: ['rejected', "Look into CouchDB's log, and into the database's validation functions."],
  conflict: ['changed by someone else at each attempt', 'Have whatever else writes them do so less often.'],
  unconfirmed: ['stored on too few nodes (202)', "Bring the cluster's other nodes back."],
  differs: [
    'different from the invoice of that number, and left so',
    'If the billing database was restored, the number was given twice: save the document under another id. Once it is deleted, ours is written.',
  ],
};

export const CAUSES = Object.keys(EXPLANATIONS) as Cause[];

/** Notes how each of `ids` fared. */
export async function noteOutcomes(
  transaction: Queries,
  ids: readonly string[],
  setbacks: ReadonlyMap<string, Setback>,
  now: number,
): Promise<void> {
  if (ids.length === 0) return;
  await transaction.deleteFrom('billing_export_retries').where('id', 'in', ids).execute();
  const rows = [...setbacks].map(([id, { cause, reason }]) => ({ id, cause, reason, due_at: now + RETRY_MS }));
  await insertRows(transaction, 'billing_export_retries', rows);
}

export async function findDue(db: Queries, now: number, limit: number): Promise<string[]> {
  const rows = await db
    .selectFrom('billing_export_retries')
    .select('id')
    .where('due_at', '<=', now)
    .orderBy('due_at')
    .limit(limit)
    .execute();
  return rows.map(({ id }) => id);
}

export function countWaiting(db: Queries): Promise<{ cause: Cause; count: number; example: string }[]> {
  return db
    .selectFrom('billing_export_retries')
    .select(['cause', sql<number>`count(*)`.as('count'), sql<string>`min(id)`.as('example')])
    .groupBy('cause')
    .orderBy('cause')
    .execute();
}

/** A sentence for each cause. */
export async function describeWaiting(db: Queries): Promise<string[]> {
  const sentences: string[] = [];
  for (const { cause, count, example } of await countWaiting(db)) {
    const row = await db.selectFrom('billing_export_retries').select('reason').where('id', '=', example).execute();
    const said = row[0]?.reason ? ` ("${row[0].reason}")` : '';
    const [what, fix] = EXPLANATIONS[cause];
    const which = count === 1 ? `The document ${example} is` : `${count} documents, such as ${example}, are`;
    sentences.push(`CouchDB export: ${which} ${what}${said}. ${fix}`);
  }
  return sentences;
}
