import { useEffect, useRef, useState } from 'preact/hooks';
import type { DocumentText, RunDetail, RunEvent } from '../../../src/contract/workflows.ts';
import { formatClock, formatCount, formatDuration } from '../../lib/format.ts';
import { pageUrl, useParams, useQueryParam } from '../../lib/router.tsx';
import { useCommand, useNamespace } from '../../lib/session.ts';
import { apiUrl } from '../../lib/urls.ts';
import { useData } from '../../lib/use-data.ts';
import {
  Button,
  Card,
  type Column,
  Empty,
  Facts,
  Hint,
  Loaded,
  Notice,
  Page,
  Table,
  TextBlock,
  Time,
} from '../../ui/index.ts';
import { FunctionLink } from '../common/function-link.tsx';
import { StepBadge, WorkflowGraph } from './graph.tsx';
import { durationOf, isUnderWay, PhaseBadge } from './runs.tsx';
import { Callbacks, RunActions } from './steering.tsx';

const capital = (words: string) => words.charAt(0).toUpperCase() + words.slice(1);

function Document({
  label,
  seq,
  document,
  run,
}: {
  label: string;
  seq?: number;
  document: DocumentText | undefined;
  run: RunDetail;
}) {
  const command = useCommand();
  if (!document) return null;
  return (
    <div class="field">
      <h3 class="field-label">{label}</h3>
      {document.text && <TextBlock label={seq ? `${label} of event ${seq}` : label} text={document.text} />}
      {document.isCut && (
        <p class="muted">
          It is too large to show whole. <code>{command(`wf runs history ${run.name} --io -o json`)}</code> prints it.
        </p>
      )}
    </div>
  );
}

function CallLink({ event: { callId } }: { event: RunEvent }) {
  const namespace = useNamespace();
  return callId ? <a href={pageUrl(namespace, ['history', callId])}>Open the call</a> : null;
}

function SelectedState({ run, id, onClose }: { run: RunDetail; id: string; onClose(): void }) {
  const { selected, graph } = run;
  if (!selected) return null;
  const status = graph?.nodes.find((node) => node.id === id)?.status;
  return (
    <Card
      title={
        <span class="row">
          {selected.name} {status && <StepBadge status={status} />}
        </span>
      }
      actions={<Button small variant="quiet" icon="close" aria-label="Close the state" onClick={onClose} />}
    >
      <div class="stack">
        {selected.function && (
          <p>
            Calls <FunctionLink name={selected.function} />.
          </p>
        )}
        {selected.events.map((event) => (
          <div key={event.seq} class="field">
            <div class="row">
              <span class="muted">{formatClock(event.at)}</span>
              <span>
                {event.state !== selected.name && `${event.state}: `}
                {capital(event.what)}
                {Number(event.attempt) > 1 && `, attempt ${event.attempt}`}
              </span>
              <CallLink event={event} />
            </div>
            <Document label={event.error ?? 'Result'} seq={event.seq} document={event.document} run={run} />
          </div>
        ))}
        <Document label="Definition" document={selected.definition} run={run} />
      </div>
    </Card>
  );
}

function Events({ run }: { run: RunDetail }) {
  const start = Date.parse(run.startedAt);
  const columns: Column<RunEvent>[] = [
    { header: 'Time', cell: ({ at }) => <Time exact at={at} />, sortBy: ({ seq }) => seq },
    {
      header: 'After',
      align: 'end',
      wideOnly: true,
      cell: ({ at }) => formatDuration(Math.max(0, Date.parse(at) - start)),
    },
    { header: 'State', cell: ({ state }) => state },
    {
      header: 'Event',
      grow: true,
      cell: ({ what, attempt = 1, error, isFailure }) => (
        <span class={isFailure ? 'failure' : undefined}>
          {capital(what)}
          {attempt > 1 && `, attempt ${attempt}`}
          {error && `: ${error}`}
        </span>
      ),
    },
    { header: 'Call', hideHeader: true, cell: (event) => <CallLink event={event} /> },
  ];
  return (
    <Card
      flush
      title="Events"
      description={run.omittedEvents > 0 && `Without the first ${formatCount(run.omittedEvents)}.`}
    >
      <Table
        label="Events"
        rows={run.events}
        rowKey={({ seq }) => seq}
        columns={columns}
        empty={<Empty title="No events yet" />}
      />
    </Card>
  );
}

/** Each look reads the whole history. An ended run is still looked at, since someone may resume it. */
function paceFor(run: RunDetail): number {
  if (!isUnderWay(run)) return 15_000;
  return run.omittedEvents > 0 ? 5000 : 1000;
}

export function RunPage() {
  const namespace = useNamespace();
  const { workflow = '', name = '' } = useParams();
  const [node, setNode] = useQueryParam('state');
  const [everyMs, setEveryMs] = useState(1000);
  const detail = useData<RunDetail>(apiUrl(['namespaces', namespace, 'runs', name], { node }), {
    everyMs,
    keepPrevious: true,
  });
  const { data, reload } = detail;
  if (data) setEveryMs(paceFor(data));
  const side = useRef<HTMLDivElement>(null);
  const selectedName = data?.selected?.name;
  // On a narrow screen the state's details are below the graph.
  useEffect(() => {
    if (selectedName) side.current?.querySelector('h2')?.scrollIntoView({ block: 'nearest' });
  }, [selectedName]);
  return (
    <Page
      title={name}
      crumbs={[
        { label: 'Workflows', href: pageUrl(namespace, ['workflows']) },
        { label: workflow, href: pageUrl(namespace, ['workflows', workflow]) },
      ]}
      badge={data && <PhaseBadge run={data} />}
      actions={data && <RunActions run={data} onChange={reload} />}
    >
      <Loaded from={detail}>
        {(run) => (
          <>
            {run.holdUp && (
              <Notice tone="warn" title="The run is held up.">
                <Hint text={run.holdUp} />
              </Notice>
            )}
            {run.historyProblem && (
              <Notice tone="warn" title="This is its status alone, without its history.">
                {run.historyProblem}
              </Notice>
            )}
            <Callbacks run={run} onChange={reload} />
            <div class="beside-graph">
              <Card flush title="Progress" description="Choose a state to see its results.">
                {run.graph ? (
                  <WorkflowGraph graph={run.graph} label={`The states of ${name}`} selected={node} onSelect={setNode} />
                ) : (
                  <Empty icon="workflow" title="Its workflow no longer exists" />
                )}
              </Card>
              <div ref={side} class="stack">
                <SelectedState run={run} id={node} onClose={() => setNode('')} />
                <Card title="Run">
                  <div class="stack">
                    <Facts
                      items={[
                        ['Started', <Time key="started" exact at={run.startedAt} />],
                        run.startedBy && ['Started by', run.startedBy],
                        [isUnderWay(run) ? 'Running for' : 'Duration', formatDuration(durationOf(run))],
                        run.errorType && [
                          'Error',
                          <span key="error" class="failure">
                            {run.errorType}
                          </span>,
                        ],
                      ]}
                    />
                    <Document label="Cause" document={run.cause} run={run} />
                    <Document label="Input" document={run.input} run={run} />
                    <Document label="Output" document={run.output} run={run} />
                  </div>
                </Card>
              </div>
            </div>
            <Events run={run} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
