import { sql } from 'kysely';
import { checkCount, checkSize, checkText, invalid, pageSize } from '../arguments.ts';
import type { AppendOptions, AppendResult, EventLog, EventPage, LoggedEvent, NewEvent, StreamInfo } from '../log.ts';
import { LIMITS } from '../store.ts';
import { Batcher } from './batcher.ts';
import type { Database, Queries } from './database.ts';
import { inPage, successorOf } from './fragments.ts';
import type { Tables } from './tables.ts';

interface Append extends AppendOptions {
  stream: string;
  events: readonly NewEvent[];
  bytes: number;
}

const emptyStream = (stream: string): StreamInfo => ({ stream, head: 0, trimmed: 0, bytes: 0 });

function refusalOf(append: Append, { head, trimmed, bytes }: StreamInfo): AppendResult | undefined {
  const { expectedHead = head, maxEvents = Number.POSITIVE_INFINITY, maxBytes = Number.POSITIVE_INFINITY } = append;
  if (expectedHead !== head) return { status: 'conflict', head };
  const isFull = head - trimmed + append.events.length > maxEvents || bytes + append.bytes > maxBytes;
  return isFull ? { status: 'full', head } : undefined;
}

/** Makes the rows if need be. All take their locks in the same order, so none can wait for another in a circle. */
async function lockStreams(transaction: Queries, names: string[]): Promise<Map<string, StreamInfo>> {
  const rows = await transaction
    .insertInto('isomer_streams')
    .values([...new Set(names)].sort().map(emptyStream))
    .onConflict((conflict) => conflict.column('stream').doUpdateSet({ head: sql`isomer_streams.head` }))
    .returningAll()
    .execute();
  return new Map(rows.map((row) => [row.stream, row]));
}

async function saveStreams(transaction: Queries, streams: StreamInfo[]): Promise<void> {
  const unused = streams.filter(({ head }) => head === 0).map(({ stream }) => stream);
  const moved = { head: sql<number>`excluded.head`, bytes: sql<number>`excluded.bytes` };
  await transaction
    .insertInto('isomer_streams')
    .values(streams)
    .onConflict((conflict) => conflict.column('stream').doUpdateSet(moved))
    .execute();
  if (unused.length > 0) await transaction.deleteFrom('isomer_streams').where('stream', 'in', unused).execute();
}

export class SqlEventLog implements EventLog {
  readonly #database: Database;
  readonly #appends: Batcher<Append, AppendResult>;

