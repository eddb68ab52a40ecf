import { sql } from 'kysely';
import type { Queries } from '../store/database.ts';

/**
 * Gives out `count` numbers in a row, and resolves to the first. Writers take turns, so the numbers rise in the order of
 * commits: whoever has read up to one will never find a new change below it.
 */
export async function numberChanges(transaction: Queries, count: number): Promise<number> {
  const { last } = await transaction
    .insertInto('billing_changes')
    .values({ id: 1, last: count })
    .onConflict((conflict) => conflict.column('id').doUpdateSet({ last: sql`billing_changes.last + excluded.last` }))
    .returning('last')
    .executeTakeFirstOrThrow();
  return last - count + 1;
}
