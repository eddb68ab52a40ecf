import { daysOf } from '../calendar.ts';
import { PriceBook, type Terms } from '../prices/price-book.ts';
import type { Queries } from '../store/database.ts';
import { readRevisions } from './daily-sums.ts';
import { readLedgers } from './ledgers.ts';

export interface PlanUse extends Terms {
  namespace: string;
  period: string;
}

/** The prices that are still needed: by each of `tenanted` in the current period, and by usage in open ones. */
export async function plansInUse(db: Queries, tenanted: readonly string[], current: string): Promise<PlanUse[]> {
  const book = await PriceBook.read(db);
  const needs: { namespace: string; period: string }[] = [];
  for (const { namespace, firstUsed } of await readLedgers(db)) {
    if (!firstUsed) continue;
    const days = { from: `${firstUsed}-01`, to: daysOf(current).to };
    const periods = firstUsed >= current ? [firstUsed] : (await readRevisions(db, namespace, days)).keys();
    for (const period of periods) needs.push({ namespace, period });
  }
  for (const namespace of tenanted) needs.push({ namespace, period: current });
  return needs.map((need) => ({ ...need, ...book.termsOf(need.namespace, need.period) }));
}