  constructor(database: Database) {
    this.#database = database;
    this.#appends = new Batcher({
      write: (appends) => database.queries.transaction().execute((transaction) => this.#write(transaction, appends)),
      bytesOf: ({ bytes }) => bytes,
    });
  }

  async append(stream: string, events: readonly NewEvent[], options: AppendOptions = {}): Promise<AppendResult> {
    const bytes = events.reduce((sum, { payload }) => sum + payload.length, 0);
    checkText('stream', stream);
    checkCount('The number of events', events.length, 1, LIMITS.pageSize);
    checkSize('payload', bytes);
    for (const { type, metadata } of events) {
      checkText('type', type);
      checkText('metadata', metadata);
    }
    for (const option of ['expectedHead', 'maxEvents', 'maxBytes'] as const) checkCount(option, options[option]);
    return this.#database.operate(async () => {
      const result = await this.#appends.add({ ...options, stream, events, bytes });
      if (result.status === 'appended') this.#database.hint({ stream });
      return result;
    });
  }

  async read(stream: string, { after = 0, limit, maxBytes = LIMITS.valueBytes }: EventPage = {}) {
    checkText('stream', stream);
    checkCount('after', after);
    checkCount('maxBytes', maxBytes, 1);
    const { rows } = await this.#database.operate((db) =>
      sql<Omit<LoggedEvent, 'metadata'> & { metadata: string | null }>`
        select seq, type, payload, at, metadata from isomer_events
        where stream = ${stream} and seq > ${after} and seq <= (
          select max(seq) from (
            select seq, sum(size) over (order by seq) - size as bytes_before from (
              select seq, length(payload) as size from isomer_events
              where stream = ${stream} and seq > ${after} order by seq limit ${pageSize(limit)}
            ) as page
          ) as sizes where bytes_before < ${maxBytes}
        ) order by seq`.execute(db),
    );
    return rows.map(({ metadata, ...event }): LoggedEvent => (metadata === null ? event : { ...event, metadata }));
  }

  async info(stream: string): Promise<StreamInfo> {
    checkText('stream', stream);
    const row = await this.#database.operate((db) =>
      db.selectFrom('isomer_streams').selectAll().where('stream', '=', stream).executeTakeFirst(),
    );
    return row ?? emptyStream(stream);
  }

  async trim(stream: string, { through, before }: { through: number; before?: number | undefined }): Promise<void> {
    checkText('stream', stream);
    checkCount('through', through);
    checkCount('before', before, Number.MIN_SAFE_INTEGER);
    await this.#withStream(stream, async (transaction, { head, trimmed, bytes }) => {
      const events = transaction.selectFrom('isomer_events').where('stream', '=', stream).where('seq', '>', trimmed);
      const last = Math.min(through, head);
      const young = events
        .select('seq')
        .where('seq', '<=', last)
        .where('at', '>=', before ?? 0);
      const firstKept = before === undefined ? undefined : await young.orderBy('seq').limit(1).executeTakeFirst();
      const bound = firstKept ? firstKept.seq - 1 : last;
      if (bound <= trimmed) return;
      const removed = await transaction
        .deleteFrom('isomer_events')
        .where('stream', '=', stream)
        .where('seq', '>', trimmed)
        .where('seq', '<=', bound)
        .returning(sql<number>`length(payload)`.as('size'))
        .execute();
      const left = { trimmed: bound, bytes: removed.reduce((sum, { size }) => sum - size, bytes) };
      await transaction.updateTable('isomer_streams').set(left).where('stream', '=', stream).execute();
    });
  }

  async streams(page: { prefix?: string | undefined; after?: string | undefined; limit?: number } = {}) {
    checkText('prefix', page.prefix);
    checkText('stream', page.after);
    return this.#database.operate((db) =>
      db
        .selectFrom('isomer_streams')
        .selectAll()
        .where(inPage('stream', page))
        .orderBy('stream')
        .limit(pageSize(page.limit))
        .execute(),
    );
  }

  async bytesUnder(prefixes: readonly string[]): Promise<number[]> {
    checkCount('The number of prefixes', prefixes.length, 0, LIMITS.pageSize);
    const ranges = prefixes.map((prefix) => {
      checkText('prefix', prefix);
      const end = successorOf(prefix);
      if (end === undefined) throw invalid('A prefix must be followed by other names, which an empty one is not.');
      return sql`(${prefix}, ${end})`;
    });
    if (ranges.length === 0) return [];
    const query = sql<{ prefix: string; bytes: number | null }>`
      with ranges (prefix, beyond) as (values ${sql.join(ranges)})
      select prefix, (select cast(sum(bytes) as bigint) from isomer_streams where stream >= prefix and stream < beyond) as bytes
      from ranges`;
    const { rows } = await this.#database.operate((db) => query.execute(db));
    const sums = new Map(rows.map(({ prefix, bytes }) => [prefix, bytes]));
    return prefixes.map((prefix) => sums.get(prefix) ?? 0);
  }

  async remove(stream: string, { ifHead }: { ifHead?: number | undefined } = {}): Promise<void> {
    checkText('stream', stream);
    checkCount('ifHead', ifHead);
    await this.#withStream(stream, async (transaction, { head }) => {
      if ((ifHead ?? head) !== head) return;
      await transaction.deleteFrom('isomer_events').where('stream', '=', stream).execute();
      await transaction.deleteFrom('isomer_streams').where('stream', '=', stream).execute();
    });
  }

  watch(listener: (stream: string) => void): () => void {
    return this.#database.watch((hint) => 'stream' in hint && listener(hint.stream));
  }

  /** Holds the stream's lock meanwhile. Does nothing if there is no such stream. */
  #withStream(stream: string, work: (transaction: Queries, info: StreamInfo) => Promise<void>): Promise<void> {
    return this.#database.operate((db) =>
      db.transaction().execute(async (transaction) => {
        const touch = transaction.updateTable('isomer_streams').set({ head: sql`head` });
        const info = await touch.where('stream', '=', stream).returningAll().executeTakeFirst();
        if (info) await work(transaction, info);
      }),
    );
  }

  async #write(transaction: Queries, appends: Append[]): Promise<AppendResult[]> {
    const streams = await lockStreams(
      transaction,
      appends.map(({ stream }) => stream),
    );
    const at = this.#database.now();
    const rows: Tables['isomer_events'][] = [];
    const results = appends.map((append): AppendResult => {
      const { stream, events, bytes } = append;
      const info = streams.get(stream) as StreamInfo;
      const refusal = refusalOf(append, info);
      if (refusal) return refusal;
      for (const { type, payload, metadata } of events)
        rows.push({ stream, seq: ++info.head, at, type, payload, metadata });
      info.bytes += bytes;
      return { status: 'appended', head: info.head };
    });
    while (rows.length > 0) {
      await transaction.insertInto('isomer_events').values(rows.splice(0, LIMITS.pageSize)).execute();
    }
    await saveStreams(transaction, [...streams.values()]);
    return results;
  }
}
