import { DAY_MS } from '../calendar.ts';
import type { BillingDatabase, Queries } from '../store/database.ts';
import { blockIn } from './blocks.ts';
import { type Rounding, type RoundingOf, roundingFrom, roundingKey, sumOf } from './rounding.ts';
import { TotalsChange, type UsageFilter } from './totals.ts';

const BLOCKS_PER_TRANSACTION = 200;

type Stale = { namespace: string; day: string; function: string; rounding: string };

/** The totals whose calls were counted by another rounding than their plan now has. */
export async function findStale(db: Queries, filter: UsageFilter, roundingOf: RoundingOf): Promise<Stale[]> {
  const rows = await db
    .selectFrom('billing_usage')
    .select(['namespace', 'day', 'function', 'rounding'])
    .where('day', '>=', filter.from)
    .where('day', '<=', filter.to)
    .$if(filter.namespace !== undefined, (query) => query.where('namespace', '=', filter.namespace ?? ''))
    .where('rounding', '!=', '')
    .where('blocks', '>', 0)
    .execute();
  return rows.filter(({ namespace, day, rounding }) => rounding !== roundingKey(roundingOf(namespace, day)));
}

/** Resolves to where the next page begins, if there is one. */
async function reroundPage(transaction: Queries, stale: Stale, wanted: Rounding, from: number) {
  const blocks = await transaction
    .selectFrom('billing_blocks')
    .select(['id', 'last_at', 'records'])
    .where('namespace', '=', stale.namespace)
    .where('function', '=', stale.function)
    .where('last_at', '>=', from)
    .where('last_at', '<', Date.parse(stale.day) + 2 * DAY_MS)
    .where('day', '=', stale.day)
    .where('rounding', '=', stale.rounding)
    .orderBy('last_at')
    .orderBy('id')
    .limit(BLOCKS_PER_TRANSACTION)
    .execute();
  if (blocks.length === 0) return undefined;
  const rounding = roundingKey(wanted);
  const totals = new TotalsChange();
  for (const { records } of blocks) {
    const block = blockIn({ records, details: null });
    const before = sumOf(block, roundingFrom(stale.rounding));
    totals.add(stale, { calls: -before.calls, mbMs: -before.mbMs, blocks: -1 });
    totals.add({ ...stale, rounding }, { ...sumOf(block, wanted), blocks: 1 });
  }
  const ids = blocks.map(({ id }) => id);
  await transaction.updateTable('billing_blocks').set({ rounding }).where('id', 'in', ids).execute();
  await totals.write(transaction);
  return blocks.at(-1)?.last_at;
}

/**
 * Counts calls again where a plan has changed since they were stored, so that a bill never depends on when its records
 * came. It may be stopped anywhere, and run by several at once.
 */
export async function reround(
  database: BillingDatabase,
  filter: UsageFilter,
  roundingOf: RoundingOf,
  signal?: AbortSignal,
): Promise<void> {
  for (const stale of await database.read((db) => findStale(db, filter, roundingOf))) {
    const wanted = roundingOf(stale.namespace, stale.day);
    // A day in any time zone lies within a day of the same day in UTC.
    let from: number | undefined = Date.parse(stale.day) - DAY_MS;
    while (from !== undefined && roundingKey(wanted) !== stale.rounding) {
      signal?.throwIfAborted();
      const start: number = from;
      from = await database.write((transaction) => reroundPage(transaction, stale, wanted, start));
      await new Promise(setImmediate);
    }
  }
}
