import { sql } from 'kysely';
import type { Queries } from '../store/database.ts';
import { insertRows } from '../store/insert-rows.ts';
import { numberChanges } from './changes.ts';
import type { UsageTables } from './tables.ts';

type Row = Omit<UsageTables['billing_usage'], 'changed'>;
type Place = Pick<Row, 'namespace' | 'day' | 'function' | 'rounding'>;
/** The sums are text, since they may pass 2^53. */
export type SummedRow = Omit<Place, 'rounding'> & Record<'calls' | 'mb_ms' | 'warm_ms' | 'warm_mb_ms', string>;

/** One function's usage on one day. While a long call's records are on their way, a number may be below zero. */
export interface DailyUsage {
  namespace: string;
  day: string;
  function: string;
  calls: bigint;
  /** After rounding. */
  mbMs: bigint;
  warmMs: bigint;
  warmMbMs: bigint;
}

export interface UsageFilter {
  namespace?: string | undefined;
  /** Days, both included. */
  from: string;
  to: string;
}

/** In order of namespace, day and function. */
export async function readUsage(db: Queries, { namespace, from, to }: UsageFilter): Promise<DailyUsage[]> {
  const total = (column: keyof Row) => sql<string>`cast(sum(${sql.ref(column)}) as text)`.as(column);
  const rows = await db
    .selectFrom('billing_usage')
    .select(['namespace', 'day', 'function'])
    .$castTo<SummedRow>()
    .select([total('calls'), total('mb_ms'), total('warm_ms'), total('warm_mb_ms')])
    .where('day', '>=', from)
    .where('day', '<=', to)
    .$if(namespace !== undefined, (query) => query.where('namespace', '=', namespace ?? ''))
    .groupBy(['namespace', 'day', 'function'])
    .orderBy('namespace')
    .orderBy('day')
    .orderBy('function')
    .execute();
  return rows.map(usageOf);
}

export function usageOf(row: SummedRow): DailyUsage {
  return {
    namespace: row.namespace,
    day: row.day,
    function: row.function,
    calls: BigInt(row.calls),
    mbMs: BigInt(row.mb_ms),
    warmMs: BigInt(row.warm_ms),
    warmMbMs: BigInt(row.warm_mb_ms),
  };
}

/** Gathers changes to the totals, to write each row once. */
export class TotalsChange {
  readonly #rows = new Map<string, Row>();

  add(place: Place, { calls = 0, mbMs = 0, warmMs = 0, warmMbMs = 0, blocks = 0 }): void {
    const { namespace, day, function: name, rounding } = place;
    const key = `${namespace}\0${day}\0${name}\0${rounding}`;
    const zero = { calls: 0, mb_ms: 0, warm_ms: 0, warm_mb_ms: 0, blocks: 0, revision: 1 };
    const row = this.#rows.get(key) ?? { namespace, day, function: name, rounding, ...zero };
    row.calls += calls;
    row.mb_ms += mbMs;
    row.warm_ms += warmMs;
    row.warm_mb_ms += warmMbMs;
    row.blocks += blocks;
    this.#rows.set(key, row);
  }

  async write(transaction: Queries): Promise<void> {
    if (this.#rows.size === 0) return;
    const first = await numberChanges(transaction, this.#rows.size);
    const rows = [...this.#rows.values()].map((row, index) => ({ ...row, changed: first + index }));
    const sums = ['calls', 'mb_ms', 'warm_ms', 'warm_mb_ms', 'blocks', 'revision'].map(
      (column) => `${column} = billing_usage.${column} + excluded.${column}`,
    );
    const onConflict = `on conflict (namespace, day, function, rounding) do update
      set ${sums.join(', ')}, changed = excluded.changed`;
    await insertRows(transaction, 'billing_usage', rows, onConflict);
  }
}
