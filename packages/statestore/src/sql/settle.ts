import { sql } from 'kysely';
import { checkCount, checkSize, checkText, timeAfter } from '../arguments.ts';
import type { Lane, MessageSummary, Receipt, Settlement } from '../queues.ts';
import { LIMITS } from '../store.ts';
import type { Database, Queries } from './database.ts';
import { insertRows } from './enqueue.ts';
import { type NewRow, newRow } from './message-rows.ts';

/** What the holder of a lease does to its message. */
export interface Move extends Receipt {
  state: MessageSummary['state'];
  dueAt?: number;
  expiresAt?: number | undefined;
  isRefund?: boolean;
  isFailure?: boolean;
  reason?: string;
  result?: Uint8Array | undefined;
  followUps?: NewRow[];
}

export function checkReceipt({ id, epoch }: Receipt): Receipt {
  checkText('id', id);
  checkCount('epoch', epoch);
  return { id, epoch };
}

export function moveFor(receipt: Receipt, settlement: Settlement, now: number): Move {
  const held = checkReceipt(receipt);
  if (settlement.action === 'release') {
    const dueAt = settlement.toFront ? 0 : timeAfter(now, 'delayMs', settlement.delayMs);
    return { ...held, state: 'queued', dueAt, isRefund: true };
  }
  const { result } = settlement;
  checkSize('result', result?.length);
  if (settlement.action === 'retry') {
    return { ...held, state: 'queued', dueAt: timeAfter(now, 'delayMs', settlement.delayMs), isFailure: true, result };
  }
  const { keepMs, followUps: messages = [] } = settlement;
  checkCount('The number of follow-ups', messages.length, 0, LIMITS.pageSize);
  const ending = { ...held, result, followUps: messages.map((message) => newRow(message, now)) };
  const expiresAt = keepMs === undefined ? undefined : timeAfter(now, 'keepMs', keepMs);
  if (settlement.action === 'ack') return { ...ending, state: 'done', expiresAt: expiresAt ?? now };
  checkText('reason', settlement.reason);
  return { ...ending, state: 'dead', expiresAt, isFailure: true, reason: settlement.reason };
}

export function bytesOf({ result, followUps = [] }: Move): number {
  return followUps.reduce((sum, { body }) => sum + body.length, result?.length ?? 0);
}

/** The epoch in the `where` is the fence. */
async function update(database: Database, db: Queries, moves: Move[]): Promise<Map<string, Lane>> {
  const { integer, bytes } = database.engine.types;
  const types = ['text', integer, 'text', integer, integer, integer, integer, 'text', bytes];
  // This row matches nothing. It gives the columns their types.
  const typed = sql.raw(`(${types.map((type) => `cast(null as ${type})`).join(', ')})`);
  const values = moves.map(({ id, epoch, state, dueAt, expiresAt, isRefund, isFailure, reason, result }) => {
    return sql`(${id}, ${epoch}, ${state}, ${dueAt ?? null}, ${expiresAt ?? null}, ${isRefund ? 1 : 0}, ${isFailure ? 1 : 0}, ${reason ?? null}, ${result ?? null})`;
  });
  const { rows } = await sql<Lane & { id: string }>`
    with moves (message, held_at, new_state, new_due_at, new_expires_at, refund, failed, new_reason, new_result)
      as (values ${sql.join([typed, ...values])})
    update isomer_messages set
      state = new_state, due_at = new_due_at, expires_at = new_expires_at, reason = new_reason,
      attempts = attempts - refund, failures = failures + failed,
      settled_at = case when new_due_at is null then cast(${database.now()} as ${sql.raw(integer)}) end,
      dedup_key = case when new_due_at is not null then dedup_key end,
      result = case when new_state = 'done' or failed = 1 then new_result else result end,
      body = case when new_state = 'done' then ${new Uint8Array()} else body end
    from moves where id ${database.engine.among(sql`select message from moves`)}
      and id = message and epoch = held_at and state = 'leased'
    returning id, queue, namespace, lane`.execute(db);
  return new Map(rows.map(({ id, ...lane }) => [id, lane]));
}

/** Resolves, for each move, to its message's lane if it was accepted. No two of the moves may be for one message. */
export async function applyMoves(database: Database, moves: Move[]): Promise<(Lane | undefined)[]> {
  const { queries } = database;
  const withFollowUps = async (transaction: Queries) => {
    const moved = await update(database, transaction, moves);
    await insertRows(
      transaction,
      moves.flatMap(({ id, followUps = [] }) => (moved.has(id) ? followUps : [])),
    );
    return moved;
  };
  const moved = moves.some(({ followUps }) => followUps?.length)
    ? await queries.transaction().execute(withFollowUps)
    : await update(database, queries, moves);
  return moves.map(({ id }) => moved.get(id));
}
