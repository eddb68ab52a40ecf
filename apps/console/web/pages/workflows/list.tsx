import type { WorkflowList, WorkflowRow } from '../../../src/contract/workflows.ts';
import { pageUrl } from '../../lib/router.tsx';
import { useCommand, useNamespace } from '../../lib/session.ts';
import { apiUrl } from '../../lib/urls.ts';
import { useData } from '../../lib/use-data.ts';
import { Badge, Card, type Column, Empty, Loaded, Page, Table, Time } from '../../ui/index.ts';
import { Runs } from './runs.tsx';

export const ValidityBadge = ({ workflow: { fault } }: { workflow: WorkflowRow }) =>
  fault ? <Badge tone="bad">Invalid</Badge> : <Badge tone="good">Valid</Badge>;

export function WorkflowsPage() {
  const namespace = useNamespace();
  const command = useCommand();
  const list = useData<WorkflowList>(apiUrl(['namespaces', namespace, 'workflows']), { everyMs: 10_000 });
  const columns: Column<WorkflowRow>[] = [
    {
      header: 'Workflow',
      sortBy: ({ name }) => name,
      cell: ({ name }) => (
        <a class="row-link" href={pageUrl(namespace, ['workflows', name])}>
          {name}
        </a>
      ),
    },
    { header: 'Definition', cell: (workflow) => <ValidityBadge workflow={workflow} /> },
    {
      header: 'Functions',
      grow: true,
      cell: ({ functions }) => <span class="muted">{functions.join(', ') || 'No function'}</span>,
    },
    { header: 'States', align: 'end', wideOnly: true, cell: ({ states }) => states, sortBy: ({ states }) => states },
    {
      header: 'Created',
      wideOnly: true,
      cell: ({ createdAt }) => <Time at={createdAt} />,
      sortBy: (row) => row.createdAt,
    },
  ];
  const empty = (
    <Empty icon="workflow" title="No workflows yet" command={command('wf create NAME -f workflow.yaml')}>
      A workflow joins functions into steps, with choices, retries, waits and approvals.
    </Empty>
  );
  return (
    <Page title="Workflows" description="Functions joined into steps, and how far each run has come.">
      <Card flush>
        <Loaded from={list}>
          {({ workflows }) => (
            <Table
              label="Workflows"
              rows={workflows}
              rowKey={({ name }) => name}
              columns={columns}
              pageSize={10}
              empty={empty}
            />
          )}
        </Loaded>
      </Card>
      {!!list.data?.workflows.length && (
        <Runs empty={<Empty title="No runs yet">Open a workflow to start one.</Empty>} />
      )}
    </Page>
  );
}
