import { sql } from 'kysely';
import { periodOf, shiftPeriod } from '../calendar.ts';
import type { Queries } from '../store/database.ts';

/** Where a namespace stands. It closes its periods one after another, idle ones too. */
export interface Ledger {
  namespace: string;
  /** The next to close: at first, that of its first usage or credit. */
  next: string;
  /** The first open period that has usage. */
  firstUsed: string | undefined;
}

type Row = { namespace: string; closed: string | null; day: string | null; credited: string | null };

/** Hops along the index from one namespace to the next, where `distinct` would read every row. */
const ALL_NAMESPACES = sql`
  used (namespace) as (
    select min(namespace) from billing_usage
    union all
    select (select min(namespace) from billing_usage where namespace > used.namespace)
    from used where used.namespace is not null
  ),
  names (namespace) as (
    select namespace from used where namespace is not null
    union select namespace from billing_ledgers
    union select namespace from billing_credits where invoice is null
  )`;

/** Of one namespace, or of all that have had usage or a credit, in order of name. */
export async function readLedgers(db: Queries, only?: string): Promise<Ledger[]> {
  const names = only === undefined ? ALL_NAMESPACES : sql`names (namespace) as (select cast(${only} as text))`;
  const { rows } = await sql<Row>`
    with recursive ${names}
    select names.namespace, ledger.closed_through as closed,
      (select min(day) from billing_usage
       where namespace = names.namespace and day > coalesce(ledger.closed_through || '-99', '')) as day,
      (select min(period) from billing_credits where namespace = names.namespace and invoice is null) as credited
    from names left join billing_ledgers as ledger on ledger.namespace = names.namespace
    order by 1`.execute(db);
  return rows.flatMap(({ namespace, closed, day, credited }) => {
    const firstUsed = day ? periodOf(day) : undefined;
    const next = closed ? shiftPeriod(closed, 1) : [firstUsed, credited].filter(Boolean).sort()[0];
    return next ? [{ namespace, next, firstUsed }] : [];
  });
}

export const readLedger = async (db: Queries, namespace: string) => (await readLedgers(db, namespace)).at(0);

/** Of the earliest period in which some namespace has usage that it has not closed. */
export async function firstOpenDay(db: Queries): Promise<string | undefined> {
  const [period] = (await readLedgers(db)).flatMap(({ firstUsed }) => firstUsed ?? []).sort();
  return period && `${period}-01`;
}
