import type { Queries } from '../store/database.ts';

/**
 * `prices` rises whenever a namespace's prices may have changed. `horizon` is when the first period began, in UTC, whose
 * daily totals are known to be whole.
 */
type Mark = 'prices' | 'horizon';

export async function readMark(db: Queries, name: Mark): Promise<number> {
  const row = await db.selectFrom('billing_marks').select('value').where('name', '=', name).executeTakeFirst();
  return row?.value ?? 0;
}

export async function writeMark(transaction: Queries, name: Mark, value: number): Promise<void> {
  await transaction
    .insertInto('billing_marks')
    .values({ name, value })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ value }))
    .execute();
}

export async function notePriceChange(transaction: Queries): Promise<void> {
  await writeMark(transaction, 'prices', (await readMark(transaction, 'prices')) + 1);
}
