import { z } from 'zod';
import type { Limits } from '../limits.ts';
import { badRequest, expired } from '../status.ts';
import type { Row } from '../storage/history.ts';
import type { Store } from '../storage/store.ts';
import type { Selection } from './selection.ts';

/** A place in a list as it was at one revision. */
export interface Cursor {
  revision: number;
  afterKey: string;
}

export interface Page {
  rows: Row[];
  next: Cursor | undefined;
}

type Bounds = Pick<Limits, 'pageItems' | 'pageBytes'>;

/** For each key that has changed since `revision`, its row at that time, if it had one. */
function rowsReplacedSince(store: Store, { kind }: Selection, revision: number): Map<string, Row | undefined> {
  const history = store.historyOf(kind);
  if (!history.covers(revision) || revision > store.revision) throw expired(revision);
  return new Map(
    history
      .after(revision)
      .reverse()
      .map(({ key, before }) => [key, before]),
  );
}

/** The rows after the cursor in key order, with later changes undone, so that all pages show one moment. */
function* rowsAt(store: Store, selection: Selection, cursor: Cursor): Generator<Row> {
  const [start, lastKey] = selection.keyRange;
  const afterKey = cursor.afterKey || start;
  const replaced = rowsReplacedSince(store, selection, cursor.revision);
  const restored = [...replaced.values()]
    .filter((row): row is Row => row !== undefined && row.key > afterKey)
    .sort((a, b) => (a.key < b.key ? 1 : -1));
  for (const row of store.rows(selection.kind, afterKey, lastKey)) {
    yield* restored.splice(restored.findLastIndex(({ key }) => key > row.key) + 1).reverse();
    if (!replaced.has(row.key)) yield row;
  }
  yield* restored.reverse();
}

export function readPage(store: Store, selection: Selection, cursor: Cursor, bounds: Bounds): Page {
  const rows: Row[] = [];
  let bytes = 0;
  for (const row of rowsAt(store, selection, cursor)) {
    if (!selection.matches(row)) continue;
    const last = rows.at(-1);
    if (last && (rows.length >= bounds.pageItems || bytes >= bounds.pageBytes)) {
      return { rows, next: { revision: cursor.revision, afterKey: last.key } };
    }
    rows.push(row);
    bytes += row.json.length;
  }
  return { rows, next: undefined };
}

/** Every page from the cursor on, each read only when it is asked for. */
export function* readPages(
  store: Store,
  selection: Selection,
  start: Cursor | undefined,
  bounds: Bounds,
): Generator<Row[]> {
  for (let cursor = start; cursor; ) {
    const page = readPage(store, selection, cursor, bounds);
    yield page.rows;
    cursor = page.next;
  }
}

const cursorSchema = z.object({ revision: z.int().nonnegative(), afterKey: z.string() });

export function toContinueToken(cursor: Cursor): string {
  return Buffer.from(JSON.stringify(cursor)).toString('base64url');
}

export function fromContinueToken(token: string): Cursor {
  try {
    return cursorSchema.parse(JSON.parse(Buffer.from(token, 'base64url').toString()));
  } catch {
    throw badRequest('the continue token is not one that this server gave out');
  }
}
