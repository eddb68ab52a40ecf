import { useMemo } from 'preact/hooks';
import type { FunctionList as Answer, FunctionRow, Series } from '../../../src/contract/index.ts';
import { apiUrl } from '../../lib/api.ts';
import { formatCount, plural } from '../../lib/format.ts';
import { pageUrl, useQueryParam } from '../../lib/router.tsx';
import { useCommand, useNamespace } from '../../lib/session.ts';
import { useData } from '../../lib/use-data.ts';
import {
  Card,
  type Column,
  Columns,
  Empty,
  ErrorNotice,
  Loaded,
  Notice,
  Page,
  SearchField,
  Segmented,
  Table,
  Toolbar,
} from '../../ui/index.ts';
import { ChartCard, PANELS } from './charts.tsx';
import { STATE_ORDER, STATES, StateBadge } from './state.tsx';
import './functions.css';

const count = (value: number | undefined, tone = '') => (
  <span class={value ? tone : 'muted'}>{value === undefined ? '–' : formatCount(value)}</span>
);

function columnsOf(namespace: string): Column<FunctionRow>[] {
  return [
    {
      header: 'Name',
      grow: true,
      sortBy: ({ name }) => name,
      cell: ({ name, message }) => (
        <>
          <a class="row-link" href={pageUrl(namespace, ['functions', name])}>
            {name}
          </a>
          {message && <p class="one-line muted">{message}</p>}
        </>
      ),
    },
    {
      header: 'State',
      sortBy: ({ state }) => STATE_ORDER.indexOf(state),
      cell: ({ state }) => <StateBadge state={state} />,
    },
    {
      header: 'Route',
      wideOnly: true,
      cell: ({ paths }) => (
        <span class="route-cell mono muted" title={paths.join('\n')}>
          {paths.join(', ') || '–'}
        </span>
      ),
    },
    {
      header: 'Environment',
      wideOnly: true,
      sortBy: ({ environment }) => environment,
      cell: ({ environment }) => environment || <span class="muted">container</span>,
    },
    {
      header: 'Instances',
      align: 'end',
      wideOnly: true,
      sortBy: (row) => row.instances ?? 0,
      cell: (row) => count(row.instances),
    },
    { header: 'Calls', align: 'end', sortBy: (row) => row.calls ?? 0, cell: (row) => count(row.calls) },
    {
      header: 'Errors',
      align: 'end',
      sortBy: (row) => row.errors ?? 0,
      cell: (row) => count(row.errors, 'error-count'),
    },
  ];
}

function NamespaceCharts() {
  const url = apiUrl(['namespaces', useNamespace(), 'series'], { range: '1h' });
  const { data, error } = useData<Series>(url, { everyMs: 15_000 });
  if (error && !data) return <ErrorNotice error={error} />;
  return (
    <div class="namespace-charts">
      <Columns>
        <ChartCard panel={PANELS.calls} data={data} height={96} />
        <ChartCard panel={PANELS.latency} data={data} height={96} />
      </Columns>
    </div>
  );
}

function Functions({ functions, isTruncated }: Answer) {
  const namespace = useNamespace();
  const [search, setSearch] = useQueryParam('q');
  const [state, setState] = useQueryParam('state');
  const found = useMemo(() => {
    const words = search.toLowerCase().split(/\s+/);
    return functions.filter(({ name, environment, paths }) => {
      const text = [name, environment, ...paths].join(' ').toLowerCase();
      return words.every((word) => text.includes(word));
    });
  }, [functions, search]);
  const shown = useMemo(() => (state ? found.filter((row) => row.state === state) : found), [found, state]);
  const states = STATE_ORDER.filter((each) => each === state || functions.some((row) => row.state === each)).map(
    (value) => ({
      value,
      label: `${STATES[value].label} ${formatCount(found.filter((row) => row.state === value).length)}`,
    }),
  );

  return (
    <>
      {isTruncated && <Notice tone="warn">These are only the first {plural(functions.length, 'function')}.</Notice>}
      {functions[0]?.calls !== undefined && <NamespaceCharts />}
      <Toolbar>
        <SearchField
          label="Search functions"
          placeholder="Search by name, route or environment"
          value={search}
          onChange={setSearch}
        />
        <Segmented<string>
          label="State"
          value={state}
          onChange={setState}
          options={[{ value: '', label: `All ${formatCount(found.length)}` }, ...states]}
        />
        <p class="visually-hidden" role="status">
          {plural(shown.length, 'function')}
        </p>
      </Toolbar>
      <Card flush>
        <Table
          label="Functions"
          rows={shown}
          rowKey={({ name }) => name}
          columns={columnsOf(namespace)}
          filter={`${state} ${search}`}
          empty={
            <Empty icon="search" title="No function matches">
              <a href={pageUrl(namespace, ['functions'])}>Show all of them.</a>
            </Empty>
          }
        />
      </Card>
    </>
  );
}

export function FunctionList() {
  const namespace = useNamespace();
  const command = useCommand();
  const list = useData<Answer>(apiUrl(['namespaces', namespace, 'functions']), { everyMs: 5000 });
  const hasCalls = list.data?.functions[0]?.calls !== undefined;
  return (
    <Page title="Functions" actions={hasCalls && <span class="muted">Figures are of the last hour</span>}>
      <Loaded from={list}>
        {(answer) =>
          answer.functions.length > 0 ? (
            <Functions {...answer} />
          ) : (
            <Empty icon="function" title={`No functions in ${namespace} yet`} command={command('deploy hello.js')}>
              Deploy a JavaScript, TypeScript or Python file, or a folder, and it appears here.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
