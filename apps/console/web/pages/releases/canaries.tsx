import type { ComponentChildren } from 'preact';
import type { CanaryRow } from '../../../src/contract/index.ts';
import { formatCount, formatDuration, formatPercent } from '../../lib/format.ts';
import { Badge, Button, Card, type Column, Meter, Notice, Table, Time, type Tone } from '../../ui/index.ts';
import { Split } from './split.tsx';

const STATUSES: Record<CanaryRow['status'], { label: string; tone: Tone }> = {
  running: { label: 'Running', tone: 'info' },
  waiting: { label: 'Held up', tone: 'warn' },
  succeeded: { label: 'Succeeded', tone: 'good' },
  failed: { label: 'Failed', tone: 'bad' },
  aborted: { label: 'Aborted', tone: 'neutral' },
};

export const isLive = ({ status }: CanaryRow) => status === 'running' || status === 'waiting';

const StatusBadge = ({ canary: { status } }: { canary: CanaryRow }) => (
  <Badge tone={STATUSES[status].tone}>{STATUSES[status].label}</Badge>
);

function Gauge(props: { label: string; figure: string; note: string; children: ComponentChildren }) {
  return (
    <div>
      <dt class="muted">{props.label}</dt>
      <dd>
        <span>
          <span class="figure">{props.figure}</span> <span class="muted">{props.note}</span>
        </span>
        {props.children}
      </dd>
    </div>
  );
}

function Step({ canary, progress }: { canary: CanaryRow; progress: NonNullable<CanaryRow['progress']> }) {
  const { stepMs, minCalls, threshold } = canary;
  const { step, weight, calls, failures, since } = progress;
  const elapsed = Math.max(0, Math.floor((Date.now() - Date.parse(since)) / 1000) * 1000);
  const failed = calls > 0 ? failures / calls : 0;
  return (
    <>
      <Split
        shares={[
          { version: canary.old, percent: 100 - weight },
          { version: canary.new, percent: weight },
        ]}
      />
      <dl class="gauges">
        <Gauge
          label={`Step ${step}`}
          figure={elapsed ? formatDuration(elapsed) : '0 s'}
          note={`of at least ${formatDuration(stepMs)}`}
        >
          <Meter label="Time in this step" value={elapsed} max={stepMs} tone={elapsed >= stepMs ? 'good' : 'info'} />
        </Gauge>
        <Gauge
          label={`Calls of ${canary.new}`}
          figure={formatCount(calls)}
          note={`of at least ${formatCount(minCalls)}`}
        >
          <Meter
            label="Calls in this step"
            value={minCalls ? calls : 1}
            max={minCalls || 1}
            tone={calls >= minCalls ? 'good' : 'info'}
          />
        </Gauge>
        <Gauge
          label={`Failures: ${formatCount(failures)}`}
          figure={formatPercent(failed)}
          note={`of at most ${threshold}%`}
        >
          <Meter label="Failures in this step" value={failed * 100} max={threshold || 1} />
        </Gauge>
      </dl>
    </>
  );
}

export function LiveCanary({ canary, onRollBack }: { canary: CanaryRow; onRollBack(): void }) {
  const { name, trigger, alias, increment, progress, status, message } = canary;
  return (
    <Card
      title={
        <span class="row">
          Canary {name} <StatusBadge canary={canary} />
        </span>
      }
      description={`Moves the route ${trigger}${alias ? ` and the alias ${alias}` : ''} from ${canary.old} to ${canary.new}, ${increment}% at a time.`}
      actions={
        progress && (
          <Button icon="undo" aria-label={`Roll back the canary ${name}`} onClick={onRollBack}>
            Roll back
          </Button>
        )
      }
    >
      <div class="stack">
        {status === 'waiting' && (
          <Notice tone="warn">{message ?? 'The release controller has not acted on it yet.'}</Notice>
        )}
        {progress && <Step canary={canary} progress={progress} />}
      </div>
    </Card>
  );
}

const columns: Column<CanaryRow>[] = [
  { header: 'Canary', cell: ({ name }) => <strong>{name}</strong> },
  { header: 'Outcome', cell: (canary) => <StatusBadge canary={canary} /> },
  { header: 'Sides', wideOnly: true, cell: (canary) => `${canary.old} to ${canary.new}` },
  { header: 'Why', grow: true, cell: ({ message }) => <span class="muted">{message}</span> },
  { header: 'Created', wideOnly: true, cell: ({ createdAt }) => <Time at={createdAt} /> },
];

export function EndedCanaries({ canaries }: { canaries: CanaryRow[] }) {
  if (canaries.length === 0) return null;
  return (
    <Card flush title="Ended canaries">
      <Table label="Ended canaries" rows={canaries} rowKey={({ name }) => name} columns={columns} pageSize={5} />
    </Card>
  );
}
