import type { Queries } from '../store/database.ts';

export const PRUNED = 'pruned';

export async function readMarks(db: Queries): Promise<Map<string, number>> {
  const rows = await db.selectFrom('billing_gateway_marks').selectAll().execute();
  return new Map(rows.map(({ name, at }) => [name, at]));
}

/** A mark only ever rises. */
export async function raiseMark(transaction: Queries, name: string, at: number): Promise<void> {
  await transaction
    .insertInto('billing_gateway_marks')
    .values({ name, at })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ at }).where('billing_gateway_marks.at', '<', at))
    .execute();
}
