/** The workflow service's wire formats. Errors are JSON `{ code, message, hint? }`. */

/** On a cluster, of the Service `workflow`. Fission's CLI expects both. */
export const WORKFLOW_PORT = 8892;

export const RUN_ANNOTATIONS = {
  /** Any value but the empty one cancels the run. */
  cancel: 'fission.io/cancel-requested',
  /** What started it, such as `http/NAME`. */
  startedBy: 'isomer.dev/started-by',
  /** Set by a restore, which gives the run a new uid: the one by which its log, keys and tokens know it. */
  firstUid: 'isomer.dev/first-uid',
  /** W3C's headers, of the trace that the run is to be a part of. */
  traceparent: 'isomer.dev/traceparent',
  tracestate: 'isomer.dev/tracestate',
} as const;

export const RUN_FINALIZER = 'fission.io/workflow-gc';

/** What a Task's function is sent. */
export const STEP_HEADERS = {
  /** The run's uid. */
  run: 'x-fission-workflow-run',
  attempt: 'x-fission-workflow-attempt',
  /** Inside a branch: its index, from 0. */
  branch: 'x-fission-workflow-branch',
  state: 'x-isomer-workflow-state',
  /** The same in every call for one visit to a state: after a crash, in a retry, and when the run is resumed. */
  idempotencyKey: 'idempotency-key',
  /** For a Task with `callback`: the path on the router's public listener that answers it. Keep it secret. */
  callbackPath: 'x-isomer-callback-path',
} as const;

export const ERRORS = {
  all: 'Fission.All',
  function: 'Fission.FunctionError',
  timeout: 'Fission.Timeout',
  permanent: 'Fission.PermanentError',
  invalidPath: 'Fission.InvalidPath',
  branchFailed: 'Fission.BranchFailed',
  noChoiceMatched: 'Fission.NoChoiceMatched',
  failed: 'Fission.Failed',
  /** Ends a run that has passed one of the operator's limits. Nothing catches it. */
  limitExceeded: 'Isomer.LimitExceeded',
} as const;

/** Fission's, then `CallbackAwaited` and `RunResumed`. A callback's answer or timeout ends its step like any other. */
export type HistoryEventType =
  | 'RunStarted'
  | 'StepScheduled'
  | 'StepSucceeded'
  | 'StepFailed'
  | 'TimerFired'
  | 'BranchesJoined'
  | 'RunSucceeded'
  | 'RunFailed'
  | 'RunCancelled'
  | 'RunTimedOut'
  | 'CallbackAwaited'
  | 'RunResumed';

export interface HistoryEvent {
  seq: number;
  /** UTC, with milliseconds. */
  at: string;
  type: HistoryEventType;
  state?: string;
  attempt?: number;
  /** The index of the branch or item, as text. */
  branch?: string;
  /** Of an event in a branch: `<state>@<seq>` of its Parallel or Map. */
  region?: string;
  /** `RunStarted`: the Workflow's spec, which is fixed from then on. */
  spec?: unknown;
  input?: unknown;
  output?: unknown;
  /** In place of a large `output`, unless `io=true` is asked for. */
  outputRef?: string;
  errorType?: string;
  cause?: unknown;
  /** Of the call that ended a step, to find in the invocation history. */
  callId?: string;
}

const runPath = (namespace: string, name: string) => `${encodeURIComponent(namespace)}/${encodeURIComponent(name)}`;

/**
 * `GET`: `HistoryEvent[]`, after the sequence number `after`. It is signed on the channel `workflow`, or has the
 * `USER_TOKEN_HEADER` of someone who may get the namespace's WorkflowRuns.
 */
export function historyPath(run: RunName, { io = false, after = 0 } = {}): string {
  const query = `uid=${encodeURIComponent(run.uid)}${io ? '&io=true' : ''}${after > 0 ? `&after=${after}` : ''}`;
  return `/history/${runPath(run.namespace, run.name)}?${query}`;
}

export interface RunName {
  namespace: string;
  name: string;
  uid: string;
}

/**
 * `POST`, by someone who may update the namespace's WorkflowRuns; 204 once it is recorded. `resume` has no body, and
 * gets 409 `NOT_RESUMABLE` unless the run has failed or timed out. `answer` has an `Answer`, and gets 409 `NOT_WAITING`
 * or `AMBIGUOUS_STEP` unless exactly one waiting step fits.
 */
export function runActionPath(run: RunName, action: 'resume' | 'answer'): string {
  return `/v1/runs/${runPath(run.namespace, run.name)}/${action}?uid=${encodeURIComponent(run.uid)}`;
}

export interface Answer {
  /** These two pick a step if several wait. */
  state?: string | undefined;
  branch?: string | undefined;
  /** The step's result, unless `errorType` fails it. */
  output?: unknown;
  errorType?: string | undefined;
  cause?: unknown;
}

/**
 * `POST <prefix><token>` has the step's result as its JSON body, and `POST <prefix><token>/fail` has
 * `{ errorType?, cause? }`. The token is all the proof needed, so routers pass these paths on from their public listener.
 * 204 once it is recorded, and for the same answer again; 404 `UNKNOWN_CALLBACK`; 410 `NOT_WAITING` if the step
 * ended otherwise, also by another answer.
 */
export const CALLBACK_PREFIX = '/isomer-callback/';

/**
 * `POST`, signed on the channel `workflow`: starts a run with the body as its input, and answers 202 `StartedRun`.
 * A body that is not JSON becomes a string, and an empty one null. The same `idempotency-key` gives the same run for as
 * long as that is kept. 404 `WORKFLOW_NOT_FOUND`, 409 `WORKFLOW_INVALID`, 413 `INPUT_TOO_LARGE`, 429 `TOO_MANY_RUNS`.
 * `TRIGGER_HEADER` says what started it. Routers call this, for every kind of trigger.
 */
export function startRunPath(namespace: string, workflow: string): string {
  return `/v1/workflows/${runPath(namespace, workflow)}/runs`;
}

export interface StartedRun {
  name: string;
  uid: string;
  /** An earlier request with this idempotency key started it. */
  isRepeat: boolean;
}

/** A run's log is the stream `<prefix><name>/<first uid>`. The engine stores nothing else for a namespace. */
export const runStreamPrefix = (namespace: string): string => `workflow/${namespace}/`;
