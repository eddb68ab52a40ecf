/** How the triggers' services and connectors have a router start a run. */

export const WORKFLOW_PREFIX = '/isomer-workflow/';

/** Signed `POST` with the run's input, where functions are called. It answers 202 `StartedRun`, or a `StartRefusal`. */
export const workflowPath = (namespace: string, name: string) => `${WORKFLOW_PREFIX}${namespace}/${name}`;

/** Requests of one trigger that have the same value start one run. */
export const IDEMPOTENCY_KEY_HEADER = 'idempotency-key';

/** The `reason` in the router's answer. */
export type StartRefusal =
  | 'workflows_disabled'
  | 'workflows_unavailable'
  | 'workflow_not_found'
  | 'workflow_invalid'
  | 'too_many_runs'
  | 'input_too_large'
  | 'input_invalid';

const CALLEE_MARK = '_workflow:';

/** For places that otherwise hold a function's name, none of which has an underscore. */
export const workflowCallee = (name: string) => CALLEE_MARK + name;

export const workflowIn = (callee: string) =>
  callee.startsWith(CALLEE_MARK) ? callee.slice(CALLEE_MARK.length) : undefined;

export const NO_WORKFLOW_SERVICE =
  'The router knows no workflow service. The operator must run one, and name it to the router in WORKFLOW_URL.';
