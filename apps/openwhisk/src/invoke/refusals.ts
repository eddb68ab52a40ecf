/** What the router's refusals mean for an invocation. */
import type { Refusal } from '@isomer/router-client';
import { WhiskError } from '../http/errors.ts';

const SECOND = 1000;
const HOUR = 3600 * SECOND;

export const suspendedError = () => new WhiskError(403, 'The namespace is suspended. Ask the operator.');

export function errorFor({ reason, waitMs = 0 }: Omit<Refusal, 'message'>): WhiskError {
  if (reason === 'TenantSuspended') return suspendedError();
  if (reason === 'QuotaExceeded') {
    const seconds = Math.max(1, Math.ceil(waitMs / SECOND));
    return new WhiskError(429, `Too many requests: the namespace is at one of its quotas. Try again in ${seconds} s.`);
  }
  if (reason === 'RouterUnavailable') return new WhiskError(503, 'The router cannot take calls. Try again.');
  return new WhiskError(
    503,
    "No instance can take the call. Try again, or see the conditions of the action's Function.",
  );
}

/** How long to keep offering a call. The router may hear of a new action a moment after it was saved. */
export function patienceFor({ reason }: Refusal, canRefuse: boolean): number {
  if (reason === 'FunctionNotFound') return (canRefuse ? 5 : 30) * SECOND;
  if (canRefuse) return 0;
  return reason === 'FunctionUnavailable' ? HOUR / 12 : 6 * HOUR;
}
