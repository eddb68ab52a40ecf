import type { ComponentChildren } from 'preact';
import type { Usage, UsageRow } from '../../../src/contract/usage.ts';
import { formatCount } from '../../lib/format.ts';
import { pageUrl, useQueryParam } from '../../lib/router.tsx';
import { useNamespace } from '../../lib/session.ts';
import { apiUrl } from '../../lib/urls.ts';
import { useData } from '../../lib/use-data.ts';
import {
  Card,
  type Column,
  Empty,
  Loaded,
  Meter,
  Page,
  SearchField,
  Select,
  Stats,
  Table,
  Tabs,
} from '../../ui/index.ts';
import { formatMoney } from './money.ts';
import { formatPeriod, periodsUpTo } from './periods.ts';

/** The present one, and those whose totals billing keeps by default. */
const PERIODS_OFFERED = 25;
const POOL = 'pool:';

/** A millisecond at 128 MiB still shows. */
const gbSeconds = new Intl.NumberFormat('en', { minimumFractionDigits: 4, maximumFractionDigits: 4 });

export function BillingPage(props: {
  tab: 'usage' | 'invoices';
  actions?: ComponentChildren;
  children: ComponentChildren;
}) {
  const namespace = useNamespace();
  const tabs = [
    { label: 'Usage', href: pageUrl(namespace, ['usage']), current: props.tab === 'usage' },
    { label: 'Invoices', href: pageUrl(namespace, ['usage', 'invoices']), current: props.tab === 'invoices' },
  ];
  return (
    <Page
      title="Usage and invoices"
      description="What each function used, and what it costs. Sums exclude tax."
      actions={props.actions}
    >
      <Tabs label="Billing" items={tabs} />
      {props.children}
    </Page>
  );
}

function Subject({ name }: { name: string }) {
  const namespace = useNamespace();
  if (name.startsWith(POOL)) return <span class="muted">Spare instances of {name.slice(POOL.length)}</span>;
  return (
    <a class="row-link" href={pageUrl(namespace, ['functions', name])}>
      {name}
    </a>
  );
}

function ByFunction({ usage }: { usage: Usage }) {
  const [search, setSearch] = useQueryParam('q');
  const rows = usage.rows.filter((row) => row.function.includes(search.trim().toLowerCase()));
  const columns: (Column<UsageRow> | false)[] = [
    { header: 'Function', cell: (row) => <Subject name={row.function} />, sortBy: (row) => row.function },
    {
      header: 'Share of compute',
      grow: true,
      wideOnly: true,
      cell: (row) => (
        <Meter tone="info" label={`Share of ${row.function}`} value={row.gbSeconds} max={usage.gbSeconds || 1} />
      ),
    },
    { header: 'Calls', align: 'end', cell: ({ calls }) => formatCount(calls), sortBy: ({ calls }) => calls },
    {
      header: 'GB-seconds',
      align: 'end',
      cell: (row) => gbSeconds.format(row.gbSeconds),
      sortBy: (row) => row.gbSeconds,
    },
    usage.warmGbSeconds > 0 && {
      header: 'Warm GB-seconds',
      align: 'end',
      wideOnly: true,
      cell: (row) => gbSeconds.format(row.warmGbSeconds),
      sortBy: (row) => row.warmGbSeconds,
    },
    usage.totals.length > 0 && { header: 'Amount', align: 'end', cell: formatMoney, sortBy: ({ amount }) => amount },
  ];
  return (
    <Card
      flush
      title="By function"
      description={
        usage.omittedRows > 0 && `Without the ${formatCount(usage.omittedRows)} smallest, which the totals include.`
      }
      actions={<SearchField label="Filter functions" value={search} onChange={setSearch} />}
    >
      <Table
        label="Usage by function"
        rows={rows}
        rowKey={(row) => row.function}
        columns={columns.filter((column) => !!column)}
        filter={search}
        empty={<Empty icon="search" title="No function of that name has usage" />}
      />
    </Card>
  );
}

function Totals({ usage }: { usage: Usage }) {
  const isPriced = usage.totals.length > 0;
  return (
    <Stats
      items={[
        {
          label: 'Charges',
          value: isPriced ? usage.totals.map(formatMoney).join(' + ') : 'No price',
          note: isPriced ? 'Before credits' : 'No plan applies to this namespace',
        },
        { label: 'Calls', value: formatCount(usage.calls), note: `${formatPeriod(usage.period)} (${usage.timeZone})` },
        { label: 'Compute', value: gbSeconds.format(usage.gbSeconds), note: 'GB-seconds' },
        { label: 'Kept warm', value: gbSeconds.format(usage.warmGbSeconds), note: 'GB-seconds' },
      ]}
    />
  );
}

export function UsagePage() {
  const namespace = useNamespace();
  const [period, setPeriod] = useQueryParam('period');
  const path = ['namespaces', namespace, 'usage'];
  // Only billing knows which month it is in its time zone.
  const present = useData<Usage>(apiUrl(path), { everyMs: period ? undefined : 10_000 });
  const chosen = useData<Usage>(period ? apiUrl(path, { period }) : undefined);
  const offered = present.data ? periodsUpTo(present.data.period, PERIODS_OFFERED) : [];
  const options = [...new Set([...offered, period].filter(Boolean))].map((value) => ({
    value,
    label: formatPeriod(value),
  }));
  const choose = (value: string) => setPeriod(value === offered[0] ? '' : value);
  return (
    <BillingPage
      tab="usage"
      actions={
        present.data && (
          <Select label="Month" hideLabel value={period || present.data.period} onChange={choose} options={options} />
        )
      }
    >
      <Loaded from={period ? chosen : present}>
        {(usage) =>
          usage.rows.length > 0 ? (
            <>
              <Totals usage={usage} />
              <ByFunction usage={usage} />
            </>
          ) : (
            <Card flush>
              <Empty icon="usage" title={`No usage in ${formatPeriod(usage.period)}`}>
                {period ? 'Choose another month.' : 'A call counts here about a second after it ends.'}
              </Empty>
            </Card>
          )
        }
      </Loaded>
    </BillingPage>
  );
}
