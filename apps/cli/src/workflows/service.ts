import type { Stored, WorkflowRun } from '@isomer/api';
import { ask, parseAnswer } from '@isomer/platform-client/durable';
import {
  type Answer,
  type HistoryEvent,
  historyPath,
  type RunName,
  runActionPath,
} from '@isomer/protocol/workflow-api';
import { errorCode } from '@isomer/service/errors';
import type { Target } from '../target/target.ts';

export type Run = Stored<WorkflowRun>;

const nameOf = ({ namespace }: Target, { metadata: { name, uid } }: Run): RunName => ({ namespace, name, uid });

/** Empty for a run that has not started. */
export async function historyOf(target: Target, run: Run, options: Parameters<typeof historyPath>[1] = {}) {
  try {
    const { body } = await ask(target, 'workflowUrl', { path: historyPath(nameOf(target, run), options), query: {} });
    return parseAnswer<HistoryEvent[]>(body);
  } catch (error) {
    if (errorCode(error) === 'NOT_FOUND') return [];
    throw error;
  }
}

export async function actOn(target: Target, run: Run, action: 'resume' | 'answer', answer?: Answer): Promise<void> {
  await ask(target, 'workflowUrl', {
    method: 'POST',
    path: runActionPath(nameOf(target, run), action),
    query: {},
    ...(answer && { headers: { 'content-type': 'application/json' }, body: Buffer.from(JSON.stringify(answer)) }),
  });
}
