// A tenant's plan and budget.
import { isSuspendedByBudget, type Tenant } from '@isomer/api';
import { askAsOperator, billingUrlOf } from '@isomer/platform-client/billing';
import { PLANS_PATH, type PlanSummary } from '@isomer/protocol/billing-api';
import { describeError } from '@isomer/service/errors';
import type { Target } from '../target/target.ts';

const PLANS_WAIT_MS = 5000;

/** Why its budget holds the tenant, and what ends that. */
export function budgetSuspension(tenant: Tenant): string | undefined {
  const { amount, period } = tenant.status?.budget ?? {};
  if (!isSuspendedByBudget(tenant)) return undefined;
  const raise = `isomer tenant enable ${tenant.spec.namespace} --budget SUM`;
  return `it has used up its budget of ${amount} for ${period}. That ends with the month, or raise it with \`${raise}\``;
}

export function describeBudget({ spec, status }: Tenant): string | undefined {
  const budget = spec.billing?.budget;
  if (!budget) return undefined;
  const verdict = status?.budget?.amount === budget.amount ? status.budget : undefined;
  const reached = verdict?.exhausted ? 'used up' : verdict?.alertedAt ? `${verdict.alertedAt}% reached` : '';
  const rule = `${budget.amount} a month, ${budget.suspend ? 'then suspended' : 'alerts only'}`;
  return reached ? `${rule} (${reached} in ${verdict?.period})` : rule;
}

/** A mistyped plan, or a budget that nothing watches, would otherwise show only at the month's end. */
export async function warnOfIdleBilling(target: Target, { spec: { billing } }: Tenant): Promise<void> {
  const { terminal } = target;
  if (!billing?.plan && !billing?.budget) return;
  const name = billing.plan ?? 'default';
  try {
    if (!(await billingUrlOf(target)))
      return terminal.warn('The platform has no billing, so plans and budgets do nothing.');
    const { plans } = await askAsOperator<{ plans: PlanSummary[] }>(target, {
      path: PLANS_PATH,
      idleMs: PLANS_WAIT_MS,
    });
    if (plans.some((plan) => plan.name === name)) return;
    terminal.warn(`There is no plan "${name}", so its usage has no price yet. See \`isomer plan list\`.`);
  } catch (error) {
    terminal.warn(`Whether there is a plan "${name}" is not known. ${describeError(error)}`);
  }
}
