import { type Dashboard, graph, stat } from '../grafana.ts';
import {
  BY_FUNCTION,
  FUNCTION_LEGEND,
  max,
  mean,
  NAMESPACE,
  percentiles,
  perMinute,
  quantile,
  select,
  sum,
  top,
} from '../promql.ts';

const of = (name: string) => select(name, NAMESPACE);
const BY_POOL = 'function_namespace, environment';
const POOL_LEGEND = '{{function_namespace}}/{{environment}}';
const starts = of('fission_function_cold_starts_total');
const duration = of('isomer_cold_start_seconds');
const phases = of('isomer_cold_start_phase_seconds');
const PHASES =
  '"instance" is the wait for a spare, "fetch" gets the code, and "load" runs it. A pod fetches while it loads.';

export const executor: Dashboard = {
  name: 'executor',
  title: 'Executor and cold starts',
  description: 'How often instances start, where that time goes, and whether the pools keep up.',
  variables: [{ name: 'namespace', series: 'isomer_pool_size', label: 'function_namespace' }],
  rows: {
    'Cold starts': [
      [
        stat('Cold starts', 'cpm', 'Instances that were given a function.', perMinute(starts)),
        stat('Cold start, p95', 's', 'From the decision to start until the code is loaded.', quantile(0.95, duration)),
        stat('Spares ready', 'short', 'Instances that wait for a function.', sum(of('isomer_pool_ready'))),
        stat(
          'Instances in use',
          'percentunit',
          'Of EXECUTOR_MAX_INSTANCES, in all namespaces.',
          `${sum('isomer_function_instances')} / ${max('isomer_executor_instances_limit')}`,
          { above: 0.9 },
        ),
      ],
      [
        graph('Cold start time', 's', 'From the decision to start until the code is loaded.', percentiles(duration)),
        graph('Phases, mean', 's', PHASES, { '{{phase}}': mean(phases, 'phase') }),
        graph('Phases, p95', 's', PHASES, { '{{phase}}': quantile(0.95, phases, 'phase') }),
      ],
      [
        graph('Most cold starts', 'cpm', 'The ten functions that gain most from retainPods or a longer idle timeout.', {
          [FUNCTION_LEGEND]: top(perMinute(starts, BY_FUNCTION)),
        }),
        graph('Starts that did not happen', 'cpm', "The function's Ready condition says why.", {
          failed: perMinute(of('fission_function_cold_start_errors_total')),
          'refused at a limit': perMinute(of('fission_executor_specializations_rejected_total')),
        }),
        graph('Slowest environments', 's', 'The ten with the highest p95 of cold starts.', {
          [POOL_LEGEND]: top(quantile(0.95, duration, BY_POOL)),
        }),
      ],
    ],
    'Pools and instances': [
      [
        graph('Spares', 'short', 'If ready stays under wanted, spares start more slowly than they are taken.', {
          wanted: sum(of('isomer_pool_size')),
          ready: sum(of('isomer_pool_ready')),
        }),
        graph('Spares missing', 'short', 'The ten pools that are furthest from their size.', {
          [POOL_LEGEND]: top(`${sum(of('isomer_pool_size'), BY_POOL)} - ${sum(of('isomer_pool_ready'), BY_POOL)}`),
        }),
      ],
      [
        graph('Most instances', 'short', 'The ten functions with the most.', {
          [FUNCTION_LEGEND]: top(sum(of('isomer_function_instances'), BY_FUNCTION)),
        }),
        graph('Useful life', 's', 'From the start of an instance to its last use, when it ends.', {
          mean: mean(of('fission_function_running_seconds')),
        }),
      ],
    ],
  },
};
