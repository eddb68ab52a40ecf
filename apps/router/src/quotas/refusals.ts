import type { Refusal } from '../proxy/replies.ts';
import type { Denial } from './allowance.ts';

/** Stored bytes are counted now and then, so trying again sooner is of no use. */
const STORAGE_RETRY_SECONDS = 30;

// They leave out the quotas' values, which are not for a tenant's callers to know.
const TEXTS = {
  callsPerMinute: 'The tenant has reached its quota callsPerMinute. Wait as Retry-After says, or have it raised.',
  concurrentCalls:
    'The tenant has reached its quota concurrentCalls. Try again when a call has ended, or have it raised.',
  storedBytes: 'The tenant has reached its quota storedBytes. Delete code, state or dead letters, or have it raised.',
};

const overQuota = (limit: keyof typeof TEXTS, retryAfterSeconds: number): Refusal => ({
  status: 429,
  reason: 'quota_exceeded',
  text: TEXTS[limit],
  isJson: true,
  limit,
  retryAfterSeconds,
});

export const refusalFor = ({ limit, retryInMs }: Denial) => overQuota(limit, Math.ceil(retryInMs / 1000));

export const STORAGE_FULL = overQuota('storedBytes', STORAGE_RETRY_SECONDS);

export const SUSPENDED: Refusal = {
  status: 403,
  reason: 'tenant_suspended',
  text: "The tenant is suspended. Ask the platform's operator to resume it.",
  isJson: true,
};
