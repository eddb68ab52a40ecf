import type { QuarantinedEntry, QuarantineList, QuarantineReason } from '@isomer/protocol/gateway-logs';
import { sql } from 'kysely';
import type { Queries } from '../store/database.ts';
import { insertRows } from '../store/insert-rows.ts';
import { pagesOf } from '../store/pages.ts';
import { purgeTimes } from '../usage/purge-times.ts';
import type { Reject } from './batch.ts';
import { storedKeys } from './calls.ts';
import type { Catalog } from './catalog.ts';
import { keep } from './kept.ts';
import { isKey, twinsOf } from './keys.ts';
import { raiseMark } from './marks.ts';
import type { GatewayTables } from './tables.ts';

export type QuarantineRow = GatewayTables['billing_quarantine'];

const IDS_PER_QUERY = 2000;

export const fullMark = (reason: QuarantineReason) => `full:${reason}`;

const waiting = (db: Queries) => db.selectFrom('billing_quarantine').where('entry', 'is not', null);

export async function countByReason(db: Queries): Promise<QuarantineList['counts']> {
  const rows = await waiting(db)
    .select(({ fn }) => ['reason', fn.countAll().as('count')])
    .groupBy('reason')
    .execute();
  return Object.fromEntries(rows.map(({ reason, count }) => [reason, Number(count)]));
}

export async function countQuarantined(db: Queries): Promise<number> {
  return Object.values(await countByReason(db)).reduce((sum, count) => sum + count, 0);
}

/** For each id that has a row, whether it is still waiting. */
async function standingOf(db: Queries, ids: readonly string[]): Promise<Map<string, boolean>> {
  const standing = new Map<string, boolean>();
  for (const page of pagesOf(ids, IDS_PER_QUERY)) {
    const rows = await db.selectFrom('billing_quarantine').select(['id', 'entry']).where('id', 'in', page).execute();
    for (const { id, entry } of rows) standing.set(id, entry !== null);
  }
  return standing;
}

/** When it is full, the entries that are there stay: the first of a kind say the most about the cause. */
export async function quarantine(
  transaction: Queries,
  rejects: readonly Reject[],
  { catalog, size, now }: { catalog: Catalog; size: number; now: number },
): Promise<{ quarantined: number; repeated: number; dropped: number; purged: number }> {
  const result = { quarantined: 0, repeated: 0, dropped: 0, purged: 0 };
  if (rejects.length === 0) return result;
  const namesOf = (id: string) => (isKey(id) ? [id, ...twinsOf(id)] : [id]);
  const ids = rejects.flatMap(({ id }) => namesOf(id));
  const accepted = await storedKeys(transaction, ids.filter(isKey));
  const standing = await standingOf(transaction, ids);
  const counts = await countByReason(transaction);
  const all = rejects.map((reject) => ({ ...reject, ...keep(reject.entry, catalog) }));
  const purged = await purgeTimes(
    transaction,
    all.map(({ namespace }) => namespace),
  );
  const rows: QuarantineRow[] = [];
  const full = new Set<QuarantineReason>();
  for (const { id, entry, verdict, namespace, kept } of all) {
    const { reason, message } = verdict;
    const names = namesOf(id);
    if (names.some((name) => accepted.has(name) || standing.get(name) === false)) result.repeated++;
    else if (names.some((name) => standing.has(name))) result.quarantined++;
    else if ((entry.startMs || now) < (purged.get(namespace) ?? 0)) result.purged++;
    else if ((counts[reason] ?? 0) >= size) {
      result.dropped++;
      full.add(reason);
    } else {
      result.quarantined++;
      counts[reason] = (counts[reason] ?? 0) + 1;
      standing.set(id, true);
      rows.push({ id, received_at: now, reason, message, namespace, entry: JSON.stringify(kept) });
    }
  }
  await insertRows(transaction, 'billing_quarantine', rows);
  for (const reason of full) await raiseMark(transaction, fullMark(reason), now);
  return result;
}

export interface Selection {
  ids?: readonly string[] | undefined;
  reason?: QuarantineReason | undefined;
}

/** Takes entries out. Resolves to how many were waiting. */
export async function settle(transaction: Queries, { ids, reason }: Selection): Promise<number> {
  if (ids?.length === 0) return 0;
  let query = transaction
    .updateTable('billing_quarantine')
    .set({ entry: null, message: '' })
    .where('entry', 'is not', null);
  if (ids) query = query.where('id', 'in', ids);
  if (reason) query = query.where('reason', '=', reason);
  return Number((await query.executeTakeFirst()).numUpdatedRows);
}

/** An entry that was quarantined may be sound when its batch comes again. Keys are ordered, so one look tells. */
export async function release(transaction: Queries, keys: readonly string[]): Promise<void> {
  let [first, last] = [keys[0], keys[0]];
  if (!first || !last) return;
  for (const key of keys) {
    if (key < first) first = key;
    else if (key > last) last = key;
  }
  const rows = await waiting(transaction).select('id').where('id', '>=', first).where('id', '<=', last).execute();
  if (rows.length === 0) return;
  const accepted = new Set(keys);
  const ids = rows.map(({ id }) => id).filter((id) => accepted.has(id));
  for (const page of pagesOf(ids, IDS_PER_QUERY)) await settle(transaction, { ids: page });
}

export type Position = Pick<QuarantineRow, 'received_at' | 'id'>;

/** Newest first. */
export function readWaiting(
  db: Queries,
  { ids, reason, limit, after }: Selection & { limit: number; after?: Position | undefined },
): Promise<QuarantineRow[]> {
  let query = waiting(db).selectAll().orderBy('received_at', 'desc').orderBy('id', 'desc').limit(limit);
  if (ids) query = query.where('id', 'in', ids);
  if (reason) query = query.where('reason', '=', reason);
  if (after) query = query.where(sql<boolean>`(received_at, id) < (${after.received_at}, ${after.id})`);
  return query.execute();
}

export function viewOf({ id, received_at, reason, message, entry }: QuarantineRow): QuarantinedEntry {
  return { id, receivedAt: new Date(received_at).toISOString(), reason, message, entry: JSON.parse(entry ?? '{}') };
}
