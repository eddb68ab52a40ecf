import type { StartRefusal } from '@isomer/protocol/workflow-triggers';
import {
  type Caller,
  type Refusal,
  routersReason,
  routerTrouble,
  tenantRefusalIn,
  unexpectedAnswer,
} from './refusals.ts';
import type { Reply } from './reply.ts';

/** The reasons of conditions, by the router's. */
const REASONS = new Map<string | undefined, string>(
  Object.entries({
    workflows_disabled: 'WorkflowsDisabled',
    workflows_unavailable: 'WorkflowUnavailable',
    workflow_not_found: 'WorkflowNotFound',
    workflow_invalid: 'WorkflowInvalid',
    too_many_runs: 'TooManyRuns',
  } satisfies Partial<Record<StartRefusal, string>>),
);
/** A condition's message has a bound, and the service may list many faults of a definition. */
const MAX_MESSAGE_LENGTH = 600;

function messageIn({ body }: Reply): string {
  try {
    return String(JSON.parse(body.toString()).message).slice(0, MAX_MESSAGE_LENGTH);
  } catch {
    return 'See its conditions.';
  }
}

/** Undefined if the run has started, or if this input never can start one. Whatever else happens is worth a wait. */
export function startRefusalIn(
  reply: Reply,
  target: { namespace: string; workflow: string },
  caller: Caller,
  now: number,
): Refusal | undefined {
  const { status, isBroken } = reply;
  if (isBroken) return routerTrouble(caller, 'broke off its answer');
  const routers = routersReason(reply);
  if (status === 202 || status === 413 || routers === 'input_invalid') return undefined;
  const reason = REASONS.get(routers);
  if (reason)
    return { reason, message: `Workflow "${target.workflow}" cannot start, so messages wait. ${messageIn(reply)}` };
  return tenantRefusalIn(reply, target.namespace, caller.waiting, now) ?? unexpectedAnswer(caller, status);
}
