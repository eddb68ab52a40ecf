// How a step ends: with a result, a retry, a catch or a failure.
import { parseDuration, type RetryPolicy } from '@isomer/api';
import { ERRORS } from '@isomer/protocol/workflow-api';
import { type Computed, documentAfter } from './documents.ts';
import type { Failure, Source, Spec, StepChange } from './events.ts';
import { definitionOf, type Position, placeOf } from './state.ts';

export type Outcome = Computed & Source;

const RETRIED: readonly string[] = [ERRORS.function, ERRORS.timeout];

export const durationOr = (text: string | undefined, fallbackMs: number) =>
  Math.ceil(parseDuration(text ?? '') || fallbackMs);

/** A failure that no `catch` sees. */
export function fatal(position: Position, { errorType, cause }: Failure, source: Source = {}): StepChange {
  return { type: 'StepFailed', ...placeOf(position), errorType, cause, ...source };
}

export function catchable(position: Position, { errorType, cause = null }: Failure, source: Source = {}): StepChange {
  const { machine, lane } = position;
  const failure = { errorType, cause };
  const catchers = definitionOf(machine, lane.state).catch;
  const catcher = catchers?.find((entry) => entry.errorType === errorType || entry.errorType === ERRORS.all);
  if (!catcher) return fatal(position, failure, source);
  const caught = documentAfter(catcher, lane.document, failure);
  if (!('value' in caught)) return fatal(position, caught, source);
  return { type: 'StepFailed', ...placeOf(position), ...failure, ...source, next: catcher.next, output: caught.value };
}

/** Ends a Task for good, with a reply or an answer. */
export function conclude(position: Position, outcome: Outcome): StepChange {
  const { machine, lane } = position;
  const source = { callId: outcome.callId, isAnswer: outcome.isAnswer, digest: outcome.digest };
  const after =
    'value' in outcome ? documentAfter(definitionOf(machine, lane.state), lane.document, outcome.value) : outcome;
  if (!('value' in after)) return catchable(position, after, source);
  return { type: 'StepSucceeded', ...placeOf(position), output: after.value, ...source };
}

function backoffMs(policy: RetryPolicy, attempt: number, random: () => number): number {
  const doubled = durationOr(policy.backoffBase, 1000) * 2 ** (attempt - 1);
  return Math.ceil(Math.min(durationOr(policy.backoffCap, 60_000), doubled) * (policy.jitter === false ? 1 : random()));
}

/** What follows from the reply of a Task's function. */
export function settle(
  spec: Spec,
  position: Position,
  outcome: Outcome,
  now: number,
  random: () => number,
): StepChange {
  const { callback, retry = spec.defaultRetry ?? {} } = definitionOf(position.machine, position.lane.state);
  const place = placeOf(position);
  const { attempt = 1 } = place;
  if ('value' in outcome) {
    if (!callback) return conclude(position, outcome);
    return { type: 'CallbackAwaited', ...place, until: now + durationOr(callback.timeout, 0), callId: outcome.callId };
  }
  if (!RETRIED.includes(outcome.errorType) || attempt >= (retry.maxAttempts || 1)) return conclude(position, outcome);
  return { type: 'StepFailed', ...place, ...outcome, retryAt: now + backoffMs(retry, attempt, random) };
}
