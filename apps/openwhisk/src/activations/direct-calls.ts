/** Calls that reached an action's Function without this service, as by a route or a workflow, as activations. */
import type { Activation } from '@isomer/protocol/billing-api';
import { APPLICATION_ERROR, DEVELOPER_ERROR, OUTCOME_STATUSES, SUCCESS } from '@isomer/protocol/openwhisk';
import type { CodeAction } from '../entities/entity.ts';
import { type ActivationRecord, activationIdOf, describeAction, INTERNAL_ERROR, type StatusCode } from './record.ts';

/** The kind of trigger under which history has this service's calls. They have records of their own. */
export const OWN_TRIGGER = 'openwhisk';

const NOT_KEPT = 'This call did not come through the OpenWhisk API, so its result went only to its caller.';

/** Not a refusal or the intake of an asynchronous call, which no instance had. */
export const isDirectRun = ({ trigger, outcome, version }: Activation) =>
  trigger !== OWN_TRIGGER && outcome !== 'running' && version !== '';

function statusCodeOf({ outcome, status, error }: Activation): StatusCode {
  if (outcome === 'succeeded') return SUCCESS;
  if (error) return /^function_(timeout|error)$/.test(error.reason) ? DEVELOPER_ERROR : INTERNAL_ERROR;
  return status === OUTCOME_STATUSES[APPLICATION_ERROR] ? APPLICATION_ERROR : DEVELOPER_ERROR;
}

export function directRecord(namespaceName: string, action: CodeAction, call: Activation): ActivationRecord {
  const { annotations, ...described } = describeAction(namespaceName, action);
  const [start, duration] = [Date.parse(call.startedAt), Math.round(call.runMs)];
  const statusCode = statusCodeOf(call);
  const failure = call.error?.message ?? `The action answered ${call.status}. ${NOT_KEPT}`;
  return {
    ...described,
    activationId: activationIdOf(call.id),
    statusCode,
    start,
    end: start + duration,
    duration,
    annotations: {
      ...annotations,
      waitTime: Math.round(call.waitMs),
      initTime: call.cold ? Math.round(call.waitMs) : undefined,
      timeout: call.error?.reason === 'function_timeout',
      callId: call.id,
      calledBy: [call.trigger, call.triggerName].filter(Boolean).join('/'),
    },
    result: statusCode === SUCCESS ? { note: NOT_KEPT } : { error: failure },
    logs: [],
    logsOf: { callId: call.id, functionName: call.function },
  };
}
