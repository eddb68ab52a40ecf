import { sql } from 'kysely';
import { type DayQuantities, type Meter, quantitiesFrom } from '../prices/quantities.ts';
import type { Queries } from '../store/database.ts';

const positiveSum = (column: string) =>
  sql`cast(sum(case when ${sql.ref(column)} > 0 then ${sql.ref(column)} else 0 end) as text)`;

/** Each namespace's usage by day. A function's total that is below zero counts as zero, as it does in `totalOf`. */
export async function readDailySums(
  db: Queries,
  namespaces: readonly string[],
  { from, to }: { from: string; to: string },
): Promise<Map<string, DayQuantities[]>> {
  const { rows } = await sql<Record<Meter | 'namespace' | 'day', string>>`
    select namespace, day, ${positiveSum('calls')} as calls, ${positiveSum('mb_ms')} as "mbMs",
      ${positiveSum('warm_mb_ms')} as "warmMbMs"
    from (
      select namespace, day, sum(calls) as calls, sum(mb_ms) as mb_ms, sum(warm_mb_ms) as warm_mb_ms
      from billing_usage where namespace in (${sql.join(namespaces)}) and day >= ${from} and day <= ${to}
      group by namespace, day, function
    ) as by_function
    group by namespace, day`.execute(db);
  const sums = new Map(namespaces.map((namespace) => [namespace, [] as DayQuantities[]]));
  for (const row of rows) sums.get(row.namespace)?.push({ day: row.day, ...quantitiesFrom(row) });
  return sums;
}

export const readDays = async (db: Queries, namespace: string, days: { from: string; to: string }) =>
  (await readDailySums(db, [namespace], days)).get(namespace) ?? [];

/** For each period with usage, a number that rises whenever that usage changes. */
export async function readRevisions(db: Queries, namespace: string, { from, to }: { from: string; to: string }) {
  const { rows } = await sql<{ period: string; revision: string }>`
    select substr(day, 1, 7) as period, cast(sum(revision) as text) as revision
    from billing_usage where namespace = ${namespace} and day >= ${from} and day <= ${to}
    group by 1 order by 1`.execute(db);
  return new Map(rows.map(({ period, revision }) => [period, Number(revision)]));
}
