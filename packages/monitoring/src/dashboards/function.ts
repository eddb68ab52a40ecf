import { type Dashboard, graph, stat } from '../grafana.ts';
import {
  FUNCTION,
  failedShare,
  NAMESPACE,
  percentiles,
  perMinute,
  quantile,
  rate,
  select,
  sum,
  top,
  total,
} from '../promql.ts';

const of = (name: string) => select(name, FUNCTION);
const calls = of('fission_function_calls_total');
const latency = of('fission_function_overhead_seconds');
const starts = of('fission_function_cold_starts_total');

export const oneFunction: Dashboard = {
  name: 'function',
  title: 'Function',
  description: "One function's calls, queue and instances.",
  variables: [
    { name: 'namespace', series: 'fission_function_calls_total', label: 'function_namespace', isSingle: true },
    {
      name: 'function',
      series: select('fission_function_calls_total', NAMESPACE),
      label: 'function_name',
      isSingle: true,
    },
  ],
  rows: {
    Calls: [
      [
        stat('Calls', 'short', 'In the chosen range.', `round(${total(calls)})`),
        stat('Failed', 'percentunit', 'The share answered with 5xx.', failedShare(FUNCTION), { above: 0.05 }),
        stat(
          'Latency, p95',
          's',
          'Until the response headers, with any wait for an instance.',
          quantile(0.95, latency),
        ),
        stat('Cold starts', 'short', 'In the chosen range.', `round(${total(starts)})`),
      ],
      [
        graph('Calls by status', 'reqps', '499 is a caller that left before the answer.', {
          '{{code}}': rate(calls, 'code'),
        }),
        graph('Latency', 's', 'Until the response headers, with any wait for an instance.', percentiles(latency)),
      ],
      [
        graph('Calls by route', 'reqps', "With no path: by the function's own URL, a trigger or a workflow.", {
          '{{method}} {{path}}': top(rate(calls, 'method, path')),
        }),
        graph('Calls by version', 'reqps', 'With no version: the function as it is now.', {
          'calls {{function_version}}': rate(calls, 'function_version'),
        }),
        graph('Failures by version', 'percentunit', 'The share answered with 5xx, for comparing a canary.', {
          'failed {{function_version}}': failedShare(FUNCTION, 'function_version'),
        }),
      ],
    ],
    Capacity: [
      [
        graph('Calls in hand', 'short', 'If calls keep waiting, raise concurrency or requestsPerPod.', {
          running: sum(of('isomer_router_calls_running')),
          waiting: sum(of('isomer_router_calls_waiting')),
        }),
        graph(
          'Wait for a slot',
          's',
          'Of the calls that had to wait.',
          percentiles(of('isomer_router_queue_wait_seconds')),
        ),
      ],
      [
        graph('Instances', 'short', 'Provisioned ones are kept ready without calls.', {
          instances: sum(of('isomer_function_instances')),
          'provisioned, wanted': sum(of('fission_provisioned_target')),
          'provisioned, ready': sum(of('fission_provisioned_ready')),
        }),
        graph('Cold starts', 'cpm', "The function's Ready condition says why one failed.", {
          started: perMinute(starts),
          failed: perMinute(of('fission_function_cold_start_errors_total')),
          'refused at a limit': perMinute(of('fission_executor_specializations_rejected_total')),
        }),
      ],
    ],
  },
};
