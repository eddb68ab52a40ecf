import { useState } from 'preact/hooks';
import type { Call, CallDetail } from '../../../src/contract/index.ts';
import { formatBytes, formatDuration, plural } from '../../lib/format.ts';
import { pageUrl, useParams } from '../../lib/router.tsx';
import { useNamespace } from '../../lib/session.ts';
import { apiUrl } from '../../lib/urls.ts';
import { useData } from '../../lib/use-data.ts';
import { Button, Card, CopyButton, Empty, Facts, Loaded, LogLines, Notice, Page, Stats, Time } from '../../ui/index.ts';
import { FunctionLink } from '../common/function-link.tsx';
import { OutcomeBadge, triggerOf } from './outcome.tsx';

function Lines({ logs: { value, failure }, onRetry }: { logs: CallDetail['logs']; onRetry(): void }) {
  return (
    <Card
      flush
      title="Log lines"
      description={!!value?.omitted && `Without the first ${plural(value.omitted, 'line')}, which were not kept.`}
    >
      {value?.lines.length ? (
        <LogLines
          label="Log lines"
          lines={value.lines.map((line, sequence) => ({ ...line, sequence, instance: value.instance }))}
        />
      ) : (
        <Empty
          title={failure ? 'The lines are not available' : 'No lines'}
          action={
            failure && (
              <Button icon="refresh" onClick={onRetry}>
                Try again
              </Button>
            )
          }
        >
          {failure?.message ?? value?.whyNone}
        </Empty>
      )}
    </Card>
  );
}

function About({ call }: { call: Call }) {
  const namespace = useNamespace();
  const { id, requestId, version, instance } = call;
  return (
    <Card title="Details">
      <Facts
        items={[
          [
            'Call id',
            <span key="id" class="row">
              <code>{id}</code>
              <CopyButton text={id} label="Copy the call's id" />
            </span>,
          ],
          requestId && [
            'Request id',
            <a key="request" class="mono" href={pageUrl(namespace, ['history'], { id: requestId })}>
              {requestId}
            </a>,
          ],
          ['Function', <FunctionLink key="function" name={call.function} />],
          version && ['Revision', <code key="version">{version}</code>],
          ['Trigger', triggerOf(call)],
          ['Started', <Time key="started" exact at={call.startedAt} />],
          instance && ['Instance', <code key="instance">{instance}</code>],
        ]}
      />
    </Card>
  );
}

const figuresOf = ({ waitMs, cold, runMs, memoryMb, billed, bytesIn, bytesOut }: Call) => [
  { label: 'Waited', value: formatDuration(waitMs), note: cold ? 'For a cold start' : 'No cold start' },
  { label: 'Ran', value: formatDuration(runMs), note: billed ? `Billed at ${memoryMb} MiB` : 'Not billed' },
  { label: 'Request', value: formatBytes(bytesIn) },
  { label: 'Answer', value: formatBytes(bytesOut) },
];

export function CallPage() {
  const namespace = useNamespace();
  const { id = '' } = useParams();
  const [isRunning, setRunning] = useState(false);
  const detail = useData<CallDetail>(apiUrl(['namespaces', namespace, 'history', id]), {
    everyMs: isRunning ? 2000 : undefined,
  });
  const call = detail.data?.call;
  setRunning(call?.outcome === 'running');
  const failures = pageUrl(namespace, ['history'], { function: call?.function, status: 'failed' });
  return (
    <Page
      title={call ? `A call of ${call.function}` : 'A call'}
      crumbs={[{ label: 'History', href: pageUrl(namespace, ['history']) }]}
      badge={call && <OutcomeBadge call={call} />}
      actions={
        call && (
          <a class="button" href={failures}>
            This function's failures
          </a>
        )
      }
    >
      <Loaded from={detail}>
        {({ call, logs }) => (
          <>
            {call.error && (
              <Notice tone="bad" title={call.error.message}>
                <code>{call.error.reason}</code>
              </Notice>
            )}
            <Stats items={figuresOf(call)} />
            <Lines logs={logs} onRetry={detail.reload} />
            <About call={call} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
