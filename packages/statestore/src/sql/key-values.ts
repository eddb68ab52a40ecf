import { sql } from 'kysely';
import { checkCount, checkName, checkScope, checkSize, checkText, pageSize, timeAfter } from '../arguments.ts';
import type { Entry, KeyPage, KeyValues, Scope, SetOptions, SetResult } from '../key-values.ts';
import type { Database, Queries } from './database.ts';
import { deleteRows } from './delete-rows.ts';
import { inPage, inScope, unexpiredAt } from './fragments.ts';

interface Write extends SetOptions {
  scope: Scope;
  key: string;
  value: Uint8Array;
}

const written = (row: { version: number } | undefined): SetResult =>
  row ? { status: 'written', version: row.version } : { status: 'conflict' };

export class SqlKeyValues implements KeyValues {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  async get(scope: Scope, key: string): Promise<Entry | undefined> {
    checkScope(scope);
    checkText('key', key);
    const row = await this.#database.operate((db) =>
      db.selectFrom('isomer_keys').select(['value', 'version']).where(this.#isLive(scope, key)).executeTakeFirst(),
    );
    return row && { value: row.value, version: row.version };
  }

  async set(scope: Scope, key: string, value: Uint8Array, options: SetOptions = {}): Promise<SetResult> {
    const { ifVersion, maxKeys } = options;
    const write = { ...options, scope, key, value };
    checkScope(scope);
    checkText('key', key);
    checkSize('value', value.length);
    checkCount('ifVersion', ifVersion);
    checkCount('maxKeys', maxKeys);
    this.#expiryOf(write);
    return this.#database.operate(async (db) => {
      if (ifVersion) return written(await this.#overwrite(db, write));
      if (maxKeys === undefined) return written(await this.#upsert(db, write));
      const overwritten = ifVersion === 0 ? undefined : await this.#overwrite(db, write);
      return overwritten ? written(overwritten) : db.transaction().execute((t) => this.#create(t, write, maxKeys));
    });
  }

  async delete(scope: Scope, key: string, { ifVersion }: { ifVersion?: number | undefined } = {}) {
    checkScope(scope);
    checkText('key', key);
    checkCount('ifVersion', ifVersion, 1);
    const { numDeletedRows } = await this.#database.operate((db) =>
      db
        .deleteFrom('isomer_keys')
        .where(this.#isLive(scope, key, ifVersion))
        .executeTakeFirstOrThrow(),
    );
    return ifVersion === undefined || numDeletedRows > 0 ? 'deleted' : 'conflict';
  }

  async list(scope: Scope, page: KeyPage = {}): Promise<string[]> {
    checkScope(scope);
    checkText('prefix', page.prefix);
    checkText('key', page.after);
    const rows = await this.#database.operate((db) =>
      db
        .selectFrom('isomer_keys')
        .select('key')
        .where(inScope(scope))
        .where(inPage('key', page))
        .where(unexpiredAt(this.#database.now()))
        .orderBy('key')
        .limit(pageSize(page.limit))
        .execute(),
    );
    return rows.map(({ key }) => key);
  }

  async clear(scope: Scope): Promise<void> {
    checkScope(scope);
    await deleteRows(this.#database, { table: 'isomer_keys', where: inScope(scope), orderBy: 'key' });
    // Those that were being written just then.
    await this.#database.operate((db) => db.deleteFrom('isomer_keys').where(inScope(scope)).execute());
  }

  async scopes(owner: string): Promise<Scope[]> {
    checkName('owner', owner);
    const columns = ['namespace', 'keyspace'] as const;
    const rows = await this.#database.operate((db) =>
      db
        .selectFrom('isomer_keys')
        .select(columns)
        .distinct()
        .where('owner', '=', owner)
        .orderBy('namespace')
        .orderBy('keyspace')
        .execute(),
    );
    return rows.map((row) => ({ ...row, owner }));
  }

  #isLive(scope: Scope, key: string, version?: number) {
    const hasVersion = version ? sql`and version = ${version}` : sql``;
    return sql<boolean>`${inScope(scope)} and key = ${key} and ${unexpiredAt(this.#database.now())} ${hasVersion}`;
  }

  #expiryOf({ ttlMs = 0 }: Write): number | null {
    return ttlMs === 0 ? null : timeAfter(this.#database.now(), 'ttlMs', ttlMs);
  }

  #overwrite(db: Queries, write: Write) {
    return db
      .updateTable('isomer_keys')
      .set({ value: write.value, version: sql`version + 1`, expires_at: this.#expiryOf(write) })
      .where(this.#isLive(write.scope, write.key, write.ifVersion))
      .returning('version')
      .executeTakeFirst();
  }

  #upsert(db: Queries, write: Write) {
    const { scope, key, value, ifVersion } = write;
    const { owner, namespace, keyspace } = scope;
    const hasExpired = sql<boolean>`isomer_keys.expires_at <= ${this.#database.now()}`;
    return db
      .insertInto('isomer_keys')
      .values({ owner, namespace, keyspace, key, value, version: 1, expires_at: this.#expiryOf(write) })
      .onConflict((conflict) => {
        const replace = conflict.columns(['owner', 'namespace', 'keyspace', 'key']).doUpdateSet({
          value: sql`excluded.value`,
          expires_at: sql`excluded.expires_at`,
          version: sql`case when ${hasExpired} then 1 else isomer_keys.version + 1 end`,
        });
        return ifVersion === 0 ? replace.where(hasExpired) : replace;
      })
      .returning('version')
      .executeTakeFirst();
  }

  /** Creators take turns, so the count cannot grow between the check and the write. */
  async #create(transaction: Queries, write: Write, maxKeys: number): Promise<SetResult> {
    const { scope, key } = write;
    await this.#database.engine.lock(transaction, JSON.stringify([scope.owner, scope.namespace, scope.keyspace]));
    const census = async () => {
      const { rows } = await sql<{ keys: number; own: number }>`
        select count(*) as keys, count(case when key = ${key} then 1 end) as own
        from isomer_keys where ${inScope(scope)}`.execute(transaction);
      return rows[0] as { keys: number; own: number };
    };
    if ((await census()).keys >= maxKeys) {
      // Deleted, not just left uncounted: a writer with a slower clock could otherwise bring one back.
      await transaction
        .deleteFrom('isomer_keys')
        .where(inScope(scope))
        .where('expires_at', '<=', this.#database.now())
        .execute();
      const { keys, own } = await census();
      if (keys >= maxKeys && !own) return { status: 'full' };
    }
    return written(await this.#upsert(transaction, write));
  }
}
