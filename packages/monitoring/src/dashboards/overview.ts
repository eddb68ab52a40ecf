import { type Dashboard, graph, stat } from '../grafana.ts';
import {
  BY_FUNCTION,
  FUNCTION_LEGEND,
  failedShare,
  JOB,
  max,
  NAMESPACE,
  percentiles,
  perMinute,
  quantile,
  rate,
  select,
  sum,
  top,
} from '../promql.ts';

const calls = select('fission_function_calls_total', NAMESPACE);
const latency = select('fission_function_overhead_seconds', NAMESPACE);

export const overview: Dashboard = {
  name: 'overview',
  title: 'Overview',
  description: 'Whether the platform is well, and which functions are busy, slow or failing.',
  variables: [{ name: 'namespace', series: 'fission_function_calls_total', label: 'function_namespace' }],
  rows: {
    Calls: [
      [
        stat('Calls', 'reqps', 'Calls that ended, whatever started them.', rate(calls)),
        stat('Failed', 'percentunit', 'The share answered with 5xx.', failedShare(NAMESPACE), { above: 0.05 }),
        stat(
          'Latency, p95',
          's',
          'Until the response headers, with any wait for an instance.',
          quantile(0.95, latency),
        ),
        stat(
          'Cold starts',
          'cpm',
          'Instances that were given a function.',
          perMinute(select('fission_function_cold_starts_total', NAMESPACE)),
        ),
        stat('Instances', 'short', 'Those that have a function.', sum(select('isomer_function_instances', NAMESPACE))),
        stat(
          'Waiting',
          'short',
          'Calls that wait for a slot now.',
          sum(select('isomer_router_calls_waiting', NAMESPACE)),
        ),
      ],
      [
        graph('Calls by status', 'reqps', '499 is a caller that left before the answer.', {
          '{{code}}': rate(calls, 'code'),
        }),
        graph('Latency', 's', 'Until the response headers, with any wait for an instance.', percentiles(latency)),
      ],
      [
        graph('Busiest functions', 'reqps', 'The ten with the most calls.', {
          [FUNCTION_LEGEND]: top(rate(calls, BY_FUNCTION)),
        }),
        graph('Failing functions', 'percentunit', 'The ten with the largest share of 5xx.', {
          [FUNCTION_LEGEND]: top(failedShare(NAMESPACE, BY_FUNCTION)),
        }),
        graph('Slowest functions', 's', 'The ten with the highest p95.', {
          [FUNCTION_LEGEND]: top(quantile(0.95, latency, BY_FUNCTION)),
        }),
      ],
    ],
    'Platform (all namespaces)': [
      [
        stat('Processes down', 'short', 'Those that Prometheus cannot scrape.', sum(`1 - ${select('up', JOB)}`), {
          above: 1,
        }),
        stat('State store up', 'bool_yes_no', 'Whether any router can reach it.', max('isomer_statestore_up'), {
          below: 1,
        }),
        stat(
          'Dead letters',
          'short',
          'Asynchronous calls that wait to be redriven or purged.',
          max('isomer_async_dead_letters'),
          { above: 1 },
        ),
        stat(
          'Billing backlog',
          's',
          'How long the oldest usage has waited to be shipped.',
          max('isomer_spool_oldest_seconds'),
          { above: 300 },
        ),
      ],
      [
        graph('CPU', 'short', "In cores, without the functions' own.", {
          '{{job}}': rate(select('process_cpu_seconds_total', JOB), 'job'),
        }),
        graph('Memory', 'bytes', "Resident, without the functions' own.", {
          '{{job}}': sum(select('process_resident_memory_bytes', JOB), 'job'),
        }),
      ],
      [
        graph('Requests to Kubernetes', 'reqps', 'By status. 404 and 409 are ordinary.', {
          '{{code}}': rate(select('rest_client_requests_total', JOB), 'code'),
        }),
        graph("Controllers' queues", 'short', 'Objects that wait to be reconciled, on the replica with the most.', {
          '{{name}}': top(max(select('workqueue_depth', JOB), 'name')),
        }),
      ],
    ],
  },
};
