import type { Stored, WorkflowRun } from '@isomer/api';
import {
  type Answer,
  type HistoryEvent,
  historyPath,
  type RunName,
  runActionPath,
} from '@isomer/protocol/workflow-api';
import { errorCode } from '@isomer/service/errors';
import { jsonBody } from './billing.ts';
import { ask, parseAnswer } from './durable.ts';
import type { Platform } from './platform.ts';

export type Run = Stored<WorkflowRun>;

const nameOf = ({ namespace }: Platform, { metadata: { name, uid } }: Run): RunName => ({ namespace, name, uid });

/** Empty for a run that has not started. */
export async function historyOf(platform: Platform, run: Run, options: Parameters<typeof historyPath>[1] = {}) {
  try {
    const { body } = await ask(platform, 'workflowUrl', {
      path: historyPath(nameOf(platform, run), options),
      query: {},
    });
    return parseAnswer<HistoryEvent[]>(body);
  } catch (error) {
    if (errorCode(error) === 'NOT_FOUND') return [];
    throw error;
  }
}

export async function actOn(platform: Platform, run: Run, action: 'resume' | 'answer', answer?: Answer): Promise<void> {
  await ask(platform, 'workflowUrl', {
    method: 'POST',
    path: runActionPath(nameOf(platform, run), action),
    query: {},
    ...(answer && jsonBody(answer)),
  });
}
