import type { Measures, Series } from '../../../src/contract/index.ts';
import { formatCount, formatDuration, formatPercent } from '../../lib/format.ts';
import { Card, Chart, type ChartProps, Legend } from '../../ui/index.ts';

interface Panel extends Pick<ChartProps, 'label' | 'kind' | 'format' | 'empty'> {
  measures: readonly (readonly [key: keyof Measures, name: string, color: ChartProps['series'][number]['color']])[];
  headline(total: Measures): [figure: string, note?: string | false];
}

const ofCalls = (part: number, { calls }: Measures) => part > 0 && `${formatPercent(part / calls)} of calls`;

export const PANELS = {
  calls: {
    label: 'Calls',
    kind: 'bars',
    empty: 'No calls',
    measures: [
      ['calls', 'Calls', 'blue'],
      ['errors', 'Errors', 'red'],
    ],
    headline: (total) => [formatCount(total.calls)],
  },
  errors: {
    label: 'Errors',
    kind: 'bars',
    empty: 'No errors',
    measures: [['errors', 'Errors', 'red']],
    headline: (total) => [formatCount(total.errors), ofCalls(total.errors, total)],
  },
  latency: {
    label: 'Latency',
    kind: 'lines',
    empty: 'No calls',
    format: formatDuration,
    measures: [
      ['p99Ms', 'p99', 'amber'],
      ['p95Ms', 'p95', 'teal'],
      ['p50Ms', 'p50', 'blue'],
    ],
    headline: ({ p50Ms, p99Ms }) =>
      p50Ms === null || p99Ms === null ? ['–'] : [formatDuration(p50Ms), `median, and ${formatDuration(p99Ms)} at p99`],
  },
  coldStarts: {
    label: 'Cold starts',
    kind: 'bars',
    empty: 'No cold starts',
    measures: [['coldStarts', 'Cold starts', 'teal']],
    headline: (total) => [formatCount(total.coldStarts), ofCalls(total.coldStarts, total)],
  },
} satisfies Record<string, Panel>;

/** It has its full height before there is data, so that nothing below it moves. */
export function ChartCard({ panel, data, height }: { panel: Panel; data: Series | undefined; height: number }) {
  const { measures, headline, ...chart } = panel;
  const [figure, note] = data ? headline(data.total) : ['–'];
  const series = measures.map(([key, name, color]) => ({
    name,
    color,
    values: data?.points.map((point) => point[key]) ?? [],
  }));
  return (
    <Card>
      <div class="chart-heading">
        <h2 class="muted">{panel.label}</h2>
        {series.length > 1 && <Legend series={series} />}
      </div>
      <p class="chart-headline">
        <span class="figure">{figure}</span> {note && <span class="muted">{note}</span>}
      </p>
      {data ? (
        <Chart {...chart} series={series} start={data.points[0]?.atMs ?? 0} stepMs={data.stepMs} height={height} />
      ) : (
        <div style={{ height: `${height}px` }} />
      )}
    </Card>
  );
}
