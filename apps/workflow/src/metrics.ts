import { BoundedCounter, BoundedHistogram, Counter, Gauge, Histogram, type Registry } from '@isomer/service';

const STEP_SECONDS = [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];
const TRANSITION_SECONDS = [0.0005, 0.001, 0.002, 0.003, 0.004, 0.005, 0.0075, 0.01, 0.025, 0.1, 1];

type Owner = 'workflow' | 'function_namespace';

export function createMetrics(
  registry: Registry,
  countActive: () => number,
  exists = (_namespace: string, _workflow: string) => true,
) {
  const registers = [registry];
  const counter = (name: string, help: string, ...labelNames: string[]) =>
    new Counter({ name: `${name}_total`, help, labelNames, registers });
  const owned = {
    registry,
    exists: (labels: Record<Owner, string>) => exists(labels.function_namespace, labels.workflow),
  };
  const runs = new BoundedCounter<Owner | 'phase'>({
    ...owned,
    name: 'fission_workflow_runs_total',
    help: 'Runs that this replica ended.',
    chosen: ['workflow', 'function_namespace'],
  });
  const steps = new BoundedHistogram<Owner | 'state' | 'outcome'>({
    ...owned,
    name: 'fission_workflow_step_duration_seconds',
    help: "How long the calls of Tasks' functions took.",
    chosen: ['workflow', 'function_namespace', 'state'],
    buckets: STEP_SECONDS,
  });
  new Gauge({
    name: 'fission_workflow_active_runs',
    help: 'Running runs whose home is this replica.',
    registers,
    collect() {
      this.set(countActive());
    },
  });
  return {
    runEnded: (namespace: string, workflow: string, phase: string) =>
      runs.inc({ workflow, phase, function_namespace: namespace }),
    stepEnded: (
      step: { namespace: string; workflow: string; state: string },
      outcome: 'success' | 'failure',
      seconds: number,
    ) =>
      steps.observe(
        { state: step.state, outcome, workflow: step.workflow, function_namespace: step.namespace },
        seconds,
      ),
    transitions: new Histogram({
      name: 'isomer_workflow_transition_seconds',
      help: "From a function's reply until it and the next step are in the log.",
      buckets: TRANSITION_SECONDS,
      registers,
    }),
    conflicts: counter('isomer_workflow_conflicts', 'Appends that another writer came before.'),
    takeOvers: counter('isomer_workflow_take_overs', 'Calls taken over from a replica that went silent.'),
    waits: counter('isomer_workflow_waits', 'Calls that the platform could not make.', 'reason'),
  };
}

export type Metrics = ReturnType<typeof createMetrics>;
