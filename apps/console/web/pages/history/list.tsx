import { useMemo, useState } from 'preact/hooks';
import type { Call, CallDetail, CallList } from '../../../src/contract/index.ts';
import { formatDuration, formatTime } from '../../lib/format.ts';
import { pageUrl } from '../../lib/router.tsx';
import { useCommand, useNamespace } from '../../lib/session.ts';
import { apiUrl } from '../../lib/urls.ts';
import { useData } from '../../lib/use-data.ts';
import { Button, Card, type Column, Empty, Loaded, Loading, Page, Table } from '../../ui/index.ts';
import { CursorPager } from '../common/cursor-pager.tsx';
import { useFilters, useSettled } from '../common/use-filters.ts';
import { FILTER_NAMES, FilterBar, type HistoryFilters, startOf } from './filters.tsx';
import { OutcomeBadge, triggerOf } from './outcome.tsx';

const CALL_ID = /^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f-]{21}$/i;

const columnsFor = (namespace: string): Column<Call>[] => [
  {
    header: 'Started',
    cell: ({ id, startedAt }) => (
      <a class="row-link" href={pageUrl(namespace, ['history', id])}>
        {formatTime(startedAt)}
      </a>
    ),
  },
  { header: 'Function', cell: (call) => call.function },
  { header: 'Outcome', cell: (call) => <OutcomeBadge call={call} /> },
  {
    header: 'Trigger',
    grow: true,
    wideOnly: true,
    cell: (call) => (
      <>
        <span class="muted">{triggerOf(call)}</span>
        {call.error && <span class="failure"> · {call.error.reason}</span>}
      </>
    ),
  },
  {
    header: 'Call',
    wideOnly: true,
    cell: ({ id }) => (
      <code class="muted" title={id}>
        …{id.slice(-6)}
      </code>
    ),
  },
  {
    header: 'Waited',
    align: 'end',
    wideOnly: true,
    cell: ({ waitMs, cold }) => <span class="muted">{`${cold ? 'cold start, ' : ''}${formatDuration(waitMs)}`}</span>,
  },
  { header: 'Ran', align: 'end', wideOnly: true, cell: ({ runMs }) => formatDuration(runMs) },
];

function NoCalls({ filters, next }: { filters: HistoryFilters; next: string | undefined }) {
  const command = useCommand();
  if (next) {
    return (
      <Empty
        icon="search"
        title="No match so far"
        action={<Button onClick={() => filters.setCursor(next)}>Search older calls</Button>}
      >
        One search reads only so much of the history.
      </Empty>
    );
  }
  if (filters.cursor) return <Empty icon="history" title="No older calls" />;
  if (filters.isFiltered) {
    return (
      <Empty icon="search" title="No call matches" action={<Button onClick={filters.clear}>Clear the filters</Button>}>
        A call can be found about a second after it ends.
      </Empty>
    );
  }
  return (
    <Empty icon="history" title="No calls yet" command={command('fn test NAME')}>
      Every call is listed here about a second after it ends, whatever started it.
    </Empty>
  );
}

export function HistoryPage() {
  const namespace = useNamespace();
  const filters = useFilters(FILTER_NAMES);
  const { id: typed, range, ...rest } = filters.values;
  const id = useSettled(typed.trim());
  const [refreshes, setRefreshes] = useState(0);
  const since = useMemo(() => rest.since || startOf(range), [rest.since, range, refreshes]);
  // Rows must not move under the pointer, so only a list that has never had any looks again by itself.
  const [isBare, setBare] = useState(false);
  const path = ['namespaces', namespace, 'history'];
  const list = useData<CallList>(apiUrl(path, { ...rest, since, requestId: id, cursor: filters.cursor }), {
    keepPrevious: true,
    everyMs: isBare ? 3000 : undefined,
  });
  setBare(!filters.isFiltered && list.data?.activations.length === 0);
  // A caller's own request id may look just like a call's id, so both are sought.
  const named = useData<CallDetail>(
    CALL_ID.test(id) && !filters.cursor ? apiUrl([...path, id.toLowerCase()]) : undefined,
  );
  const refresh = () => {
    setRefreshes(refreshes + 1);
    list.reload();
    named.reload();
  };
  const call = named.data?.call;
  return (
    <Page
      title="History"
      description="Every call, the newest first."
      actions={
        <Button icon="refresh" onClick={refresh}>
          Refresh
        </Button>
      }
    >
      <FilterBar filters={filters} />
      <Card flush>
        <Loaded from={list}>
          {({ activations, next }) => (
            <div aria-busy={list.loading}>
              <Table
                label="Calls"
                rows={call ? [call, ...activations.filter((other) => other.id !== call.id)] : activations}
                rowKey={(row) => row.id}
                columns={columnsFor(namespace)}
                pageSize={200}
                empty={named.loading ? <Loading /> : <NoCalls filters={filters} next={next} />}
              />
              <CursorPager cursor={filters.cursor} next={next} onChange={filters.setCursor} />
            </div>
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
