import { bars, type Dashboard, graph, stat } from '../grafana.ts';
import { max, NAMESPACE, percentiles, quantile, rate, select, sum, top, total } from '../promql.ts';

const TENANT = 'function_namespace';
const LEGEND = '{{function_namespace}}';
const calls = select('isomer_billing_calls_total', NAMESPACE);
const memory = select('isomer_billing_memory_byte_seconds_total', NAMESPACE);
const LAG = "From the end of a batch's earliest call until the batch is in the database.";
const ESTIMATE = "An estimate, before the plan's rounding: `isomer usage` has the exact figure.";

export const billing: Dashboard = {
  name: 'billing',
  title: 'Billing',
  description: 'Whether all usage reaches the database, and how soon.',
  variables: [{ name: 'namespace', series: 'isomer_billing_calls_total', label: TENANT }],
  rows: {
    'Pipeline (all namespaces)': [
      [
        stat('Lag, p95', 's', LAG, quantile(0.95, 'isomer_billing_lag_seconds'), { above: 60 }),
        stat(
          'Full spools',
          'short',
          'A full spool refuses calls or serves them unbilled, by SPOOL_WHEN_FULL.',
          sum('isomer_spool_full'),
          { above: 1 },
        ),
        stat(
          'Missing batches',
          'short',
          'Those that have not come, though later ones of their spool have.',
          max('isomer_billing_missing_batches'),
          { above: 1 },
        ),
        stat(
          'Failing tasks',
          'short',
          'Such as closing a period. `isomer billing status` says why.',
          sum(max('isomer_billing_chore_failing', 'chore')),
          { above: 1 },
        ),
      ],
      [
        graph('Lag', 's', LAG, percentiles('isomer_billing_lag_seconds')),
        graph('Oldest batch in a spool', 's', 'It rises while billing takes nothing, when Lag has no data.', {
          '{{spool}}': max('isomer_spool_oldest_seconds', 'spool'),
        }),
        graph('Spooled', 'bytes', 'Usage that waits to be shipped.', {
          '{{spool}}': sum('isomer_spool_bytes', 'spool'),
        }),
      ],
      [
        graph('Calls and records', 'cps', 'The lines should move together. A long call has several records.', {
          calls: rate('fission_function_calls_total'),
          'records stored': rate('isomer_billing_records_total'),
        }),
        graph('Batches', 'cps', 'A repeated batch is ignored, and does no harm.', {
          '{{result}}': rate('isomer_billing_batches_total', 'result'),
        }),
        graph('Lost', 'cps', 'Anything above 0 is usage that may never be billed.', {
          '{{kind}} records dropped': rate('isomer_spool_dropped_records_total', 'kind'),
          'files {{reason}}': rate('isomer_spool_set_aside_files_total', 'reason'),
        }),
      ],
    ],
    Usage: [
      [
        graph('Billed calls', 'cps', 'The ten namespaces with the most.', { [LEGEND]: top(rate(calls, TENANT)) }),
        graph('Billed memory', 'bytes', 'What billed calls hold on average, by their limits.', {
          [LEGEND]: top(rate(memory, TENANT)),
        }),
      ],
      [
        bars('Calls in the range', 'short', 'An estimate: `isomer usage` has the exact figure.', {
          [LEGEND]: `sort_desc(${top(total(calls, TENANT))})`,
        }),
        bars('GB-seconds in the range', 'short', ESTIMATE, {
          [LEGEND]: `sort_desc(${top(total(memory, TENANT))} / 2^30)`,
        }),
      ],
    ],
  },
};
