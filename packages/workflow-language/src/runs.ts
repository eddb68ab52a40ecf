// Where a run stands.
import type { Stored, WorkflowRun } from '@isomer/api';
import { findCondition } from '@isomer/k8s-conditions';
import { type HistoryEvent, RUN_ANNOTATIONS } from '@isomer/protocol/workflow-api';
import { ENDINGS } from './events.ts';

/** A run that the service has not taken up by then probably has no service. */
const ACCEPTANCE_MS = 30_000;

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

/** The status follows the history by a moment. */
export function phaseOf({ status }: WorkflowRun, events: readonly HistoryEvent[]): string {
  const last = events.at(-1);
  const isNewer = last && last.seq >= (status?.recentEvents?.at(-1)?.seq ?? 0);
  return isNewer ? (ENDINGS[last.type] ?? 'Running') : (status?.phase ?? 'Pending');
}
