import { sql } from 'kysely';
import type { Queries } from '../store/database.ts';
import { type BlockRow, SLOT_MS } from '../usage/blocks.ts';

export interface BlockFilter {
  namespace?: string | undefined;
  function?: string | undefined;
  trigger?: string | undefined;
  needsFailure?: boolean;
  /** Blocks that may hold a call which began from `since` to `newest`, both included. */
  since: number;
  newest: number;
}

export interface Stretch {
  rows: BlockRow[];
  /** How many blocks it went by, whether they matched or not. */
  passed: number;
  /** The blocks still to come hold no call that began after this. Undefined if there are none. */
  reachedAt: number | undefined;
}

type Head = Pick<BlockRow, 'id' | 'last_at' | 'function' | 'trigger' | 'failures'>;

const HEADS_PER_QUERY = 500;
const BLOCKS_PER_QUERY = 50;

/** Only with conditions that one index serves. With any other, a rare match would have one query read the whole table. */
function readHeads(db: Queries, filter: BlockFilter, after: Head | undefined): Promise<Head[]> {
  const { namespace, function: name, needsFailure, since, newest } = filter;
  let query = db
    .selectFrom('billing_blocks')
    .select(['id', 'last_at', 'function', 'trigger', 'failures'])
    .where('last_at', '>=', since)
    .where('last_at', '<=', after?.last_at ?? (Math.floor(newest / SLOT_MS) + 1) * SLOT_MS - 1)
    .where('first_at', '<=', newest);
  if (after) {
    query = query.where((where) => where.or([where('last_at', '<', after.last_at), where('id', '<', after.id)]));
  }
  if (namespace !== undefined) {
    query = query.where('namespace', '=', namespace);
    // A partial index serves only a query that spells out its condition.
    if (needsFailure) query = query.where(sql<boolean>`failures > 0`);
    else if (name !== undefined) query = query.where('function', '=', name);
  }
  return query.orderBy('last_at', 'desc').orderBy('id', 'desc').limit(HEADS_PER_QUERY).execute();
}

function isWanted(filter: BlockFilter, { function: name, trigger, failures }: Head): boolean {
  return (
    (filter.function ?? name) === name &&
    (filter.trigger ?? trigger) === trigger &&
    (failures > 0 || !filter.needsFailure)
  );
}

async function readRows(db: Queries, heads: readonly Head[]): Promise<BlockRow[]> {
  if (heads.length === 0) return [];
  const ids = heads.map(({ id }) => id);
  const rows = await db.selectFrom('billing_blocks').selectAll().where('id', 'in', ids).execute();
  return rows.sort((a, b) => b.last_at - a.last_at);
}

/** In falling order of their newest call, and in short steps: SQLite holds up the event loop while it reads. */
export async function* scanBlocks(db: Queries, filter: BlockFilter): AsyncGenerator<Stretch> {
  let after: Head | undefined;
  do {
    const heads = await readHeads(db, filter, after);
    after = heads[HEADS_PER_QUERY - 1];
    let wanted: Head[] = [];
    let passed = 0;
    for (const head of heads) {
      passed++;
      if (isWanted(filter, head)) wanted.push(head);
      const isLast = head === heads.at(-1);
      if (wanted.length < BLOCKS_PER_QUERY && !isLast) continue;
      yield { rows: await readRows(db, wanted), passed, reachedAt: isLast && !after ? undefined : head.last_at };
      [wanted, passed] = [[], 0];
      await new Promise(setImmediate);
    }
  } while (after);
}
