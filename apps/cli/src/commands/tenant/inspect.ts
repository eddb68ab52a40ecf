import { functions, type QuotaUse, quotaUse, type Stored, type Tenant, tenantSettings, tenantState } from '@isomer/api';
import type { Condition } from '@isomer/k8s-conditions';
import { listInstances } from '@isomer/platform-client/services';
import { describeError } from '@isomer/service/errors';
import { command } from '../../framework/command.ts';
import { outputFlag, show, showTable } from '../../output/formats.ts';
import { type Column, formatAge, formatFields, formatTable } from '../../output/table.ts';
import { pairsText } from '../../output/wording.ts';
import { readyColumn } from '../../resources/commands.ts';
import { listAll } from '../../resources/store.ts';
import type { Target } from '../../target/target.ts';
import { budgetSuspension, describeBudget } from '../../tenants/billing.ts';
import { allTenants, mustHaveTenant, namespaceOperand, tenantTarget } from '../../tenants/find.ts';

const USAGE_WAIT_MS = 10_000;
const UNITS = ['Ki', 'Mi', 'Gi', 'Ti'];

function formatSize(bytes: number): string {
  const at = UNITS.findLastIndex((_, index) => bytes >= 1024 ** (index + 1));
  return at < 0 ? String(bytes) : `${Number((bytes / 1024 ** (at + 1)).toFixed(1))}${UNITS[at]}`;
}

const columns: Column<Stored<Tenant>>[] = [
  { title: 'NAME', value: ({ metadata }) => metadata.name },
  { title: 'NAMESPACE', value: ({ spec }) => spec.namespace },
  readyColumn,
  { title: 'STATE', value: tenantState },
  { title: 'TRUSTED', value: (tenant) => tenantSettings(tenant).isTrusted },
  { title: 'PLAN', value: ({ spec }) => spec.billing?.plan, wide: true },
  { title: 'BUDGET', value: ({ spec }) => spec.billing?.budget?.amount, wide: true },
  { title: 'HOSTS', value: ({ spec }) => spec.hosts?.join(), wide: true },
  { title: 'QUOTAS', value: ({ spec }) => pairsText(spec.quotas), wide: true },
  { title: 'AGE', value: ({ metadata }) => formatAge(metadata.creationTimestamp) },
];

export const list = command({
  name: 'list',
  aliases: ['ls'],
  summary: 'List tenants',
  examples: ['tenant list', 'tenant list -o wide'],
  flags: outputFlag,
  async run(session, { output }) {
    const all = await allTenants(await session.target());
    await showTable(session.terminal, output, columns, all);
  },
});

async function quotasOf(target: Target, tenant: Tenant): Promise<QuotaUse[]> {
  const unknown = (what: string) => (error: unknown) => {
    target.terminal.warn(`Its ${what} are not known. ${describeError(error)}`);
    return undefined;
  };
  const [fns, instances] = await Promise.all([
    listAll(target, functions).catch(unknown('functions')),
    listInstances(target, AbortSignal.timeout(USAGE_WAIT_MS)).catch(unknown('instances')),
  ]);
  return quotaUse(tenant, fns, instances);
}

function amount({ name }: QuotaUse, value: number | null) {
  return value !== null && (name === 'storedBytes' || name === 'memoryPerFunction') ? formatSize(value) : value;
}

const quotaColumns: Column<QuotaUse>[] = [
  { title: 'QUOTA', value: ({ name }) => name },
  { title: 'USED', value: (quota) => amount(quota, quota.used) },
  { title: 'LIMIT', value: (quota) => amount(quota, quota.limit) ?? 'none' },
];

const conditionColumns: Column<Condition>[] = [
  { title: 'CONDITION', value: ({ type }) => type },
  { title: 'STATUS', value: ({ status }) => status },
  { title: 'REASON', value: ({ reason }) => reason },
  { title: 'MESSAGE', value: ({ message }) => message },
];

function describe(tenant: Stored<Tenant>, quotas: QuotaUse[]): string {
  const { name, namespace, isTrusted, requiresApiKey, hosts } = tenantSettings(tenant);
  const { conditions, usage, observedGeneration } = tenant.status ?? {};
  const fields = formatFields({
    Name: name,
    Namespace: namespace,
    State: tenantState(tenant),
    'Suspended because': budgetSuspension(tenant),
    Plan: tenant.spec.billing?.plan,
    Customer: tenant.spec.billing?.customerReference,
    Budget: describeBudget(tenant),
    Trusted: isTrusted,
    'Needs API key': requiresApiKey,
    Hosts: hosts.join(', '),
    'Function namespace': tenant.spec.functionNamespace,
    'Builder namespace': tenant.spec.builderNamespace,
    'Bytes counted': usage && `${formatAge(usage.countedAt)} ago`,
    Pending: observedGeneration !== tenant.metadata.generation ? 'the controller has not acted on its last change' : '',
  });
  return [fields, formatTable(conditionColumns, conditions ?? []), formatTable(quotaColumns, quotas)].join('\n\n');
}

export const status = command({
  name: 'status',
  aliases: ['get', 'describe'],
  summary: "Show a tenant's conditions, and what it uses of its quotas",
  examples: ['tenant status acme', 'tenant status -n acme -o json'],
  operands: namespaceOperand,
  flags: outputFlag,
  async run(session, { output }, operands) {
    const target = await tenantTarget(session, operands);
    const tenant = await mustHaveTenant(target);
    const quotas = await quotasOf(target, tenant);
    await show(session.terminal, output, { tenant, quotas }, () => describe(tenant, quotas));
  },
});
