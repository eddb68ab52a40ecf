// What users see of a log: a WorkflowRun's status, and its history.
import type { WorkflowRun } from '@isomer/api';
import { versionsNamedBy } from '@isomer/protocol/versions';
import type { HistoryEvent } from '@isomer/protocol/workflow-api';
import { MAX_INLINE_BYTES, sizeOf } from './documents.ts';
import type { RunEvent } from './events.ts';
import type { RunState } from './state.ts';

export type RunStatus = NonNullable<WorkflowRun['status']>;
export type RecentEvent = NonNullable<RunStatus['recentEvents']>[number];

export const RECENT_EVENTS = 20;
const MAX_CAUSE_BYTES = 1024;

const timestamp = (ms: number) => new Date(ms).toISOString().replace(/\.\d+Z$/, 'Z');
const outputOrRef = (output: unknown, seq: number) =>
  sizeOf(output) > MAX_INLINE_BYTES ? { outputRef: `history/${seq}` } : { output };

export const lastSeqOf = (status: RunStatus | undefined) => status?.recentEvents?.at(-1)?.seq ?? 0;

export function recentEventOf(event: RunEvent): RecentEvent {
  const { seq, type, at } = event;
  const { state, attempt, errorType } = event as Pick<HistoryEvent, 'state' | 'attempt' | 'errorType'>;
  return { seq, type, at: timestamp(at), state, attempt, note: errorType };
}

/** Streaming keeps the decoder from ending on half a character. */
const cut = (text: string) =>
  new TextDecoder().decode(Buffer.from(text).subarray(0, MAX_CAUSE_BYTES), { stream: true });

export function statusOf({ phase, execution, ending, seq }: RunState, recentEvents: RecentEvent[]): RunStatus {
  const common = { phase, recentEvents, startedAt: execution && timestamp(execution.startedAt) };
  if (!ending) {
    const versions = execution ? versionsNamedBy(execution.spec) : [];
    return { ...common, activeStates: execution && [execution.root.state], ...(versions.length > 0 && { versions }) };
  }
  const { at, output = null, errorType, cause = null } = ending;
  return {
    ...common,
    finishedAt: timestamp(at),
    ...(output !== null && outputOrRef(output, seq)),
    errorType,
    cause: cause === null ? undefined : cut(JSON.stringify(cause)),
  };
}

/** Names each field that it shows, so that the run's secret and the replicas' names stay inside. */
export function historyEventOf(event: RunEvent, isInlined: boolean): HistoryEvent {
  const { seq, type, at } = event;
  const { state, attempt, region, errorType, cause, callId, output } = event as Omit<HistoryEvent, 'at' | 'branch'>;
  return {
    ...{ seq, at: new Date(at).toISOString(), type, state, attempt },
    ...('branch' in event && event.branch !== undefined && { branch: String(event.branch), region }),
    ...(event.type === 'RunStarted' && { spec: event.spec, input: event.input }),
    ...(isInlined || event.size <= MAX_INLINE_BYTES ? { output } : outputOrRef(output, seq)),
    ...{ errorType, cause, callId },
  };
}
