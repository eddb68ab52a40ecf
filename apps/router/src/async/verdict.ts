import { CUT_SHORT_REASON, type Leased } from '@isomer/statestore';
import { backoffMs, type Policy } from './terms.ts';

/** Deliveries that a crash or a rollout may cut short. They are not the function's fault, so they use up no retry. */
const MAX_CUT_SHORT = 10;

/** The reasons of dead letters, and the conditions that destinations are told, are Fission's. */
export const DEATHS = {
  refused: { reason: 'http_4xx', condition: 'Http4xx' },
  exhausted: { reason: 'retries exhausted', condition: 'RetriesExhausted' },
  cutShort: { reason: CUT_SHORT_REASON, condition: 'RetriesExhausted' },
  expired: { reason: 'expired', condition: 'EventAgeExceeded' },
} as const;

export type Death = (typeof DEATHS)[keyof typeof DEATHS];
export type Verdict = 'success' | Death | { retryInMs: number };
type Standing = Pick<Leased, 'attempts' | 'failures' | 'enqueuedAt'>;

export const isSuccess = (status: number) => status >= 200 && status < 300;

/** Why the call is not to be delivered at all. */
export function deathBeforeDelivery(message: Standing, policy: Policy, now: number): Death | undefined {
  if (now - message.enqueuedAt > policy.maxAgeMs) return DEATHS.expired;
  return message.attempts - message.failures > MAX_CUT_SHORT ? DEATHS.cutShort : undefined;
}

/** `status` is 0 if the function did not answer. */
export function verdictOn(
  status: number,
  message: Standing,
  policy: Policy,
  now: number,
  random = Math.random,
): Verdict {
  if (isSuccess(status)) return 'success';
  if (status >= 400 && status < 500 && status !== 408 && status !== 429) return DEATHS.refused;
  const failures = message.failures + 1;
  if (failures >= policy.maxAttempts) return DEATHS.exhausted;
  const retryInMs = backoffMs(policy, failures, random);
  return now + retryInMs - message.enqueuedAt > policy.maxAgeMs ? DEATHS.expired : { retryInMs };
}
