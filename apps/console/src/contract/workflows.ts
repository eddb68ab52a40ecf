/** Below `/api/namespaces/NAMESPACE`. Times are RFC 3339. */

export type RunPhase = 'Pending' | 'Running' | 'Succeeded' | 'Failed' | 'Cancelled' | 'TimedOut';

/** `stopped`: the run, or the state's Parallel or Map, ended first. */
export type StepStatus = 'done' | 'active' | 'waiting' | 'failed' | 'stopped';

export interface GraphNode {
  id: string;
  lines: string[];
  shape: 'box' | 'decision' | 'round';
  status?: StepStatus | undefined;
  /** False for start, end and join. */
  isState: boolean;
}

export interface GraphEdge {
  from: string;
  to: string;
  label?: string | undefined;
  isCatch?: boolean;
  /** The run is known to have gone this way. */
  isTaken: boolean;
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
}

export interface WorkflowRow {
  name: string;
  states: number;
  /** The names of the functions that it calls. */
  functions: string[];
  /** Why it cannot run. */
  fault?: string | undefined;
  createdAt: string;
}

/** `GET /workflows` */
export interface WorkflowList {
  workflows: WorkflowRow[];
}

/** `GET /workflows/NAME` */
export interface WorkflowDetail extends WorkflowRow {
  timeout: string;
  graph: Graph;
}

/** `POST /workflows/NAME/runs`, which answers the new `RunRow`. */
export interface RunRequest {
  /** JSON as it was typed, so that no number is rounded on the way. Empty for no input. */
  input: string;
}

export interface RunRow {
  name: string;
  workflow: string;
  phase: RunPhase;
  activeStates: string[];
  errorType?: string | undefined;
  /** Why it does not move. */
  holdUp?: string | undefined;
  startedBy?: string | undefined;
  startedAt: string;
  finishedAt?: string | undefined;
}

/** `GET /runs?workflow&phase` */
export interface RunList {
  /** The newest that match. */
  runs: RunRow[];
  /** All that match. */
  total: number;
  /** How many runs were read to make the list: all of the namespace, whatever the filter. */
  read: number;
}

/** Indented JSON. */
export interface DocumentText {
  text: string;
  isCut: boolean;
}

export interface RunEvent {
  seq: number;
  at: string;
  /** Such as `started` or `run failed`. */
  what: string;
  isFailure: boolean;
  /** `prepare[1].pack` inside a branch. */
  state?: string | undefined;
  attempt?: number | undefined;
  error?: string | undefined;
  callId?: string | undefined;
}

export interface StateEvent extends RunEvent {
  /** The step's result, or its error's cause. */
  document?: DocumentText | undefined;
}

/** A step that waits for an answer. */
export interface Callback {
  label: string;
  state: string;
  branch?: string | undefined;
}

/** `GET /runs/NAME?node`. `POST /runs/NAME/cancel` and `/resume` have no body. */
export interface RunDetail extends RunRow {
  isCancelling: boolean;
  /** Absent if it has no history, and its workflow is gone. */
  graph?: Graph | undefined;
  /** The latest, oldest first. */
  events: RunEvent[];
  omittedEvents: number;
  /** Why there are no events, when the workflow service could not give them. */
  historyProblem?: string | undefined;
  callbacks: Callback[];
  input?: DocumentText | undefined;
  output?: DocumentText | undefined;
  cause?: DocumentText | undefined;
  /** The state that `node` names, with its latest events. */
  selected?:
    | { name: string; definition: DocumentText; function?: string | undefined; events: StateEvent[] }
    | undefined;
}

/** `POST /runs/NAME/answer` */
export interface AnswerRequest {
  state: string;
  branch?: string | undefined;
  /** JSON as it was typed: the step's result, or with `error` its cause. */
  document: string;
  error?: { name: string } | undefined;
}
