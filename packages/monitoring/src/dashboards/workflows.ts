import { type Dashboard, graph, stat } from '../grafana.ts';
import { NAMESPACE, percentiles, perMinute, quantile, select, sum, top, total } from '../promql.ts';

const of = (name: string, ...matchers: string[]) => select(name, NAMESPACE, 'workflow=~"$workflow"', ...matchers);
const BY_WORKFLOW = 'function_namespace, workflow';
const LEGEND = '{{function_namespace}}/{{workflow}}';
const runs = of('fission_workflow_runs_total');
const failed = of('fission_workflow_runs_total', 'phase=~"Failed|TimedOut"');
const steps = of('fission_workflow_step_duration_seconds');
const stepCount = (...matchers: string[]) => of('fission_workflow_step_duration_seconds_count', ...matchers);

export const workflows: Dashboard = {
  name: 'workflows',
  title: 'Workflows',
  description: 'How runs end, which steps are slow or failing, and how the engine keeps up.',
  variables: [
    { name: 'namespace', series: 'fission_workflow_runs_total', label: 'function_namespace' },
    { name: 'workflow', series: select('fission_workflow_runs_total', NAMESPACE), label: 'workflow' },
  ],
  rows: {
    Runs: [
      [
        stat('Runs ended', 'short', 'In the chosen range.', `round(${total(runs)})`),
        stat(
          'Failed',
          'percentunit',
          'The share that failed or timed out, in the chosen range.',
          `${total(failed)} / (${total(runs)} > 0)`,
          { above: 0.1 },
        ),
        stat('Step, p95', 's', "The call of a Task's function.", quantile(0.95, steps)),
      ],
      [
        graph('Runs by phase', 'cpm', 'Counted when they end.', { '{{phase}}': perMinute(runs, 'phase') }),
        graph('Busiest workflows', 'cpm', 'The ten with the most runs.', {
          [LEGEND]: top(perMinute(runs, BY_WORKFLOW)),
        }),
        graph('Failing workflows', 'cpm', 'The ten with the most runs that failed or timed out.', {
          [LEGEND]: top(perMinute(failed, BY_WORKFLOW)),
        }),
      ],
    ],
    Steps: [
      [
        graph('Steps by outcome', 'cpm', 'Each attempt counts.', { '{{outcome}}': perMinute(stepCount(), 'outcome') }),
        graph('Slowest states', 's', 'The ten with the highest p95.', {
          [`${LEGEND} {{state}}`]: top(quantile(0.95, steps, `${BY_WORKFLOW}, state`)),
        }),
        graph('Failing states', 'cpm', 'The ten with the most failed attempts.', {
          [`${LEGEND} {{state}}`]: top(perMinute(stepCount('outcome="failure"'), `${BY_WORKFLOW}, state`)),
        }),
      ],
    ],
    'Engine (all workflows)': [
      [
        graph('Running', 'short', 'By the replica that is their home.', {
          '{{instance}}': sum('fission_workflow_active_runs', 'instance'),
        }),
        graph(
          'Between steps',
          's',
          "From a function's reply until it and the next step are in the log.",
          percentiles('isomer_workflow_transition_seconds'),
        ),
        graph('Contention', 'cpm', 'Take-overs follow the loss of a replica. Conflicts cost only a retry.', {
          'take-overs': perMinute('isomer_workflow_take_overs_total'),
          conflicts: perMinute('isomer_workflow_conflicts_total'),
        }),
      ],
    ],
  },
};
