import { type KeyValues, LIMITS } from '@isomer/statestore';
import { CURSOR_OWNER, cursorScope, type TopicId } from './names.ts';

export interface CursorId extends TopicId {
  /** Never used twice, like a trigger's UID. */
  subscriber: string;
}

/** The lease shares a record with the position, so that only its holder can move that. */
export interface Cursor {
  /** Every event up to this one is dealt with. */
  seq: number;
  /** How many of them retention removed unread. */
  dropped: number;
  /** Of the subscriber's settings. A reader that has only seen older ones must keep off. */
  generation: number;
  /** When the subscriber was last known to want this topic. */
  wantedAt: number;
  /** Absent while nobody reads. */
  holder?: string | undefined;
}

export interface StoredCursor {
  cursor: Cursor;
  version: number;
}

const keyOf = ({ topic, subscriber }: CursorId) => `${topic}/${subscriber}`;

/** How far each subscriber has read. A topic keeps whatever one of its cursors has yet to pass. */
export class Cursors {
  readonly #kv: KeyValues;

  constructor(kv: KeyValues) {
    this.#kv = kv;
  }

  async get(id: CursorId): Promise<StoredCursor | undefined> {
    const entry = await this.#kv.get(cursorScope(id.namespace), keyOf(id));
    return entry && { cursor: JSON.parse(Buffer.from(entry.value).toString()) as Cursor, version: entry.version };
  }

  /** Resolves to the new version, or to undefined if the stored one is not `ifVersion` (0 for none). */
  async save(id: CursorId, cursor: Cursor, ifVersion: number): Promise<number | undefined> {
    const value = Buffer.from(JSON.stringify(cursor));
    const result = await this.#kv.set(cursorScope(id.namespace), keyOf(id), value, { ifVersion });
    return result.status === 'written' ? result.version : undefined;
  }

  async remove(id: CursorId): Promise<void> {
    await this.#kv.delete(cursorScope(id.namespace), keyOf(id));
  }

  /** Those of one topic, or of the whole namespace. */
  async list(namespace: string, topic?: string): Promise<CursorId[]> {
    const prefix = topic === undefined ? undefined : `${topic}/`;
    const keys: string[] = [];
    for (;;) {
      const page = await this.#kv.list(cursorScope(namespace), { prefix, after: keys.at(-1) });
      keys.push(...page);
      if (page.length < LIMITS.pageSize) break;
    }
    return keys.map((key) => {
      const slash = key.indexOf('/');
      return { namespace, topic: key.slice(0, slash), subscriber: key.slice(slash + 1) };
    });
  }

  /** Those that have cursors. */
  async namespaces(): Promise<string[]> {
    return (await this.#kv.scopes(CURSOR_OWNER)).map((scope) => scope.namespace);
  }

  /** The position of the subscriber that is furthest behind; infinite without one. */
  async slowest({ namespace, topic }: TopicId): Promise<number> {
    const stored = await Promise.all((await this.list(namespace, topic)).map((id) => this.get(id)));
    return Math.min(...stored.map((found) => found?.cursor.seq ?? Number.POSITIVE_INFINITY));
  }
}
