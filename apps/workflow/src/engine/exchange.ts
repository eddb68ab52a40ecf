// What a Task's function is sent, and what its reply means.

import { releaseOf } from '@isomer/protocol/versions';
import { CALLBACK_PREFIX, ERRORS, STEP_HEADERS } from '@isomer/protocol/workflow-api';
import { isSuccess, type Reply, type Target } from '@isomer/router-client';
import type { TraceContext } from '@isomer/service/tracing';
import { evaluate, MAX_DOCUMENT_BYTES, parseDocument, select } from '../core/documents.ts';
import type { Failure } from '../core/events.ts';
import { durationOr, type Outcome } from '../core/outcomes.ts';
import { definitionOf, type Execution, type Position, placeOf } from '../core/state.ts';
import { MAX_DOCUMENT_VALUES } from '../core/values.ts';
import { callbackToken, idempotencyKeyOf, type RunId } from '../identity.ts';

export const MAX_ERROR_NAME = 256;

export interface StepRequest {
  workflow: string;
  run: RunId;
  state: string;
  attempt: number | undefined;
  branch: number | undefined;
  trace: TraceContext | undefined;
  target: Target;
  headers: string[];
  body: Uint8Array;
  timeoutMs: number;
}

export function requestFor(
  run: RunId,
  { workflow, secret, trace }: Execution,
  position: Position,
): StepRequest | Failure {
  const { state, step, attempt, branch } = placeOf(position);
  const { function: callee = { name: '' }, inputPath, callback, timeout } = definitionOf(position.machine, state);
  const input = evaluate(() => select(inputPath, position.lane.document));
  if (!('value' in input)) return input;
  const headers = {
    'content-type': 'application/json',
    [STEP_HEADERS.run]: run.id,
    [STEP_HEADERS.attempt]: String(attempt),
    [STEP_HEADERS.state]: state,
    [STEP_HEADERS.idempotencyKey]: idempotencyKeyOf(run, step),
    ...(branch !== undefined && { [STEP_HEADERS.branch]: String(branch) }),
    ...(callback && { [STEP_HEADERS.callbackPath]: CALLBACK_PREFIX + callbackToken(run, step, secret) }),
  };
  const { namespace } = run;
  return {
    workflow,
    ...{ run, state, attempt, branch, trace },
    target: { namespace, functionName: callee.name ?? '', release: releaseOf(callee), trigger: `workflow/${workflow}` },
    headers: Object.entries(headers).flat(),
    body: Buffer.from(JSON.stringify(input.value)),
    timeoutMs: durationOr(timeout, 5 * 60_000),
  };
}

/** Only the start of a failure's body is kept, and a long cause must not cost the error its name. */
function namedFailure({ body, isTruncated }: Reply): Failure | undefined {
  const text = body.toString();
  const cutShort = () => ({ errorType: /^\s*\{\s*"errorType"\s*:\s*"([^"\\]+)"/.exec(text)?.[1], cause: text });
  const { errorType, cause }: Partial<Failure> = isTruncated ? cutShort() : Object(parseDocument(body));
  const isNamed = typeof errorType === 'string' && errorType !== '' && errorType.length <= MAX_ERROR_NAME;
  return isNamed ? { errorType, cause } : undefined;
}

/** `values` is how many the reply's body has. */
export function outcomeOf(reply: Reply, values: number): Outcome {
  const { status, body, callId } = reply;
  const broken = (cause: string) => ({ errorType: ERRORS.function, cause, callId });
  if (isSuccess(reply)) {
    if (reply.isBroken) return broken("The function's reply broke off.");
    if (reply.isTruncated)
      return broken(
        `The function's reply is over ${MAX_DOCUMENT_BYTES} bytes. Return a reference to the data instead.`,
      );
    if (values > MAX_DOCUMENT_VALUES)
      return broken(
        `The function's reply has over ${MAX_DOCUMENT_VALUES} values. Return a reference to the data instead.`,
      );
    return {
      callId,
      // Parsed, it can take twenty times the room, so that waits for the run's turn.
      get value() {
        return parseDocument(body);
      },
    };
  }
  const errorType = status >= 400 && status < 500 ? ERRORS.permanent : ERRORS.function;
  const cause = `The function answered ${status}${body.length > 0 ? `: ${body.toString().trim()}` : '.'}`;
  return { ...(namedFailure(reply) ?? { errorType, cause }), callId };
}
