import type { Enqueued } from '../queues.ts';
import { LIMITS, StoreError } from '../store.ts';
import type { Queries } from './database.ts';
import { type NewRow, selected } from './message-rows.ts';

/** Each round needs another message to take the key and be settled, all between two of our statements. */
const MAX_ROUNDS = 20;

const dedupName = ({ queue, namespace, lane, dedup_key }: NewRow) =>
  typeof dedup_key === 'string' ? [queue, namespace, lane, dedup_key].join('\0') : '';

/** Resolves to the ids of those that were no duplicates. The unique index decides, so racing writers agree. */
export async function insertRows(db: Queries, rows: readonly NewRow[]): Promise<Set<string>> {
  // An insert waits for a rival with the same key. In one order, no two can wait for each other.
  const named = rows.map((row) => ({ row, name: dedupName(row) }));
  const sorted = named.sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name)).map(({ row }) => row);
  const stored = new Set<string>();
  while (sorted.length > 0) {
    const inserted = await db
      .insertInto('isomer_messages')
      .values(sorted.splice(0, LIMITS.pageSize))
      .onConflict((conflict) => conflict.doNothing())
      .returning('id')
      .execute();
    for (const { id } of inserted) stored.add(id);
  }
  return stored;
}

/** For a row that `insertRows` passed over. The holder of its key may have been settled since. */
export async function resolveDuplicate(db: Queries, row: NewRow): Promise<Enqueued> {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const holder = await db
      .selectFrom('isomer_messages')
      .select('id')
      .where(selected(row))
      .where('dedup_key', '=', row.dedup_key ?? null)
      .executeTakeFirst();
    if (holder) return { id: holder.id, duplicate: true };
    if ((await insertRows(db, [row])).size > 0) return { id: row.id, duplicate: false };
  }
  throw new StoreError('STORE_UNAVAILABLE', `The dedup key changed hands ${MAX_ROUNDS} times meanwhile. Try again.`);
}
