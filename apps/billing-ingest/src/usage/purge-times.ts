import type { Queries } from '../store/database.ts';
import { pagesOf } from '../store/pages.ts';

const NAMESPACES_PER_QUERY = 1000;

/** When each of these namespaces was last purged, for those that were. */
export async function purgeTimes(db: Queries, namespaces: Iterable<string>): Promise<Map<string, number>> {
  const times = new Map<string, number>();
  for (const page of pagesOf([...new Set(namespaces)], NAMESPACES_PER_QUERY)) {
    const rows = await db.selectFrom('billing_purges').selectAll().where('namespace', 'in', page).execute();
    for (const { namespace, at } of rows) times.set(namespace, at);
  }
  return times;
}
