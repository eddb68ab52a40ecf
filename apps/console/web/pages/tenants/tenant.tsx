import { useState } from 'preact/hooks';
import type { TenantChange, TenantDetail } from '../../../src/contract/tenants.ts';
import { request } from '../../lib/api.ts';
import { pageUrl, useParams } from '../../lib/router.tsx';
import { useCommand } from '../../lib/session.ts';
import { apiUrl } from '../../lib/urls.ts';
import { useData } from '../../lib/use-data.ts';
import {
  Button,
  Card,
  type Column,
  Columns,
  ConfirmDialog,
  Facts,
  Loaded,
  Notice,
  Page,
  Table,
  Time,
  toast,
} from '../../ui/index.ts';
import { formatMoney } from '../usage/money.ts';
import { Budget, Notes, TenantBadge } from './list.tsx';
import { Quotas } from './quotas.tsx';

const conditionColumns: Column<TenantDetail['conditions'][number]>[] = [
  { header: 'Condition', cell: ({ type }) => type },
  { header: 'Status', cell: ({ status }) => status },
  { header: 'Reason', wideOnly: true, cell: ({ reason }) => reason },
  { header: 'Message', grow: true, cell: ({ message }) => <span class="muted">{message}</span> },
];

function About({ tenant }: { tenant: TenantDetail }) {
  const { namespace, spent, budget, hosts } = tenant;
  return (
    <Columns>
      <Card title="Billing" actions={<a href={pageUrl(namespace, ['usage'])}>Usage and invoices</a>}>
        <Facts
          items={[
            ['Plan', tenant.plan ?? 'default'],
            tenant.customerReference && ['Customer', tenant.customerReference],
            ['This month', spent ? formatMoney(spent) : 'No charges'],
            ['Budget', <Budget key="budget" tenant={tenant} />],
            budget && ['At the budget', budget.suspends ? 'It is suspended until the next month' : 'Alerts only'],
          ]}
        />
      </Card>
      <Card title="Settings" actions={<a href={pageUrl(namespace, ['functions'])}>Functions</a>}>
        <Facts
          items={[
            ['Namespace', namespace],
            ['Trusted', tenant.isTrusted ? 'Yes' : 'No'],
            ['Needs an API key', tenant.requiresApiKey ? 'Yes' : 'No'],
            ['Hosts', hosts.join(', ') || 'None'],
            ['Created', <Time key="created" exact at={tenant.createdAt} />],
          ]}
        />
      </Card>
    </Columns>
  );
}

export function TenantPage() {
  const command = useCommand();
  const { name = '' } = useParams();
  const url = apiUrl(['tenants', name]);
  const detail = useData<TenantDetail>(url, { everyMs: 5000 });
  const [asking, setAsking] = useState<'suspend' | 'resume'>();
  const { data } = detail;
  const save = async (change: TenantChange, done: string) => {
    await request(url, { method: 'POST', body: change });
    toast(done);
    detail.reload();
  };
  const close = () => setAsking(undefined);
  return (
    <Page
      title={name}
      crumbs={[{ label: 'Tenants', href: '/tenants' }]}
      badge={data && <TenantBadge tenant={data} />}
      actions={
        data && (
          <Button
            icon={data.isSuspended ? 'play' : 'pause'}
            onClick={() => setAsking(data.isSuspended ? 'resume' : 'suspend')}
          >
            {data.isSuspended ? 'Resume' : 'Suspend'}
          </Button>
        )
      }
    >
      <Loaded from={detail}>
        {(tenant) => (
          <>
            {tenant.state === 'suspended (budget)' && (
              <Notice tone="bad" title="It has used up its budget, and is suspended.">
                That ends with the month, or raise it with{' '}
                <code>{command(`tenant enable ${tenant.namespace} --budget SUM`)}</code>.
              </Notice>
            )}
            {tenant.problem && tenant.state === 'enabled' && (
              <Notice tone="warn" title="It is not ready.">
                {tenant.problem}
              </Notice>
            )}
            <Notes notes={tenant.notes} />
            <Quotas tenant={tenant} save={save} />
            <About tenant={tenant} />
            <Card flush title="Conditions">
              <Table
                label="Conditions"
                rows={tenant.conditions}
                rowKey={({ type }) => type}
                columns={conditionColumns}
              />
            </Card>
          </>
        )}
      </Loaded>
      {asking === 'suspend' && (
        <ConfirmDialog
          danger
          title={`Suspend ${name}?`}
          confirmLabel="Suspend"
          onConfirm={() => save({ suspended: true }, `Suspended ${name}.`)}
          onClose={close}
        >
          Its functions, triggers and queues stop at once, and calls get 403. Nothing is deleted, and queued calls wait
          until you resume it.
        </ConfirmDialog>
      )}
      {asking === 'resume' && (
        <ConfirmDialog
          title={`Resume ${name}?`}
          confirmLabel="Resume"
          onConfirm={() => save({ suspended: false }, `Lifted the suspension of ${name}.`)}
          onClose={close}
        >
          Its functions and triggers run again, and its queued calls are delivered. A budget that is used up still holds
          it.
        </ConfirmDialog>
      )}
    </Page>
  );
}
