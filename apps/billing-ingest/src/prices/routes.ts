import { isDnsLabel } from '@isomer/api';
import { PLANS_PATH, type PlanSummary } from '@isomer/protocol/billing-api';
import { Hono } from 'hono';
import { z } from 'zod';
import { operatorsBody } from '../api/gate.ts';
import { parse, Refusal } from '../api/http.ts';
import type { PartContext } from '../parts.ts';
import type { Queries } from '../store/database.ts';
import type { Plan } from './plan.ts';
import { applyPlans, comparePlans, deletePlan, listPlans } from './plan-store.ts';
import { decodeText, formatPlan, MAX_PLANS_BYTES, parsePlans } from './plan-yaml.ts';
import type { PriceBook } from './price-book.ts';

export interface PlanRoutesOptions extends PartContext {
  /** With the latest changes to tenants. */
  currentPrices(): Promise<PriceBook>;
  /** The namespaces that have the plan now, or have usage that is yet to be invoiced by it. */
  usersOf(db: Queries, plan: string): Promise<string[]>;
  afterChange(): Promise<void>;
}

const MAX_NAMED_USERS = 5;

const applyQuery = z.object({ dryRun: z.stringbool('must be true or false').default(true) });
const planName = z.object({ name: z.string().refine(isDnsLabel, 'must be the name of a plan') });

const summaryOf = (plan: Plan): PlanSummary => ({
  name: plan.name,
  currency: plan.currency,
  effectiveDates: plan.versions.slice(1).map(({ from }) => from),
  yaml: formatPlan(plan),
});

export function createPlanRoutes(options: PlanRoutesOptions): Hono {
  const { database, calendar, clock, gate, log, currentPrices, usersOf, afterChange } = options;

  return new Hono()
    .get(PLANS_PATH, async (c) => {
      const namespace = await gate.reader(c);
      if (namespace === undefined) return c.json({ plans: (await database.read(listPlans)).map(summaryOf) });
      const { plan } = (await currentPrices()).termsOf(namespace, calendar.periodAt(clock.now()));
      return c.json({ plans: plan ? [summaryOf(plan)] : [] });
    })
    .post(PLANS_PATH, ...operatorsBody(gate, MAX_PLANS_BYTES), async (c) => {
      const isDryRun = c.req.query('dryRun') !== undefined && parse(applyQuery, c.req.query()).dryRun;
      const plans = parsePlans(decodeText(new Uint8Array(await c.req.arrayBuffer())));
      if (plans.length === 0)
        throw new Refusal('bad_request', 'There is no plan in it. A plan needs a name and a currency.');
      if (isDryRun) return c.json({ plans: await database.read((db) => comparePlans(db, plans)) });
      const changes = await database.write((transaction) => applyPlans(transaction, plans));
      log.info({ plans: changes }, 'applied plans');
      await afterChange();
      return c.json({ plans: changes });
    })
    .delete(`${PLANS_PATH}/:name`, async (c) => {
      await gate.operator(c);
      const { name } = parse(planName, c.req.param());
      await currentPrices();
      await database.write(async (transaction) => {
        const users = await usersOf(transaction, name);
        if (users.length === 0) return deletePlan(transaction, name);
        const named = users.slice(0, MAX_NAMED_USERS).join(', ') + (users.length > MAX_NAMED_USERS ? ' and more' : '');
        const advice = 'Give their tenants another plan, and wait until the periods that they used it in have closed.';
        throw new Refusal('conflict', `Plan "${name}" is in use by these namespaces: ${named}. ${advice}`);
      });
      log.info({ plan: name }, 'deleted a plan');
      await afterChange();
      return c.body(null, 204);
    });
}
