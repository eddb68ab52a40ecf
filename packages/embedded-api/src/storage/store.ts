import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite';
import type { Clock } from '@isomer/service';
import { canonicalJson } from '../formats/json.ts';
import { type ApiObject, KINDS, type Kind, keyOf, type Ref, withMetadata } from '../kinds.ts';
import type { Limits } from '../limits.ts';
import { qualifiedName } from '../status.ts';
import { inTransaction } from './database.ts';
import { type Change, History, type Row } from './history.ts';

export interface Found {
  kind: Kind;
  object: ApiObject;
}

/** The object as written or, if `removed`, as it was last. */
export interface Write extends Found {
  removed: boolean;
  /** The uids of the owners that it had before. */
  formerOwners: string[];
}

/**
 * Objects in SQLite. Every call is synchronous, so a read followed by a write cannot be interleaved with another.
 * Nobody hears of a write before it is on disk.
 */
export class Store {
  readonly kinds: readonly Kind[];
  readonly #kindsByName: Map<string, Kind>;
  readonly #database: DatabaseSync;
  readonly #clock: Clock;
  readonly #limits: Limits;
  readonly #statements = new Map<string, StatementSync>();
  readonly #histories = new Map<Kind, History>();
  readonly #listeners: ((write: Write) => void)[] = [];
  readonly #revisionsAtStart: Map<string, number>;
  #uncommitted: { change: Change; write: Write }[] = [];
  #revision: number;

  constructor(database: DatabaseSync, clock: Clock, limits: Limits, kinds = KINDS) {
    this.kinds = kinds;
    this.#kindsByName = new Map(kinds.map((kind) => [qualifiedName(kind), kind]));
    this.#database = database;
    this.#clock = clock;
    this.#limits = limits;
    const revisions = this.#all<{ resource: string; revision: number }>('select resource, revision from revisions');
    this.#revisionsAtStart = new Map(revisions.map(({ resource, revision }) => [resource, revision]));
    this.#revision = Math.max(0, ...this.#revisionsAtStart.values());
  }

  /** The resource version of the latest committed write to any kind. */
  get revision(): number {
    return this.#revision;
  }

  historyOf(kind: Kind): History {
    const history =
      this.#histories.get(kind) ?? new History(this.#revisionsAtStart.get(qualifiedName(kind)) ?? 0, this.#limits);
    this.#histories.set(kind, history);
    return history;
  }

  onCommit(listener: (write: Write) => void): void {
    this.#listeners.push(listener);
  }

