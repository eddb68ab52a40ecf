import { type RawBuilder, sql } from 'kysely';
import { checkCount, checkName, checkScope, checkText, pageSize } from '../arguments.ts';
import type { Scope } from '../key-values.ts';
import type { ContentPage, ListedEntry, Namespaces, NamespaceUsage } from '../namespaces.ts';
import type { Message } from '../queues.ts';
import { LIMITS } from '../store.ts';
import type { Database } from './database.ts';
import { type Doomed, deleteRows } from './delete-rows.ts';
import { inPage, inScope, unexpiredAt } from './fragments.ts';
import { IS, MESSAGE_BYTES, MESSAGE_COLUMNS, messageOf } from './message-rows.ts';

type Condition = RawBuilder<unknown>;

const KEY_BYTES = sql`octet_length(key) + length(value)`;
/** A message is in exactly one of these, and each has an index that starts with the queue and the namespace. */
const KINDS = [
  { is: IS.live, orderBy: 'lane, due_at, id' },
  { is: IS.dead, orderBy: 'id' },
  { is: IS.done, orderBy: 'id' },
];

/**
 * No index starts with the namespace, and one that did would cost every write. Owners and queues are few, so this hops
 * from each to the next in the indexes that there are.
 */
export class SqlNamespaces implements Namespaces {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  async scopes(namespace: string): Promise<Scope[]> {
    const scopes: Scope[] = [];
    for (const { owner, where } of await this.#keysOf(namespace)) {
      const rows = await this.#rows<{ keyspace: string }>(
        sql`select distinct keyspace from isomer_keys where ${where} order by keyspace`,
      );
      for (const { keyspace } of rows) scopes.push({ namespace, owner, keyspace });
    }
    return scopes;
  }

  async usage(namespace: string): Promise<NamespaceUsage> {
    const keys = await this.#measure(await this.#keysOf(namespace), KEY_BYTES);
    const messages = await this.#measure(await this.#messagesOf(namespace), MESSAGE_BYTES);
    return { keys: keys.count, keyBytes: keys.bytes, messages: messages.count, messageBytes: messages.bytes };
  }

  async bytes(namespaces: readonly string[]): Promise<number[]> {
    checkCount('The number of namespaces', namespaces.length, 0, LIMITS.pageSize);
    if (namespaces.length === 0) return [];
    const totals = new Map<string, number>();
    for (const { table, where } of [
      ...(await this.#keysOf(...namespaces)),
      ...(await this.#messagesOf(...namespaces)),
    ]) {
      const rows = await this.#rows<{ namespace: string; bytes: number }>(sql`
        select namespace, sum(${table === 'isomer_keys' ? KEY_BYTES : MESSAGE_BYTES}) as bytes from ${sql.table(table)}
        where ${where} and ${unexpiredAt(this.#database.now())} group by namespace`);
      for (const { namespace, bytes } of rows) totals.set(namespace, (totals.get(namespace) ?? 0) + bytes);
    }
    return namespaces.map((namespace) => totals.get(namespace) ?? 0);
  }

  async entries(scope: Scope, page: ContentPage = {}): Promise<ListedEntry[]> {
    checkScope(scope);
    const { after, limit, maxBytes } = checkPage(page);
    const chosen = sql`${inScope(scope)} and ${inPage('key', { after })} and ${unexpiredAt(this.#database.now())}`;
    const sizes = sql`
      select key as name, ${KEY_BYTES} as size from isomer_keys where ${chosen} order by key limit ${limit}`;
    const rows = await this.#rows<{ key: string; value: Uint8Array; version: number; expires_at: number | null }>(sql`
      select key, value, version, expires_at from isomer_keys
      where ${chosen} and key <= (select max(name) from (${fitting(sizes, maxBytes)}) as fitting) order by key`);
    return rows.map(({ expires_at, ...entry }) => ({ ...entry, expiresAt: expires_at ?? undefined }));
  }

  async messages(namespace: string, page: ContentPage = {}): Promise<Message[]> {
    const { after = '', limit, maxBytes } = checkPage(page);
    const now = this.#database.now();
    const parts = (await this.#messagesOf(namespace)).map(
      ({ where }) => sql`
        select id as name, ${MESSAGE_BYTES} as size from isomer_messages
        where ${where} and id > ${after} and ${unexpiredAt(now)}`,
    );
    if (parts.length === 0) return [];
    const sizes = sql`${sql.join(parts, sql` union all `)} order by name limit ${limit}`;
    const rows = await this.#database.operate((db) =>
      db
        .selectFrom('isomer_messages')
        .select(MESSAGE_COLUMNS)
        .where(sql<boolean>`id in (${fitting(sizes, maxBytes)})`)
        .orderBy('id')
        .execute(),
    );
    return rows.map((row) => messageOf(row, now));
  }

  async erase(namespace: string): Promise<{ keys: number; messages: number }> {
    const keys = await this.#erase(await this.#keysOf(namespace));
    return { keys, messages: await this.#erase(await this.#messagesOf(namespace)) };
  }

  async #rows<Row>(query: RawBuilder<unknown>): Promise<Row[]> {
    return (await this.#database.operate((db) => query.execute(db))).rows as Row[];
  }

  /** The values of the first column of an index, at one probe each. */
  async #distinct(table: Doomed['table'], column: string, where: Condition): Promise<string[]> {
    const name = sql.ref(column);
    const first = (more: Condition) =>
      sql`(select ${name} from ${sql.table(table)} where ${where} ${more} order by ${name} limit 1)`;
    const rows = await this.#rows<{ found: string }>(sql`
      with recursive hops (found) as (
        select ${first(sql``)} union all select ${first(sql`and ${name} > found`)} from hops where found is not null
      )
      select found from hops where found is not null order by found`);
    return rows.map(({ found }) => found);
  }

  async #keysOf(...namespaces: string[]): Promise<(Doomed & { owner: string })[]> {
    const chosen = isAmong(namespaces);
    return (await this.#distinct('isomer_keys', 'owner', sql`true`)).map((owner) => ({
      owner,
      table: 'isomer_keys',
      where: sql`owner = ${owner} and ${chosen}`,
      orderBy: 'keyspace, key',
    }));
  }

  /** Every kind in every queue, so that a message which changes its state meanwhile is still among them. */
  async #messagesOf(...namespaces: string[]): Promise<Doomed[]> {
    const chosen = isAmong(namespaces);
    const queues = new Set<string>();
    for (const { is } of KINDS) {
      for (const queue of await this.#distinct('isomer_messages', 'queue', is)) queues.add(queue);
    }
    return [...queues].flatMap((queue) =>
      KINDS.map(({ is, orderBy }) => ({
        table: 'isomer_messages' as const,
        where: sql`queue = ${queue} and ${chosen} and ${is}`,
        orderBy,
      })),
    );
  }

  async #measure(parts: Doomed[], size: Condition): Promise<{ count: number; bytes: number }> {
    const total = { count: 0, bytes: 0 };
    for (const { table, where } of parts) {
      const [row] = await this.#rows<typeof total>(sql`
        select count(*) as count, coalesce(sum(${size}), 0) as bytes from ${sql.table(table)}
        where ${where} and ${unexpiredAt(this.#database.now())}`);
      total.count += row?.count ?? 0;
      total.bytes += row?.bytes ?? 0;
    }
    return total;
  }

  async #erase(parts: Doomed[]): Promise<number> {
    let total = 0;
    for (const part of parts) {
      total += await deleteRows(this.#database, part);
      // Those that were being written just then.
      total += (await this.#rows(sql`delete from ${sql.table(part.table)} where ${part.where} returning 1`)).length;
    }
    return total;
  }
}

function isAmong(namespaces: readonly string[]): Condition {
  for (const namespace of namespaces) checkName('namespace', namespace);
  return namespaces.length === 1 ? sql`namespace = ${namespaces[0]}` : sql`namespace in (${sql.join(namespaces)})`;
}

function checkPage({ after, limit, maxBytes = LIMITS.valueBytes }: ContentPage) {
  checkText('start of the page', after);
  checkCount('maxBytes', maxBytes, 1);
  return { after, limit: pageSize(limit), maxBytes };
}

/** The first names of `sizes`, up to the one that brings their sizes to `maxBytes`. */
function fitting(sizes: RawBuilder<unknown>, maxBytes: number) {
  return sql`
    select name from (
      select name, sum(size) over (order by name) - size as bytes_before from (${sizes}) as page
    ) as sums where bytes_before < ${maxBytes}`;
}
