import { isDeepStrictEqual } from 'node:util';
import type { Tenant } from '@isomer/api';
import type { Queries } from '../store/database.ts';
import { purgeTimes } from '../usage/purge-times.ts';
import { notePriceChange } from './marks.ts';
import { DEFAULT_PLAN } from './plan.ts';
import type { PlanChoice } from './price-book.ts';

/** A tenant as it was last seen. */
export interface Sighting {
  tenant: Tenant;
  /** In which its present plan was first seen. */
  period: string;
  isDeleted: boolean;
}

/** A new plan holds from the start of `period`, and also wherever the one before it does not exist. */
async function choose(db: Queries, choices: PlanChoice[], plan: string, period: string): Promise<PlanChoice[]> {
  if (choices.length === 0) return [{ from: '', plan }];
  if (choices.at(-1)?.plan === plan) return choices;
  const existing = new Set((await db.selectFrom('billing_plans').select('name').execute()).map(({ name }) => name));
  const earlier = choices
    .filter(({ from }) => from < period)
    .map((choice) => (existing.has(choice.plan || DEFAULT_PLAN) ? choice : { ...choice, plan }));
  return [...earlier, { from: period, plan }].filter((choice, index, all) => choice.plan !== all[index - 1]?.plan);
}

/** Copies what a tenant says about billing, unless a replica that is further ahead has copied something newer. */
export async function saveAccount(transaction: Queries, { tenant, period, isDeleted }: Sighting): Promise<void> {
  const { metadata, spec } = tenant;
  const { namespace } = spec;
  const seen = {
    tenant: metadata.name ?? '',
    tenant_uid: metadata.uid ?? '',
    tenant_created_at: Date.parse(metadata.creationTimestamp ?? '') || 0,
    generation: metadata.generation ?? 0,
    // PostgreSQL cannot store a NUL.
    customer_reference: (spec.billing?.customerReference ?? '').replaceAll('\0', ''),
  };
  const stored = await transaction
    .selectFrom('billing_accounts')
    .selectAll()
    .where('namespace', '=', namespace)
    .executeTakeFirst();
  if (stored) {
    const order = stored.tenant_uid === seen.tenant_uid ? 'generation' : 'tenant_created_at';
    if (seen[order] < stored[order]) return;
  } else if (isDeleted) {
    const purgedAt = (await purgeTimes(transaction, [namespace])).get(namespace);
    if (purgedAt !== undefined && seen.tenant_created_at <= purgedAt) return;
  }
  const before = JSON.parse(stored?.choices ?? '[]');
  const choices = JSON.stringify(await choose(transaction, before, spec.billing?.plan ?? '', period));
  const account = { namespace, ...seen, choices };
  if (stored && isDeepStrictEqual({ ...stored }, account)) return;
  await transaction
    .insertInto('billing_accounts')
    .values(account)
    .onConflict((conflict) => conflict.column('namespace').doUpdateSet({ ...seen, choices }))
    .execute();
  if (choices !== stored?.choices) await notePriceChange(transaction);
}