  /** All of its writes reach the disk together, or none does. Inside another transaction, it joins that one. */
  transaction<T>(work: () => T): T {
    if (this.#database.isTransaction) return work();
    this.#uncommitted = [];
    const result = inTransaction(this.#database, work);
    const committed = this.#uncommitted.splice(0);
    this.#revision += committed.length;
    for (const { change, write } of committed) this.historyOf(write.kind).append(change);
    for (const { write } of committed) {
      for (const listener of this.#listeners) listener(write);
    }
    return result;
  }

  /** Creates or replaces the object, and returns it with its new resource version. */
  put(kind: Kind, unversioned: ApiObject): ApiObject {
    return this.transaction(() => {
      const object = withMetadata(unversioned, { resourceVersion: String(this.#nextRevision) });
      const { namespace = '', uid, labels = {}, deletionTimestamp, ownerReferences = [] } = object.metadata;
      const row = { key: keyOf(object.metadata), labels: JSON.stringify(labels), json: canonicalJson(object) };
      this.#record(kind, object, row);
      this.#statement(
        `insert or replace into objects (resource, key, namespace, uid, deleting, written_at, labels, json)
         values (?, ?, ?, ?, ?, ?, ?, ?)`,
      ).run(
        qualifiedName(kind),
        row.key,
        namespace,
        uid,
        deletionTimestamp ? 1 : 0,
        this.#clock.now(),
        row.labels,
        row.json,
      );
      for (const owner of ownerReferences) {
        this.#statement('insert or replace into owners values (?, ?, ?)').run(
          owner.uid,
          uid,
          owner.blockOwnerDeletion ? 1 : 0,
        );
      }
      return object;
    });
  }

  remove(kind: Kind, object: ApiObject): void {
    this.transaction(() => {
      this.#record(kind, object, undefined);
      this.#statement('delete from objects where uid = ?').run(object.metadata.uid);
    });
  }

  get(kind: Kind, ref: Ref): ApiObject | undefined {
    const row = this.#row(kind, keyOf(ref));
    return row && JSON.parse(row.json);
  }

  /** In key order, from after `afterKey` up to and including `lastKey`. Finish iterating before any write. */
  rows(kind: Kind, afterKey: string, lastKey: string): Iterable<Row> {
    const sql = 'select key, labels, json from objects where resource = ? and key > ? and key <= ? order by key';
    return this.#statement(sql).iterate(qualifiedName(kind), afterKey, lastKey) as Iterable<unknown> as Iterable<Row>;
  }

  byUid(uid: string): Found | undefined {
    return this.#find('where uid = ?', uid)[0];
  }

  /** Objects in the namespace whose deletion has not begun. */
  liveContentOf(namespace: string, count: number): Found[] {
    return this.#find('where namespace = ? and deleting = 0 limit ?', namespace, count);
  }

  hasContent(namespace: string): boolean {
    return this.#all('select 1 from objects where namespace = ? limit 1', namespace).length > 0;
  }

  /** Their uids; without a count, all of them. */
  dependentsOf(owner: string, count = -1): string[] {
    return this.#uids('select dependent as uid from owners where owner = ? limit ?', owner, count);
  }

  hasBlockingDependents(owner: string): boolean {
    return this.#all('select 1 from owners where owner = ? and blocks = 1 limit 1', owner).length > 0;
  }

  /** The uids of the objects whose deletion has begun, and of those whose owner is going or gone. */
  unsettled(): string[] {
    return this.#uids(
      `select uid from objects where deleting = 1
       union select dependent from owners left join objects on uid = owner where deleting is not 0`,
    );
  }

  /** Objects last written before `writtenBefore`, or older than the newest `keep`. */
  stale(kind: Kind, writtenBefore: number, keep: number): string[] {
    return this.#uids(
      `select uid from (select uid, written_at, row_number() over (order by id desc) as place from objects where resource = ?)
       where written_at < ? or place > ?`,
      qualifiedName(kind),
      writtenBefore,
      keep,
    );
  }

  close(): void {
    this.#database.close();
  }

  get #nextRevision(): number {
    return this.#revision + this.#uncommitted.length + 1;
  }

  /** Takes the next revision for a write that is about to be made, and unlinks the object from its owners. */
  #record(kind: Kind, object: ApiObject, after: Row | undefined): void {
    const revision = this.#nextRevision;
    const key = keyOf(object.metadata);
    this.#statement('insert or replace into revisions values (?, ?)').run(qualifiedName(kind), revision);
    const formerOwners = this.#uids(
      'delete from owners where dependent = ? returning owner as uid',
      object.metadata.uid,
    );
    this.#uncommitted.push({
      change: { revision, key, before: this.#row(kind, key), after },
      write: { kind, object, removed: !after, formerOwners },
    });
  }

  #row(kind: Kind, key: string): Row | undefined {
    return this.#all<Row>(
      'select key, labels, json from objects where resource = ? and key = ?',
      qualifiedName(kind),
      key,
    )[0];
  }

  #find(clauses: string, ...values: SQLInputValue[]): Found[] {
    const rows = this.#all<{ resource: string; json: string }>(
      `select resource, json from objects ${clauses}`,
      ...values,
    );
    return rows.flatMap(({ resource, json }) => {
      const kind = this.#kindsByName.get(resource);
      return kind ? [{ kind, object: JSON.parse(json) }] : [];
    });
  }

  #uids(sql: string, ...values: SQLInputValue[]): string[] {
    return this.#all<{ uid: string }>(sql, ...values).map(({ uid }) => uid);
  }

  #all<T>(sql: string, ...values: SQLInputValue[]): T[] {
    return this.#statement(sql).all(...values) as T[];
  }

  #statement(sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
