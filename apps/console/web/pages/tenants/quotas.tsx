import { useState } from 'preact/hooks';
import type { QuotaName, TenantChange, TenantDetail } from '../../../src/contract/tenants.ts';
import { formatBytes, formatCount } from '../../lib/format.ts';
import { Button, Card, type Column, ConfirmDialog, Meter, Table, TextField } from '../../ui/index.ts';

export const QUOTAS: Record<QuotaName, { label: string; brief: string; isSize?: true }> = {
  callsPerMinute: { label: 'Calls a minute', brief: 'calls/min' },
  concurrentCalls: { label: 'Calls at once', brief: 'at once' },
  instances: { label: 'Instances', brief: 'instances' },
  functions: { label: 'Functions', brief: 'functions' },
  memoryPerFunction: { label: 'Memory of a function', brief: 'a function', isSize: true },
  storedBytes: { label: 'Stored data', brief: 'stored', isSize: true },
};

export const QUOTA_NAMES = Object.keys(QUOTAS) as QuotaName[];

const amountOf = (name: QuotaName, value: number | null, absent: string) =>
  value === null ? <span class="muted">{absent}</span> : (QUOTAS[name].isSize ? formatBytes : formatCount)(value);

const columns: Column<TenantDetail['use'][number]>[] = [
  { header: 'Quota', cell: ({ name }) => QUOTAS[name].label },
  { header: 'Used', align: 'end', cell: ({ name, used }) => amountOf(name, used, '–') },
  {
    header: 'Share used',
    hideHeader: true,
    wideOnly: true,
    grow: true,
    cell: ({ name, used, limit }) =>
      used !== null &&
      limit !== null && (
        // A function may well have all the memory that it is allowed.
        <Meter
          label={QUOTAS[name].label}
          value={used}
          max={limit}
          {...(name === 'memoryPerFunction' && used <= limit && { tone: 'info' })}
        />
      ),
  },
  { header: 'Limit', align: 'end', cell: ({ name, limit }) => amountOf(name, limit, 'None') },
];

interface QuotasProps {
  tenant: TenantDetail;
  save(change: TenantChange, done: string): Promise<void>;
}

function QuotaDialog({ tenant, save, onClose }: QuotasProps & { onClose(): void }) {
  // Only what was typed is sent, so that another operator's change to the rest stays.
  const [quotas, setQuotas] = useState<TenantDetail['quotas']>({});
  return (
    <ConfirmDialog
      title={`Quotas of ${tenant.name}`}
      confirmLabel="Save"
      onConfirm={() => save({ quotas }, 'The quotas are saved.')}
      onClose={onClose}
    >
      <div class="stack">
        <p>An empty field is no limit. A change applies at once, and calls past a quota get 429.</p>
        <div class="field-pairs">
          {QUOTA_NAMES.map((name) => (
            <TextField
              key={name}
              label={QUOTAS[name].label}
              placeholder={QUOTAS[name].isSize ? 'None, or such as 512Mi' : 'None'}
              value={quotas[name] ?? tenant.quotas[name] ?? ''}
              onChange={(value) => setQuotas({ ...quotas, [name]: value })}
            />
          ))}
        </div>
      </div>
    </ConfirmDialog>
  );
}

export function Quotas(props: QuotasProps) {
  const [isEditing, setEditing] = useState(false);
  return (
    <Card
      flush
      title="Quotas"
      actions={
        <Button small onClick={() => setEditing(true)}>
          Edit the quotas
        </Button>
      }
    >
      <Table label="Quotas" rows={props.tenant.use} rowKey={({ name }) => name} columns={columns} />
      {isEditing && <QuotaDialog {...props} onClose={() => setEditing(false)} />}
    </Card>
  );
}
