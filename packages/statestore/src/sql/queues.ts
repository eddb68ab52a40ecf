import { sql } from 'kysely';
import { checkCount, checkSelection, checkText, pageSize, timeAfter } from '../arguments.ts';
import type {
  Enqueued,
  Lane,
  LeaseOptions,
  Message,
  NewMessage,
  QueueStats,
  Queues,
  Receipt,
  Selection,
  Settlement,
  Usage,
} from '../queues.ts';
import { LIMITS } from '../store.ts';
import { Batcher } from './batcher.ts';
import type { Database } from './database.ts';
import { deleteRows } from './delete-rows.ts';
import { insertRows, resolveDuplicate } from './enqueue.ts';
import { unexpiredAt } from './fragments.ts';
import { lanes, lease } from './lease.ts';
import {
  IS,
  MESSAGE_BYTES,
  MESSAGE_COLUMNS,
  messageOf,
  type NewRow,
  newRow,
  SUMMARY_COLUMNS,
  selected,
  summaryOf,
} from './message-rows.ts';
import { applyMoves, bytesOf, checkReceipt, type Move, moveFor } from './settle.ts';

export class SqlQueues implements Queues {
  readonly #database: Database;
  readonly #inserts: Batcher<NewRow, boolean>;
  readonly #moves: Batcher<Move, Lane | undefined>;

  constructor(database: Database) {
    this.#database = database;
    this.#inserts = new Batcher({
      async write(rows) {
        const stored = await insertRows(database.queries, rows);
        return rows.map(({ id }) => stored.has(id));
      },
      bytesOf: ({ body }) => body.length,
    });
    this.#moves = new Batcher({ write: (moves) => applyMoves(database, moves), bytesOf, keyOf: ({ id }) => id });
  }

  async enqueue(message: NewMessage): Promise<Enqueued> {
    const row = newRow(message, this.#database.now());
    return this.#database.operate(async (db) => {
      const enqueued = (await this.#inserts.add(row))
        ? { id: row.id, duplicate: false }
        : await resolveDuplicate(db, row);
      if (!enqueued.duplicate) this.#hint(row);
      return enqueued;
    });
  }

  lanes(queue: string) {
    return lanes(this.#database, queue);
  }

  lease(lane: Lane, options: LeaseOptions) {
    return lease(this.#database, lane, options);
  }

  async renew(receipt: Receipt, forMs: number) {
    const dueAt = timeAfter(this.#database.now(), 'forMs', forMs);
    return this.#move({ ...checkReceipt(receipt), state: 'leased', dueAt });
  }

  async settle(receipt: Receipt, settlement: Settlement) {
    return this.#move(moveFor(receipt, settlement, this.#database.now()));
  }

  async get(id: string): Promise<Message | undefined> {
    checkText('id', id);
    const now = this.#database.now();
    const row = await this.#database.operate((db) =>
      db
        .selectFrom('isomer_messages')
        .select(MESSAGE_COLUMNS)
        .where('id', '=', id)
        .where(unexpiredAt(now))
        .executeTakeFirst(),
    );
    return row && messageOf(row, now);
  }

  async deadLetters(selection: Selection, { after = '', limit }: { after?: string | undefined; limit?: number } = {}) {
    checkText('id', after);
    const rows = await this.#database.operate((db) =>
      db
        .selectFrom('isomer_messages')
        .select(SUMMARY_COLUMNS)
        .where(this.#among('dead', selection))
        .where('id', '>', after)
        .orderBy('id')
        .limit(pageSize(limit))
        .execute(),
    );
    return rows.map((row) => summaryOf(row, this.#database.now()));
  }

  async redrive(selection: Selection, ids: readonly string[]): Promise<number> {
    checkCount('The number of ids', ids.length, 0, LIMITS.pageSize);
    for (const id of ids) checkText('id', id);
    const now = this.#database.now();
    const unsettled = { settled_at: null, expires_at: null, reason: null, result: null };
    return this.#database.operate(async (db) => {
      if (ids.length === 0) return 0;
      // The epoch stays, so that no receipt from before its death can ever fit again.
      const redriven = await db
        .updateTable('isomer_messages')
        .set({ ...unsettled, state: 'queued', attempts: 0, failures: 0, enqueued_at: now, due_at: now })
        .where(this.#among('dead', selection))
        .where('id', 'in', ids)
        .returning(['queue', 'namespace', 'lane'])
        .execute();
      for (const lane of redriven) this.#hint(lane);
      return redriven.length;
    });
  }

  async purge(selection: Selection): Promise<number> {
    return deleteRows(this.#database, {
      table: 'isomer_messages',
      where: this.#among('dead', selection),
      orderBy: 'id',
    });
  }

  async dropResults(selection: Selection, count: number): Promise<void> {
    checkCount('count', count);
    const where = this.#among('done', selection);
    await deleteRows(this.#database, { table: 'isomer_messages', where, orderBy: 'id' }, count);
  }

  async stats(selection: Selection): Promise<QueueStats> {
    const kinds = ['live', 'dead', 'done'] as const;
    const counts = kinds.map(
      (kind) => sql`
        select ${sql.lit(kind)} as kind, count(*) as messages,
          coalesce(sum(${MESSAGE_BYTES}), 0) as bytes
        from isomer_messages where ${this.#among(kind, selection)}`,
    );
    const { rows } = await this.#database.operate((db) =>
      sql<Usage & { kind: string }>`${sql.join(counts, sql` union all `)}`.execute(db),
    );
    const usage = (wanted: string): Usage => {
      const { messages = 0, bytes = 0 } = rows.find(({ kind }) => kind === wanted) ?? {};
      return { messages, bytes };
    };
    return { live: usage('live'), dead: usage('dead'), done: usage('done') };
  }

  async hasLive(selection: Selection, minAgeMs: number): Promise<boolean> {
    checkCount('minAgeMs', minAgeMs);
    const found = await this.#database.operate((db) =>
      db
        .selectFrom('isomer_messages')
        .select('id')
        .where(this.#among('live', selection))
        // Another process's clock may be ahead, and its messages must still count as there.
        .$if(minAgeMs > 0, (query) => query.where('enqueued_at', '<=', this.#database.now() - minAgeMs))
        .limit(1)
        .executeTakeFirst(),
    );
    return found !== undefined;
  }

  watch(listener: (lane: Lane) => void): () => void {
    return this.#database.watch((hint) => 'lane' in hint && listener(hint.lane));
  }

  #among(kind: keyof typeof IS, selection: Selection) {
    checkSelection(selection);
    return sql<boolean>`${selected(selection)} and ${IS[kind]} and ${unexpiredAt(this.#database.now())}`;
  }

  #move(move: Move): Promise<'accepted' | 'stale'> {
    return this.#database.operate(async () => {
      const lane = await this.#moves.add(move);
      if (!lane) return 'stale';
      if (move.dueAt !== undefined && move.dueAt <= this.#database.now()) this.#hint(lane);
      for (const row of move.followUps ?? []) this.#hint(row);
      return 'accepted';
    });
  }

  #hint({ queue, namespace, lane }: Lane): void {
    this.#database.hint({ lane: { queue, namespace, lane } });
  }
}
