import type { FunctionDetail, Route, Series, SeriesRange } from '../../../src/contract/index.ts';
import { apiUrl } from '../../lib/api.ts';
import { formatBytes, formatCount, formatTime } from '../../lib/format.ts';
import { pageUrl, useQueryParam } from '../../lib/router.tsx';
import { useCommand, useNamespace } from '../../lib/session.ts';
import { useData } from '../../lib/use-data.ts';
import {
  Badge,
  Card,
  Columns,
  CopyButton,
  Empty,
  ErrorNotice,
  Facts,
  Loaded,
  Notice,
  Segmented,
  Table,
  TextBlock,
  Time,
  Toolbar,
} from '../../ui/index.ts';
import { ChartCard, PANELS } from './charts.tsx';

/** A long range is dear to read, and changes little. */
const RANGES: readonly { value: SeriesRange; label: string; everyMs: number }[] = [
  { value: '15m', label: '15 min', everyMs: 3000 },
  { value: '1h', label: '1 hour', everyMs: 5000 },
  { value: '6h', label: '6 hours', everyMs: 30_000 },
  { value: '24h', label: '24 hours', everyMs: 60_000 },
  { value: '7d', label: '7 days', everyMs: 300_000 },
];

function Charts({ name }: { name: string }) {
  const namespace = useNamespace();
  const [range, setRange] = useQueryParam('range', '15m');
  const series = useData<Series>(apiUrl(['namespaces', namespace, 'series'], { function: name, range }), {
    everyMs: RANGES.find(({ value }) => value === range)?.everyMs,
    keepPrevious: true,
  });
  const grid = (data?: Series) => (
    <div aria-busy={series.loading}>
      <Columns>
        {Object.values(PANELS).map((panel) => (
          <ChartCard key={panel.label} panel={panel} data={data} height={124} />
        ))}
      </Columns>
    </div>
  );
  const { completeSinceMs, total } = series.data ?? {};
  return (
    <>
      {!series.error?.isOff && (
        <Toolbar>
          <Segmented<string> label="Time range" value={range} onChange={setRange} options={RANGES} />
          {!!total?.errors && (
            <p class="end">
              <a class="plain" href={pageUrl(namespace, ['history'], { function: name, status: 'failed' })}>
                See the failed calls
              </a>
            </p>
          )}
        </Toolbar>
      )}
      {completeSinceMs !== undefined && (
        <Notice>This range has too many calls to read. Those before {formatTime(completeSinceMs)} are left out.</Notice>
      )}
      {series.data || series.error ? <Loaded from={series}>{grid}</Loaded> : grid()}
    </>
  );
}

function Address({ route }: { route: Route }) {
  const { url, host, path, isPrefix, release, weight } = route;
  const notes = [isPrefix && 'and below', release && `calls ${release}`, weight !== undefined && `${weight}% of calls`];
  return (
    <div class="address">
      <p>
        <code>{url ?? host + path}</code> <span class="muted">{notes.filter(Boolean).join(', ')}</span>
      </p>
      {url && <CopyButton text={url} label={`Copy the URL of ${route.name}`} />}
    </div>
  );
}

const TRIGGER_KINDS = { schedule: 'Schedule', queue: 'Topic', watch: 'Watch' };

function Callers({ fn }: { fn: FunctionDetail }) {
  const command = useCommand();
  const rows = [
    ...(fn.routes.value ?? []).map((route) => ({
      key: `route/${route.name}`,
      kind: route.methods.length > 4 ? `${route.methods.length} methods` : route.methods.join(', '),
      title: route.methods.join(', '),
      source: <Address route={route} />,
    })),
    ...fn.triggers.map(({ kind, name, source }) => ({
      key: `${kind}/${name}`,
      kind: TRIGGER_KINDS[kind],
      title: name,
      source: <code>{source}</code>,
    })),
  ];
  const empty = (
    <Empty
      title="No route or trigger calls it"
      command={command(`route create --name ${fn.name} --function ${fn.name} --url /${fn.name}`)}
    />
  );
  return (
    <Card title="Routes and triggers" flush>
      <ErrorNotice error={fn.routes.failure} />
      <Table
        label="Routes and triggers"
        rows={rows}
        rowKey={({ key }) => key}
        pageSize={10}
        empty={fn.routes.value && empty}
        columns={[
          { header: 'On', cell: ({ kind, title }) => <span title={title}>{kind}</span> },
          { header: 'Source', grow: true, cell: ({ source }) => source },
        ]}
      />
    </Card>
  );
}

const INSTANCE_STATES = {
  serving: <Badge tone="good">Serving</Badge>,
  starting: <Badge tone="info">Starting</Badge>,
  draining: <Badge tone="warn">Draining</Badge>,
  spare: <Badge>Spare</Badge>,
};

function Instances({ fn }: { fn: FunctionDetail }) {
  return (
    <Card title="Instances" flush>
      <ErrorNotice error={fn.instances.failure} />
      {fn.instances.value && (
        <Table
          label="Instances"
          rows={fn.instances.value}
          rowKey={({ name }) => name}
          pageSize={10}
          empty={<Empty title="None is running">{fn.state === 'idle' && 'The next call starts one.'}</Empty>}
          columns={[
            {
              header: 'Name',
              grow: true,
              cell: ({ name, version, memoryLimitBytes }) => (
                <>
                  <code>{name}</code>{' '}
                  <span class="muted">
                    {[version, memoryLimitBytes && formatBytes(memoryLimitBytes)].filter(Boolean).join(', ')}
                  </span>
                </>
              ),
            },
            { header: 'State', cell: ({ state }) => INSTANCE_STATES[state] },
            { header: 'Calls now', align: 'end', cell: ({ runningCalls }) => formatCount(runningCalls) },
            { header: 'Started', wideOnly: true, cell: ({ startedAt }) => <Time at={startedAt} /> },
          ]}
        />
      )}
    </Card>
  );
}

export function Overview({ fn }: { fn: FunctionDetail }) {
  const build = fn.build?.log && (
    <Card title="Build" description={`The end of its output. Its status is “${fn.build.status}”.`} flush>
      <TextBlock label="The build’s output" text={fn.build.log} />
    </Card>
  );
  const isBuildNews = fn.build?.status !== 'succeeded';
  return (
    <>
      {isBuildNews && build}
      <Charts name={fn.name} />
      <Columns>
        <div class="stack">
          <Callers fn={fn} />
          <Instances fn={fn} />
        </div>
        <div class="stack">
          <Card title="Settings">
            <Facts
              items={[
                ...fn.settings.map(({ label, value }) => [label, value] as const),
                ['Created', formatTime(fn.createdAt)],
              ]}
            />
          </Card>
        </div>
      </Columns>
      {!isBuildNews && build}
    </>
  );
}
