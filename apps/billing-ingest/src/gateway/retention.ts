import type { BillingDatabase, Queries } from '../store/database.ts';
import { keyPrefix, timeOfKey } from './keys.ts';
import { PRUNED, raiseMark } from './marks.ts';

const ROWS_PER_TRANSACTION = 5000;

/** Resolves to the last key that it deleted, if any. */
async function deleteEntries(transaction: Queries, before: number, namespace?: string): Promise<string | undefined> {
  let doomed = transaction.selectFrom('billing_gateway_entries').where('key', '<', keyPrefix(before));
  if (namespace !== undefined) doomed = doomed.where('namespace', '=', namespace);
  const last = (await doomed.select('key').orderBy('key').limit(ROWS_PER_TRANSACTION).execute()).at(-1)?.key;
  if (last === undefined) return undefined;
  let deletion = transaction.deleteFrom('billing_gateway_entries').where('key', '<=', last);
  if (namespace !== undefined) deletion = deletion.where('namespace', '=', namespace);
  await deletion.execute();
  return last;
}

/** The transaction must stay short, so `prune` takes what is left of a large tenant. */
export async function purge(transaction: Queries, namespace: string, now: number): Promise<void> {
  await transaction.deleteFrom('billing_quarantine').where('namespace', '=', namespace).execute();
  await deleteEntries(transaction, now + 1, namespace);
}

/** Deletes what is older than `before`, or belongs to a purged tenant. */
export async function prune(database: BillingDatabase, before: number, signal: AbortSignal): Promise<void> {
  async function repeat(step: (transaction: Queries) => Promise<unknown>): Promise<void> {
    while (!signal.aborted && (await database.write(step))) await new Promise(setImmediate);
  }
  await repeat(async (transaction) => {
    const last = await deleteEntries(transaction, before);
    if (last) await raiseMark(transaction, PRUNED, timeOfKey(last));
    return last;
  });
  await repeat(async (transaction) => {
    const old = transaction.selectFrom('billing_quarantine').select('id').where('received_at', '<', Math.floor(before));
    const deletion = transaction.deleteFrom('billing_quarantine').where('id', 'in', old.limit(ROWS_PER_TRANSACTION));
    return (await deletion.executeTakeFirst()).numDeletedRows;
  });
  const purges = await database.read((db) =>
    db.selectFrom('billing_purges').selectAll().where('at', '>=', Math.floor(before)).execute(),
  );
  for (const { namespace, at } of purges) await repeat((transaction) => deleteEntries(transaction, at, namespace));
}
