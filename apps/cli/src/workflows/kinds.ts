import { type Stored, type Workflow, type WorkflowRun, workflowRuns, workflows } from '@isomer/api';
import { holdUpOf, starterOf } from '@isomer/workflow-language';
import { conditionColumn, type Kind } from '../resources/commands.ts';

export const workflowKind: Kind<Workflow> = {
  resource: workflows,
  noun: 'workflow',
  group: 'wf',
  sample: 'order',
  columns: [
    { title: 'STARTAT', value: ({ spec }) => spec.startAt },
    { title: 'STATES', value: ({ spec }) => Object.keys(spec.states).length },
    conditionColumn('Validated'),
  ],
};

function describePhase(run: Stored<WorkflowRun>): string {
  const reason = holdUpOf(run)?.reason;
  return `${run.status?.phase ?? 'Pending'}${reason ? ` (${reason})` : ''}`;
}

export const runKind: Kind<WorkflowRun> = {
  resource: workflowRuns,
  noun: 'workflow run',
  group: 'wf runs',
  sample: 'order-5f3a9c1e',
  columns: [
    { title: 'WORKFLOW', value: ({ spec }) => spec.workflowRef },
    { title: 'PHASE', value: describePhase },
    { title: 'ACTIVE', value: ({ status }) => status?.activeStates?.join() },
    { title: 'ERROR', value: ({ status }) => status?.errorType },
    { title: 'STARTED', value: ({ status }) => status?.startedAt, wide: true },
    { title: 'FINISHED', value: ({ status }) => status?.finishedAt, wide: true },
    { title: 'STARTED_BY', value: starterOf, wide: true },
  ],
};
