import { useState } from 'preact/hooks';
import type { RunRequest, RunRow, WorkflowDetail } from '../../../src/contract/workflows.ts';
import { request } from '../../lib/api.ts';
import { plural } from '../../lib/format.ts';
import { navigate, pageUrl, useParams } from '../../lib/router.tsx';
import { useCommand, useNamespace } from '../../lib/session.ts';
import { apiUrl } from '../../lib/urls.ts';
import { useData } from '../../lib/use-data.ts';
import { Button, Card, ConfirmDialog, Empty, Loaded, Notice, Page, TextArea } from '../../ui/index.ts';
import { WorkflowGraph } from './graph.tsx';
import { ValidityBadge } from './list.tsx';
import { Runs, runUrl } from './runs.tsx';

function StartDialog({ workflow, onClose }: { workflow: string; onClose(): void }) {
  const namespace = useNamespace();
  const [input, setInput] = useState('');
  const start = async () => {
    const url = apiUrl(['namespaces', namespace, 'workflows', workflow, 'runs']);
    navigate(runUrl(namespace, await request<RunRow>(url, { method: 'POST', body: { input } satisfies RunRequest })));
  };
  return (
    <ConfirmDialog title={`Start a run of ${workflow}`} confirmLabel="Start" onConfirm={start} onClose={onClose}>
      <TextArea label="Input, as JSON" rows={8} placeholder='{"id": "A7"}' value={input} onChange={setInput} />
    </ConfirmDialog>
  );
}

export function WorkflowPage() {
  const namespace = useNamespace();
  const command = useCommand();
  const { name = '' } = useParams();
  const [isStarting, setStarting] = useState(false);
  const detail = useData<WorkflowDetail>(apiUrl(['namespaces', namespace, 'workflows', name]), { everyMs: 10_000 });
  const { data } = detail;
  return (
    <Page
      title={name}
      crumbs={[{ label: 'Workflows', href: pageUrl(namespace, ['workflows']) }]}
      badge={data && <ValidityBadge workflow={data} />}
      description={data && `${plural(data.states, 'state')}. A run may last ${data.timeout}.`}
      actions={
        data && (
          <Button variant="primary" icon="play" disabled={!!data.fault} onClick={() => setStarting(true)}>
            Start a run
          </Button>
        )
      }
    >
      <Loaded from={detail}>
        {({ fault, graph }) => (
          <>
            {fault && (
              <Notice tone="bad" title="It cannot run.">
                {fault}. Correct it with <code>{command(`wf update ${name} -f FILE`)}</code>.
              </Notice>
            )}
            <Runs
              workflow={name}
              empty={<Empty title="No runs yet" command={command(`wf run ${name} --input '{}'`)} />}
            />
            <Card flush title="Definition">
              <WorkflowGraph graph={graph} label={`The states of ${name}`} />
            </Card>
          </>
        )}
      </Loaded>
      {isStarting && <StartDialog workflow={name} onClose={() => setStarting(false)} />}
    </Page>
  );
}
