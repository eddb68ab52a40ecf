import { type Stored, type Workflow, type WorkflowRun, workflowRuns, workflows } from '@isomer/api';
import { findCondition } from '@isomer/k8s-conditions';
import { RUN_ANNOTATIONS } from '@isomer/protocol/workflow-api';
import { conditionColumn, type Kind } from '../resources/commands.ts';

/** A run that the service has not taken up by then probably has no service. */
const ACCEPTANCE_MS = 30_000;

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

export const hasFinished = ({ status }: WorkflowRun) => !['Pending', 'Running'].includes(status?.phase ?? 'Pending');

export const starterOf = ({ metadata }: WorkflowRun) => metadata.annotations?.[RUN_ANNOTATIONS.startedBy];

/** Why a run that has not finished does not move. */
export function holdUpOf(run: Stored<WorkflowRun>): { reason: string; message: string } | undefined {
  if (hasFinished(run)) return undefined;
  const conditions = ['Accepted', 'Progressing'].map((type) => findCondition(run.status?.conditions, type));
  const isIgnored = !conditions[0] && Date.now() - Date.parse(run.metadata.creationTimestamp ?? '') > ACCEPTANCE_MS;
  return isIgnored
    ? { reason: 'NoController', message: 'No workflow service has taken it up. Run `isomer check`.' }
    : conditions.find((condition) => condition?.status === 'False');
}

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
