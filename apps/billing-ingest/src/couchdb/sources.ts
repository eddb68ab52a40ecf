import type { Invoice } from '@isomer/protocol/billing-api';
import { sql } from 'kysely';
import type { Queries } from '../store/database.ts';
import { type SummedRow, usageOf } from '../usage/totals.ts';
import type { Total } from './documents.ts';
import { invoiceId, type UsageKey, usageId } from './ids.ts';

/** In the order in which they are sent. */
export const FEEDS = ['purges', 'invoices', 'usage'] as const;
export type Feed = (typeof FEEDS)[number];

export interface Change {
  position: number;
  /** A document's id, or the namespace of a purge. */
  subject: string;
}

export interface Span {
  after: number;
  upTo: number;
  limit: number;
}

/** Each reads a stretch of an index, oldest first. */
export const READ_CHANGES: Record<Feed, (db: Queries, span: Span) => Promise<Change[]>> = {
  purges: (db, { after, upTo, limit }) =>
    db
      .selectFrom('billing_export_purges')
      .select(['changed as position', 'namespace as subject'])
      .where((where) => where.between('changed', after + 1, upTo))
      .orderBy('changed')
      .limit(limit)
      .execute(),

  async invoices(db, { after, upTo, limit }) {
    const rows = await db
      .selectFrom('billing_invoices')
      .select(['sequence', 'number'])
      .where((where) => where.between('sequence', after + 1, upTo))
      .orderBy('sequence')
      .limit(limit)
      .execute();
    return rows.map(({ sequence, number }) => ({ position: sequence, subject: invoiceId(number) }));
  },

  async usage(db, { after, upTo, limit }) {
    const rows = await db
      .selectFrom('billing_usage')
      .select(['changed', 'namespace', 'day', 'function'])
      .where((where) => where.between('changed', after + 1, upTo))
      .orderBy('changed')
      .limit(limit)
      .execute();
    return rows.map((row) => ({ position: row.changed, subject: usageId(row) }));
  },
};

const SUMMED = ['calls', 'mb_ms', 'warm_ms', 'warm_mb_ms', 'revision'] as const;

/** By document id, summed over all roundings. */
export async function readTotals(db: Queries, keys: readonly UsageKey[]): Promise<Map<string, Total>> {
  if (keys.length === 0) return new Map();
  const tuples = keys.map((key) => sql`(${key.namespace}, ${key.day}, ${key.function})`);
  const sums = SUMMED.map((column) => sql.raw(`cast(sum(${column}) as text) as ${column}`));
  // For a join, or a bare list, SQLite would read the whole table.
  const { rows } = await sql<SummedRow & { revision: string }>`
    select namespace, day, function, ${sql.join(sums)} from billing_usage
    where (namespace, day, function) in (select * from (values ${sql.join(tuples)}) as wanted)
    group by namespace, day, function`.execute(db);
  const totals = rows.map((row) => ({ ...usageOf(row), revision: Number(row.revision) }));
  return new Map(totals.map((total) => [usageId(total), total]));
}

/** By number. */
export async function readInvoices(db: Queries, numbers: readonly string[]): Promise<Map<string, Invoice>> {
  if (numbers.length === 0) return new Map();
  const rows = await db
    .selectFrom('billing_invoices')
    .select(['number', 'document'])
    .where('number', 'in', numbers)
    .execute();
  return new Map(rows.map(({ number, document }) => [number, JSON.parse(document)]));
}
