import type { BillingStatus } from '@isomer/protocol/billing-api';
import type { UsageBatch } from '@isomer/protocol/usage-batch';
import type { Queries } from '../store/database.ts';

/** Of those that the status lists, newest first. */
const MAX_GAPS = 1000;

/** Records that a batch is stored. False if it was already. A spool without gaps takes one row for all its life. */
export async function claimBatch(
  transaction: Queries,
  { spool, sequence }: Pick<UsageBatch, 'spool' | 'sequence'>,
  now: number,
): Promise<boolean> {
  const near = await transaction
    .selectFrom('billing_batches')
    .select(['first', 'last'])
    .where('spool', '=', spool)
    .where('first', '<=', sequence + 1)
    .orderBy('first', 'desc')
    .limit(2)
    .execute();
  if (near.some(({ first, last }) => first <= sequence && sequence <= last)) return false;
  const first = near.find((run) => run.last === sequence - 1)?.first ?? sequence;
  const after = near.find((run) => run.first === sequence + 1);
  if (after) {
    await transaction
      .deleteFrom('billing_batches')
      .where('spool', '=', spool)
      .where('first', '=', after.first)
      .execute();
  }
  const run = { last: after?.last ?? sequence, seen_at: now };
  await transaction
    .insertInto('billing_batches')
    .values({ spool, first, ...run })
    .onConflict((conflict) => conflict.columns(['spool', 'first']).doUpdateSet(run))
    .execute();
  return true;
}

/** Every run but one that begins at 1 has a gap before it. Runs that have not grown `since` then are left out. */
export async function findGaps(db: Queries, since = 0): Promise<BillingStatus['gaps']> {
  const rows = await db
    .selectFrom('billing_batches as run')
    .select(({ selectFrom, fn }) => [
      'spool',
      'first',
      'seen_at',
      selectFrom('billing_batches as earlier')
        .select(fn.max<number>('earlier.last' as 'last').as('last'))
        .whereRef('earlier.spool', '=', 'run.spool')
        .whereRef('earlier.first', '<', 'run.first')
        .as('before'),
    ])
    .where('first', '>', 1)
    .where('seen_at', '>=', since)
    .orderBy('seen_at', 'desc')
    .limit(MAX_GAPS)
    .execute();
  return rows.map(({ spool, first, before, seen_at }) => ({
    spool,
    from: (before ?? 0) + 1,
    to: first - 1,
    lastSeenAt: new Date(seen_at).toISOString(),
  }));
}
