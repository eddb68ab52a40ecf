import { sql } from 'kysely';
import type { Scope } from '../key-values.ts';

export const unexpiredAt = (now: number) => sql<boolean>`(expires_at is null or expires_at > ${now})`;

export const inScope = ({ owner, namespace, keyspace }: Scope) =>
  sql<boolean>`owner = ${owner} and namespace = ${namespace} and keyspace = ${keyspace}`;

const LAST_CODE_POINT = 0x10ffff;

/** The least text that sorts after everything which starts with `prefix`, if there is any. */
export function successorOf(prefix: string): string | undefined {
  const points = Array.from(prefix, (character) => character.codePointAt(0) as number);
  while (points.at(-1) === LAST_CODE_POINT) points.pop();
  const last = points.pop();
  // Surrogates are not characters.
  return last === undefined ? undefined : String.fromCodePoint(...points, last === 0xd7ff ? 0xe000 : last + 1);
}

/** A range, because `like` has wildcards, and in SQLite ignores case. */
export function inPage(column: string, page: { prefix?: string | undefined; after?: string | undefined }) {
  const { prefix = '', after } = page;
  const name = sql.ref(column);
  const end = successorOf(prefix);
  const startsAfter = after !== undefined && Buffer.compare(Buffer.from(after), Buffer.from(prefix)) >= 0;
  const from = startsAfter ? sql`${name} > ${after}` : sql`${name} >= ${prefix}`;
  return sql<boolean>`${from} ${end === undefined ? sql`` : sql`and ${name} < ${end}`}`;
}
