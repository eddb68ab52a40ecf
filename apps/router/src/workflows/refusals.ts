import { NO_WORKFLOW_SERVICE, type StartRefusal } from '@isomer/protocol/workflow-triggers';
import { BODY_MS, type BodyLimits } from '../proxy/body-room.ts';
import type { Refusal } from '../proxy/replies.ts';

const refusal = (status: number, reason: StartRefusal, text: string): Refusal => ({ status, reason, text });

export const DISABLED = refusal(501, 'workflows_disabled', NO_WORKFLOW_SERVICE);
export const UNAVAILABLE = refusal(503, 'workflows_unavailable', 'The workflow service does not answer. Try again.');
export const BUSY = refusal(503, 'workflows_unavailable', 'Too many requests await the workflow service. Try again.');
export const NO_SUCH_WORKFLOW = refusal(404, 'workflow_not_found', 'There is no such workflow. Create it.');
export const unfit = (status: number, text: string) => refusal(status, 'input_invalid', text);

const TOO_LARGE_FIX = 'Store the data elsewhere, and send its address.';

/** The workflow service has a lower bound of its own. This one spares the router's memory. */
export const BODY_LIMITS: BodyLimits = {
  maxBytes: 2 ** 20,
  tooLarge: refusal(413, 'input_too_large', `The body is over 1 MiB. ${TOO_LARGE_FIX}`),
  noRoom: BUSY,
  tooSlow: { status: 408, reason: 'request_timeout', text: `The body must arrive whole within ${BODY_MS / 1000} s.` },
};

/** By the status of the workflow service. The texts are for outsiders, who are not to learn of a definition. */
export const START_REFUSALS = new Map(
  [
    unfit(400, 'The workflow service cannot take this body as an input.'),
    NO_SUCH_WORKFLOW,
    refusal(409, 'workflow_invalid', "The workflow's definition is invalid. Its conditions say why."),
    refusal(413, 'input_too_large', `The body is too large for a run's input. ${TOO_LARGE_FIX}`),
    refusal(429, 'too_many_runs', 'The namespace has all the runs that it may. Try again when some have ended.'),
  ].map((each) => [each.status, each]),
);
