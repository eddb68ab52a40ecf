import { isDeepStrictEqual } from 'node:util';
import type { PlanChange } from '@isomer/protocol/billing-api';
import { Refusal } from '../api/http.ts';
import { shiftDay } from '../calendar.ts';
import type { Queries } from '../store/database.ts';
import { notePriceChange } from './marks.ts';
import { agreeThrough, type Plan } from './plan.ts';

const MAX_PLANS = 2000;

export async function listPlans(db: Queries): Promise<Plan[]> {
  const rows = await db.selectFrom('billing_plans').select('definition').orderBy('name').execute();
  return rows.map(({ definition }) => JSON.parse(definition));
}

/** What applying them would do. It refuses to touch a price that an invoice has used. */
export async function comparePlans(db: Queries, plans: readonly Plan[]): Promise<PlanChange[]> {
  const stored = new Map((await db.selectFrom('billing_plans').selectAll().execute()).map((row) => [row.name, row]));
  if (stored.size + plans.filter(({ name }) => !stored.has(name)).length > MAX_PLANS) {
    throw new Refusal('too_large', `There can be ${MAX_PLANS} plans at most. Delete those that nobody has.`);
  }
  return plans.map((plan) => {
    const { name } = plan;
    const row = stored.get(name);
    if (!row) return { name, change: 'created' };
    const before: Plan = JSON.parse(row.definition);
    if (isDeepStrictEqual(before, plan)) return { name, change: 'unchanged' };
    const lastDay = row.invoiced_through;
    if (!lastDay || agreeThrough(before, plan, lastDay)) return { name, change: 'changed' };
    const advice =
      before.currency === plan.currency
        ? `Keep those as "isomer plan get ${name}" shows them, and put new prices under "changes", effective ${shiftDay(lastDay, 1)} or later.`
        : `For ${plan.currency}, make a plan with another name.`;
    throw new Refusal(
      'conflict',
      `Plan "${name}" has been invoiced up to ${lastDay}, so its prices until then are fixed. ${advice}`,
    );
  });
}

export async function applyPlans(transaction: Queries, plans: readonly Plan[]): Promise<PlanChange[]> {
  const changes = await comparePlans(transaction, plans);
  const changed = plans.filter((_plan, index) => changes[index]?.change !== 'unchanged');
  for (const plan of changed) {
    const definition = JSON.stringify(plan);
    await transaction
      .insertInto('billing_plans')
      .values({ name: plan.name, definition, invoiced_through: '' })
      .onConflict((conflict) => conflict.column('name').doUpdateSet({ definition }))
      .execute();
  }
  if (changed.length > 0) await notePriceChange(transaction);
  return changes;
}

export async function fixPricesThrough(transaction: Queries, name: string, day: string): Promise<void> {
  await transaction
    .updateTable('billing_plans')
    .set({ invoiced_through: day })
    .where('name', '=', name)
    .where('invoiced_through', '<', day)
    .execute();
}

/** Closed periods have their own copy of it. */
export async function deletePlan(transaction: Queries, name: string): Promise<void> {
  const deleted = await transaction.deleteFrom('billing_plans').where('name', '=', name).returning('name').execute();
  if (deleted.length === 0)
    throw new Refusal('not_found', `There is no plan "${name}". "isomer plan list" shows them.`);
  await notePriceChange(transaction);
}
