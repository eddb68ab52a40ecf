export { type BackoffOptions, backoffDelay, parseRetryAfter } from './delay.ts';
export type { NonIdempotentPolicy } from './policy.ts';
export { createRetryingFetch, type Retry, type RetryOptions } from './retrying-fetch.ts';
