import { randomUUID } from 'node:crypto';
import { type Insertable, type Selectable, sql } from 'kysely';
import { checkMessage, timeAfter } from '../arguments.ts';
import type { Message, MessageSummary, NewMessage, Selection } from '../queues.ts';
import type { Tables } from './tables.ts';

export type NewRow = Insertable<Tables['isomer_messages']>;

let lastTick = 0n;

/** Ids rise within a process, so that messages which fall due in one millisecond keep their order. */
function newId(queue: string, now: number): string {
  const tick = BigInt(now) << 16n;
  lastTick = tick > lastTick ? tick : lastTick + 1n;
  const random = randomUUID();
  return `${queue}/${lastTick.toString(16).padStart(16, '0')}${random.slice(0, 8)}${random.slice(-8)}`;
}

export function newRow(message: NewMessage, now: number): NewRow {
  checkMessage(message);
  const { queue, namespace, lane, body, delayMs = 0, dedupKey = null } = message;
  const due_at = timeAfter(now, 'delayMs', delayMs);
  return { id: newId(queue, now), queue, namespace, lane, due_at, enqueued_at: now, dedup_key: dedupKey, body };
}

export const SUMMARY_COLUMNS = [
  'id',
  'queue',
  'namespace',
  'lane',
  'state',
  'due_at',
  'attempts',
  'failures',
  'enqueued_at',
  'settled_at',
  'reason',
] as const;

export const MESSAGE_COLUMNS = [...SUMMARY_COLUMNS, 'body', 'result'] as const;
export const MESSAGE_BYTES = sql`length(body) + coalesce(length(result), 0)`;

type MessageRow = Pick<Selectable<Tables['isomer_messages']>, (typeof MESSAGE_COLUMNS)[number]>;

export function summaryOf(row: Omit<MessageRow, 'body' | 'result'>, now: number): MessageSummary {
  const { id, queue, namespace, lane, attempts, failures } = row;
  return {
    id,
    queue,
    namespace,
    lane,
    state: row.due_at !== null && row.due_at <= now ? 'queued' : row.state,
    attempts,
    failures,
    enqueuedAt: row.enqueued_at,
    settledAt: row.settled_at ?? undefined,
    reason: row.reason ?? undefined,
  };
}

export function messageOf(row: MessageRow, now: number): Message {
  return { ...summaryOf(row, now), body: row.body, result: row.result ?? undefined };
}

export function selected({ queue, namespace, lane }: Selection) {
  const inNamespace = namespace === undefined ? sql`` : sql`and namespace = ${namespace}`;
  return sql<boolean>`queue = ${queue} ${inNamespace} ${lane === undefined ? sql`` : sql`and lane = ${lane}`}`;
}

/** Written out as their indexes have them: a planner cannot match a parameter to a partial index. */
export const IS = {
  live: sql<boolean>`due_at is not null`,
  dead: sql<boolean>`state = 'dead'`,
  done: sql<boolean>`state = 'done'`,
};
