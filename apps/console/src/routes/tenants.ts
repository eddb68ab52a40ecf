import {
  functions,
  isSize,
  quotaUse,
  type Stored,
  type Tenant,
  tenantSettings,
  tenantState,
  tenants,
} from '@isomer/api';
import { findCondition } from '@isomer/k8s-conditions';
import type { Platform } from '@isomer/platform-client';
import { askBilling, billingUrlOf, EVERYWHERE } from '@isomer/platform-client/billing';
import { listInstances } from '@isomer/platform-client/services';
import { USAGE_PATH, type UsageReport, type UsageRow } from '@isomer/protocol/billing-api';
import { percentOf, totalsOf } from '@isomer/protocol/money';
import { PlatformError } from '@isomer/service/errors';
import { Hono } from 'hono';
import { z } from 'zod';
import type { Part } from '../contract/common.ts';
import type { TenantDetail, TenantList, TenantRow } from '../contract/tenants.ts';
import { partOf } from '../http/failures.ts';
import { bodyOf, nameIn } from '../http/input.ts';
import type { UserEnv } from '../user.ts';

/** The page is of use without these, so a service that hangs must not hold it up. */
const EXTRAS_WAIT_MS = 5000;

/** In a merge patch, `null` removes the quota. */
const quota = <T>(isValid: (text: string) => boolean, rule: string, read: (text: string) => T) =>
  z
    .string()
    .trim()
    .refine((text) => text === '' || isValid(text), `must be ${rule}, or empty for no limit`)
    .transform((text) => (text === '' ? null : read(text)))
    .optional();

const count = quota((text) => /^[1-9]\d{0,14}$/.test(text), 'a whole number from 1', Number);
const size = quota(isSize, 'a size with its unit, such as 512Mi or 2Gi', String);

const change = z.object({
  suspended: z.boolean().optional(),
  quotas: z
    .strictObject({
      callsPerMinute: count,
      concurrentCalls: count,
      instances: count,
      functions: count,
      memoryPerFunction: size,
      storedBytes: size,
    })
    .optional(),
});

/** This period's. Without billing there is none, which is no fault. */
async function usageIn(platform: Platform, namespace: string): Promise<UsageRow[]> {
  if (!(await billingUrlOf(platform))) return [];
  return (await askBilling<UsageReport>(platform, namespace, { path: USAGE_PATH, idleMs: EXTRAS_WAIT_MS })).rows;
}

const notesOn = (parts: Record<string, Part<unknown>>) =>
  Object.entries(parts).flatMap(([what, { failure }]) =>
    failure ? [`${what} are not known. ${failure.message}`] : [],
  );

function tenantRow(tenant: Stored<Tenant>, usage: readonly UsageRow[] = []): TenantRow {
  const { metadata, spec, status } = tenant;
  const { plan, budget } = spec.billing ?? {};
  const ready = findCondition(status?.conditions, 'Ready');
  const [spent] = totalsOf(usage);
  return {
    name: metadata.name,
    namespace: spec.namespace,
    state: tenantState(tenant),
    problem:
      ready?.status === 'True' ? undefined : (ready?.message ?? 'The tenant controller has not acted on it yet.'),
    isTrusted: tenantSettings(tenant).isTrusted,
    plan,
    spent,
    budget: budget && {
      amount: budget.amount,
      suspends: budget.suspend ?? false,
      percentSpent: spent && percentOf(spent.amount, budget.amount),
    },
    quotas: Object.fromEntries(Object.entries(spec.quotas ?? {}).map(([name, limit]) => [name, String(limit)])),
    createdAt: metadata.creationTimestamp ?? '',
  };
}

async function findTenant({ client }: Platform, name: string) {
  const tenant = await client.get(tenants, { name });
  if (!tenant) throw new PlatformError('NOT_FOUND', `There is no tenant "${name}".`);
  return tenant;
}

async function showTenant(platform: Platform, name: string): Promise<TenantDetail> {
  const tenant = await findTenant(platform, name);
  const { namespace, requiresApiKey, hosts } = tenantSettings(tenant);
  const [usage, fns, instances] = await Promise.all([
    partOf(usageIn(platform, namespace)),
    partOf(platform.client.list(functions, { namespace })),
    partOf(listInstances({ ...platform, namespace }, AbortSignal.timeout(EXTRAS_WAIT_MS))),
  ]);
  return {
    ...tenantRow(tenant, usage.value),
    isSuspended: tenant.spec.suspended ?? false,
    customerReference: tenant.spec.billing?.customerReference,
    requiresApiKey,
    hosts,
    use: quotaUse(tenant, fns.value, instances.value),
    conditions: (tenant.status?.conditions ?? []).map(({ type, status, reason, message }) => ({
      type,
      status,
      reason,
      message,
    })),
    notes: notesOn({ 'Its charges': usage, 'Its functions': fns, 'Its instances': instances }),
  };
}

async function changeTenant(
  platform: Platform,
  name: string,
  { suspended, quotas }: z.output<typeof change>,
): Promise<void> {
  await platform.addressOf('tenantsUrl');
  const patch = { spec: { suspended: suspended === false ? null : suspended, quotas } };
  const { spec } = await platform.client.patch(tenants, { name }, patch);
  // Fission's CRD drops our fields without a word.
  const isDropped = Object.entries(quotas ?? {}).some(([quota, limit]) => limit && !(quota in (spec.quotas ?? {})));
  if (!isDropped && (!suspended || spec.suspended)) return;
  throw new PlatformError(
    'CONFLICT',
    "The cluster's FissionTenant CRD is of another release, and dropped the change.",
    {
      hint: "`isomer check` says how to install this release's.",
    },
  );
}

export const tenantRoutes = new Hono<UserEnv>()
  .get('/tenants', async (c) => {
    const { platform } = c.var;
    const all = await platform.client.list(tenants);
    await platform.addressOf('tenantsUrl');
    const usage = await partOf(usageIn(platform, EVERYWHERE));
    const byNamespace = Map.groupBy(usage.value ?? [], ({ namespace }) => namespace);
    const rows = all.map((tenant) => tenantRow(tenant, byNamespace.get(tenant.spec.namespace)));
    return c.json({ tenants: rows, notes: notesOn({ 'Their charges': usage }) } satisfies TenantList);
  })
  .get('/tenants/:name', async (c) => c.json(await showTenant(c.var.platform, nameIn(c, 'name'))))
  .post('/tenants/:name', async (c) => {
    await changeTenant(c.var.platform, nameIn(c, 'name'), await bodyOf(c, change));
    return c.json({});
  });
