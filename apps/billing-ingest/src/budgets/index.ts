import { isSuspendedByBudget, type Stored, type Tenant, tenants as tenantResource } from '@isomer/api';
import { errorCode } from '@isomer/service';
import { daysOf, periodOf, shiftPeriod } from '../calendar.ts';
import { readDays } from '../invoices/daily-sums.ts';
import type { InvoiceSettings } from '../invoices/settings.ts';
import type { Part, PartContext } from '../parts.ts';
import { money, ZERO } from '../prices/money.ts';
import type { PriceBook } from '../prices/price-book.ts';
import type { TenantSource } from '../prices/tenant-watch.ts';
import { Alerts, deleteAlerts } from './alerts.ts';
import { eventChannel, webhookChannel } from './channels.ts';
import { Spending, spentOn } from './spending.ts';
import { type Budget, isSameVerdict, thresholdsReached, type Verdict, verdictOn } from './verdict.ts';

export interface BudgetOptions extends PartContext {
  settings: InvoiceSettings;
  tenants: TenantSource;
  currentPrices(): Promise<PriceBook>;
}

const EVERY_MS = 5000;

/** Holds each tenant's spending against its budget. The other services read the verdict from its status. */
export function createBudgets(options: BudgetOptions): Required<Pick<Part, 'chores' | 'problems' | 'onPurge'>> {
  const { client, database, calendar, clock, settings, tenants, currentPrices } = options;
  const { BILLING_ALERT_URL: url, BILLING_ALERT_TOKEN: token } = settings;
  const alerts = new Alerts(options, {
    event: eventChannel(client),
    ...(url && { webhook: webhookChannel(url, token) }),
  });
  const spending = new Spending(options);

  /** A tenant that has changed meanwhile is judged again in the next round. */
  async function writeVerdict({ metadata }: Stored<Tenant>, budget: Verdict | null, signal: AbortSignal) {
    const patch = { metadata: { resourceVersion: metadata.resourceVersion }, status: { budget } };
    await client.patchStatus(tenantResource, metadata, patch, { signal }).catch((error) => {
      if (errorCode(error) !== 'CONFLICT' && errorCode(error) !== 'NOT_FOUND') throw error;
    });
  }

  /** By the whole period as it is now, so that replicas whose estimates differ do not undo each other's verdicts. */
  async function judge(tenant: Stored<Tenant>, budget: Budget, period: string, signal: AbortSignal): Promise<void> {
    const { namespace, billing } = tenant.spec;
    const { plan } = (await currentPrices()).termsOf(namespace, period);
    const spent = spentOn(plan, period, await database.read((db) => readDays(db, namespace, daysOf(period))));
    spending.forget(namespace);
    const verdict = verdictOn(budget, period, spent);
    const currency = plan?.currency ?? '';
    const isSuspended = verdict.exhausted && budget.suspend === true;
    const facts = {
      namespace,
      tenant: tenant.metadata.name,
      customerReference: billing?.customerReference ?? '',
      period,
      budget: budget.amount,
      spent: money(spent, currency),
      currency,
      isSuspended,
      at: new Date(clock.now()).toISOString(),
    };
    // Alerts come first: once the status says so, nobody looks at these thresholds again.
    for (const percent of thresholdsReached(budget, spent)) {
      const news = `Tenant "${facts.tenant}" has reached ${percent}% of its budget of ${budget.amount} ${currency}`;
      const outcome = isSuspended ? ' It is suspended until the next period, or until its budget is raised.' : '';
      await alerts.raise({ ...facts, percent, text: `${news}: it has spent ${facts.spent} in ${period}.${outcome}` });
    }
    if (!isSameVerdict(tenant.status?.budget, verdict)) await writeVerdict(tenant, verdict, signal);
  }

  async function review(signal: AbortSignal): Promise<void> {
    const today = calendar.dayAt(clock.now());
    const period = periodOf(today);
    // One tenant's failure must not keep the rest from being judged.
    const failures: unknown[] = [];
    const attempt = (work: Promise<void>) => work.catch((error) => void failures.push(error));
    const budgeted: { tenant: Stored<Tenant>; budget: Budget }[] = [];
    for (const tenant of tenants.current()) {
      const [budget, verdict] = [tenant.spec.billing?.budget, tenant.status?.budget];
      // A replica whose clock is ahead has begun the next period.
      if (budget && verdict?.period === shiftPeriod(period, 1)) continue;
      // A suspension cuts running calls, which takes back what they were billed. That must not lift it.
      if (verdict?.period === period && isSuspendedByBudget(tenant)) continue;
      if (budget && verdict?.exhausted && verdict.period < period) {
        // This needs no database.
        await attempt(writeVerdict(tenant, verdictOn(budget, period, ZERO), signal));
      } else if (budget) budgeted.push({ tenant, budget });
      else if (verdict) await attempt(writeVerdict(tenant, null, signal));
    }
    if (budgeted.length > 0) {
      const namespaces = budgeted.map(({ tenant }) => tenant.spec.namespace);
      const estimates = await spending.estimate(namespaces, await currentPrices(), today);
      for (const { tenant, budget } of budgeted) {
        signal.throwIfAborted();
        const expected = verdictOn(budget, period, estimates.get(tenant.spec.namespace) ?? ZERO);
        if (!isSameVerdict(tenant.status?.budget, expected)) await attempt(judge(tenant, budget, period, signal));
      }
    }
    if (failures.length > 0) throw failures[0];
  }

  return {
    chores: [
      { name: 'budgets', everyMs: EVERY_MS, run: review },
      { name: 'budget-alerts', everyMs: EVERY_MS, run: (signal) => alerts.deliver(signal) },
    ],
    problems: () => alerts.problems(),
    onPurge: (transaction, namespace) => deleteAlerts(transaction, 'namespace', '=', namespace),
  };
}
