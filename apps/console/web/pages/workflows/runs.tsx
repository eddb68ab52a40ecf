import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { RunList, RunPhase, RunRow } from '../../../src/contract/workflows.ts';
import { formatCount, formatDuration } from '../../lib/format.ts';
import { pageUrl, useQueryParam } from '../../lib/router.tsx';
import { useNamespace } from '../../lib/session.ts';
import { apiUrl } from '../../lib/urls.ts';
import { useData } from '../../lib/use-data.ts';
import { Badge, Button, Card, type Column, Empty, Loaded, Select, Table, Time, type Tone } from '../../ui/index.ts';
import { runListPaceMs } from './pace.ts';

const PHASES: Record<RunPhase, { label: string; tone: Tone }> = {
  Pending: { label: 'Pending', tone: 'neutral' },
  Running: { label: 'Running', tone: 'info' },
  Succeeded: { label: 'Succeeded', tone: 'good' },
  Failed: { label: 'Failed', tone: 'bad' },
  TimedOut: { label: 'Timed out', tone: 'bad' },
  Cancelled: { label: 'Cancelled', tone: 'neutral' },
};

const PHASE_OPTIONS = [
  { value: '', label: 'Any phase' },
  ...Object.entries(PHASES).map(([value, { label }]) => ({ value, label })),
];

export const PhaseBadge = ({ run: { phase, holdUp } }: { run: RunRow }) =>
  holdUp ? <Badge tone="warn">Held up</Badge> : <Badge tone={PHASES[phase].tone}>{PHASES[phase].label}</Badge>;

export const isUnderWay = ({ phase }: RunRow) => phase === 'Pending' || phase === 'Running';

export const durationOf = ({ startedAt, finishedAt }: RunRow) =>
  Math.max(0, (finishedAt ? Date.parse(finishedAt) : Date.now()) - Date.parse(startedAt));

export const runUrl = (namespace: string, { workflow, name }: RunRow) =>
  pageUrl(namespace, ['workflows', workflow, 'runs', name]);

/** A run's status has its times in whole seconds. */
const roughly = (ms: number) => (ms < 1000 ? '<1 s' : formatDuration(Math.round(ms / 1000) * 1000));

/** The runs of one workflow, or of all. */
export function Runs({ workflow, empty }: { workflow?: string; empty: ComponentChildren }) {
  const namespace = useNamespace();
  const [phase, setPhase] = useQueryParam('phase');
  const [read, setRead] = useState(0);
  const list = useData<RunList>(apiUrl(['namespaces', namespace, 'runs'], { workflow, phase }), {
    everyMs: runListPaceMs(read),
    keepPrevious: true,
  });
  if (list.data) setRead(list.data.read);
  const columns: Column<RunRow>[] = [
    {
      header: 'Run',
      cell: (run) => (
        <a class="row-link" href={runUrl(namespace, run)}>
          {run.name}
        </a>
      ),
    },
    { header: 'Phase', cell: (run) => <PhaseBadge run={run} /> },
    {
      header: 'State or error',
      grow: true,
      cell: (run) => <span class="muted">{run.holdUp ?? run.errorType ?? run.activeStates.join(', ')}</span>,
    },
    { header: 'Started by', wideOnly: true, cell: ({ startedBy }) => startedBy ?? <span class="muted">A user</span> },
    { header: 'Started', cell: ({ startedAt }) => <Time at={startedAt} />, sortBy: ({ startedAt }) => startedAt },
    { header: 'Duration', align: 'end', wideOnly: true, cell: (run) => roughly(durationOf(run)), sortBy: durationOf },
  ];
  const { runs = [], total = 0 } = list.data ?? {};
  const unmatched = (
    <Empty
      icon="search"
      title="No run is in that phase"
      action={<Button onClick={() => setPhase('')}>Show all runs</Button>}
    />
  );
  return (
    <Card
      flush
      title="Runs"
      description={total > runs.length && `The newest ${formatCount(runs.length)} of ${formatCount(total)}.`}
      actions={<Select label="Phase" hideLabel value={phase} onChange={setPhase} options={PHASE_OPTIONS} />}
    >
      <Loaded from={list}>
        {() => (
          <Table
            label="Runs"
            rows={runs}
            rowKey={({ name }) => name}
            columns={columns}
            filter={phase}
            pageSize={20}
            empty={phase ? unmatched : empty}
          />
        )}
      </Loaded>
    </Card>
  );
}
