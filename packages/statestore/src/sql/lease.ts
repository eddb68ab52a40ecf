import { sql } from 'kysely';
import { checkCount, checkName, checkSelection, timeAfter } from '../arguments.ts';
import type { Lane, Leased, LeaseOptions } from '../queues.ts';
import { LIMITS } from '../store.ts';
import type { Database } from './database.ts';
import { IS, selected } from './message-rows.ts';

const DEFAULT_INLINE_BYTES = 64 * 1024;

interface LeasedRow extends Pick<Leased, 'id' | 'epoch' | 'attempts' | 'failures' | 'size'> {
  enqueued_at: number;
  body: Uint8Array | null;
}

export async function lease(database: Database, from: Lane, options: LeaseOptions): Promise<Leased[]> {
  const { queue, namespace, lane } = from;
  const {
    max,
    forMs,
    maxBytes = Number.MAX_SAFE_INTEGER,
    inlineBytes = DEFAULT_INLINE_BYTES,
    skipLapsed,
    onlyLapsed,
  } = options;
  checkSelection(from);
  checkCount('max', max, 1, LIMITS.pageSize);
  checkCount('maxBytes', maxBytes, 1);
  checkCount('inlineBytes', inlineBytes, 0, LIMITS.valueBytes);
  const { rows } = await database.operate((db) => {
    const now = database.now();
    // Materialized, or PostgreSQL may run the choice more than once, and take more than `max`.
    return sql<LeasedRow>`
      with chosen as materialized (
        select id, due_at, length(body) as size from isomer_messages
        where ${selected(from)} and due_at <= ${now} ${skipLapsed ? sql`and state = 'queued'` : sql``}
          ${onlyLapsed ? sql`and state = 'leased'` : sql``}
        order by due_at, id limit ${max} ${database.engine.skipLocked}
      )
      update isomer_messages
      set state = 'leased', due_at = ${timeAfter(now, 'forMs', forMs)}, epoch = epoch + 1, attempts = attempts + 1
      where id ${database.engine.among(sql`
        select id from (
          select id, sum(size) over (order by due_at, id) - size as bytes_before from chosen
        ) as sizes where bytes_before < ${maxBytes}`)}
      returning id, epoch, attempts, failures, enqueued_at, length(body) as size,
        case when length(body) <= ${inlineBytes} then body end as body`.execute(db);
  });
  return rows
    .map(({ id, epoch, attempts, failures, size, enqueued_at: enqueuedAt, body }) => {
      return { queue, namespace, lane, id, epoch, attempts, failures, size, enqueuedAt, body: body ?? undefined };
    })
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** Hops through the index from each lane's first message to the next lane's, so a backlog's length costs nothing. */
export async function lanes(database: Database, queue: string): Promise<(Lane & { dueAt: number })[]> {
  checkName('queue', queue);
  const first = (where = sql``) => sql`(
    select id from isomer_messages where queue = ${queue} and ${IS.live} ${where} order by namespace, lane, due_at limit 1
  )`;
  const previous = (column: string) => sql`(select ${sql.ref(column)} from isomer_messages where id = firsts.message)`;
  const { rows } = await database.operate((db) =>
    sql<{ namespace: string; lane: string; due_at: number }>`
      with recursive firsts (message) as (
        select ${first()}
        union all
        select coalesce(
          ${first(sql`and namespace = ${previous('namespace')} and lane > ${previous('lane')}`)},
          ${first(sql`and namespace > ${previous('namespace')}`)}
        ) from firsts where message is not null
      )
      select namespace, lane, due_at from isomer_messages where id ${database.engine.among(sql`select message from firsts`)}
      order by namespace, lane`.execute(db),
  );
  return rows.map(({ namespace, lane, due_at: dueAt }) => ({ queue, namespace, lane, dueAt }));
}
