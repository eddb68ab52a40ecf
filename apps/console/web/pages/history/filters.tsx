import { Button, SearchField, TextField, Toolbar } from '../../ui/index.ts';
import { Filter, FunctionFilter } from '../common/function-filter.tsx';
import type { Filters } from '../common/use-filters.ts';

export const FILTER_NAMES = ['id', 'function', 'status', 'trigger', 'range', 'since', 'until'] as const;
export type HistoryFilters = Filters<(typeof FILTER_NAMES)[number]>;

const HOUR_MS = 3_600_000;
const RANGES = new Map([
  ['15m', { label: 'Last 15 minutes', ms: HOUR_MS / 4 }],
  ['1h', { label: 'Last hour', ms: HOUR_MS }],
  ['24h', { label: 'Last 24 hours', ms: 24 * HOUR_MS }],
  ['7d', { label: 'Last 7 days', ms: 168 * HOUR_MS }],
]);

const STATUSES = [
  ['', 'Any outcome'],
  ['failed', 'Failed'],
  ['succeeded', 'Succeeded'],
  ['running', 'Running'],
  ['2xx', 'Status 2xx'],
  ['4xx', 'Status 4xx'],
  ['5xx', 'Status 5xx'],
  ['504', '504, timed out'],
] as const;

const TRIGGERS = [
  'http',
  'internal',
  'async',
  'queue',
  'timer',
  'watch',
  'workflow',
  'function',
  'mcp',
  'openwhisk',
  'gateway',
];

/** The start of a range that ends now. */
export function startOf(range: string): string | undefined {
  const { ms } = RANGES.get(range) ?? {};
  return ms ? new Date(Date.now() - ms).toISOString() : undefined;
}

// The address has instants, so that a link means the same in another time zone.
function toLocal(instant: string): string {
  const date = new Date(instant);
  if (Number.isNaN(date.getTime())) return '';
  const two = (part: number) => String(part).padStart(2, '0');
  const day = `${String(date.getFullYear()).padStart(4, '0')}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
  return `${day}T${two(date.getHours())}:${two(date.getMinutes())}`;
}

const toInstant = (local: string) => (Number.isNaN(Date.parse(local)) ? '' : new Date(local).toISOString());

export function FilterBar({ filters: { values, set, clear, isFiltered } }: { filters: HistoryFilters }) {
  const range = values.since || values.until ? 'custom' : values.range;
  const ranges = Array.from(RANGES, ([value, { label }]) => [value, label] as const);
  return (
    <Toolbar>
      <SearchField label="Call id or request id" value={values.id} onChange={(id) => set({ id })} />
      <FunctionFilter value={values.function} onChange={(name) => set({ function: name })} />
      <Filter label="Outcome" value={values.status} onChange={(status) => set({ status })} options={STATUSES} />
      <Filter
        label="Trigger"
        value={values.trigger}
        onChange={(trigger) => set({ trigger })}
        options={[['', 'Any trigger'], ...TRIGGERS.map((kind) => [kind, kind] as const)]}
      />
      <Filter
        label="Time"
        value={range}
        onChange={(chosen) => set({ range: chosen, since: '', until: '' })}
        options={[['', 'Any time'], ...ranges, ['custom', 'Between…']]}
      />
      {range === 'custom' &&
        (['since', 'until'] as const).map((end) => (
          <TextField
            key={end}
            label={end === 'since' ? 'From' : 'Until'}
            type="datetime-local"
            value={toLocal(values[end])}
            onChange={(local) => set({ range, [end]: toInstant(local) })}
          />
        ))}
      <Button variant="quiet" disabled={!isFiltered} onClick={clear}>
        Clear
      </Button>
    </Toolbar>
  );
}
