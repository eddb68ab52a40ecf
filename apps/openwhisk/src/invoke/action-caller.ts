/** Calls one action's Function through the router. */

import {
  APPLICATION_ERROR,
  DEVELOPER_ERROR,
  ENVELOPE_HEADER,
  type Envelope,
  MAX_LOG_BYTES,
  MAX_RESULT_BYTES,
  OUTCOME_HEADER,
  type Parameter,
  type Parameters,
  SUCCESS,
} from '@isomer/protocol/openwhisk';
import { callInSpan, type Refusal, type Reply, type RouterClient } from '@isomer/router-client';
import type { Clock, Logger } from '@isomer/service';
import type { Tracer } from '@isomer/service/tracing';
import { z } from 'zod';
import { OWN_TRIGGER } from '../activations/direct-calls.ts';
import { type ActivationRecord, INTERNAL_ERROR, type Result } from '../activations/record.ts';
import { encode } from '../activations/record-store.ts';
import type { CodeAction } from '../entities/entity.ts';
import { isTooDeep } from '../json.ts';
import type { Attempt } from './job.ts';
import { errorFor, patienceFor } from './refusals.ts';

export interface Callee {
  action: CodeAction;
  functionName: string;
  /** The package's and the binding's. The adapter adds the action's own, which are of the same revision as its code. */
  inherited: Parameter[];
}

/** The part of a record that running gives. */
export type Ending = Pick<ActivationRecord, 'statusCode' | 'result' | 'logs' | 'logsOf' | 'annotations'> & {
  duration: number;
};

export interface CallerDeps {
  router: RouterClient;
  apiHost(): string;
  onRefusal(namespace: string, refusal: Refusal): void;
  tracer?: Tracer | undefined;
  clock: Clock;
  log: Logger;
}

/** JSON may take six bytes for one of a log line. */
const MAX_REPLY_BYTES = MAX_RESULT_BYTES + 6 * MAX_LOG_BYTES + 64 * 1024;
const BACKOFF_MS = { first: 25, most: 10_000 };

/** The action shares a process with its adapter, so nothing in this is taken on trust. */
const outcomeSchema = z.object({
  statusCode: z.literal([SUCCESS, APPLICATION_ERROR, DEVELOPER_ERROR]),
  result: z.custom<Result>((value) => typeof value === 'object' && value !== null),
  start: z.number(),
  end: z.number(),
  initTime: z.number().optional(),
  timedOut: z.boolean().default(false),
  logs: z.array(z.string()),
});

function outcomeIn({ headers, body }: Reply) {
  if (!headers[OUTCOME_HEADER]) return undefined;
  try {
    const outcome = outcomeSchema.parse(JSON.parse(body.toString()));
    // Its record could never be stored, and a stored invocation would run again and again.
    return isTooDeep(outcome.result) ? undefined : outcome;
  } catch {
    return undefined;
  }
}

export function failure(statusCode: Ending['statusCode'], error: string): Ending {
  return { statusCode, result: { error }, logs: [], duration: 0, annotations: {} };
}

function endingOf(reply: Reply, { action, functionName }: Callee, elapsedMs: number): Ending {
  const { callId } = reply;
  const keepsLogs = action.limits.logs > 0;
  const outcome = outcomeIn(reply);
  if (outcome) {
    const { statusCode, result, initTime, timedOut: timeout } = outcome;
    const duration = Math.round(Math.max(0, Math.min(outcome.end - outcome.start, elapsedMs)));
    const logs = keepsLogs ? outcome.logs : [];
    return { statusCode, result, logs, duration, annotations: { initTime, timeout, callId } };
  }
  const timeout = reply.status === 504;
  const error = timeout
    ? `The action exceeded its time limits of ${action.limits.timeout} milliseconds.`
    : 'The action did not produce a valid response and exited unexpectedly.';
  return {
    ...failure(DEVELOPER_ERROR, error),
    duration: elapsedMs,
    annotations: { timeout, callId },
    logsOf: callId && keepsLogs ? { callId, functionName } : undefined,
  };
}

/** Throws the refusal of an awaited attempt's first call. Any other call waits for the platform, within its patience. */
export async function callAction(
  { router, apiHost, onRefusal, tracer, clock, log }: CallerDeps,
  attempt: Attempt,
  callee: Callee,
  { activationId, payload }: { activationId: string; payload: Result },
): Promise<Ending> {
  const { namespace, namespaceName, transactionId } = attempt.job;
  const envelope: Envelope = {
    // An array, from the component before, is the whole argument.
    value: payload as Parameters,
    binding: callee.inherited,
    activationId,
    transactionId,
    namespace: namespaceName,
    apiHost: apiHost(),
  };
  const target = { namespace, functionName: callee.functionName, trigger: OWN_TRIGGER };
  const call = {
    body: encode(envelope),
    keepBytes: MAX_REPLY_BYTES,
    signal: attempt.signal,
  };
  const isFirst = attempt.calls++ === 0;
  const firstAt = clock.now();
  for (let backoffMs = BACKOFF_MS.first; ; backoffMs = Math.min(2 * backoffMs, BACKOFF_MS.most)) {
    const sentAt = clock.now();
    const headers = ['content-type', 'application/json', ENVELOPE_HEADER, '1', 'x-fission-request-id', activationId];
    const span = tracer?.start(`action ${callee.action.name}`, {
      kind: 'client',
      parent: attempt.job.trace,
      attributes: { 'isomer.activation_id': activationId },
    });
    const answer = await callInSpan(router, span, target, { ...call, headers });
    if ('status' in answer) return endingOf(answer, callee, clock.now() - sentAt);
    onRefusal(namespace, answer);
    const canRefuse = isFirst && attempt.isAwaited;
    if (clock.now() - firstAt >= patienceFor(answer, canRefuse)) {
      const error = errorFor(answer);
      if (error.status === 503) log.warn({ ...target, cause: answer.message }, 'an action cannot be called');
      if (canRefuse) throw error;
      return failure(INTERNAL_ERROR, `The action could not be started. ${error.message}`);
    }
    await clock.sleep(Math.max(backoffMs, answer.waitMs ?? 0), attempt.signal);
  }
}
