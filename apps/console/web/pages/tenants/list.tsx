import type { TenantList, TenantRow } from '../../../src/contract/tenants.ts';
import { useQueryParam } from '../../lib/router.tsx';
import { useCommand } from '../../lib/session.ts';
import { apiUrl } from '../../lib/urls.ts';
import { useData } from '../../lib/use-data.ts';
import {
  Badge,
  Card,
  type Column,
  Empty,
  Loaded,
  Meter,
  Notice,
  Page,
  SearchField,
  Table,
  Time,
  type Tone,
  Toolbar,
} from '../../ui/index.ts';
import { formatDecimal, formatMoney } from '../usage/money.ts';
import { QUOTA_NAMES, QUOTAS } from './quotas.tsx';

const STATES: Record<TenantRow['state'], { label: string; tone: Tone }> = {
  enabled: { label: 'Enabled', tone: 'good' },
  suspended: { label: 'Suspended', tone: 'bad' },
  'suspended (budget)': { label: 'Over budget', tone: 'bad' },
  'storage full': { label: 'Storage full', tone: 'warn' },
  leaving: { label: 'Leaving', tone: 'neutral' },
};

export function TenantBadge({ tenant: { state, problem } }: { tenant: TenantRow }) {
  if (problem && state === 'enabled') return <Badge tone="warn">Not ready</Badge>;
  return <Badge tone={STATES[state].tone}>{STATES[state].label}</Badge>;
}

export function Budget({ tenant: { budget, name } }: { tenant: TenantRow }) {
  if (!budget) return <span class="muted">None</span>;
  if (budget.percentSpent === undefined) return <>{formatDecimal(budget.amount)}</>;
  return (
    <div class="field">
      {budget.percentSpent}% of {formatDecimal(budget.amount)}
      <Meter label={`Budget of ${name}`} value={budget.percentSpent} max={100} />
    </div>
  );
}

const quotasInBrief = ({ quotas }: TenantRow) =>
  QUOTA_NAMES.flatMap((name) => (quotas[name] ? `${quotas[name]}\u00a0${QUOTAS[name].brief}` : [])).join(' · ');

const columns: Column<TenantRow>[] = [
  {
    header: 'Tenant',
    sortBy: ({ name }) => name,
    cell: ({ name, namespace }) => (
      <>
        <a class="row-link" href={`/tenants/${encodeURIComponent(name)}`}>
          {name}
        </a>
        {namespace !== name && <span class="muted"> in {namespace}</span>}
      </>
    ),
  },
  { header: 'State', cell: (tenant) => <TenantBadge tenant={tenant} />, sortBy: ({ state }) => state },
  {
    header: 'Quotas',
    grow: true,
    wideOnly: true,
    cell: (tenant) => <span class="muted">{quotasInBrief(tenant) || 'None'}</span>,
  },
  {
    header: 'Plan',
    wideOnly: true,
    cell: ({ plan }) => plan ?? <span class="muted">default</span>,
    sortBy: ({ plan = '' }) => plan,
  },
  {
    header: 'This month',
    align: 'end',
    cell: ({ spent }) => (spent ? formatMoney(spent) : <span class="muted">–</span>),
    sortBy: ({ spent }) => (spent ? `${spent.currency} ${spent.amount}` : ''),
  },
  {
    header: 'Budget',
    wideOnly: true,
    cell: (tenant) => <Budget tenant={tenant} />,
    sortBy: ({ budget }) => budget?.percentSpent ?? -1,
  },
  {
    header: 'Created',
    wideOnly: true,
    cell: ({ createdAt }) => <Time at={createdAt} />,
    sortBy: (row) => row.createdAt,
  },
];

export const Notes = ({ notes }: { notes: string[] }) => (
  <>
    {notes.map((note) => (
      <Notice key={note} tone="warn">
        {note}
      </Notice>
    ))}
  </>
);

export function TenantsPage() {
  const command = useCommand();
  const [search, setSearch] = useQueryParam('q');
  const list = useData<TenantList>(apiUrl(['tenants']), { everyMs: 15_000 });
  const wanted = search.trim().toLowerCase();
  const matches = ({ name, namespace, plan = '' }: TenantRow) =>
    [name, namespace, plan].some((text) => text.includes(wanted));
  const none = (
    <Empty icon="tenants" title="No tenants yet" command={command('tenant enable acme --calls-per-minute 600')}>
      A tenant is a customer's namespace, with its own keys, quotas and invoices.
    </Empty>
  );
  return (
    <Page title="Tenants" description="Each customer's namespace, its quotas and what it has spent.">
      <Loaded from={list}>
        {({ tenants, notes }) => (
          <>
            <Notes notes={notes} />
            {tenants.length > 0 && (
              <Toolbar>
                <SearchField label="Filter tenants" value={search} onChange={setSearch} />
              </Toolbar>
            )}
            <Card flush>
              <Table
                label="Tenants"
                rows={tenants.filter(matches)}
                rowKey={({ name }) => name}
                columns={columns}
                filter={search}
                empty={tenants.length > 0 ? <Empty icon="search" title="No tenant matches" /> : none}
              />
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}
